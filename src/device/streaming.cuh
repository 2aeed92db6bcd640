// Asynchronous copies into dynamic shared memory, by 32-bit shared addresses.
#pragma once

#include <cuda_pipeline_primitives.h>

#include <cstdint>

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

/// Starts to bring the index-th run of `Count` values into the L2 cache.
template <int Count, class T>
__device__ __forceinline__ void prefetch(const T* array, int index) {
  constexpr int sectorBytes = 32;
  const char* first = reinterpret_cast<const char*>(array + static_cast<std::size_t>(index) * Count);
#pragma unroll
  for (int at = 0; at < Count * static_cast<int>(sizeof(T)); at += sectorBytes)
    asm volatile("prefetch.global.L2 [%0];" ::"l"(first + at));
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
