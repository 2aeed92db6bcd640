#include "direct/safeguards/definite.hpp"

#include <algorithm>
#include <cmath>

#include "direct/safeguards/tuning.hpp"

namespace Trigon::core {
namespace {

[[noreturn]] void refuseIndefinite(const Evidence& evidence) {
  Failure{Failure::Kind::notPositiveDefinite,
          "The matrix is not positive definite: the pivot of row {row} is " + twoDigits(evidence.failedRatio) +
              " times its diagonal entry.",
          evidence.failedRow, evidence.failedRow}
      .raise();
}

}  // namespace

template <class T>
Evidence DefiniteSafeguards<T>::eliminateAsGiven() {
  springs_.clear();
  matrix_.update();
  this->addSprings(matrix_.emptyRows());
  spectrum_.loadBorder();
  return eliminate(0);
}

template <class T>
bool DefiniteSafeguards<T>::workAhead() {
  if (const Evidence evidence = eliminateAsGiven(); !evidence.unchecked) ahead_ = evidence;
  return ahead_.has_value();
}

template <class T>
double DefiniteSafeguards<T>::factorAndJudge() {
  Evidence evidence = ahead_ ? *std::exchange(ahead_, {}) : eliminateAsGiven();
  const bool confirmed = !evidence.failed() && springs_.empty() && spectrum_.confirms(evidence.response);
  const double least = confirmed ? 1 / evidence.response : settle(evidence);
  this->setHeld();

  const bool inexact = matrix_.skewed() || shifted_;
  const int leastSteps = this->leastSteps_;
  const bool largeInverses = !(evidence.growth <= tuning::harmlessGrowth);
  const Refined trial =
      largeInverses || inexact ? this->refinement_.trial(this->leftOut(false)) : Refined{{}, leastSteps};
  if (!lastResort_ && inexact && trial.steps > std::max(leastSteps, tuning::mostRefinementSteps))
    Failure{Failure::Kind::notPositiveDefinite, "The matrix is too far from its Cholesky factor."}.raise();
  statistics_.refinementSteps = trial.steps;
  const bool doubtful = !(evidence.growth <= tuning::mildGrowth) && trial.error.worst() > tuning::convincingError<T>;
  this->checked_ =
      doubtful || inexact || !springs_.empty() || trial.steps > leastSteps || (largeInverses && leastSteps > 0);
  if (const auto zero = static_cast<int>(springs_.size()); !matrix_.given().survey().diagonalNotPositive)
    statistics_.inertia = Inertia{rows_ - zero, 0, zero, true};
  return least;
}

template <class T>
Evidence DefiniteSafeguards<T>::eliminate(double shift) {
  shifted_ = shift > 0;
  if (shifted_ || !springs_.empty()) matrix_.raiseDiagonal(shift, this->springMarks());
  engine_.factor();
  const Evidence evidence = examine(this->totals_, matrix_, engine_.pivots());
  if (shifted_) matrix_.raiseDiagonal(0, this->springMarks());
  return evidence;
}

template <class T>
double DefiniteSafeguards<T>::settle(Evidence& evidence) {
  for (;; evidence = eliminate(0)) {
    double least = evidence.failed() ? NAN : spectrum_.search(0, 0);
    if (least > tuning::nullEigenvalue<T>) {
      if (springs_.empty()) spectrum_.keepProbe(least);
      return least;
    }
    if (!fixes_ && !std::isnan(least)) this->refuseSingular(spectrum_.peakRows(1).front());

    // With a shift, all null vectors grow at one rate, and none of them overflows.
    const double shift = factorShifted(evidence);
    const int most = fixes_ ? tuning::mostModes : 1;
    int found = 0;
    while (found < most && !((least = spectrum_.search(found, shift)) > tuning::nullEigenvalue<T>)) ++found;
    if (found == 0) return least;  // only the factor's rounding had failed, and refinement makes up for the shift

    std::vector<int> rows = spectrum_.peakRows(found);
    const int peak = rows.front();
    if (!fixes_) this->refuseSingular(peak);
    if (found == most) {
      std::vector<int> local = rowsOfLocalNullVectors(shift);
      if (local.size() > rows.size()) rows = std::move(local);
    }
    if (!this->addSprings(rows)) this->refuseSingular(peak);
  }
}

template <class T>
double DefiniteSafeguards<T>::factorShifted(Evidence& evidence) {
  // An eigenvalue further below zero than this is not rounding. An outer iteration can bear more.
  const double most = fixes_ && lastResort_ ? asymmetryTolerance<RealOf<T>> : assemblyNoise<RealOf<T>>;
  double shift = tuning::leastShift<T>;
  if (!lastResort_ && evidence.failedRatio < -tuning::clearlyNegative) refuseIndefinite(evidence);
  if (evidence = eliminate(shift); !evidence.failed()) return shift;
  if (evidence = eliminate(most); evidence.failed()) refuseIndefinite(evidence);
  do {
    shift = std::min(most, shift * tuning::shiftGrowth);
    evidence = eliminate(shift);
  } while (evidence.failed() && shift < most);
  return shift;
}

// Searching takes several solves for each null vector. Two factorizations find all those at once that have a fair share
// of their length in the row that completes them: its pivot is the shift over that share, and so grows with the shift.
template <class T>
std::vector<int> DefiniteSafeguards<T>::rowsOfLocalNullVectors(double shift) {
  const auto download = [&](const auto* data) {
    std::vector<std::decay_t<decltype(*data)>> result(rows_);
    executor_.copy(result.data(), Memory::host, data, executor_.memory(), rows_ * sizeof(*data));
    return result;
  };
  const auto order = download(engine_.pivots().order);
  const auto scales = download(matrix_.scales());
  const auto pivots = download(engine_.pivots().values);
  if (eliminate(4 * shift).failed()) return {};
  const auto grown = download(engine_.pivots().values);
  std::vector<int> rows;
  for (int i = 0; i < rows_; ++i) {
    const double scale = scales[order[i]];
    if (grown[i] > 3 * pivots[i] && pivots[i] * scale * scale * tuning::leastHeldShare < shift)
      rows.push_back(order[i]);
  }
  return rows;
}

#define INSTANTIATE(T) template class DefiniteSafeguards<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
