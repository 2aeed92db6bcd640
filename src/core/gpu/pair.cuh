// Two neighbouring scalars, which one instruction loads or stores.
#pragma once

#include "gpu/lanes.cuh"

namespace Trigon::core {

template <class T>
struct alignas(2 * sizeof(T) < 16 ? 2 * sizeof(T) : 16) Pair {
  T first, second;

  __device__ __forceinline__ void operator+=(const Pair& other) {
    *this = {first + other.first, second + other.second};
  }
  __device__ __forceinline__ void operator-=(const Pair& other) {
    *this = {first - other.first, second - other.second};
  }
};

template <class T>
__device__ __forceinline__ Pair<T>& pairAt(T* address) {
  return *reinterpret_cast<Pair<T>*>(address);
}

template <class T>
__device__ __forceinline__ Pair<T> pairOrZero(const T* address, bool present) {
  return present ? *reinterpret_cast<const Pair<T>*>(address) : Pair<T>{};
}

template <class T>
__device__ __forceinline__ Pair<T> conjugate(Pair<T> pair) {
  return {conjugate(pair.first), conjugate(pair.second)};
}

}  // namespace Trigon::core
