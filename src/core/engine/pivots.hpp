// The one rule by which every engine judges its pivots.
#pragma once

#include <optional>

#include "Trigon/core/errors.hpp"
#include "engine/engine.hpp"
#include "runtime/scalar.hpp"

namespace Trigon::core {

/// A pivot this small, relative to its row's diagonal entry, has no correct digit left.
template <class T>
inline constexpr RealOf<T> pivotNoise = 16 * epsilon<T>;

/// A matrix with a unit diagonal and an eigenvalue this small is singular to working precision. The tensor cores
/// truncate single-precision sums, which moves every eigenvalue up a little.
template <class T>
inline constexpr RealOf<T> eigenvalueNoise = (sizeof(RealOf<T>) == 4 ? 2 : 1) * epsilon<T>;

/// A pivot is the square of L's diagonal entry. It is judged against A's diagonal entry in its row, so that the
/// verdict does not depend on units. NaN fails.
template <class Real>
TRIGON_HOST_DEVICE bool acceptablePivot(Real pivot, Real diagonal) {
  return pivot > pivotNoise<Real> * diagonal && cuda::std::isfinite(pivot);
}

/// Why the first unacceptable pivot fails, or nothing. pivots[i] belongs to row order[i] of the matrix, or to row i if
/// `order` is null. Both arrays are in the executor's memory. Waits for the device.
template <class T>
std::optional<Failure> findBadPivot(const HermitianMatrix<T>& matrix, const RealOf<T>* pivots, const int* order);

/// For direct solvers: throws that failure, or says what else is amiss. If the engine inverts diagonal blocks of L,
/// inverseSizes[i] is the largest magnitude in column i of those inverses.
template <class T>
Doubts checkPivots(const HermitianMatrix<T>& matrix, const RealOf<T>* pivots, const int* order,
                   const RealOf<T>* inverseSizes = nullptr);

}  // namespace Trigon::core
