// One row of a matrix-vector product, for gatherAndReduce().
#pragma once

#include "algebra/matrices.hpp"
#include "algebra/reduce.cuh"

namespace Trigon::core {

/// How a GPU shares out the rows of a matrix, for each of `batches` vectors.
template <class T>
Items itemsOf(const SparseRows<T>& a, int batches = 1) {
  constexpr int entriesPerLane = 4;
  return {a.rows, logLanesFor(static_cast<int>(a.entries / std::max(a.rows, 1)), entriesPerLane), batches, a.longRows};
}

template <class T>
struct RowProduct {
  SparseRows<T> a;
  const T* x;

  TRIGON_HOST_DEVICE T operator()(std::int64_t row, const Lanes& lanes) const {
    const std::int64_t end = a.offsets[static_cast<int>(row) + 1];
    T sum(0);
    for (std::int64_t k = a.offsets[static_cast<int>(row)] + lanes.index; k < end; k += lanes.count) {
      sum += a.values[k] * x[a.columns[k]];
    }
    return sum;
  }
};

}  // namespace Trigon::core
