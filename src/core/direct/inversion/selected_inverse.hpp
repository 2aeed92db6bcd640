// The entries of the inverse on the matrix's pattern.
#pragma once

#include "direct/inversion/inverse_plan.hpp"

namespace Trigon::core {

/// For the canonical pattern of the matrix as it was given. If its rows were permuted, so must all of that pattern have
/// been. With boundary rows that were set apart, only the diagonal is right.
template <class T>
Array<T> selectedInverse(FactorArrays<T>& factor, const InversePlan& plan, const PreparedMatrix<T>& matrix);

/// From such values to one for each entry that the caller stored.
template <class T>
void spreadOverSources(const InputPattern& input, const T* canonical, T* given);

}  // namespace Trigon::core
