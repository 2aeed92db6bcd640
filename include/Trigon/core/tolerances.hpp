// What the checks of a matrix accept as rounding.
#pragma once

#include <limits>

namespace Trigon::core {

/// How far a(i,j) and conj(a(j,i)) may differ, relative to sqrt(a(i,i) a(j,j)). In double this admits the rounding of
/// assembly, of Galerkin products and of files with 14 digits. Float has less room below its backward error bound.
template <class Real>
inline constexpr Real asymmetryTolerance = (sizeof(Real) == 4 ? 64 : 1024) * std::numeric_limits<Real>::epsilon();

}  // namespace Trigon::core
