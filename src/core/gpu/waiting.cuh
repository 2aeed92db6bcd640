// The three ways in which thread blocks, or host threads, wait on one another. warp_waiting.cuh adds wide loads.
#pragma once

#include <cuda/atomic>
#include <thread>

#include "runtime/scalar.hpp"

namespace Trigon::core {

template <class T>
using AtomicRef = cuda::atomic_ref<T, cuda::thread_scope_device>;

/// A host thread that polls lets others run, since the one that it waits for may have no core.
TRIGON_HOST_DEVICE void pauseOnHost() {
#ifndef __CUDA_ARCH__
  std::this_thread::yield();
#endif
}

// 1. Counters, for data of any size.

/// Waits until a counter has reached `least`, and returns it. What was written before it was raised is then visible.
TRIGON_HOST_DEVICE int waitFor(int& counter, int least) {
  int value;
  while ((value = AtomicRef<int>(counter).load(cuda::memory_order_acquire)) < least) pauseOnHost();
  return value;
}

/// Raises a counter, and releases what the thread wrote, or its block before their last barrier.
TRIGON_HOST_DEVICE void countOne(int& counter) {
#ifdef __CUDA_ARCH__
  // atomic_ref would fetch the old value.
  asm volatile("red.release.gpu.global.add.s32 [%0], 1;" ::"l"(&counter) : "memory");
#else
  AtomicRef<int>(counter).fetch_add(1, cuda::memory_order_release);
#endif
}

// 2. Values that announce their own arrival. An array is filled with `pendingByte`, which makes every real part a NaN
// that publish() never stores. A reader polls the value itself, so a dependency costs one trip through the cache and no
// fence. The GPU's accesses are PTX: those of atomic_ref keep the compiler from moving other loads across them.

inline constexpr int pendingByte = 0xff;

template <class T>
TRIGON_HOST_DEVICE bool isPending(T value) {
  if constexpr (isComplex<T>) {
    return isPending(value.real()) || isPending(value.imag());
  } else if constexpr (sizeof(T) == 4) {
    return bitCast<int>(value) == -1;
  } else {
    return static_cast<int>(bitCast<long long>(value) >> 32) == -1;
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
    value = AtomicRef<T>(const_cast<T&>(*address)).load(cuda::memory_order_relaxed);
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
    pauseOnHost();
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
    AtomicRef<T>(*address).store(value, cuda::memory_order_relaxed);
#endif
  }
}

template <class T>
TRIGON_HOST_DEVICE void publish(T* address, T value) {
  storeVisibly(address, arrived(value));
}

// 3. Tags: values that announce their arrival in place, by their last bit. That needs no second array and no clearing,
// and changing the bit is a rounding error like any other.

template <class Real>
using BitsOf = std::conditional_t<sizeof(Real) == 4, int, long long>;

template <class T>
TRIGON_HOST_DEVICE T tagged(T value, int tag) {
  if constexpr (isComplex<T>) {
    return {tagged(value.real(), tag), tagged(value.imag(), tag)};
  } else {
    return bitCast<T>((bitCast<BitsOf<T>>(value) & ~BitsOf<T>{1}) | tag);
  }
}

template <class T>
TRIGON_HOST_DEVICE bool hasTag(T value, int tag) {
  if constexpr (isComplex<T>) {
    return hasTag(value.real(), tag) && hasTag(value.imag(), tag);
  } else {
    return static_cast<int>(bitCast<BitsOf<T>>(value) & 1) == tag;
  }
}

}  // namespace Trigon::core
