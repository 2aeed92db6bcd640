// Arithmetic that reads the same for real and complex kernel scalars, on host and device.
#pragma once

#include <cuda/std/cmath>
#include <cuda/std/limits>

#include "runtime/host_device.hpp"
#include "runtime/type_map.hpp"

namespace Trigon::core {

template <class T>
inline constexpr RealOf<T> epsilon = cuda::std::numeric_limits<RealOf<T>>::epsilon();

template <class T>
TRIGON_HOST_DEVICE RealOf<T> realPart(T x) {
  if constexpr (isComplex<T>) {
    return x.real();
  } else {
    return x;
  }
}

template <class T>
TRIGON_HOST_DEVICE RealOf<T> imaginaryPart([[maybe_unused]] T x) {
  if constexpr (isComplex<T>) {
    return x.imag();
  } else {
    return 0;
  }
}

template <class T>
TRIGON_HOST_DEVICE T conjugate(T x) {
  if constexpr (isComplex<T>) {
    return {x.real(), -x.imag()};
  } else {
    return x;
  }
}

template <class T>
TRIGON_HOST_DEVICE RealOf<T> squaredModulus(T x) {
  return realPart(conjugate(x) * x);
}

/// |re| + |im|: within a factor of sqrt(2) of the modulus, and free of squares that could overflow.
template <class T>
TRIGON_HOST_DEVICE RealOf<T> magnitude(T x) {
  return cuda::std::fabs(realPart(x)) + cuda::std::fabs(imaginaryPart(x));
}

/// 1/x, on a GPU without the slow path of a division, which only a subnormal x or result would take.
template <class Real>
TRIGON_HOST_DEVICE Real reciprocal(Real x) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == sizeof(float)) {
    return __frcp_rn(x);
  } else {
    double y;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
    const double error = fma(-x, y, 1.0);
    return fma(y, fma(error, error, error), y);
  }
#else
  return 1 / x;
#endif
}

/// For a factor that may be beyond the range of T.
template <class T>
TRIGON_HOST_DEVICE T timesWide(T x, double factor) {
  if constexpr (isComplex<T>) {
    return {timesWide(x.real(), factor), timesWide(x.imag(), factor)};
  } else {
    return static_cast<T>(x * factor);
  }
}

/// The same bits for either order, and free of overflow.
template <class T>
TRIGON_HOST_DEVICE T meanOf(T x, T y) {
  return x == y ? x : x * RealOf<T>(0.5) + y * RealOf<T>(0.5);
}

template <class T>
TRIGON_HOST_DEVICE bool isFinite(T x) {
  return cuda::std::isfinite(realPart(x)) && cuda::std::isfinite(imaginaryPart(x));
}

}  // namespace Trigon::core
