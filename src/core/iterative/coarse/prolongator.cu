#include "iterative/coarse/prolongator.hpp"

#include "algebra/reduce.cuh"
#include "gpu/groups.cuh"
#include "iterative/coarse/tuning.hpp"

namespace Trigon::core {
namespace {

/// The modified Gram-Schmidt process on one aggregate. Each lane keeps to its own rows.
template <class T>
struct Orthonormalize {
  const int* starts;
  const int* members;
  const RealOf<T>* scales;
  int vectors;
  T* basis;

  TRIGON_HOST_DEVICE void operator()(std::int64_t aggregate, const Lanes& lanes) const {
    const auto forEachRow = [&](const auto& visit) {
      for (int k = starts[aggregate] + lanes.index; k < starts[aggregate + 1]; k += lanes.count)
        visit(basis + std::int64_t{members[k]} * vectors, 1 / scales[members[k]]);
    };
    const auto length = [&](int c) {
      double square = 0;
      forEachRow([&](const T* row, RealOf<T> weight) { square += realDot(row[c] * weight, row[c] * weight); });
      return ::sqrt(lanes.sum(square));
    };
    for (int c = 0; c < vectors; ++c) {
      const double before = length(c);
      for (int known = 0; known < c; ++known) {
        T overlap(0);
        forEachRow(
            [&](const T* row, RealOf<T> weight) { overlap += conjugate(row[known] * weight) * (row[c] * weight); });
        overlap = lanes.sum(overlap);
        forEachRow([&](T* row, RealOf<T>) { row[c] -= overlap * row[known]; });
      }
      const double left = c == 0 ? before : length(c);
      const bool kept = left > tuning::dependentShare<T> * before;
      forEachRow([&](T* row, RealOf<T>) { row[c] = kept ? row[c] / static_cast<RealOf<T>>(left) : T(0); });
    }
  }
};

}  // namespace

template <class T>
Prolongator<T>::Prolongator(const PreparedMatrix<T>& matrix, Aggregates aggregates, int vectors, int ghosts)
    : matrix_(matrix),
      executor_(matrix.executor()),
      rows_(matrix.pattern().rows),
      vectors_(vectors),
      aggregates_(std::move(aggregates)),
      aggregateOf_(executor_, std::size_t(rows_) + ghosts),
      basis_(executor_, aggregateOf_.size() * vectors) {}

// The halo carries only scalars. A float holds any number of aggregates that one rank could factor.
template <class T>
void Prolongator<T>::link(Ties<T>& ties, int first) {
  first_ = first;
  const int* own = aggregates_.ofRow.data();
  int* numbers = aggregateOf_.data();
  T* asScalars = basis_.data();
  const int rows = rows_;
  forEach(
      executor_, rows, TRIGON_LAMBDA(int row) {
        numbers[row] = own[row] < 0 ? -1 : first + own[row];
        asScalars[row] = static_cast<RealOf<T>>(numbers[row]);
      });
  const T* ghosts = ties.exchange(asScalars);
  forEach(
      executor_, ties.ghosts(), TRIGON_LAMBDA(int k) { numbers[rows + k] = static_cast<int>(realPart(ghosts[k])); });
  aggregates_.ofRow = {};
}

template <class T>
void Prolongator<T>::update(Ties<T>& ties, const Motions<T>& motions, const Nodes& nodes, const MotionShape& shape) {
  T* basis = basis_.data();
  motions.write(matrix_, nodes, shape, basis);
  forEachGroup(
      executor_, aggregates(), logWarpLanes,
      Orthonormalize<T>{aggregates_.starts.data(), aggregates_.members.data(), matrix_.scales(), vectors_, basis});
  const int vectors = vectors_;
  for (int c = 0; ties.distributed() && c < vectors; ++c) {
    const T* ghosts = ties.exchange(basis + c, nullptr, vectors);
    T* column = basis + std::int64_t{rows_} * vectors + c;
    forEach(
        executor_, ties.ghosts(), TRIGON_LAMBDA(int k) { column[std::int64_t{k} * vectors] = ghosts[k]; });
  }
}

template <class T>
std::int64_t Prolongator<T>::bytes() const {
  return static_cast<std::int64_t>(2 * aggregateOf_.bytes() + basis_.bytes());
}

template <class T>
void Prolongator<T>::restrictTo(Scattered<const T> x, T* c) const {
  const View p = view();
  const int* starts = aggregates_.starts.data();
  const int* members = aggregates_.members.data();
  const int size = columns();
  forEachGroup(
      executor_, std::int64_t{size} * x.columns, logLanesFor(rows_ / std::max(aggregates(), 1), 4),
      TRIGON_LAMBDA(std::int64_t item, Lanes lanes) {
        const int column = static_cast<int>(item % x.columns);
        const int row = static_cast<int>(item / x.columns);
        const int end = starts[row / p.vectors + 1];
        T sum(0);
#pragma unroll 4
        for (int k = starts[row / p.vectors] + lanes.index; k < end; k += lanes.count)
          sum += conjugate(p.basisOf(members[k])[row % p.vectors]) * x(members[k], column);
        sum = lanes.sum(sum);
        if (lanes.index == 0) c[std::int64_t{column} * size + row] = sum;
      });
}

template <class T>
void Prolongator<T>::addTo(const T* c, Scattered<T> x) const {
  const View p = view();
  const std::int64_t size = columns();
  forEach(
      executor_, rows_, TRIGON_LAMBDA(int row) {
        for (int column = 0; column < x.columns; ++column) x(row, column) += p.times(c + column * size, row);
      });
}

#define INSTANTIATE(T) template class Prolongator<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
