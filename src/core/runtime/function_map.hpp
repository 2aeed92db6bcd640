// The only place where the S, D, C and Z routines of the libraries are told apart.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/type_map.hpp"

// The Fortran symbols are declared under names of our own, since Teuchos and others declare them with other types.
// The trailing arguments are the lengths of the character arguments.
#define TRIGON_BLAS_ROUTINES(prefix, T)                                                                           \
  void prefix##Gemm(const char*, const char*, const BlasInt*, const BlasInt*, const BlasInt*, const T*, const T*, \
                    const BlasInt*, const T*, const BlasInt*, const T*, T*, const BlasInt*, std::size_t,          \
                    std::size_t) asm(#prefix "gemm_");                                                            \
  void prefix##Gemv(const char*, const BlasInt*, const BlasInt*, const T*, const T*, const BlasInt*, const T*,    \
                    const BlasInt*, const T*, T*, const BlasInt*, std::size_t) asm(#prefix "gemv_");              \
  void prefix##Trsm(const char*, const char*, const char*, const char*, const BlasInt*, const BlasInt*, const T*, \
                    const T*, const BlasInt*, T*, const BlasInt*, std::size_t, std::size_t, std::size_t,          \
                    std::size_t) asm(#prefix "trsm_");

namespace Trigon::core {

/// A library with 32-bit integers reads the low half, so one build serves both kinds.
using BlasInt = std::int64_t;
static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

extern "C" {
TRIGON_BLAS_ROUTINES(s, float)
TRIGON_BLAS_ROUTINES(d, double)
TRIGON_BLAS_ROUTINES(c, Complex<float>)
TRIGON_BLAS_ROUTINES(z, Complex<double>)
}

/// The one of four alternatives that belongs to the kernel scalar T.
template <class T, class S, class D, class C, class Z>
constexpr auto forScalar([[maybe_unused]] S s, [[maybe_unused]] D d, [[maybe_unused]] C c, [[maybe_unused]] Z z) {
  if constexpr (std::is_same_v<T, float>) {
    return s;
  } else if constexpr (std::is_same_v<T, double>) {
    return d;
  } else if constexpr (std::is_same_v<T, Complex<float>>) {
    return c;
  } else {
    return z;
  }
}

template <class T>
struct FunctionMap {
  static constexpr auto gemm = forScalar<T>(sGemm, dGemm, cGemm, zGemm);
  static constexpr auto gemv = forScalar<T>(sGemv, dGemv, cGemv, zGemv);
  static constexpr auto trsm = forScalar<T>(sTrsm, dTrsm, cTrsm, zTrsm);
};

}  // namespace Trigon::core

#undef TRIGON_BLAS_ROUTINES
