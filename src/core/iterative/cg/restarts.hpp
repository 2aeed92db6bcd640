// The outer loop of CG: runs the recurrence, and believes only the true residual.
#pragma once

#include "Trigon/core/conjugate_gradient.hpp"
#include "iterative/cg/iteration.hpp"
#include "iterative/cg/linear_system.hpp"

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

template <class T>
CgResult solveColumn(LinearSystem<T>& system, Iteration<T>& iteration, const CgColumn<T>& column,
                     const CgControl& control);

}  // namespace Trigon::core
