// Values that announce their own arrival, for thread blocks or host threads that wait on one another.
//
// An array is filled with `pendingByte`, which makes every real part a NaN that publish() never stores. A reader polls
// the value itself, so a dependency costs one trip through the cache and no fence.
#pragma once

#include <cuda/std/bit>
#include <thread>

#include "runtime/scalar.hpp"

namespace Trigon::core {

inline constexpr int pendingByte = 0xff;

template <class T>
TRIGON_HOST_DEVICE bool isPending(T value) {
  if constexpr (isComplex<T>) {
    return isPending(value.real()) || isPending(value.imag());
  } else if constexpr (sizeof(T) == 4) {
    return cuda::std::bit_cast<int>(value) == -1;
  } else {
    return static_cast<int>(cuda::std::bit_cast<long long>(value) >> 32) == -1;
  }
}

/// Another NaN can carry the pending bits, and would leave its readers waiting for ever. All NaNs are replaced, since a
/// compiler may work out a NaN's bits in one way for a test and in another for the store.
template <class T>
TRIGON_HOST_DEVICE T arrived(T value) {
  if constexpr (isComplex<T>) {
    return {arrived(value.real()), arrived(value.imag())};
  } else {
    return cuda::std::isnan(value) ? cuda::std::numeric_limits<T>::quiet_NaN() : value;
  }
}

/// The value as it stands, which may be pending.
template <class T>
TRIGON_HOST_DEVICE T peek(const T* address) {
  if constexpr (isComplex<T>) {
    const auto* parts = reinterpret_cast<const RealOf<T>*>(address);
    return {peek(parts), peek(parts + 1)};
  } else {
    T value;
#ifdef __CUDA_ARCH__
    if constexpr (sizeof(T) == 4) {
      asm volatile("ld.relaxed.gpu.global.f32 %0, [%1];" : "=f"(value) : "l"(address));
    } else {
      asm volatile("ld.relaxed.gpu.global.f64 %0, [%1];" : "=d"(value) : "l"(address));
    }
#else
    __atomic_load(address, &value, __ATOMIC_RELAXED);
#endif
    return value;
  }
}

/// Like peek(), but it may give any value that the address has held since the last barrier of the grid.
template <class T>
__device__ __forceinline__ T peekCached(const T* address) {
  if constexpr (isComplex<T>) {
    const auto* parts = reinterpret_cast<const RealOf<T>*>(address);
    return {peekCached(parts), peekCached(parts + 1)};
  } else {
    return __ldca(address);
  }
}

template <class T>
TRIGON_HOST_DEVICE T await(const T* address) {
  T value = peek(address);
  while (isPending(value)) {
#ifndef __CUDA_ARCH__
    std::this_thread::yield();
#endif
    value = peek(address);
  }
  return value;
}

/// A store that peek() will see, of exactly these bits.
template <class T>
TRIGON_HOST_DEVICE void storeVisibly(T* address, T value) {
  if constexpr (isComplex<T>) {
    auto* parts = reinterpret_cast<RealOf<T>*>(address);
    storeVisibly(parts, value.real());
    storeVisibly(parts + 1, value.imag());
  } else {
#ifdef __CUDA_ARCH__
    if constexpr (sizeof(T) == 4) {
      asm volatile("st.relaxed.gpu.global.f32 [%0], %1;" ::"l"(address), "f"(value));
    } else {
      asm volatile("st.relaxed.gpu.global.f64 [%0], %1;" ::"l"(address), "d"(value));
    }
#else
    __atomic_store(address, &value, __ATOMIC_RELAXED);
#endif
  }
}

template <class T>
TRIGON_HOST_DEVICE void publish(T* address, T value) {
  storeVisibly(address, arrived(value));
}

}  // namespace Trigon::core
