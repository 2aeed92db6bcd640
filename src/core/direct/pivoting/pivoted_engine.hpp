// LDL and LU: the multifrontal engine, with a scaling and an order in which pivoting within a tile is enough.
//
// The plan is fixed while the kernel runs, so pivots cannot be delayed as they come. Instead, rows with a weak diagonal
// are given partners beforehand, and a pivot that still causes too much growth is moved to the row that it did most
// harm to, and the matrix is factored again. The new plan serves the later factorizations too.
#pragma once

#include <memory>

#include "direct/multifrontal.hpp"
#include "direct/pivoting/balance.hpp"
#include "direct/pivoting/growth.hpp"

namespace Trigon::core {

template <class T>
class PivotedEngine final : public DirectEngine<T> {
 public:
  using Analyzed = FactorPlan;

  PivotedEngine(const FactorPlan& plan, PreparedMatrix<T>& matrix, const Options& options, Statistics& statistics);

  /// In place of the matrix's own update().
  void update();
  /// Goes on with another scaling, which may take one host thread. Returns false if none is left to try.
  bool scaleAnew();
  /// Sets the limit on growth that suits this least singular value. Returns whether the factor is above it.
  bool limitGrowthFor(double least);

  /// From now on keeps the growth so low that the factor is accurate by itself, and with `wholePattern` permutes the
  /// mirror images of stored entries too. Returns whether the present factor falls short of that.
  bool tighten(bool wholePattern);

  Multifrontal<T>& multifrontal() { return engine_; }
  const PivotSummary& summary() const { return summary_; }
  /// The row and the column of each null pivot, which was replaced by one.
  std::vector<std::pair<int, int>> nullPivots() const;

  void factor() override;
  T* border(int side) override { return engine_.border(side); }
  Pivots<T> pivots() const override { return engine_.pivots(); }
  void solve(DenseView<const T> b, DenseView<T> x) override { engine_.solve(b, x); }
  void solveAdjoint(DenseView<const T> b, DenseView<T> x) override { engine_.solveAdjoint(b, x); }
  std::vector<int> ownPermutation() const override;

 private:
  bool twoSided() const { return matrix_.form() == Form::general; }
  const FactorPlan& plan() const { return postponed_ ? *postponed_ : ownBase_ ? *ownBase_ : shared_; }
  void permuteRows(const std::vector<int>& rows);
  /// Starts over from the order for least fill, and gives the weak rows partners.
  void pairRows();
  /// Moves each to the row that it harmed most, or to the end of that row's front.
  void postponeOffenders(bool farthest);
  /// Goes on with this tree, or if it is empty with the plan as it is.
  void replan(const AssemblyTree& tree);

  const FactorPlan& shared_;
  PreparedMatrix<T>& matrix_;
  const Executor& executor_;
  const Options& options_;
  Statistics& statistics_;
  Totals totals_;
  Balance<T> balance_;
  std::unique_ptr<FactorPlan> ownBase_;  ///< if the shared plan is empty, or is for other rows
  std::unique_ptr<FactorPlan> postponed_;
  Multifrontal<T> engine_;
  PivotSummary summary_;
  double limit_ = tuning::mostGrowth<T>, loosestLimit_ = limit_;
  bool wholePattern_ = false;
  bool planned_ = false;
  bool stale_ = false;  ///< the plan was made for earlier values
  int attempt_ = 0;     ///< the next scaling to try
};

}  // namespace Trigon::core
