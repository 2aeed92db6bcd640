#include "iterative/cg/restarts.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "runtime/scalar.hpp"

namespace Trigon::core {
namespace {

/// The scaled norm may miss the tolerance by this much. It is there for rows that the plain norm does not see at all.
constexpr double scaledSlack = 100;
/// In units of eps (|A| |x| + |b|): a residual that rounding x may leave, and one that is accepted if restarts stall.
constexpr double roundingFloor = 0.25;
constexpr double stalledFloor = 4;
/// A restart aims below the tolerance, so that the next check does not fail narrowly again.
constexpr double restartMargin = 0.5;
/// If it gains less than this, rounding has the upper hand.
constexpr double leastGain = 0.75;

/// One column between the runs of the recurrence.
template <class T>
class ColumnSolve {
 public:
  ColumnSolve(LinearSystem<T>& system, const CgColumn<T>& column, const CgControl& control)
      : system_(system), column_(column), control_(control), b_(system.norms(column.b)) {
    if (b_.plain == 0) {
      system_.executor().fillBytes(column_.x, 0, sizeof(T) * system_.rows());
      outcome.emplace();
      return;
    }
    if (system_.mayHaveBoundaryRows()) system_.settleBoundaryRows(column_.b, column_.x);
    atZero_ = column_.startsAtZero && !system_.mayHaveBoundaryRows();
    now_ = atZero_ ? ResidualNorms{b_.plain, b_, b_} : residual();
    if (now_.left.plain == 0 && control_.scaling == CgScaling::initialResidual) {
      outcome.emplace();
      return;
    }
    const Norms& reference = control_.scaling == CgScaling::initialResidual ? now_.left : b_;
    unit_ = control_.scaling == CgScaling::none ? 1 : reference.plain;
    target_ = {control_.tolerance * unit_, control_.tolerance * (unit_ / reference.plain) * reference.scaled};
    judge();
  }

  StartingResidual<T> start() const { return {atZero_ ? column_.b : column_.residual, now_.left.plain}; }

  /// Reduces the residual as far as either norm needs.
  IterationGoal goal() const {
    const double margin = first_ ? 1 : restartMargin;
    const Norms aim = allowed(margin * roundingFloor, margin, margin);
    double reduction = aim.plain / now_.left.plain;
    if (now_.left.scaled > allowed(roundingFloor, 1, scaledSlack).scaled)
      reduction = std::min(reduction, aim.scaled / now_.left.scaled);
    // Below the rounding error of its start, the recurrence no longer says anything about the true residual.
    reduction = std::max<double>(reduction, epsilon<T>);
    return {control_.maxIterations - iterations_, reduction * reduction};
  }

  int iterations() const { return iterations_; }
  void report(const Recurrence& recurrence) const {
    control_.progress({column_.index, iterations_ + recurrence.iterations,
                       std::sqrt(recurrence.residualSquared) * now_.left.plain / unit_});
  }

  /// Ends a run in which this was column `slot`. It may have been cut short.
  void take(Iteration<T>& iteration, int slot, const Recurrence& recurrence) {
    const bool whole = recurrence.reached(goal());
    iteration.correct(slot, column_.x, now_.left.plain);
    iterations_ += recurrence.iterations;
    atZero_ = false;
    now_ = residual();
    if (!whole) return judge();

    const bool first = std::exchange(first_, false);
    const bool gained = now_.left.plain < leastGain * best_.plain || now_.left.scaled < leastGain * best_.scaled;
    best_ = first ? now_.left : Norms{std::min(best_.plain, now_.left.plain), std::min(best_.scaled, now_.left.scaled)};
    if (recurrence.fault == Recurrence::Fault::none && (first || gained || iterations_ >= control_.maxIterations))
      return judge();
    if (meets(stalledFloor)) return finish(CgStatus::converged);
    if (recurrence.fault != Recurrence::Fault::indefinite) return finish(CgStatus::stagnated);
    iteration.direction(slot, column_.residual);
    const bool negative = system_.rayleighQuotient(column_.residual) < -assemblyNoise<RealOf<T>>;
    finish(negative ? CgStatus::indefinite : CgStatus::singular);
  }

  std::optional<CgResult> outcome;

 private:
  ResidualNorms residual() { return system_.residual(column_.b, column_.x, column_.residual); }

  /// What each norm may be, with this floor.
  Norms allowed(double floor, double plainShare, double scaledShare) const {
    return {std::max(plainShare * target_.plain, floor * epsilon<T> * now_.terms.plain),
            std::max(scaledShare * target_.scaled, floor * epsilon<T> * now_.terms.scaled)};
  }

  bool meets(double floor) const {
    const Norms most = allowed(floor, 1, scaledSlack);
    return now_.left.plain <= most.plain && now_.left.scaled <= most.scaled && std::isfinite(now_.left.plain);
  }

  void judge() {
    if (meets(roundingFloor)) return finish(CgStatus::converged);
    if (!std::isfinite(now_.left.plain)) return finish(CgStatus::stagnated);
    if (iterations_ >= control_.maxIterations) finish(CgStatus::iterationLimit);
  }

  /// An x that has run away along a null vector has so much rounding error that any residual would pass for that.
  void finish(CgStatus status) {
    constexpr double nullQuotient = 16 * epsilon<T>;
    const bool unsolved = now_.whole > std::max(target_.plain, std::sqrt(epsilon<T>) * b_.plain);
    if (unsolved && status != CgStatus::indefinite && std::abs(system_.rayleighQuotient(column_.x)) <= nullQuotient) {
      status = CgStatus::singular;
    }
    outcome = {status, iterations_, now_.whole / unit_};
  }

  LinearSystem<T>& system_;
  const CgColumn<T>& column_;
  const CgControl& control_;
  Norms b_, target_, best_;
  ResidualNorms now_;
  double unit_ = 1;
  int iterations_ = 0;
  bool atZero_ = false;
  bool first_ = true;  ///< no run has reached its goal yet
};

/// One run of the recurrences, in batches between which it reports and may change the preconditioner.
template <class T>
void improve(Iteration<T>& iteration, Escalation<T>& escalation, const std::vector<ColumnSolve<T>*>& open, int later,
             const CgControl& control) {
  const auto count = static_cast<int>(open.size());
  std::vector<StartingResidual<T>> starts;
  std::vector<IterationGoal> goals;
  for (const ColumnSolve<T>* column : open) {
    starts.push_back(column->start());
    goals.push_back(column->goal());
  }
  iteration.start(starts, escalation.coarse());
  std::vector<Recurrence> now;
  for (int done = 0;;) {
    const std::int64_t report =
        std::int64_t{done} + control.progressInterval - (open.front()->iterations() + done) % control.progressInterval;
    const std::int64_t stop = std::min<std::int64_t>(report, escalation.nextLook(done));
    std::vector<IterationGoal> batch = goals;
    for (IterationGoal& goal : batch) goal.iterations = static_cast<int>(std::min<std::int64_t>(goal.iterations, stop));
    now = iteration.iterate(batch);

    std::vector<int> live;
    for (int c = 0; c < count; ++c) {
      if (!now[c].reached(goals[c])) live.push_back(c);
    }
    if (live.empty() || std::any_of(now.begin(), now.begin() + count,
                                    [](const Recurrence& each) { return each.fault != Recurrence::Fault::none; }))
      break;
    const bool looks = stop == escalation.nextLook(done);
    done = static_cast<int>(stop);
    for (const int c : live) {
      if (control.progress && stop == report) open[c]->report(now[c]);
    }
    if (looks && escalation.look(iteration, live.front(), now[live.front()], goals[live.front()], count + later)) break;
  }
  for (int c = 0; c < count; ++c) {
    escalation.record(now[c]);
    open[c]->take(iteration, c, now[c]);
  }
}

}  // namespace

template <class T>
std::vector<CgResult> solveColumns(LinearSystem<T>& system, Iteration<T>& iteration, Escalation<T>& escalation,
                                   const std::vector<CgColumn<T>>& columns, int later, const CgControl& control) {
  std::vector<ColumnSolve<T>> solves;
  solves.reserve(columns.size());
  for (const CgColumn<T>& column : columns) solves.emplace_back(system, column, control);
  while (true) {
    std::vector<ColumnSolve<T>*> open;
    std::vector<CgResult> results;
    for (ColumnSolve<T>& solve : solves) solve.outcome ? results.push_back(*solve.outcome) : open.push_back(&solve);
    if (open.empty()) return results;
    improve(iteration, escalation, open, later, control);
  }
}

#define INSTANTIATE(T)                                                                         \
  template std::vector<CgResult> solveColumns(LinearSystem<T>&, Iteration<T>&, Escalation<T>&, \
                                              const std::vector<CgColumn<T>>&, int, const CgControl&);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
