// Copies from global to shared memory that run behind the computation, and hints to the L2 cache.
//
// A thread's copies form groups, which it closes with commitCopies(). Cards before sm_80 copy at once.
#pragma once

#include <cstdint>

#include "runtime/type_map.hpp"

namespace Trigon::core {

/// The most that one instruction copies.
inline constexpr int streamedBytes = 16;

/// Left to itself, it may start in the middle of a sector. Each copy into it then reads the L2 cache twice.
__device__ __forceinline__ int4* dynamicShared() {
  extern __shared__ __align__(128) int4 alignedWords[];
  return alignedWords;
}

// Shared memory has 32-bit addresses, which take half the registers of pointers.

__device__ __forceinline__ unsigned sharedAddress(const void* shared) {
  return static_cast<unsigned>(__cvta_generic_to_shared(shared));
}

__device__ __forceinline__ unsigned dynamicSharedAddress() {
  unsigned address = sharedAddress(dynamicShared());
  asm volatile("" : "+r"(address));  // or the compiler derives it anew from a slow special register at each use
  return address;
}

template <class T>
__device__ __forceinline__ T* atShared(unsigned address) {
  return static_cast<T*>(__cvta_shared_to_generic(address));
}

/// Copies an aligned value of 4, 8, 16 or 32 bytes, or writes zeros without reading if `present` is false.
/// From 16 bytes on it goes past the L1 cache, and so sees what other blocks have written.
template <class T>
__device__ __forceinline__ void copyAsync(T* shared, const T* global, bool present = true) {
  if constexpr (sizeof(T) > streamedBytes) {
#pragma unroll
    for (int k = 0; k < int{sizeof(T) / streamedBytes}; ++k) {
      copyAsync(reinterpret_cast<int4*>(shared) + k, reinterpret_cast<const int4*>(global) + k, present);
    }
  } else if constexpr (sizeof(T) == streamedBytes) {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(sharedAddress(shared)), "l"(global),
                 "r"(present ? 16 : 0)
                 : "memory");
#else
    *reinterpret_cast<int4*>(shared) = present ? __ldcg(reinterpret_cast<const int4*>(global)) : int4{};
#endif
  } else {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(sharedAddress(shared)), "l"(global),
                 "n"(sizeof(T)), "r"(present ? int{sizeof(T)} : 0)
                 : "memory");
#else
    *shared = present ? *global : T{};
#endif
  }
}

/// Copies streamedBytes that will not be read again soon, so they are the first to leave the L2 cache.
__device__ __forceinline__ void streamToShared(unsigned to, const void* from) {
#if __CUDA_ARCH__ >= 800
  std::uint64_t policy = 0;
  asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(policy));
  asm volatile("cp.async.cg.shared.global.L2::cache_hint [%0], [%1], 16, %2;" ::"r"(to), "l"(from), "l"(policy)
               : "memory");
#else
  copyAsync(atShared<int4>(to), static_cast<const int4*>(from));
#endif
}

/// Closes a group of this thread's copies.
__device__ __forceinline__ void commitCopies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/// Waits for all of this thread's groups but the latest `open`.
template <int open>
__device__ __forceinline__ void waitForCopies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(open) : "memory");
#endif
}

/// Starts to bring the line that holds this address into the L2 cache.
__device__ __forceinline__ void prefetch(const void* global) { asm volatile("prefetch.global.L2 [%0];" ::"l"(global)); }

/// The same for `size` values, by `threads` threads of which this is number `thread`.
template <class T>
__device__ __forceinline__ void prefetch(const T* begin, int size, int thread, int threads) {
  constexpr int line = 128 / sizeof(T);
#pragma unroll 1
  for (int k = thread * line; k < size; k += threads * line) prefetch(begin + k);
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

}  // namespace Trigon::core
