#include "direct/safeguards/safeguards.hpp"

#include <algorithm>
#include <sstream>

#include "algebra/vectors.hpp"
#include "direct/safeguards/tuning.hpp"
#include "runtime/staging.hpp"

namespace Trigon::core {
namespace {

constexpr const char* stepsKey = "Refinement steps";

}  // namespace

std::string twoDigits(double number) {
  std::ostringstream text;
  text.precision(2);
  text << number;
  return text.str();
}

std::vector<OptionSpec> safeguardOptions() {
  return {
      {stepsKey,
       0,
       {},
       "The least number of steps of iterative refinement in each solve. More are taken if the matrix needs them."},
      {nullPivotsKey,
       std::string("refuse"),
       {"refuse", "fix"},
       "What a singular matrix gets: an error, or one row held at zero for each null vector."},
      {inaccurateSolvesKey,
       std::string("throw"),
       {"throw", "report"},
       "What a solve does if its right-hand side is inconsistent or it cannot meet the bound on the backward error. "
       "report delivers the answer all the same."}};
}

Preparation preparationForSafeguards(Form form, const Options& options) {
  return {form, true, isSetTo(options, nullPivotsKey, std::string("fix"))};
}

template <class T>
Safeguards<T>::Safeguards(DirectEngine<T>& engine, PreparedMatrix<T>& matrix, const Options& options,
                          Statistics& statistics)
    : matrix_(matrix),
      executor_(matrix.executor()),
      statistics_(statistics),
      rows_(matrix.pattern().rows),
      fixes_(preparationForSafeguards(matrix.form(), options).emptyRows),
      leastSteps_(std::get<int>(options.at(stepsKey))),
      totals_(executor_),
      spectrum_(engine, matrix, totals_),
      refinement_(engine, matrix, totals_, leastSteps_),
      throws_(isSetTo(options, inaccurateSolvesKey, std::string("throw"))) {}

template <class T>
void Safeguards<T>::factor() {
  statistics_.rank = 0;
  statistics_.refinementSteps = leastSteps_;
  statistics_.conditionEstimate = 0;
  statistics_.inertia.reset();
  springs_.clear();
  statistics_.conditionEstimate = std::max(1.0, 1 / factorAndJudge());
  statistics_.rank = rows_ - static_cast<int>(held_.size());
}

template <class T>
void Safeguards<T>::refuseSingular(int row) const {
  const std::string advice =
      std::string(" Check for a missing boundary condition, or set \"") + nullPivotsKey + "\" to fix.";
  Failure{Failure::Kind::singular,
          "The matrix is singular to working precision, with a null vector that is largest in row {row}." +
              (fixes_ ? "" : advice),
          row, row}
      .raise();
}

template <class T>
void Safeguards<T>::mark(const std::vector<int>& rows, Array<char>& marks) const {
  if (rows.empty()) return;
  std::vector<char> all(rows_);
  for (const int row : rows) all[row] = 1;
  executor_.copy(marks.reserve(executor_, rows_), executor_.memory(), all.data(), Memory::host, rows_);
}

template <class T>
bool Safeguards<T>::addSprings(const std::vector<int>& rows) {
  const std::size_t before = springs_.size();
  springs_.insert(springs_.end(), rows.begin(), rows.end());
  std::sort(springs_.begin(), springs_.end());
  springs_.erase(std::unique(springs_.begin(), springs_.end()), springs_.end());
  mark(springs_, springMarks_);
  return springs_.size() > before;
}

template <class T>
void Safeguards<T>::setHeld(std::vector<std::pair<int, int>> others) {
  held_ = std::move(others);
  for (const int row : springs_) held_.emplace_back(row, row);
  if (held_.empty()) return;
  std::sort(held_.begin(), held_.end());
  const std::vector<int> givenRows =
      matrix_.permutation() != nullptr ? matrix_.permutation()->rows().toVector() : std::vector<int>();
  std::array<std::vector<int>, 2> lists;
  for (auto& [row, column] : held_) {
    if (!givenRows.empty()) row = givenRows[row];
    lists[0].push_back(row);
    lists[1].push_back(column);
  }
  for (const int side : {0, 1}) mark(lists[side], heldMarks_[side]);
}

template <class T>
bool Safeguards<T>::solve(DenseView<const T> b, DenseView<T> x, bool adjoint) {
  if (!checked_) {
    refinement_.solveUnchecked(b, x, adjoint);
    return true;
  }
  const bool maySpread = matrix_.form() == Form::general && !held_.empty() && held_.size() <= tuning::mostModes;
  if (maySpread && b.data == x.data) {
    const DenseView<T> kept = vectorsIn(executor_, keptB_, b.rows, b.columns);
    copyColumns(executor_, kept, b);
    b = kept.readOnly();
  }
  const BackwardError error = refinement_.solve(b, x, adjoint, leftOut(adjoint)).error;
  if (maySpread && error.held > tuning::promisedError<T> && error.held < tuning::mostSpreadError &&
      spreadHeldResiduals(b, x, adjoint))
    return true;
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

// A held row collects the rounding errors of all rows, magnified if its left null vector is small there. Least squares
// hands them back.
template <class T>
bool Safeguards<T>::spreadHeldResiduals(DenseView<const T> b, DenseView<T> x, bool adjoint) {
  const Residuals<T> all{totals_, matrix_, nullptr, adjoint};
  const DenseView<T> basis = vectorsIn(executor_, leftBasis_, rows_, static_cast<int>(held_.size()));
  const auto project = [&](DenseView<T> v, int known) {
    for (int k = 0; k < 2 * known; ++k) {  // twice, since the vectors may be nearly parallel
      const DenseView<const T> q = someColumns(basis, k % known, 1).readOnly();
      evaluate(executor_, Formula::axpy, -dot(totals_, q, v.readOnly(), true), q, v.readOnly(), v);
    }
  };
  nullSpace(basis, !adjoint);
  scaleRows(executor_, all.rowUnits(), -1, 1, basis.readOnly(), basis);
  for (int k = 0; k < basis.columns; ++k) {
    const DenseView<T> q = someColumns(basis, k, 1);
    project(q, k);
    evaluate<T>(executor_, Formula::scaled, static_cast<RealOf<T>>(1 / sumOfSquares(totals_, q.readOnly()).root()),
                q.readOnly(), {}, q);
  }

  const DenseView<T> work = vectorsIn(executor_, spread_, rows_, 2);
  const DenseView<T> r = someColumns(work, 0, 1);
  const DenseView<T> better = someColumns(work, 1, 1);
  for (int c = 0; c < b.columns; ++c) {
    const DenseView<T> column = someColumns(x, c, 1);
    all.compute(someColumns(b, c, 1), column.readOnly(), r);
    scaleRows(executor_, all.rowUnits(), 1, 1, r.readOnly(), r);
    project(r, basis.columns);
    scaleRows(executor_, all.rowUnits(), -1, 1, r.readOnly(), r);
    refinement_.solve(r.readOnly(), better, adjoint, leftOut(adjoint));
    evaluate(executor_, Formula::sum, T(0), column.readOnly(), better.readOnly(), better);
    all.compute(someColumns(b, c, 1), better.readOnly(), r);
    if (!(all.errors(1).front().scaled <= tuning::promisedError<T>)) return false;
    copyColumns(executor_, column, better);
  }
  return true;
}

// A force on one spring moves the body without straining it, and so leaves the other springs alone.
template <class T>
void Safeguards<T>::nullSpace(DenseView<T> basis, bool adjoint) {
  const auto equation = [&](int c) { return adjoint ? held_[c].second : held_[c].first; };
  const auto unknown = [&](int c) { return adjoint ? held_[c].first : held_[c].second; };
  evaluate<T>(executor_, Formula::constant, T(0), {}, {}, basis);
  for (int c = 0; c < basis.columns; ++c) {
    const RealOf<T> scale = executor_.read(matrix_.units(adjoint ? 1 : 0) + equation(c));
    const T force = 1 / scale;
    executor_.copy(basis.data + c * basis.stride + equation(c), basis.memory, &force, Memory::host, sizeof(T));
  }
  refinement_.solve(basis.readOnly(), basis, adjoint, leftOut(adjoint));
  for (int c = 0; c < basis.columns; ++c) {
    const DenseView<T> column = someColumns(basis, c, 1);
    evaluate<T>(executor_, Formula::scaled, T(1) / executor_.read(column.data + unknown(c)), column.readOnly(), {},
                column);
  }
}

#define INSTANTIATE(T) template class Safeguards<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
