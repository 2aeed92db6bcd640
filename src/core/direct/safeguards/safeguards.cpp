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
  const BackwardError error = refinement_.solve(b, x, adjoint, leftOut(adjoint)).error;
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
    const RealOf<T> scale = executor_.read(matrix_.units(0) + held_[c].first);
    const T force = 1 / scale;
    executor_.copy(basis.data + c * basis.stride + held_[c].first, basis.memory, &force, Memory::host, sizeof(T));
  }
  refinement_.solve(basis.readOnly(), basis, false, leftOut(false));
  for (int c = 0; c < basis.columns; ++c) {
    const DenseView<T> column = someColumns(basis, c, 1);
    evaluate<T>(executor_, Formula::scaled, T(1) / executor_.read(column.data + held_[c].second), column.readOnly(), {},
                column);
  }
}

#define INSTANTIATE(T) template class Safeguards<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
