#include "iterative/coarse/coarse_level.hpp"

#include <algorithm>
#include <array>

#include "algebra/vectors.hpp"
#include "iterative/coarse/tuning.hpp"
#include "runtime/profiling.hpp"

namespace Trigon::core {

template <class T>
void CoarseLevel<T>::renew(const NearNullSpace<T>& given) {
  hasBasis_ = hasFactor_ = false;
  motions_.take(matrix_.executor(), matrix_.pattern().rows, given);
}

template <class T>
bool CoarseLevel<T>::agreeOnShape() {
  if (!ties_.canGather()) throw InvalidArgument("A coarse level needs the halo's rank, ranks and move.");
  const int rows = matrix_.pattern().rows;
  std::optional<Runs> runs;
  ties_.together([&] {
    if (!nodeCounts_) nodeCounts_ = runs.emplace(matrix_.pattern()).counts();
  });
  NodeCounts counts = *nodeCounts_;
  ties_.sum(counts.data(), counts.size());

  // Weighted by the rows, a number that is the same on all ranks comes back as it was.
  const std::array<int, 3> own{motions_.vectors(), motions_.dimension(),
                               motions_.points() > 0 ? rows / motions_.points() : 0};
  std::array<double, 4> all{1.0 * rows * own[0], 1.0 * rows * own[1], 1.0 * rows * own[2],
                            prolongator_ && tiesVersion_ == ties_.version() ? 0.0 : 1.0};
  ties_.sum(all.data(), all.size());
  const auto agreed = [&](int k) { return static_cast<int>(all[k] / std::max(counts[1], 1.0)); };
  const int nodeSize = agreed(2) > 1 ? agreed(2) : chooseNodeSize(counts, largestNode);
  const MotionShape shape =
      agreed(0) > 0 ? MotionShape{nodeSize, 0, agreed(0)} : MotionShape::rigid(nodeSize, agreed(1));
  const bool anew = all[3] > 0 || !(shape == shape_);
  ties_.together([&] {
    for (int k = 0; k < 3; ++k) {
      if (rows > 0 && own[k] * counts[1] != all[k])
        throw InvalidArgument("The ranks' coordinates or near null spaces differ in their shape.");
    }
    if (!anew) return;
    solver_.reset();
    galerkin_.reset();
    prolongator_.reset();
    nodes_ = agreed(2) > 1 ? Nodes{rows / nodeSize, nodeSize}
                           : (runs ? *runs : runs.emplace(matrix_.pattern())).cut(nodeSize);
  });
  shape_ = shape;
  tiesVersion_ = ties_.version();
  return anew;
}

template <class T>
void CoarseLevel<T>::makeAggregates() {
  solver_.reset();
  galerkin_.reset();
  ties_.together([&] {
    const double nodesNear = rowsNearSeed_ * shape_.vectors / shape_.nodeSize;
    prolongator_.emplace(matrix_, aggregate(matrix_, nodes_, nodesNear), shape_.vectors, ties_.ghosts());
  });
  const Shares shares = ties_.shares(prolongator_->aggregates());
  allAggregates_ = static_cast<int>(shares.starts.back());
  prolongator_->link(ties_, static_cast<int>(shares.starts[ties_.rank()]));
}

template <class T>
void CoarseLevel<T>::updateBasis() {
  if (hasBasis_) return;
  if (agreeOnShape()) {
    rowsNearSeed_ = tuning::rowsNearSeed;
    makeAggregates();
  }
  prolongator_->update(ties_, motions_, nodes_, shape_);
  hasBasis_ = true;
}

template <class T>
double CoarseLevel<T>::missedShare(const T* v) {
  updateBasis();
  const Executor& executor = matrix_.executor();
  const int rows = matrix_.pattern().rows;
  std::array<double, 2> squares{};
  ties_.together([&] {
    Totals totals(executor);
    Array<T> work(executor, rows);
    const DenseView<T> w = vectorAt(executor, work.data(), rows);
    scaleRows(executor, matrix_.scales(), -1, 1, vectorAt(executor, v, rows), w);
    const double whole = sumOfSquares(totals, w.readOnly()).root();
    scaleRows(executor, matrix_.scales(), -1, 1, w.readOnly(), w);
    const int size = prolongator_->columns();
    prolongator_->restrictTo(Scattered<const T>::of(w.readOnly()), restricted_.reserve(executor, size));
    const double held = sumOfSquares(totals, vectorAt(executor, restricted(), size)).root();
    squares = {whole * whole, held * held};
  });
  ties_.sum(squares.data(), squares.size());
  return 1 - squares[1] / squares[0];
}

template <class T>
void CoarseLevel<T>::factor(Statistics& statistics) {
  if (hasFactor_) return;
  const ProfilerRange range("Trigon coarse level");
  updateBasis();
  double entries = matrix_.pattern().entries();
  ties_.sum(&entries, 1);
  for (int before = 0; !solver_;) {
    // Larger aggregates are no fewer once each is a whole component, or a whole rank.
    const bool last = std::exchange(before, allAggregates_) == allAggregates_;
    ties_.together([&] { galerkin_.emplace(matrix_, ties_, *prolongator_, allAggregates_); });
    const double most = last ? HUGE_VAL : std::max(tuning::mostCoarseFill * entries, tuning::fewCoarseEntries);
    if (solver_.emplace(matrix_.executor(), ties_, *galerkin_, most).fits()) break;
    solver_.reset();
    if (last) throw OutOfMemory("The coarse matrix has too many entries.");
    rowsNearSeed_ *= tuning::aggregateGrowth;
    makeAggregates();
    prolongator_->update(ties_, motions_, nodes_, shape_);
  }
  galerkin_->update();
  solver_->factor();
  hasFactor_ = true;
  statistics.coarseRows = static_cast<int>(solver_->rows());
  const std::int64_t bytes = motions_.bytes() + prolongator_->bytes() + galerkin_->bytes() + solver_->bytes();
  statistics.peakBytes += bytes - std::exchange(reportedBytes_, bytes);
}

template <class T>
void CoarseLevel<T>::solve(Scattered<const T> r) {
  const std::size_t size = std::size_t{1} * prolongator_->columns() * r.columns;
  prolongator_->restrictTo(r, restricted_.reserve(matrix_.executor(), size));
  solver_->solve(restricted(), solution_.reserve(matrix_.executor(), size), r.columns);
}

#define INSTANTIATE(T) template class CoarseLevel<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
