// Lanes of a warp that share one item of work. On the host one lane does it all.
#pragma once

#include "runtime/scalar.hpp"

namespace Trigon::core {

inline constexpr int logWarpLanes = 5;
inline constexpr int warpLanes = 1 << logWarpLanes;
inline constexpr unsigned wholeWarp = 0xffffffffU;

/// The smallest power of two, at most a warp, whose lanes cover `items` with `itemsPerLane` each; as its logarithm.
TRIGON_HOST_DEVICE int logLanesFor(int items, int itemsPerLane) {
  int log = 0;
  while (log < logWarpLanes && (itemsPerLane << log) < items) ++log;
  return log;
}

__device__ __forceinline__ unsigned warpMaximum(unsigned value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(wholeWarp, value);
#else
  for (int distance = 1; distance < warpLanes; distance *= 2)
    value = max(value, __shfl_xor_sync(wholeWarp, value, distance));
  return value;
#endif
}

struct Lanes {
  int index = 0;
  int count = 1;              ///< a power of two
  unsigned mask = wholeWarp;  ///< the lanes of the warp that call sum() together

  /// The calling thread's group, which need not keep step with the other groups of its warp.
  static __device__ __forceinline__ Lanes ofThisThread(int logCount) {
    const int count = 1 << logCount;
    const int lane = static_cast<int>(threadIdx.x) % warpLanes;
    return {lane & (count - 1), count, (wholeWarp >> (warpLanes - count)) << (lane & -count)};
  }

  /// The sum over the group, with the same bits in each lane.
  template <class T>
  TRIGON_HOST_DEVICE T sum(T value) const {
#ifdef __CUDA_ARCH__
    for (int distance = 1; distance < count; distance *= 2) value += across(value, distance);
#endif
    return value;
  }

  TRIGON_HOST_DEVICE int least(int value) const {
#ifdef __CUDA_ARCH__
    for (int distance = 1; distance < count; distance *= 2) value = min(value, across(value, distance));
#endif
    return value;
  }

  /// The value of the lane whose index differs from this one's in the bit `distance`.
  template <class T>
  __device__ __forceinline__ T across(T value, int distance) const {
    if constexpr (isComplex<T>) {
      return {across(value.real(), distance), across(value.imag(), distance)};
    } else if constexpr (std::is_class_v<T>) {
      struct Words {
        double all[sizeof(T) / sizeof(double)];
      } words = bitCast<Words>(value);
#pragma unroll
      for (double& word : words.all) word = across(word, distance);
      return bitCast<T>(words);
    } else {
      return __shfl_xor_sync(mask, value, distance);
    }
  }
};

}  // namespace Trigon::core
