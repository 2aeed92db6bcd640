// The values of a margin on their way through a factorization.
#pragma once

#include "direct/factor_arrays.hpp"

namespace Trigon::core {

/// One side's values, in the units of the prepared matrix. Each row is then scaled down by a power of two, its weight,
/// until pivoting cannot mistake it for growth.
template <class T>
void loadMargin(const PreparedMatrix<T>& matrix, int side, T* values, double* weights);

/// What the elimination has added to the corner. `weights` has those of each side.
template <class T>
void readCorner(const FactorArrays<T>& factor, const double* weights, DenseView<T> corner);

}  // namespace Trigon::core
