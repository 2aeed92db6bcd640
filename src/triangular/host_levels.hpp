// Follows a schedule on host threads.
#pragma once

#include <omp.h>

#include "triangular/schedule.hpp"

namespace Trigon::core {

/// Calls body(slice index) for every slice, after all slices of the levels that come before it in `direction`.
template <class Body>
void forEachSliceOnHost(const Schedule& schedule, Direction direction, const Body& body) {
  constexpr int slicesPerThread = 8;  // fewer do not pay for the barrier
  const int levels = static_cast<int>(schedule.levelSlices.size()) - 1;
  const int threads = omp_get_max_threads();
  for (int turn = 0; turn < levels; ++turn) {
    const int level = direction == Direction::forward ? turn : levels - 1 - turn;
    const int begin = schedule.levelSlices[level];
    const int end = schedule.levelSlices[level + 1];
    if (end - begin < slicesPerThread * threads) {
      for (int slice = begin; slice < end; ++slice) body(slice);
    } else {
#pragma omp parallel for schedule(static)
      for (int slice = begin; slice < end; ++slice) body(slice);
    }
  }
}

}  // namespace Trigon::core
