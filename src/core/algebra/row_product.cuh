// One row of a matrix-vector product, for gatherAndReduce().
#pragma once

#include "algebra/matrices.hpp"
#include "algebra/reduce.cuh"

namespace Trigon::core {

template <class T>
struct RowProduct {
  SparseRows<T> a;
  const T* x;

  int logLanes() const {
    constexpr int entriesPerLane = 4;
    constexpr int mostEntriesPerLane = 128;
    return std::max(logLanesFor(static_cast<int>(a.entries / std::max(a.rows, 1)), entriesPerLane),
                    logLanesFor(a.longestRow, mostEntriesPerLane));
  }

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
