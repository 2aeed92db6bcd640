// Copies from global to shared memory that run behind the computation. Cards before sm_80 copy at once.
#pragma once

namespace Trigon::core {

/// Copies 16 aligned bytes past the L1 cache, or writes zeros without reading if `present` is false.
__device__ __forceinline__ void copyAsync(void* shared, const void* global, bool present = true) {
#if __CUDA_ARCH__ >= 800
  asm volatile(
      "cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(static_cast<unsigned>(__cvta_generic_to_shared(shared))),
      "l"(global), "r"(present ? 16 : 0)
      : "memory");
#else
  *static_cast<int4*>(shared) = present ? __ldcg(static_cast<const int4*>(global)) : int4{};
#endif
}

/// Copies a value of 8, 16 or 32 bytes.
template <class T>
__device__ __forceinline__ void copyValueAsync(T* shared, const T* global, bool present) {
  if constexpr (sizeof(T) >= 16) {
#pragma unroll
    for (int k = 0; k < int{sizeof(T) / 16}; ++k) {
      copyAsync(reinterpret_cast<int4*>(shared) + k, reinterpret_cast<const int4*>(global) + k, present);
    }
  } else {
#if __CUDA_ARCH__ >= 800
    asm volatile(
        "cp.async.ca.shared.global [%0], [%1], 8, %2;" ::"r"(static_cast<unsigned>(__cvta_generic_to_shared(shared))),
        "l"(global), "r"(present ? 8 : 0)
        : "memory");
#else
    *shared = present ? *global : T{};
#endif
  }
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

}  // namespace Trigon::core
