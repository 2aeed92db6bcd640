// What a direct solver adds to its engine: a test for singularity, and iterative refinement where it is needed.
#pragma once

#include "algebra/matrices.hpp"
#include "engine/engine.hpp"

namespace Trigon::core {

OptionSpec refinementOption();

/// A well-conditioned matrix raises no doubts, and then costs nothing here.
template <class T>
class Safeguards final : public Engine<T> {
 public:
  Safeguards(std::unique_ptr<Engine<T>> engine, const HermitianMatrix<T>& matrix, const Options& options,
             Statistics& statistics);

  void factor() override;
  void solve(DenseView<const T> b, DenseView<T> x) override;
  std::vector<int> permutation() const override { return engine_->permutation(); }

 private:
  void refuseIfSingular(int row);
  /// Solves a trial system, and counts the steps that bring its backward error down.
  int stepsNeeded();
  /// r = b - A x
  void residual(DenseView<const T> b, DenseView<const T> x, DenseView<T> r);
  /// x += A^-1 r, which uses r up.
  void correct(DenseView<T> x, DenseView<T> r);

  std::unique_ptr<Engine<T>> engine_;
  const HermitianMatrix<T>& matrix_;
  const Executor& executor_;
  const int stepsAsked_;
  int& steps_;
  Totals totals_;
  SparseRows<T> rows_;
  Array<T> b_, r_, trial_;
  Array<std::uint64_t> norms_;
};

}  // namespace Trigon::core
