// Trigon_Cholesky: a supernodal multifrontal factorization, run as a graph of tile tasks.
#pragma once

#include "direct/numeric.hpp"
#include "engine/engine.hpp"

namespace Trigon::core {

template <class T>
class Cholesky final : public Engine<T> {
 public:
  Cholesky(const HermitianMatrix<T>& matrix, const Options& options, Statistics& statistics);

  void factor() override;
  Doubts doubts() const override { return doubts_; }
  void solve(DenseView<const T> b, DenseView<T> x) override;
  std::vector<int> permutation() const override { return plan_.order.toVector(); }

 private:
  std::size_t counterCount() const;
  std::size_t solveWorkSize(int width) const;
  std::size_t workspaceSize() const;
  std::int64_t numericBytes() const;
  void allocate();

  const HermitianMatrix<T>& matrix_;
  const Executor& executor_;
  const CholeskyPlan plan_;
  Array<T> factor_;
  Array<T> workspace_;       ///< update matrices while factoring, and work vectors while solving
  Array<RealOf<T>> pivots_;  ///< and after them, the sizes of the inverses
  Array<int> counters_;
  Doubts doubts_;
};

}  // namespace Trigon::core
