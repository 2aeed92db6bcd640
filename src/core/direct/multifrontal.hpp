// A supernodal multifrontal factorization, run as a graph of tile tasks. By itself it is Trigon_Cholesky.
#pragma once

#include <memory>
#include <optional>

#include "direct/factor_arrays.hpp"

namespace Trigon::core {

template <class T>
class Share;
struct InversePlan;

/// It factors in the matrix's form. Unless that is definite, it pivots within each diagonal tile, and leaves the rest
/// to PivotedEngine.
template <class T>
class Multifrontal final : public DirectEngine<T> {
 public:
  using Analyzed = FactorPlan;

  Multifrontal(const FactorPlan& plan, const PreparedMatrix<T>& matrix, const Options& options, Statistics& statistics);
  ~Multifrontal() override;

  /// Frees the factor, and lets go of the plan.
  void drop();
  /// Goes on with this plan: whole if that fits and nothing speaks for spreading it.
  void follow(const FactorPlan& plan);
  /// With pivoting, pivots up to this size are replaced by one.
  void replaceUpTo(RealOf<T> size) { leastPivot_ = size; }
  T* border(int side) override;
  void factor() override;
  Pivots<T> pivots() const override;
  /// With pivoting, one for each of pivots().values, which are zero for those that were replaced.
  const Array<PivotRecord>& records() const { return arrays().records(); }
  void solve(DenseView<const T> b, DenseView<T> x) override;
  void solveAdjoint(DenseView<const T> b, DenseView<T> x) override;

  /// On rank 0 they have all pivots, but of a factor that is spread or streamed only a part.
  FactorArrays<T>& arrays() const;
  bool whole() const { return !share_; }
  /// These two need a whole factor, and the second one whose plan carries a margin.
  Array<T> inverseOnPattern();
  void readCorner(DenseView<T> corner) const;

 private:
  int sides() const { return sidesOf(matrix_.form()); }
  std::size_t borderSize() const { return matrix_.given().pattern().margin.entries() + rows_ + 1; }
  /// The bytes that it needs besides its plan's arrays, and how many of them are yet to be allocated.
  std::pair<std::int64_t, std::int64_t> bytesBesideFactor() const;
  bool fitsWhole() const;
  void makeShare();
  void runSolve(DenseView<const T> b, DenseView<T> x, int forwardSide);

  const FactorPlan* plan_ = nullptr;
  const PreparedMatrix<T>& matrix_;
  const Executor& executor_;
  const Options& options_;
  Statistics& statistics_;
  const std::size_t rows_;
  RealOf<T> leastPivot_ = 0;
  std::unique_ptr<FactorArrays<T>> whole_;  ///< or else the next
  std::unique_ptr<Share<T>> share_;
  std::unique_ptr<InversePlan> inversePlan_;
  Array<T> borders_;  ///< for each side, after the margin's values
  Array<double> marginWeights_;
  Array<T> adjoint_;  ///< the values of side 1
};

}  // namespace Trigon::core
