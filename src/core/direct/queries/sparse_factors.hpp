// The factors as sparse matrices in host memory.
#pragma once

#include "Trigon/core/factorization.hpp"
#include "direct/factor_arrays.hpp"

namespace Trigon::core {

/// Of the matrix as it was given, which must have no boundary rows that were set apart.
template <class Scalar>
SparseFactors<Scalar> exportFactors(FactorArrays<KernelOf<Scalar>>& factor,
                                    const PreparedMatrix<KernelOf<Scalar>>& matrix);

}  // namespace Trigon::core
