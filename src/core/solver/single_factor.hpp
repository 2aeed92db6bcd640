// A double system's factor in single precision, with solves that are refined to the accuracy of double.
#pragma once

#include "solver/factorizer.hpp"

namespace Trigon::core {

/// The row "Factor precision" of the direct solvers.
OptionSpec precisionOption();
bool asksForSingleFactor(const Options& options);

/// It has a factorizer of its own for the rounded values, with all its safeguards. All arguments must outlive it.
template <class T>
class SingleFactor final : private Engine<T> {
 public:
  SingleFactor(const Matrix<T>& given, const AnalyzedPattern& analysis, Statistics& statistics);

  /// Follows the given values. These two return false if single precision will not do, and never blame the matrix.
  bool tryToFactor();
  /// b and x are apart.
  bool tryToSolve(DenseView<const T> b, DenseView<T> x, bool adjoint);
  std::vector<int> ownPermutation() const override { return rounded_.ownPermutation(); }

 private:
  using Single = SingleOf<T>;

  void factor() override {}
  void solve(DenseView<const T> b, DenseView<T> x) override { solveRounded(b, x, false); }
  void solveAdjoint(DenseView<const T> b, DenseView<T> x) override { solveRounded(b, x, true); }
  void solveRounded(DenseView<const T> b, DenseView<T> x, bool adjoint);
  void report();

  const Matrix<T>& given_;
  const Executor& executor_;
  Statistics& statistics_;
  Statistics found_;
  const InputPattern canonical_;
  Factorizer<Single> rounded_;
  PreparedMatrix<T> matrix_;  ///< the given one as it is, in the units of the other
  Totals totals_;
  Refinement<T> refinement_;
  Array<Single> values_, vectors_;
  Array<double> units_;
  Array<int> exponents_;
};

}  // namespace Trigon::core
