// The coarse correction P (P^H A P)^-1 P^H, which Trigon_TwoLevel adds to IC0.
#pragma once

#include <optional>

#include "engine/engine.hpp"
#include "iterative/coarse/coarse_solver.hpp"

namespace Trigon::core {

/// It keeps its aggregates and its analysis for new values. All calls but renew() and the accessors are collective, and
/// ranks without rows take part. The arguments of the constructor must outlive it.
template <class T>
class CoarseLevel {
 public:
  CoarseLevel(const PreparedMatrix<T>& matrix, Ties<T>& ties) : matrix_(matrix), ties_(ties) {}

  /// The matrix has new values, and perhaps a new near null space.
  void renew(const NearNullSpace<T>& given);
  /// The share of v's square, weighted by A's diagonal, that the coarse space misses. It needs no factor.
  double missedShare(const T* v);
  /// Does nothing unless the values are new. Adds its size to the statistics.
  void factor(Statistics& statistics);

  /// Takes r to the coarse level and solves there.
  void solve(Scattered<const T> r);
  /// What solve() has left: this rank's rows of P^H r, and of the solution, in columns without gaps.
  const T* restricted() const { return restricted_.data(); }
  const T* solution() const { return solution_.data(); }
  const Prolongator<T>& prolongator() const { return *prolongator_; }

 private:
  /// Returns whether any rank lacks aggregates for the present shape and ties.
  bool agreeOnShape();
  void makeAggregates();
  void updateBasis();

  const PreparedMatrix<T>& matrix_;
  Ties<T>& ties_;
  Motions<T> motions_;
  MotionShape shape_;
  Nodes nodes_;
  std::optional<NodeCounts> nodeCounts_;
  double rowsNearSeed_ = 0;
  int allAggregates_ = 0;
  int tiesVersion_ = 0;
  std::optional<Prolongator<T>> prolongator_;
  std::optional<Galerkin<T>> galerkin_;
  std::optional<CoarseSolver<T>> solver_;
  bool hasBasis_ = false, hasFactor_ = false;  ///< for the present values
  std::int64_t reportedBytes_ = 0;
  Array<T> restricted_, solution_;
};

/// The sum of an engine's preconditioner and a coarse correction, which are factored already. Either may be null.
template <class T>
class TwoLevel final : public Engine<T> {
 public:
  TwoLevel(Engine<T>* fine, CoarseLevel<T>* coarse) : fine_(fine), coarse_(coarse) {}

  void factor() override {}
  void solve(DenseView<const T> b, DenseView<T> x) override {
    if (coarse_ != nullptr) coarse_->solve(Scattered<const T>::of(b));
    if (fine_ != nullptr) fine_->solve(b, x);
    if (coarse_ != nullptr) coarse_->prolongator().addTo(coarse_->solution(), Scattered<T>::of(x));
  }

 private:
  Engine<T>* fine_;
  CoarseLevel<T>* coarse_;
};

}  // namespace Trigon::core
