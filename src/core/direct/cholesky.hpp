// Trigon_Cholesky: a supernodal multifrontal factorization, run as a graph of tile tasks.
#pragma once

#include "direct/numeric.hpp"

namespace Trigon::core {

template <class T>
class Cholesky final : public DirectEngine<T> {
 public:
  using Analyzed = CholeskyPlan;

  Cholesky(const CholeskyPlan& plan, const HermitianMatrix<T>& matrix, const Options& options, Statistics& statistics);

  T* border() override;
  void factor() override;
  Pivots<T> pivots() const override;
  void solve(DenseView<const T> b, DenseView<T> x) override;

 private:
  std::size_t counterCount() const;
  std::size_t solveWorkSize(int width) const;
  std::size_t arenaSize() const;
  std::int64_t numericBytes() const;
  void allocate();

  const CholeskyPlan& plan_;
  const HermitianMatrix<T>& matrix_;
  const Executor& executor_;
  const std::size_t rows_;
  Array<T> arena_;     ///< beyond the factor, it holds the solve's work vectors too
  Array<T> wideWork_;  ///< for work vectors that do not fit there
  Array<T> border_;
  Array<RealOf<T>> pivots_;  ///< and after them, the sizes of the inverses
  Array<int> counters_;
};

}  // namespace Trigon::core
