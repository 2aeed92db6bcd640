#include "direct/safeguards/refinement.hpp"

#include <algorithm>

#include "algebra/vectors.hpp"
#include "direct/safeguards/gmres.hpp"
#include "direct/safeguards/tuning.hpp"
#include "engine/inverse.hpp"
#include "runtime/staging.hpp"

namespace Trigon::core {
namespace {

void include(Refined& all, const Refined& one) {
  all.error = {std::max(all.error.scaled, one.error.scaled), std::max(all.error.rowwise, one.error.rowwise),
               all.error.consistent && one.error.consistent, std::max(all.error.held, one.error.held)};
  all.steps = std::max(all.steps, one.steps);
}

}  // namespace

template <class T>
DenseView<const T> Refinement<T>::keep(DenseView<const T> b, DenseView<T> x) {
  if (b.data != x.data) return b;
  const DenseView<T> kept = vectorsIn(executor_, b_, b.rows, b.columns);
  copyColumns(executor_, kept, b);
  return kept.readOnly();
}

template <class T>
void Refinement<T>::correct(DenseView<T> x, DenseView<T> r, bool adjoint) {
  applyInverse(engine_, matrix_, r.readOnly(), r, adjoint);
  evaluate(executor_, Formula::sum, T(0), x.readOnly(), r.readOnly(), x);
}

template <class T>
void Refinement<T>::start(const Residuals<T>& residuals, DenseView<const T> b, DenseView<T> x) {
  applyInverse(engine_, matrix_, b, x, residuals.adjoint);
  for (int step = 0; step < leastSteps_; ++step) {
    const DenseView<T> r = vectorsIn(executor_, r_, b.rows, b.columns);
    residuals.compute(b, x.readOnly(), r);
    correct(x, r, residuals.adjoint);
  }
}

template <class T>
void Refinement<T>::solveUnchecked(DenseView<const T> b, DenseView<T> x, bool adjoint) {
  if (leastSteps_ == 0) return applyInverse(engine_, matrix_, b, x, adjoint);
  for (int first = 0; first < b.columns; first += Residuals<T>::mostColumns) {
    const DenseView<T> part = someColumns(x, first, Residuals<T>::mostColumns);
    start({totals_, matrix_, nullptr, adjoint}, keep(someColumns(b, first, part.columns), part), part);
  }
}

template <class T>
Refined Refinement<T>::solve(DenseView<const T> b, DenseView<T> x, bool adjoint, const char* held) {
  Refined all;
  for (int first = 0; first < b.columns; first += Residuals<T>::mostColumns) {
    const DenseView<T> part = someColumns(x, first, Residuals<T>::mostColumns);
    include(all, refine({totals_, matrix_, held, adjoint}, keep(someColumns(b, first, part.columns), part), part));
  }
  return all;
}

template <class T>
Refined Refinement<T>::refine(const Residuals<T>& residuals, DenseView<const T> b, DenseView<T> x) {
  start(residuals, b, x);
  const DenseView<T> r = vectorsIn(executor_, r_, b.rows, b.columns);
  std::vector<BackwardError> errors;
  int steps = leastSteps_;
  for (double before = HUGE_VAL;; ++steps) {
    residuals.compute(b, x.readOnly(), r);
    errors = residuals.errors(b.columns);
    double worst = 0;
    for (const BackwardError& error : errors) worst = std::max(worst, error.worst());
    if (worst <= (steps == leastSteps_ ? tuning::acceptedError<T> : tuning::refinedError<T>)) break;
    if (!(worst < std::exchange(before, worst) / 2) || steps >= tuning::mostRefinementSteps) break;
    correct(x, r, residuals.adjoint);
  }

  Refined all;
  for (int c = 0; c < b.columns; ++c) {
    const bool good = errors[c].worst() <= tuning::acceptedError<T>;
    Refined one = good ? Refined{errors[c]} : rescue(residuals, someColumns(b, c, 1), someColumns(x, c, 1));
    one.steps += steps;
    include(all, one);
  }
  return all;
}

template <class T>
Refined Refinement<T>::rescue(const Residuals<T>& residuals, DenseView<const T> b, DenseView<T> x) {
  const DenseView<T> r = vectorsIn(executor_, r_, b.rows, 1);
  const RealOf<T>* scales = residuals.rowUnits();
  // Steps that diverged have left x too large to be trusted.
  applyInverse(engine_, matrix_, b, x, residuals.adjoint);
  Refined result;
  double before = HUGE_VAL;
  for (int cycle = 0;; ++cycle) {
    residuals.compute(b, x.readOnly(), r);
    result.error = residuals.errors(1).front();
    const double error = result.error.worst();
    if (error <= tuning::refinedError<T> || !(error < std::exchange(before, error)) || cycle == tuning::mostGmresCycles)
      return result;

    // The rows are weighted as in the measure that fails.
    const int power = result.error.scaled < error ? 2 : 1;
    scaleRows(executor_, scales, power, 1, r.readOnly(), r);
    const auto apply = [&](DenseView<const T> v, DenseView<T> z, DenseView<T> w) {
      scaleRows(executor_, scales, -power, 1, v, z);
      applyInverse(engine_, matrix_, z.readOnly(), z, residuals.adjoint);
      residuals.compute({}, z.readOnly(), w);
      scaleRows(executor_, scales, power, -1, w.readOnly(), w);
    };
    result.steps += runGmres<T>(totals_, {apply, r.readOnly(), epsilon<T> / error}, x);
  }
}

template <class T>
Refined Refinement<T>::trial(const char* held) {
  const int rows = matrix_.pattern().rows;
  const DenseView<T> x = vectorsIn(executor_, trial_, rows, 1);
  const DenseView<T> b = vectorsIn(executor_, b_, rows, 1);
  const Residuals<T> residuals{totals_, matrix_, held, false};
  fillWithNoise(executor_, 0, x);
  evaluate<T>(executor_, Formula::shifted, T(1), x.readOnly(), {}, x);
  scaleRows(executor_, residuals.columnUnits(), 1, 1, x.readOnly(), x);
  residuals.compute({}, x.readOnly(), b);
  return refine(residuals, b.readOnly(), x);
}

template <class T>
bool Refinement<T>::contracts() {
  constexpr int mostSteps = 8;
  constexpr double unluckyShare = 1e-4;  // of the noise, in a mode that does not shrink
  const int rows = matrix_.pattern().rows;
  const DenseView<T> x = vectorsIn(executor_, trial_, rows, 1);
  const DenseView<T> r = vectorsIn(executor_, r_, rows, 1);
  const Residuals<T> residuals{totals_, matrix_, nullptr, false};
  fillWithNoise(executor_, 1, x);
  scaleRows(executor_, residuals.columnUnits(), 1, 1, x.readOnly(), x);
  for (int step = 0; step < mostSteps; ++step) {
    residuals.compute({}, x.readOnly(), r);
    correct(x, r, false);
    scaleRows(executor_, residuals.columnUnits(), -1, 1, x.readOnly(), r);
    if (sumOfSquares(totals_, r.readOnly()).root() < unluckyShare) return true;
  }
  return false;
}

#define INSTANTIATE(T) template class Refinement<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
