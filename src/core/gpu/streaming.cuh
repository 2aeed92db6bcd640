// Moves of data that is used once: asynchronous copies by 32-bit shared addresses, and plain loads and stores.
#pragma once

#include <cuda_pipeline_primitives.h>

#include <cstdint>

#include "runtime/type_map.hpp"

namespace Trigon::core {

inline constexpr int streamedBytes = 16;

__device__ __forceinline__ unsigned dynamicSharedAddress() {
  extern __shared__ int4 dynamicShared[];
  auto address = static_cast<unsigned>(__cvta_generic_to_shared(dynamicShared));
  asm volatile("" : "+r"(address));  // or the compiler derives it anew from a slow special register at each use
  return address;
}

template <class T>
__device__ __forceinline__ T* atShared(unsigned address) {
  return static_cast<T*>(__cvta_shared_to_generic(address));
}

/// A load and a store of a value that will not be used again soon, and so is the first to leave the L2 cache.
template <class T>
__device__ __forceinline__ T loadOnce(const T* address) {
  if constexpr (isComplex<T>) {
    const auto* parts = reinterpret_cast<const RealOf<T>*>(address);
    return {__ldcs(parts), __ldcs(parts + 1)};
  } else {
    return __ldcs(address);
  }
}

template <class T>
__device__ __forceinline__ void storeOnce(T* address, T value) {
  if constexpr (isComplex<T>) {
    using Parts = std::conditional_t<sizeof(T) == 8, float2, double2>;
    __stcs(reinterpret_cast<Parts*>(address), Parts{value.real(), value.imag()});
  } else {
    __stcs(address, value);
  }
}

/// Copies streamedBytes that will not be read again soon, so they are the first to leave the L2 cache. Completes like
/// __pipeline_memcpy_async.
__device__ __forceinline__ void streamToShared(unsigned to, const void* from) {
#if __CUDA_ARCH__ >= 800
  std::uint64_t policy = 0;
  asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(policy));
  asm volatile("cp.async.cg.shared.global.L2::cache_hint [%0], [%1], 16, %2;" ::"r"(to), "l"(from), "l"(policy)
               : "memory");
#else
  __pipeline_memcpy_async(atShared<char>(to), from, streamedBytes);
#endif
}

}  // namespace Trigon::core
