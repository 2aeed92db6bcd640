// The outer loop of CG: runs the recurrence, and believes only the true residual.
#pragma once

#include <algorithm>
#include <cmath>

#include "Trigon/core/conjugate_gradient.hpp"
#include "iterative/cg/iteration.hpp"
#include "iterative/cg/linear_system.hpp"
#include "runtime/scalar.hpp"

namespace Trigon::core {

/// One column's vectors, in the executor's memory.
template <class T>
struct CgColumn {
  int index;
  T* b;  ///< a copy, which the solve may change
  T* x;
  T* residual;
  bool startsAtZero;
};

/// Runs the recurrence until it has reduced `norm` to `target`, or cannot go on.
template <class T>
Recurrence runRecurrence(Iteration<T>& iteration, double norm, double target, int mostIterations,
                         const std::function<void(const Recurrence&)>& report) {
  constexpr int iterationsPerReport = 200;
  // Below the rounding error of its start, the recurrence no longer says anything about the true residual.
  const double reduction = std::max<double>(target / norm, epsilon<T>);
  const IterationGoal goal{mostIterations, reduction * reduction};
  Recurrence recurrence;
  while (true) {
    const int batch = std::min(iterationsPerReport, mostIterations - recurrence.iterations);
    recurrence = iteration.iterate({recurrence.iterations + batch, goal.residualSquared});
    if (recurrence.reached(goal)) return recurrence;
    report(recurrence);
  }
}

template <class T>
CgResult solveColumn(LinearSystem<T>& system, Iteration<T>& iteration, const CgColumn<T>& column,
                     const CgControl& control) {
  // A restart aims below the tolerance, so that the next check does not fail narrowly again. If it gains less than
  // this, rounding has the upper hand.
  constexpr double restartMargin = 0.5;
  constexpr double leastGain = 0.75;
  const auto trueNorm = [&] {
    system.residual(column.b, column.x, column.residual);
    return system.norm({column.residual, system.rows()});
  };
  const double bNorm = system.norm({column.b, system.rows()});
  if (bNorm == 0) {
    system.executor().fillBytes(column.x, 0, sizeof(T) * system.rows());
    return {};
  }
  if (system.mayHaveBoundaryRows()) system.settleBoundaryRows(column.b, column.x);
  const bool fromZero = column.startsAtZero && !system.mayHaveBoundaryRows();
  double norm = fromZero ? bNorm : trueNorm();
  if (norm == 0) return {};
  const double unit = control.scaling == CgScaling::rightHandSide ? bNorm
                      : control.scaling == CgScaling::none        ? 1
                                                                  : norm;

  int iterations = 0;
  const auto result = [&](CgStatus status) { return CgResult{status, iterations, norm / unit}; };
  for (bool first = true; !(norm / unit <= control.tolerance); first = false) {
    if (!std::isfinite(norm)) return result(CgStatus::stagnated);
    if (iterations >= control.maxIterations) return result(CgStatus::iterationLimit);
    iteration.start(first && fromZero ? column.b : column.residual, norm);
    const Recurrence recurrence = runRecurrence(
        iteration, norm, control.tolerance * unit * (first ? 1 : restartMargin), control.maxIterations - iterations,
        [&](const Recurrence& now) {
          if (!control.progress) return;
          control.progress({column.index, iterations + now.iterations, std::sqrt(now.residualSquared) * norm / unit});
        });
    iteration.correct(column.x, norm);
    iterations += recurrence.iterations;
    const double before = std::exchange(norm, trueNorm());
    if (norm / unit <= control.tolerance) break;
    if (recurrence.fault == Recurrence::Fault::indefinite) return result(CgStatus::indefinite);
    const bool stuck = recurrence.fault == Recurrence::Fault::overflow || (!first && !(norm < leastGain * before));
    if (stuck && iterations < control.maxIterations) return result(CgStatus::stagnated);
  }
  return result(CgStatus::converged);
}

}  // namespace Trigon::core
