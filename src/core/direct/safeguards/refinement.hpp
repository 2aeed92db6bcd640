// Solves that are checked against the matrix as it was given, and refined until they are right.
#pragma once

#include "direct/safeguards/residuals.hpp"
#include "engine/engine.hpp"

namespace Trigon::core {

struct Refined {
  BackwardError error;  ///< the worst of the columns
  int steps = 0;        ///< the most solves that a column took after its first
};

/// The vectors are in the executor's memory. b and x are the same or do not overlap.
template <class T>
class Refinement {
 public:
  Refinement(Engine<T>& engine, const PreparedMatrix<T>& matrix, Totals& totals, int leastSteps)
      : engine_(engine), matrix_(matrix), executor_(matrix.executor()), totals_(totals), leastSteps_(leastSteps) {}

  /// Takes the least number of steps, and does not wait for the device.
  void solveUnchecked(DenseView<const T> b, DenseView<T> x, bool adjoint);
  /// Takes as many more as it needs. `held` is that of Residuals.
  Refined solve(DenseView<const T> b, DenseView<T> x, bool adjoint, const char* held);
  /// Solves a system whose solution is smooth and rough at once.
  Refined trial(const char* held);
  /// Whether plain refinement converges from any start. The factor then has the inertia of the matrix.
  bool contracts();

 private:
  /// b, or a copy of it if it is x.
  DenseView<const T> keep(DenseView<const T> b, DenseView<T> x);
  /// x += M^-1 r, which uses r up.
  void correct(DenseView<T> x, DenseView<T> r, bool adjoint);
  void start(const Residuals<T>& residuals, DenseView<const T> b, DenseView<T> x);
  Refined refine(const Residuals<T>& residuals, DenseView<const T> b, DenseView<T> x);
  Refined rescue(const Residuals<T>& residuals, DenseView<const T> b, DenseView<T> x);

  Engine<T>& engine_;
  const PreparedMatrix<T>& matrix_;
  const Executor& executor_;
  Totals& totals_;
  const int leastSteps_;
  Array<T> b_, r_, trial_;
};

}  // namespace Trigon::core
