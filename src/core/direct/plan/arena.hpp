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
  std::int64_t workspace = 0;  ///< how much of its end the workspace reaches
};

/// Workspace that is alive from one launch to another.
struct Region {
  int first, last;
  std::int64_t size = 0;
  std::int64_t depth = 0;  ///< of its end, below the arena's
};

/// Sets the depths, and returns the arena's size. `factorEnd` says how far the factor has come after each launch.
std::int64_t placeRegions(std::vector<Region>& regions, const std::vector<std::int64_t>& factorEnd);

/// Cuts each group of the timeline into launches, and sets each front's `factor`, `update` and `diagonals`. Memory
/// changes hands only between launches, so no task ever waits for memory. The roots' update matrices stay to the end,
/// or without `withRoots` get no place.
ArenaPlan planArena(std::vector<Front>& fronts, const std::vector<int>& parent, const Timeline& timeline,
                    const Machine& machine, bool withRoots);

}  // namespace Trigon::core
