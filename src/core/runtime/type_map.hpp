// The only place where the caller's, the kernels' and the libraries' scalar types meet.
#pragma once

#include <cuComplex.h>
#include <library_types.h>

#include <complex>
#include <cuda/std/complex>
#include <type_traits>

namespace Trigon::core {

template <class Real>
using Complex = cuda::std::complex<Real>;

/// `Kernel` is what our own code computes with and `Vendor` what NVIDIA's libraries take. All have one layout.
template <class Scalar>
struct TypeMap {
  static_assert(std::is_same_v<Scalar, float> || std::is_same_v<Scalar, double>);
  using Real = Scalar;
  using Kernel = Scalar;
  using Vendor = Scalar;
  static constexpr cudaDataType_t dataType = std::is_same_v<Real, float> ? CUDA_R_32F : CUDA_R_64F;
};

template <class R>
struct TypeMap<Complex<R>> {
  using Real = R;
  using Kernel = Complex<R>;
  using Vendor = std::conditional_t<std::is_same_v<R, float>, cuFloatComplex, cuDoubleComplex>;
  static constexpr cudaDataType_t dataType = std::is_same_v<R, float> ? CUDA_C_32F : CUDA_C_64F;
};

template <class R>
struct TypeMap<std::complex<R>> : TypeMap<Complex<R>> {};

template <class Scalar>
using RealOf = typename TypeMap<Scalar>::Real;
template <class Scalar>
using KernelOf = typename TypeMap<Scalar>::Kernel;
template <class Scalar>
using VendorOf = typename TypeMap<Scalar>::Vendor;
template <class Scalar>
inline constexpr bool isComplex = false;
template <class Real>
inline constexpr bool isComplex<Complex<Real>> = true;
template <class Real>
inline constexpr bool isComplex<std::complex<Real>> = true;
template <class T>
using SingleOf = std::conditional_t<isComplex<T>, Complex<float>, float>;

}  // namespace Trigon::core

// Explicit instantiation: code behind the public headers takes kernel scalars, and the public classes the caller's.
#define TRIGON_FOR_KERNEL_SCALARS(apply) apply(float) apply(double) apply(Complex<float>) apply(Complex<double>)
#define TRIGON_FOR_PUBLIC_SCALARS(apply) \
  apply(float) apply(double) apply(std::complex<float>) apply(std::complex<double>)

/// The pairs of a scalar to compute with and one to store a triangle in.
// clang-format off
#define TRIGON_FOR_STORED_SCALARS(apply)                                                \
  apply(float, float) apply(double, double) apply(double, float)                        \
  apply(Complex<float>, Complex<float>) apply(Complex<double>, Complex<double>)         \
  apply(Complex<double>, Complex<float>)
// clang-format on
