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

/// Takes the last bit of `flag`. Integer logic leaves the floating-point units to the products.
template <class T>
__device__ __forceinline__ T negatedIf(unsigned flag, T value) {
  if constexpr (isComplex<T>) {
    return {negatedIf(flag, value.real()), negatedIf(flag, value.imag())};
  } else if constexpr (sizeof(T) == sizeof(float)) {
    return __uint_as_float(__float_as_uint(value) ^ flag << 31);
  } else {
    return __hiloint2double(__double2hiint(value) ^ flag << 31, __double2loint(value));
  }
}

template <class T>
__device__ __forceinline__ Pair<T> conjugatedIf([[maybe_unused]] bool flag, Pair<T> pair) {
  if constexpr (isComplex<T>) {
    return {{pair.first.real(), negatedIf(flag, pair.first.imag())},
            {pair.second.real(), negatedIf(flag, pair.second.imag())}};
  } else {
    return pair;
  }
}

}  // namespace Trigon::core
