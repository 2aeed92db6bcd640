#include "direct/pivoting/pivoted_engine.hpp"

#include <algorithm>

#include "direct/pivoting/matching.hpp"
#include "direct/pivoting/paired_tree.hpp"
#include "direct/pivoting/postponement.hpp"

namespace Trigon::core {
namespace {

/// The host's copy of what an elimination has recorded.
template <class Real>
struct Elimination {
  template <class T>
  Elimination(AssemblyTree followed, const Multifrontal<T>& engine, const Executor& executor)
      : tree(std::move(followed)), records(engine.records().toVector()), pivots(records.size()) {
    executor.copy(pivots.data(), Memory::host, engine.pivots().values, executor.memory(), pivots.size() * sizeof(Real));
  }

  /// Rows and columns are positions in the tree.
  struct Step {
    const PivotRecord& record;
    Real pivot;
    int row, column;
    int side, partner;  ///< of its largest entry
  };

  template <class Visit>
  void forEachPivot(const Visit& visit) const {
    for (int f = 0; f < tree.fronts(); ++f) {
      const auto positionAt = [&](int r) {
        r = std::min(r, tree.pivots(f) + tree.updateRows(f) - 2);  // a margin's rows are no partners
        return r < tree.pivots(f) ? tree.firstColumn[f] + r : tree.rows[tree.rowStart[f] + r - tree.pivots(f)];
      };
      for (int k = tree.firstColumn[f]; k < tree.firstColumn[f + 1]; ++k) {
        const int corner = k - (k - tree.firstColumn[f]) % tileSize;
        const PivotRecord& record = records[k];
        const int side = record.size(1) > record.size(0) ? 1 : 0;
        visit(Step{record, pivots[k], corner + record.row, corner + record.column, side,
                   positionAt(record.partner(side))});
      }
    }
  }

  AssemblyTree tree;
  std::vector<PivotRecord> records;
  std::vector<Real> pivots;
};

}  // namespace

template <class T>
PivotedEngine<T>::PivotedEngine(const FactorPlan& plan, PreparedMatrix<T>& matrix, const Options& options,
                                Statistics& statistics)
    : shared_(plan),
      matrix_(matrix),
      executor_(matrix.executor()),
      options_(options),
      statistics_(statistics),
      totals_(executor_),
      balance_(matrix.given(), totals_, matrix.form()),
      engine_(plan, matrix, options, statistics) {}

template <class T>
void PivotedEngine<T>::update() {
  stale_ = true;
  attempt_ = balance_.warm() ? 0 : 1;
  balance_.run();
  matrix_.update(balance_.factors());
}

// Sinkhorn's iteration sees only the largest entries, and may take too long to undo wild units. Geometric means see all
// entries, and a matching goes all the way, from the caller's units or from a unit diagonal. If none of them helps, the
// plain scaling suits the caller's norm best.
template <class T>
bool PivotedEngine<T>::scaleAnew() {
  enum Attempt { plain, geometric, matched, matchedFromDiagonal, plainAgain };
  const int attempt = attempt_;
  if (attempt > plainAgain) return false;
  planned_ = false;
  if (const Matrix<T>& given = matrix_.given(); attempt == matched || attempt == matchedFromDiagonal) {
    const Matching matching =
        matchRows(given, attempt == matched ? balance_.factors() : std::array{given.scales(), given.scales()});
    balance_.startFrom(matching.rowExponents, matching.columnExponents);
  } else if (attempt == geometric) {
    balance_.startFromGeometricMeans();
  } else {
    balance_.startAfresh();
  }
  update();
  attempt_ = attempt + 1;
  return true;
}

template <class T>
bool PivotedEngine<T>::limitGrowthFor(double least) {
  const double before = limit_;
  limit_ = std::clamp(tuning::slowestContraction * least / epsilon<T>, tuning::tightGrowth<T>, loosestLimit_);
  return summary_.growth > limit_ && summary_.growth <= before;
}

template <class T>
bool PivotedEngine<T>::tighten(bool wholePattern) {
  loosestLimit_ = tuning::tightGrowth<T>;
  const bool grown = limitGrowthFor(0);
  if (!wholePattern || std::exchange(wholePattern_, true) || matrix_.permutation() == nullptr ||
      matrix_.given().input().canonical())
    return grown;
  permuteRows(matrix_.permutation()->rows().toVector());
  return true;
}

template <class T>
void PivotedEngine<T>::permuteRows(const std::vector<int>& rows) {
  planned_ = false;
  engine_.drop();
  postponed_.reset();
  ownBase_ = std::make_unique<FactorPlan>();
  matrix_.permuteRows(rows, wholePattern_);
}

template <class T>
void PivotedEngine<T>::pairRows() {
  planned_ = false;
  postponed_.reset();
  Partners partners = findPartners(matrix_, plan().order.data());
  if (partners.lopsided && twoSided()) permuteRows(matchRows(matrix_.given(), balance_.factors()).rows);
  if (plan().empty()) {
    ownBase_ = std::make_unique<FactorPlan>(matrix_.pattern(), options_, Usage{sizeof(T)}, statistics_);
    partners = findPartners(matrix_, plan().order.data());
  }
  stale_ = false;
  replan(partners.pairs.empty() ? AssemblyTree()
                                : pairedTree(matrix_.pattern(), options_, plan().tree(executor_), partners));
}

template <class T>
void PivotedEngine<T>::replan(const AssemblyTree& tree) {
  planned_ = false;
  if (tree.fronts() > 0 || &plan() != &shared_) engine_.drop();
  if (tree.fronts() > 0) postponed_ = std::make_unique<FactorPlan>(matrix_.pattern(), tree, options_, sizeof(T));
  engine_.follow(plan());
  plan().outline.reportTo(statistics_);
  ++statistics_.plans;
  planned_ = true;
}

// The growth from one tiny pivot swamps all that follows it. So a plan is first tried with such pivots replaced, which
// shows all offenders at once.
template <class T>
void PivotedEngine<T>::factor() {
  bool trying = !planned_;
  if (!planned_) pairRows();
  for (int round = 0;; ++round) {
    const bool last = round == tuning::mostRounds;
    trying &= !last;
    engine_.replaceUpTo(static_cast<RealOf<T>>(trying ? 1 / tuning::mostGrowth<T> : tuning::nullPivot<T>));
    engine_.factor();
    summary_ = summarize(totals_, engine_.pivots(), engine_.records(), twoSided());
    const bool stable = summary_.growth <= limit_;
    if (last || (stable && (!trying || summary_.replaced == 0))) return;
    trying = !stable;
    if (!stable)
      stale_ && !matrix_.raised() ? pairRows()
                                  : postponeOffenders(round % tuning::roundsOfPatience == tuning::roundsOfPatience - 1);
  }
}

template <class T>
void PivotedEngine<T>::postponeOffenders(bool farthest) {
  const Elimination<RealOf<T>> found(plan().tree(executor_), engine_, executor_);
  // The pivots that did well keep their sequence, and so do well again wherever the tiles now end.
  std::vector<int> sequence;
  found.forEachPivot([&](const auto& step) { sequence.push_back(step.column); });
  Postponement postponement(found.tree, sequence);
  const auto place = [&](int position) { return postponement.positionOf(found.tree.order[position]); };
  // A large group can keep an offender out of a front's last tile, if that is short.
  found.forEachPivot([&](const auto& step) {
    postponement.join(place(step.row), place(step.column), farthest ? 2 : tuning::largestGroup);
  });
  std::vector<bool> taken(sequence.size());
  found.forEachPivot([&](const auto& step) {
    // Large entries that a pivot has only inherited are not its fault.
    const bool small = step.record.size(step.side) > std::sqrt(std::abs(step.pivot)) / tuning::pivotShare;
    if (!small || growthOf(step.pivot, step.record, twoSided()) <= tuning::postponedShare * limit_) return;
    const int own = place(step.side == 0 ? step.column : step.row);
    const int partner = place(step.partner);
    if (farthest || taken[partner] || !postponement.join(own, partner, tuning::largestGroup))
      postponement.delay(own, partner);
    taken[partner] = true;
  });
  replan(postponement.tree());
}

template <class T>
std::vector<std::pair<int, int>> PivotedEngine<T>::nullPivots() const {
  std::vector<std::pair<int, int>> nulls;
  if (summary_.replaced == 0) return nulls;
  const Elimination<RealOf<T>> found(plan().tree(executor_), engine_, executor_);
  found.forEachPivot([&](const auto& step) {
    if (step.pivot == 0) nulls.emplace_back(found.tree.order[step.row], found.tree.order[step.column]);
  });
  return nulls;
}

template <class T>
std::vector<int> PivotedEngine<T>::ownPermutation() const {
  return plan().order.lendTo(executor_).toVector();
}

#define INSTANTIATE(T) template class PivotedEngine<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
