// Values that announce their arrival in place, by their last bit.
//
// Unlike the NaN of self_signalling.cuh, a tag needs no second array and no clearing. Changing that bit is a rounding
// error like any other.
#pragma once

#include <cuda/std/bit>

#include "runtime/scalar.hpp"

namespace Trigon::core {

template <class Real>
using BitsOf = std::conditional_t<sizeof(Real) == 4, int, long long>;

template <class T>
TRIGON_HOST_DEVICE T tagged(T value, int tag) {
  if constexpr (isComplex<T>) {
    return {tagged(value.real(), tag), tagged(value.imag(), tag)};
  } else {
    return cuda::std::bit_cast<T>((cuda::std::bit_cast<BitsOf<T>>(value) & ~BitsOf<T>{1}) | tag);
  }
}

template <class T>
TRIGON_HOST_DEVICE bool hasTag(T value, int tag) {
  if constexpr (isComplex<T>) {
    return hasTag(value.real(), tag) && hasTag(value.imag(), tag);
  } else {
    return static_cast<int>(cuda::std::bit_cast<BitsOf<T>>(value) & 1) == tag;
  }
}

}  // namespace Trigon::core
