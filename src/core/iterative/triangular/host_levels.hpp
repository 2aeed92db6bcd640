// Follows a schedule on host threads.
#pragma once

#include <omp.h>

#include "iterative/triangular/schedule.hpp"

namespace Trigon::core {

/// Calls body(row) for every row, after all rows of the levels that come before it in `direction`.
template <class Body>
void forEachRowOnHost(const Schedule& schedule, Direction direction, const Body& body) {
  const int* offsets = schedule.triangle(direction).offsets.data();
  const int blockValues = schedule.pattern.blockSize * schedule.pattern.blockSize;
  const int levels = static_cast<int>(schedule.levelRows.size()) - 1;
  const int leastBlocks = tuning::hostGrain * omp_get_max_threads() / blockValues;
  for (int turn = 0; turn < levels; ++turn) {
    const int level = direction == Direction::forward ? turn : levels - 1 - turn;
    const int begin = schedule.levelRows[level];
    const int end = schedule.levelRows[level + 1];
    if (offsets[end] - offsets[begin] + (end - begin) < leastBlocks) {
      for (int row = begin; row < end; ++row) body(row);
    } else {
#pragma omp parallel for schedule(static)
      for (int row = begin; row < end; ++row) body(row);
    }
  }
}

}  // namespace Trigon::core
