#include <array>
#include <cuda/std/bit>

#include "algebra/vectors.hpp"
#include "engine/pivots.hpp"
#include "runtime/for_each.cuh"
#include "runtime/scalar.hpp"
#include "runtime/staging.hpp"
#include "solver/safeguards.hpp"

namespace Trigon::core {
namespace {

constexpr int mostSteps = 4;
constexpr int longRow = 256;
constexpr int normCount = 4;
// A third to a fifth of the promised backward error, since other right-hand sides may fare worse than the trial's.
template <class T>
constexpr double trialError = 16 * double{epsilon<T>};

/// The length of the longest row, or 1 if all are short.
int findLongestRow(const Pattern& pattern, Array<std::uint64_t>& buffer) {
  std::uint64_t* longest = buffer.reserve(*pattern.executor, normCount);
  buffer.fillBytes(0);
  const int* offsets = pattern.offsets.data();
  forEach(
      *pattern.executor, pattern.rows, TRIGON_LAMBDA(int i) {
        const std::uint64_t length = offsets[i + 1] - offsets[i];
        if (length > longRow) fetchMax(*longest, length);
      });
  return std::max(static_cast<int>(buffer.read(0)), 1);
}

/// Values between 0 and 2 that look random, so that they have a smooth part and a rough one.
template <class T>
void fillTrialSolution(const Executor& executor, DenseView<T> x) {
  forEach(
      executor, x.rows, TRIGON_LAMBDA(int i) {
        const unsigned mixed = i * 2654435761U;
        x.data[i] = T(static_cast<RealOf<T>>((mixed ^ mixed >> 15) * 2246822519U >> 16) / 32768);
      });
}

/// |r| / (|A||x| + |b|) in the maximum norm. Numbers that are not negative are ordered as their bits are.
template <class T>
double backwardError(const Executor& executor, SparseRows<T> a, const T* x, const T* b, const T* r,
                     Array<std::uint64_t>& buffer) {
  std::array<double, normCount> result{};
  std::uint64_t* norms = buffer.reserve(executor, result.size());
  buffer.fillBytes(0);
  const int workers = std::min(a.rows, 2048);  // few, since each ends with atomics on the same words
  forEach(
      executor, workers, TRIGON_LAMBDA(int worker) {
        std::uint64_t largest[normCount] = {};
        for (std::int64_t i = worker; i < a.rows; i += workers) {
          double values[normCount] = {magnitude(r[i]), 0, magnitude(x[i]), magnitude(b[i])};
          // A dense row would keep one thread busy for long. Cutting it short only overstates the error.
          const std::int64_t end = std::min(a.offsets[i + 1], a.offsets[i] + longRow);
          for (std::int64_t k = a.offsets[i]; k < end; ++k) values[1] += magnitude(a.values[k]);
          for (int n = 0; n < normCount; ++n)
            largest[n] = std::max(largest[n], cuda::std::bit_cast<std::uint64_t>(values[n]));
        }
        for (int n = 0; n < normCount; ++n) fetchMax(norms[n], largest[n]);
      });
  executor.copy(result.data(), Memory::host, norms, executor.memory(), sizeof(result));
  return result[0] / (result[1] * result[2] + result[3]);
}

/// x = D^1/2 x, or first x = e(row) if that is not -1. D is the matrix's diagonal.
template <class T>
void scaleByRootOfDiagonal(const HermitianMatrix<T>& matrix, T* x, int row) {
  const T* values = matrix.values();
  const int* diagonal = matrix.pattern().diagonal.data();
  forEach(
      *matrix.pattern().executor, matrix.pattern().rows, TRIGON_LAMBDA(int i) {
        x[i] = (row < 0 ? x[i] : T(i == row ? 1 : 0)) * cuda::std::sqrt(realPart(values[diagonal[i]]));
      });
}

}  // namespace

OptionSpec refinementOption() {
  return {"Refinement steps",
          0,
          {},
          "The least number of steps of iterative refinement in each solve. More are taken if the matrix needs them."};
}

template <class T>
Safeguards<T>::Safeguards(std::unique_ptr<Engine<T>> engine, const HermitianMatrix<T>& matrix, const Options& options,
                          Statistics& statistics)
    : engine_(std::move(engine)),
      matrix_(matrix),
      executor_(*matrix.pattern().executor),
      stepsAsked_(std::get<int>(options.at(refinementOption().name))),
      steps_(statistics.refinementSteps),
      totals_(executor_),
      rows_(rowsOf(matrix)) {}

template <class T>
void Safeguards<T>::factor() {
  engine_->factor();
  const Doubts doubts = engine_->doubts();
  // Summed by a few lanes, a dense row's residual would be slow, and too rough to refine with.
  if ((doubts.accuracy || stepsAsked_ > 0) && rows_.longestRow == 0)
    rows_.longestRow = findLongestRow(matrix_.pattern(), norms_);
  if (doubts.tinyPivotRow >= 0) refuseIfSingular(doubts.tinyPivotRow);
  steps_ = std::max(stepsAsked_, doubts.accuracy ? stepsNeeded() : 0);
}

// A tiny pivot can be exact, as under a penalty, or be the rounding errors of a null vector that spans many rows. One
// step of inverse iteration tells them apart: it bounds the least eigenvalue of the matrix scaled to a unit diagonal.
template <class T>
void Safeguards<T>::refuseIfSingular(int row) {
  const DenseView<T> x = vectorsIn(executor_, trial_, matrix_.pattern().rows, 1);
  scaleByRootOfDiagonal(matrix_, x.data, row);
  engine_->solve(x.readOnly(), x);
  scaleByRootOfDiagonal(matrix_, x.data, -1);
  const double norm = sumOfSquares(totals_, x.readOnly()).root();
  if (realPart(executor_.read(x.data + row)) / norm / norm > eigenvalueNoise<T>) return;
  Failure{Failure::Kind::singular,
          "The matrix is singular to working precision: the pivot of row {row} is only rounding error.", row, row}
      .raise();
}

template <class T>
int Safeguards<T>::stepsNeeded() {
  const int rows = matrix_.pattern().rows;
  const DenseView<T> x = vectorsIn(executor_, trial_, rows, 1);
  const DenseView<T> b = vectorsIn(executor_, b_, rows, 1);
  const DenseView<T> r = vectorsIn(executor_, r_, rows, 1);
  fillTrialSolution(executor_, x);
  multiply(totals_, T(1), rows_, x.readOnly(), T(0), b);
  engine_->solve(b.readOnly(), x);
  double previous = HUGE_VAL;
  for (int steps = 0;; ++steps) {
    residual(b.readOnly(), x.readOnly(), r);
    const double error = backwardError(executor_, rows_, x.data, b.data, r.data, norms_);
    if (!(error < previous)) return std::max(steps - 1, 0);
    if (error <= trialError<T> || error > previous / 2 || steps == mostSteps) return steps;
    previous = error;
    correct(x, r);
  }
}

template <class T>
void Safeguards<T>::residual(DenseView<const T> b, DenseView<const T> x, DenseView<T> r) {
  copyColumns(executor_, r, b);
  multiply(totals_, T(-1), rows_, x, T(1), r);
}

template <class T>
void Safeguards<T>::correct(DenseView<T> x, DenseView<T> r) {
  engine_->solve(r.readOnly(), r);
  evaluate(executor_, Formula::sum, T(0), x.readOnly(), r.readOnly(), x);
}

template <class T>
void Safeguards<T>::solve(DenseView<const T> b, DenseView<T> x) {
  if (steps_ > 0 && b.data == x.data) {
    const DenseView<T> kept = vectorsIn(executor_, b_, b.rows, b.columns);
    copyColumns(executor_, kept, b);
    b = kept.readOnly();
  }
  engine_->solve(b, x);
  for (int step = 0; step < steps_; ++step) {
    const DenseView<T> r = vectorsIn(executor_, r_, b.rows, b.columns);
    residual(b, x.readOnly(), r);
    correct(x, r);
  }
}

#define INSTANTIATE(T) template class Safeguards<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
