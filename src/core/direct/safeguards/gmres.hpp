// One cycle of flexible GMRES, for the residuals that plain refinement cannot reduce.
#pragma once

#include <functional>

#include "algebra/totals.hpp"

namespace Trigon::core {

/// The vectors are single columns in the executor's memory.
template <class T>
struct GmresProblem {
  /// Sets z to about A^-1 v, which may vary with rounding, and w to A z.
  std::function<void(DenseView<const T> v, DenseView<T> z, DenseView<T> w)> apply;
  DenseView<const T> residual;
  double reduction;  ///< of the residual's 2-norm, at which the cycle ends
};

/// Adds the best correction that it finds to x. Returns the number of iterations.
template <class T>
int runGmres(Totals& totals, const GmresProblem<T>& problem, DenseView<T> x);

}  // namespace Trigon::core
