#include "direct/safeguards/safeguards.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "algebra/vectors.hpp"
#include "direct/safeguards/tuning.hpp"
#include "runtime/staging.hpp"

namespace Trigon::core {
namespace {

constexpr const char* stepsKey = "Refinement steps";

std::string twoDigits(double number) {
  std::ostringstream text;
  text.precision(2);
  text << number;
  return text.str();
}

[[noreturn]] void refuseSingular(int row, bool fixes) {
  const std::string advice =
      std::string(" Check for a missing boundary condition, or set \"") + nullPivotsKey + "\" to fix.";
  Failure{Failure::Kind::singular,
          "The matrix is singular to working precision, with a null vector that is largest in row {row}." +
              (fixes ? "" : advice),
          row, row}
      .raise();
}

}  // namespace

std::vector<OptionSpec> safeguardOptions() {
  return {
      {stepsKey,
       0,
       {},
       "The least number of steps of iterative refinement in each solve. More are taken if the matrix needs them."},
      {nullPivotsKey,
       std::string("refuse"),
       {"refuse", "fix"},
       "What a singular, semidefinite matrix gets: an error, or one row held at zero for each null vector."},
      {inaccurateSolvesKey,
       std::string("throw"),
       {"throw", "report"},
       "What a solve does if its right-hand side is inconsistent or it cannot meet the bound on the backward error. "
       "report delivers the answer all the same."}};
}

Preparation preparationForSafeguards(const Options& options) {
  return {true, isSetTo(options, nullPivotsKey, std::string("fix"))};
}

template <class T>
Safeguards<T>::Safeguards(DirectEngine<T>& engine, HermitianMatrix<T>& matrix, const Options& options,
                          Statistics& statistics)
    : engine_(engine),
      matrix_(matrix),
      executor_(matrix.executor()),
      statistics_(statistics),
      rows_(matrix.pattern().rows),
      fixes_(preparationForSafeguards(options).emptyRows),
      throws_(isSetTo(options, inaccurateSolvesKey, std::string("throw"))),
      leastSteps_(std::get<int>(options.at(stepsKey))),
      totals_(executor_),
      spectrum_(engine, matrix, totals_),
      refinement_(engine, matrix, totals_, leastSteps_) {
  statistics.peakBytes += 2 * std::int64_t{sizeof(T)} * rows_;  // a search's vectors
}

template <class T>
void Safeguards<T>::factor() {
  statistics_.rank = statistics_.refinementSteps = 0;
  statistics_.conditionEstimate = 0;
  held_.clear();
  hold(matrix_.emptyRows());
  spectrum_.loadBorder();
  Evidence evidence = eliminate(0);
  const bool confirmed = !evidence.failed() && held_.empty() && spectrum_.confirms(evidence.response);
  statistics_.conditionEstimate = std::max(1.0, confirmed ? evidence.response : 1 / settle(evidence));
  statistics_.rank = rows_ - static_cast<int>(held_.size());

  const bool inexact = matrix_.skewed() || shifted_;
  statistics_.refinementSteps = evidence.largeInverses || inexact ? refinement_.stepsOfTrial(heldMarks()) : leastSteps_;
  checked_ = inexact || !held_.empty() || statistics_.refinementSteps > leastSteps_ ||
             (evidence.largeInverses && leastSteps_ > 0);
}

template <class T>
Evidence Safeguards<T>::eliminate(double shift) {
  shifted_ = shift > 0;
  if (shifted_ || !held_.empty()) matrix_.raiseDiagonal(shift, heldMarks());
  engine_.factor();
  const Evidence evidence = examine(totals_, matrix_, engine_.pivots());
  if (shifted_) matrix_.raiseDiagonal(0, heldMarks());
  return evidence;
}

template <class T>
double Safeguards<T>::settle(Evidence& evidence) {
  for (;; evidence = eliminate(0)) {
    double least = evidence.failed() ? NAN : spectrum_.search(0, 0);
    if (least > tuning::nullEigenvalue<T>) {
      if (held_.empty()) spectrum_.keepProbe(least);
      return least;
    }
    if (!fixes_ && !std::isnan(least)) refuseSingular(spectrum_.peakRows(1).front(), false);

    // With a shift, all null vectors grow at one rate, and none of them overflows.
    const double shift = factorShifted(evidence);
    const int most = fixes_ ? tuning::mostModes : 1;
    int found = 0;
    while (found < most && !((least = spectrum_.search(found, shift)) > tuning::nullEigenvalue<T>)) ++found;
    if (found == 0) return least;  // only the factor's rounding had failed, and refinement makes up for the shift

    std::vector<int> rows = spectrum_.peakRows(found);
    const int peak = rows.front();
    if (!fixes_) refuseSingular(peak, false);
    if (found == most) {
      std::vector<int> local = rowsOfLocalNullVectors(shift);
      if (local.size() > rows.size()) rows = std::move(local);
    }
    const std::size_t before = held_.size();
    hold(rows);
    if (held_.size() == before) refuseSingular(peak, true);
  }
}

template <class T>
double Safeguards<T>::factorShifted(Evidence& evidence) {
  // An eigenvalue further below zero than this is not rounding. An outer iteration can bear more.
  const double most = fixes_ ? asymmetryTolerance<RealOf<T>> : assemblyNoise<RealOf<T>>;
  double shift = tuning::leastShift<T>;
  if (evidence = eliminate(shift); !evidence.failed()) return shift;
  if (evidence = eliminate(most); evidence.failed()) {
    Failure{Failure::Kind::notPositiveDefinite,
            "The matrix is not positive definite: the pivot of row {row} is " + twoDigits(evidence.failedRatio) +
                " times its diagonal entry.",
            evidence.failedRow, evidence.failedRow}
        .raise();
  }
  do {
    shift = std::min(most, shift * tuning::shiftGrowth);
    evidence = eliminate(shift);
  } while (evidence.failed() && shift < most);
  return shift;
}

// Searching takes several solves for each null vector. Two factorizations find all those at once that have a fair share
// of their length in the row that completes them: its pivot is the shift over that share, and so grows with the shift.
template <class T>
std::vector<int> Safeguards<T>::rowsOfLocalNullVectors(double shift) {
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

template <class T>
void Safeguards<T>::hold(const std::vector<int>& rows) {
  if (rows.empty()) return;
  held_.insert(held_.end(), rows.begin(), rows.end());
  std::sort(held_.begin(), held_.end());
  held_.erase(std::unique(held_.begin(), held_.end()), held_.end());
  std::vector<char> marks(rows_);
  for (const int row : held_) marks[row] = 1;
  executor_.copy(heldMarks_.reserve(executor_, rows_), executor_.memory(), marks.data(), Memory::host, rows_);
}

template <class T>
bool Safeguards<T>::solve(DenseView<const T> b, DenseView<T> x, bool adjoint) {
  if (!checked_) {
    refinement_.solveUnchecked(b, x, adjoint);
    return true;
  }
  const BackwardError error = refinement_.solve(b, x, adjoint, heldMarks()).error;
  const bool accurate = error.scaled <= tuning::promisedError<T>;
  if (throws_ && !accurate) {
    Failure{Failure::Kind::inaccurate, "Refinement leaves a backward error of " + twoDigits(error.scaled) + ", above " +
                                           twoDigits(tuning::promisedError<T>) + ". The matrix's condition is about " +
                                           twoDigits(statistics_.conditionEstimate) + "."}
        .raise();
  }
  if (throws_ && !error.consistent) {
    Failure{Failure::Kind::singular, "The matrix is singular, and there is no solution for this right-hand side."}
        .raise();
  }
  return accurate && error.consistent;
}

// A force on one spring moves the body without straining it, and so leaves the other springs alone.
template <class T>
void Safeguards<T>::nullSpace(DenseView<T> basis) {
  evaluate<T>(executor_, Formula::constant, T(0), {}, {}, basis);
  for (int c = 0; c < basis.columns; ++c) {
    const RealOf<T> scale = executor_.read(matrix_.given().scales() + held_[c]);
    const T force = 1 / scale;
    executor_.copy(basis.data + c * basis.stride + held_[c], basis.memory, &force, Memory::host, sizeof(T));
  }
  refinement_.solve(basis.readOnly(), basis, false, heldMarks());
  for (int c = 0; c < basis.columns; ++c) {
    const DenseView<T> column = someColumns(basis, c, 1);
    evaluate<T>(executor_, Formula::scaled, T(1) / executor_.read(column.data + held_[c]), column.readOnly(), {},
                column);
  }
}

#define INSTANTIATE(T) template class Safeguards<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
