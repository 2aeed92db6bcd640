// The canonical pattern that every engine works on.
#pragma once

#include "runtime/array.hpp"

namespace Trigon::core {

/// More rows below a matrix, and their mirror images beside it, which a factorization carries along and does not
/// eliminate.
struct Margin {
  int rows = 0;
  Array<int> offsets, columns;

  int entries() const { return static_cast<int>(columns.size()); }
};

/// Compressed rows with both triangles and the whole diagonal, sorted, without repeats, in the executor's memory.
struct Pattern {
  const Executor* executor = nullptr;
  int rows = 0;
  Array<int> offsets;
  Array<int> columns;
  Array<int> diagonal;  ///< for each row, the position of its diagonal entry
  Array<int> mirror;    ///< for each entry (i, j), the position of (j, i)
  Array<int> longRows;  ///< those that have more than `longRow` entries, and many times the average
  int longRow = 0;
  Margin margin = {};

  int entries() const { return static_cast<int>(columns.size()); }
  Pattern lendTo(const Executor& other) const {
    return {&other,
            rows,
            offsets.lendTo(other),
            columns.lendTo(other),
            diagonal.lendTo(other),
            mirror.lendTo(other),
            longRows.lendTo(other),
            longRow,
            {margin.rows, margin.offsets.lendTo(other), margin.columns.lendTo(other)}};
  }
};

}  // namespace Trigon::core
