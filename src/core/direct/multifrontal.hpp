// A supernodal multifrontal factorization, run as a graph of tile tasks. By itself it is Trigon_Cholesky.
#pragma once

#include "direct/numeric.hpp"

namespace Trigon::core {

/// It factors in the matrix's form. Unless that is definite, it pivots within each diagonal tile, and leaves the rest
/// to PivotedEngine.
template <class T>
class Multifrontal final : public DirectEngine<T> {
 public:
  using Analyzed = FactorPlan;

  Multifrontal(const FactorPlan& plan, const PreparedMatrix<T>& matrix, const Options& options, Statistics& statistics);

  /// Goes on with another plan, and drops the factor.
  void follow(const FactorPlan& plan);
  /// With pivoting, pivots up to this size are replaced by one.
  void replaceUpTo(RealOf<T> size) { leastPivot_ = size; }
  T* border(int side) override;
  void factor() override;
  Pivots<T> pivots() const override;
  /// With pivoting, one for each of pivots().values, which are zero for those that were replaced.
  const Array<PivotRecord>& records() const { return records_; }
  void solve(DenseView<const T> b, DenseView<T> x) override;
  void solveAdjoint(DenseView<const T> b, DenseView<T> x) override;

 private:
  bool pivoted() const { return matrix_.form() != Form::definite; }
  int sides() const { return sidesOf(matrix_.form()); }
  T* arena(int side) { return arena_.data() + side % sides() * arenaSize(); }
  std::size_t counterCount() const;
  std::size_t solveWorkSize(int width) const;
  std::size_t arenaSize() const;
  std::int64_t numericBytes() const;
  void allocate();
  FactorArguments<T> argumentsOf(int side);
  void runSolve(DenseView<const T> b, DenseView<T> x, int forwardSide);

  const FactorPlan* plan_;
  const PreparedMatrix<T>& matrix_;
  const Executor& executor_;
  Statistics& statistics_;
  const std::size_t rows_;
  RealOf<T> leastPivot_ = 0;
  Array<T> arena_;     ///< one for each side; beyond the first factor, it holds the solve's work vectors too
  Array<T> wideWork_;  ///< for work vectors that do not fit there
  Array<T> borders_;
  Array<T> adjoint_;         ///< the values of side 1
  Array<RealOf<T>> pivots_;  ///< and after them, the sizes of the inverses
  Array<PivotMasks> masks_;
  Array<PivotRecord> records_;
  Array<int> counters_;
};

}  // namespace Trigon::core
