// The outer loop of CG: runs the recurrence, and believes only the true residual.
#pragma once

#include "Trigon/core/conjugate_gradient.hpp"
#include "iterative/cg/escalation.hpp"

namespace Trigon::core {

/// One column's vectors, in the executor's memory.
template <class T>
struct CgColumn {
  int index;
  const T* b;
  T* x;
  T* residual;
  bool startsAtZero;
};

/// Solves up to iteration.mostColumns() side by side. `later` columns are still to come.
template <class T>
std::vector<CgResult> solveColumns(LinearSystem<T>& system, Iteration<T>& iteration, Escalation<T>& escalation,
                                   const std::vector<CgColumn<T>>& columns, int later, const CgControl& control);

}  // namespace Trigon::core
