#include "iterative/cg/restarts.hpp"

#include <algorithm>
#include <cmath>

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

template <class T>
class ColumnSolve {
 public:
  ColumnSolve(LinearSystem<T>& system, Iteration<T>& iteration, const CgColumn<T>& column, const CgControl& control)
      : system_(system), iteration_(iteration), column_(column), control_(control) {}

  CgResult run() {
    b_ = system_.norms(column_.b);
    if (b_.plain == 0) {
      system_.executor().fillBytes(column_.x, 0, sizeof(T) * system_.rows());
      return {};
    }
    if (system_.mayHaveBoundaryRows()) system_.settleBoundaryRows(column_.b, column_.x);
    const bool fromZero = column_.startsAtZero && !system_.mayHaveBoundaryRows();
    now_ = fromZero ? ResidualNorms{b_.plain, b_, b_} : residual();
    if (now_.left.plain == 0 && control_.scaling == CgScaling::initialResidual) return {};
    const Norms& reference = control_.scaling == CgScaling::initialResidual ? now_.left : b_;
    unit_ = control_.scaling == CgScaling::none ? 1 : reference.plain;
    target_ = {control_.tolerance * unit_, control_.tolerance * (unit_ / reference.plain) * reference.scaled};

    Norms best = now_.left;
    for (bool first = true; !meets(roundingFloor); first = false) {
      if (!std::isfinite(now_.left.plain)) return result(CgStatus::stagnated);
      if (iterations_ >= control_.maxIterations) return result(CgStatus::iterationLimit);
      const Recurrence::Fault fault =
          improve(first && fromZero ? column_.b : column_.residual, first ? 1 : restartMargin);
      const bool gained = now_.left.plain < leastGain * best.plain || now_.left.scaled < leastGain * best.scaled;
      best = first ? now_.left : Norms{std::min(best.plain, now_.left.plain), std::min(best.scaled, now_.left.scaled)};
      if (fault == Recurrence::Fault::none && (first || gained || iterations_ >= control_.maxIterations)) continue;
      if (meets(stalledFloor)) break;
      if (fault != Recurrence::Fault::indefinite) return result(CgStatus::stagnated);
      iteration_.direction(column_.residual);
      const bool negative = system_.rayleighQuotient(column_.residual) < -assemblyNoise<RealOf<T>>;
      return result(negative ? CgStatus::indefinite : CgStatus::singular);
    }
    return result(CgStatus::converged);
  }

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

  /// Runs the recurrence until it has reduced the residual as far as either norm needs, or cannot go on.
  Recurrence::Fault improve(const T* start, double margin) {
    const Norms aim = allowed(margin * roundingFloor, margin, margin);
    double reduction = aim.plain / now_.left.plain;
    if (now_.left.scaled > allowed(roundingFloor, 1, scaledSlack).scaled)
      reduction = std::min(reduction, aim.scaled / now_.left.scaled);
    // Below the rounding error of its start, the recurrence no longer says anything about the true residual.
    reduction = std::max<double>(reduction, epsilon<T>);

    const double norm = now_.left.plain;
    const IterationGoal goal{control_.maxIterations - iterations_, reduction * reduction};
    iteration_.start(start, norm);
    Recurrence recurrence;
    do {
      const int done = iterations_ + recurrence.iterations;
      const int batch = std::min(control_.progressInterval - done % control_.progressInterval,
                                 goal.iterations - recurrence.iterations);
      recurrence = iteration_.iterate({recurrence.iterations + batch, goal.residualSquared});
      if (control_.progress && !recurrence.reached(goal)) {
        control_.progress({column_.index, done + batch, std::sqrt(recurrence.residualSquared) * norm / unit_});
      }
    } while (!recurrence.reached(goal));
    iteration_.correct(column_.x, norm);
    iterations_ += recurrence.iterations;
    now_ = residual();
    return recurrence.fault;
  }

  /// An x that has run away along a null vector has so much rounding error that any residual would pass for that.
  CgResult result(CgStatus status) {
    constexpr double nullQuotient = 16 * epsilon<T>;
    const bool unsolved = now_.whole > std::max(target_.plain, std::sqrt(epsilon<T>) * b_.plain);
    if (unsolved && status != CgStatus::indefinite && std::abs(system_.rayleighQuotient(column_.x)) <= nullQuotient) {
      status = CgStatus::singular;
    }
    return {status, iterations_, now_.whole / unit_};
  }

  LinearSystem<T>& system_;
  Iteration<T>& iteration_;
  const CgColumn<T>& column_;
  const CgControl& control_;
  Norms b_, target_;
  ResidualNorms now_;
  double unit_ = 1;
  int iterations_ = 0;
};

}  // namespace

template <class T>
CgResult solveColumn(LinearSystem<T>& system, Iteration<T>& iteration, const CgColumn<T>& column,
                     const CgControl& control) {
  return ColumnSolve<T>(system, iteration, column, control).run();
}

#define INSTANTIATE(T) \
  template CgResult solveColumn(LinearSystem<T>&, Iteration<T>&, const CgColumn<T>&, const CgControl&);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
