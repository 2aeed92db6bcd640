#include <climits>
#include <cmath>
#include <sstream>

#include "engine/pivots.hpp"
#include "runtime/for_each.cuh"

namespace Trigon::core {
namespace {

enum PivotFault { unacceptable, tiny, largeInverse };

// A product with an inverse has this many times the backward error of a substitution, at most. Beyond it the margin
// below the promised error is gone.
constexpr int harmlessGrowth = 16;

/// The last pivot of a singular matrix sums the rounding errors of all rows.
template <class T>
RealOf<T> summedNoise(int rows) {
  return std::max(pivotNoise<T>, static_cast<RealOf<T>>(8 * std::sqrt(rows) * epsilon<T>));
}

template <class T>
std::optional<FirstFault::Fault> scanPivots(const HermitianMatrix<T>& matrix, const RealOf<T>* pivots, const int* order,
                                            RealOf<T> tinyRatio, const RealOf<T>* inverseSizes) {
  const Pattern& pattern = matrix.pattern();
  const T* values = matrix.values();
  const int* diagonal = pattern.diagonal.data();
  const auto report = matrix.fault().reporter();
  forEach(
      *pattern.executor, pattern.rows, TRIGON_LAMBDA(int i) {
        const RealOf<T> entry = realPart(values[diagonal[order ? order[i] : i]]);
        if (!acceptablePivot(pivots[i], entry)) {
          report(unacceptable, i);
        } else if (pivots[i] < tinyRatio * entry) {
          report(tiny, ~i & INT_MAX);  // the last, since a null vector shows in the last of its rows
        } else if (inverseSizes && inverseSizes[i] * cuda::std::sqrt(entry) > harmlessGrowth) {
          report(largeInverse, i);
        }
      });
  return matrix.fault().take();
}

template <class T>
Failure describePivot(const HermitianMatrix<T>& matrix, const RealOf<T>* pivots, const int* order, int position) {
  const Pattern& pattern = matrix.pattern();
  const Executor& executor = *pattern.executor;
  const int row = order ? executor.read(order + position) : position;
  const RealOf<T> ratio =
      executor.read(pivots + position) / realPart(executor.read(matrix.values() + pattern.diagonal.read(row)));
  const bool singular = std::abs(ratio) <= summedNoise<T>(pattern.rows);
  std::ostringstream text;
  text.precision(2);
  text << (singular ? "The matrix is singular to working precision" : "The matrix is not positive definite")
       << ": the pivot of row {row} is " << ratio << " times its diagonal entry.";
  return {singular ? Failure::Kind::singular : Failure::Kind::notPositiveDefinite, text.str(), row, row};
}

}  // namespace

template <class T>
std::optional<Failure> findBadPivot(const HermitianMatrix<T>& matrix, const RealOf<T>* pivots, const int* order) {
  const auto fault = scanPivots<T>(matrix, pivots, order, 0, nullptr);
  if (!fault) return std::nullopt;
  return describePivot(matrix, pivots, order, fault->position);
}

template <class T>
Doubts checkPivots(const HermitianMatrix<T>& matrix, const RealOf<T>* pivots, const int* order,
                   const RealOf<T>* inverseSizes) {
  // Errors that all have one sign, as truncation's do, add up in full.
  const int rows = matrix.pattern().rows;
  const RealOf<T> truncated = sizeof(RealOf<T>) == 4 ? rows * eigenvalueNoise<T> : 0;
  const auto fault = scanPivots(matrix, pivots, order, std::max(summedNoise<T>(rows), truncated), inverseSizes);
  if (!fault) return {};
  if (fault->kind == unacceptable) describePivot(matrix, pivots, order, fault->position).raise();
  Doubts doubts;
  doubts.accuracy = inverseSizes != nullptr;
  if (fault->kind == tiny) {
    const int position = ~fault->position & INT_MAX;
    doubts.tinyPivotRow = order ? matrix.pattern().executor->read(order + position) : position;
  }
  return doubts;
}

#define INSTANTIATE(T)                                                                                   \
  template std::optional<Failure> findBadPivot(const HermitianMatrix<T>&, const RealOf<T>*, const int*); \
  template Doubts checkPivots(const HermitianMatrix<T>&, const RealOf<T>*, const int*, const RealOf<T>*);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
