// Plans the one array that holds the factor and the workspace.
//
// The factor fills it from the left, in the order in which it is made. Update matrices live to the right of that,
// mostly where the factor's later fronts will be, so they take little memory of their own.
#pragma once

#include <cstdint>
#include <vector>

#include "direct/plan/phases.hpp"
#include "direct/plan/timeline.hpp"

namespace Trigon::core {

/// The sizes, in scalars, that a front takes in the arena.
inline std::int64_t factorRoom(const Front& front) { return roundUp(front.factorSize(), 16); }
inline std::int64_t updateRoom(const Front& front) {
  const std::int64_t rows = front.updateRows();
  return roundUp(rows * (rows + 1) / 2, 16);
}
/// The last block row has no tiles below it.
inline std::int64_t diagonalsRoom(const Front& front) {
  return std::int64_t{tileSize} * roundUp(front.pivotsBefore(front.blockRows() - 1), panelWidth);
}

struct ArenaPlan {
  std::vector<int> launchStart;  ///< the first tick of each launch, and the number of ticks
  std::int64_t size = 0;
};

/// Cuts each group of the timeline into launches, and sets each front's `factor`, `update` and `diagonals`. Memory
/// changes hands only between launches, so no task ever waits for memory. The roots' update matrices stay to the end.
ArenaPlan planArena(std::vector<Front>& fronts, const std::vector<int>& parent, const Timeline& timeline,
                    const Machine& machine);

}  // namespace Trigon::core
