// The determinant of a matrix as it was given, from its pivots.
#pragma once

#include "Trigon/core/factorization.hpp"
#include "algebra/totals.hpp"
#include "direct/numeric.hpp"

namespace Trigon::core {

/// The last two are null for a Cholesky factorization. Waits for the device.
template <class T>
LogDeterminant determinantOf(const PreparedMatrix<T>& matrix, const Pivots<T>& pivots, const T* determinants,
                             const PivotRecord* records);

}  // namespace Trigon::core
