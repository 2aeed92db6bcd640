// Trigon_Cholesky: a supernodal multifrontal factorization, run as a graph of tile tasks.
#pragma once

#include "cholesky/numeric.hpp"
#include "sparse/engine.hpp"

namespace Trigon::core {

std::vector<OptionSpec> choleskyOptions();

template <class T>
class Cholesky final : public Engine<T> {
 public:
  Cholesky(const HermitianMatrix<T>& matrix, const Options& options, Statistics& statistics);

  void factor() override;
  void solve(DenseView<const T> b, DenseView<T> x) override;
  std::vector<int> permutation() const override { return plan_.order.toVector(); }

 private:
  std::size_t counterCount() const;
  std::size_t solveWorkSize(int width) const;
  void allocate();

  const HermitianMatrix<T>& matrix_;
  const Executor& executor_;
  const CholeskyPlan plan_;
  Array<T> factor_;
  Array<T> workspace_;  ///< update matrices while factoring, and work vectors while solving
  Array<RealOf<T>> pivots_;
  Array<int> counters_;
};

}  // namespace Trigon::core
