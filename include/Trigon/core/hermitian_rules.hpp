// The rules by which a matrix counts as Hermitian. The MPI layer applies them to what no single rank's block shows.
#pragma once

#include <limits>

namespace Trigon::core {

/// What assembly, Galerkin products and files with 14 digits may leave, relative to the diagonal. Float has less room.
template <class Real>
inline constexpr double assemblyNoise = (sizeof(Real) == 4 ? 64 : 1024) * double{std::numeric_limits<Real>::epsilon()};

/// How far a(i,j) and conj(a(j,i)) may differ, relative to sqrt(a(i,i) a(j,j)): 2 sqrt(eps), as finite differences
/// need.
template <class Real>
inline constexpr double asymmetryTolerance = sizeof(Real) == 4 ? 6.9e-4 : 3e-8;

/// The arguments are the real and the imaginary part of a(i,j) - conj(a(j,i)), and the real parts of a(i,i) and a(j,j).
/// It does not concern a boundary row, which has no value off the diagonal, nor that row's column.
template <class Real>
constexpr bool isTooAsymmetric(Real realGap, Real imaginaryGap, Real rowDiagonal, Real columnDiagonal) {
  const auto size = [](double x) { return x < 0 ? -x : x; };
  const double gap = (size(realGap) + size(imaginaryGap)) / asymmetryTolerance<Real>;
  return gap > 0 && gap / size(rowDiagonal) * (gap / size(columnDiagonal)) > 1;
}

inline constexpr const char* triangleAdvice = " If only one triangle is stored, set the option \"One triangle\".";

/// The sides of the diagonal on which a whole matrix has values.
struct Sides {
  bool lower = false;
  bool upper = false;

  /// Its first or last row would pass for a boundary row, but most likely the other triangle is implied.
  constexpr bool isTriangle() const { return lower != upper; }
  /// The diagonal entry of a boundary row may have any sign. A diagonal matrix has no interior for its rows to bound.
  constexpr bool hasInterior() const { return lower || upper; }
};

}  // namespace Trigon::core
