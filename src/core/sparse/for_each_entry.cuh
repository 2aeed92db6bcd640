// A loop over a pattern's entries that knows their rows.
#pragma once

#include "runtime/for_each.cuh"
#include "sparse/input_pattern.hpp"

namespace Trigon::core {

template <class Body>
struct WithRow {
  const int *offsets, *columns, *mirror;
  int rows;
  Body body;

  TRIGON_HOST_DEVICE void operator()(int k) const {
    body(mirror != nullptr ? columns[mirror[k]] : rowOf(offsets, rows, k), k);
  }
};

/// Calls body(row, k) in any order. A GPU's threads each look their row up, through the mirror image if the pattern is
/// `linked`. Host threads walk the rows.
template <class Body>
void forEachEntry(const Pattern& pattern, bool linked, const Body& body) {
  const int* offsets = pattern.offsets.data();
  if (pattern.executor->onGpu()) {
    const int* mirror = linked ? pattern.mirror.data() : nullptr;
    return forEach(*pattern.executor, pattern.entries(),
                   WithRow<Body>{offsets, pattern.columns.data(), mirror, pattern.rows, body});
  }
#pragma omp parallel for schedule(static) if (pattern.entries() > tuning::hostGrain)
  for (int row = 0; row < pattern.rows; ++row) {
    for (int k = offsets[row]; k < offsets[row + 1]; ++k) body(row, k);
  }
}

}  // namespace Trigon::core
