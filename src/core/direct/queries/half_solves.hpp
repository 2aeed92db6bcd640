// The forward solve alone, or the backward one. The vector between them is in the order of the elimination.
#pragma once

#include "direct/factor_arrays.hpp"

namespace Trigon::core {

/// For the prepared matrix. b and x are the same or do not overlap. Does not wait for the device.
template <class T>
void solveHalf(FactorArrays<T>& factor, DenseView<const T> b, DenseView<T> x, bool backward);

}  // namespace Trigon::core
