// Values that announce their own arrival, for kernels whose blocks wait on one another.
//
// An array is filled with `pendingByte`, which makes every real part a NaN that publish() never stores. A reader polls
// the value itself, so a dependency costs one trip through the L2 cache and no fence.
#pragma once

#include <cuda/std/bit>

#include "device/scalar.hpp"

namespace Trigon::core {

inline constexpr int pendingByte = 0xff;

template <class T>
__device__ __forceinline__ bool isPending(T value) {
  if constexpr (isComplex<T>) {
    return isPending(value.real()) || isPending(value.imag());
  } else {
    using Bits = std::conditional_t<sizeof(T) == 4, int, long long>;
    return cuda::std::bit_cast<Bits>(value) == Bits{-1};
  }
}

/// The value as it stands, which may be pending.
template <class T>
__device__ __forceinline__ T peek(const T* address) {
  if constexpr (isComplex<T>) {
    const auto* parts = reinterpret_cast<const RealOf<T>*>(address);
    return {peek(parts), peek(parts + 1)};
  } else if constexpr (sizeof(T) == 4) {
    T value;
    asm volatile("ld.relaxed.gpu.global.f32 %0, [%1];" : "=f"(value) : "l"(address));
    return value;
  } else {
    T value;
    asm volatile("ld.relaxed.gpu.global.f64 %0, [%1];" : "=d"(value) : "l"(address));
    return value;
  }
}

template <class T>
__device__ __forceinline__ T await(const T* address) {
  T value = peek(address);
  while (isPending(value)) value = peek(address);
  return value;
}

template <class T>
__device__ __forceinline__ void publish(T* address, T value) {
  if constexpr (isComplex<T>) {
    auto* parts = reinterpret_cast<RealOf<T>*>(address);
    publish(parts, value.real());
    publish(parts + 1, value.imag());
  } else {
    // A caller's NaN can carry the pending bits, and would leave its readers waiting for ever.
    if (isPending(value)) value = cuda::std::numeric_limits<T>::quiet_NaN();
    if constexpr (sizeof(T) == 4) {
      asm volatile("st.relaxed.gpu.global.f32 [%0], %1;" ::"l"(address), "f"(value));
    } else {
      asm volatile("st.relaxed.gpu.global.f64 [%0], %1;" ::"l"(address), "d"(value));
    }
  }
}

}  // namespace Trigon::core
