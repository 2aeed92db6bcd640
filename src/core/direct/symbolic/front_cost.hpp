// The cost model that decides which fronts to merge. Its unit is one stored entry of L.
#pragma once

#include "runtime/host_device.hpp"

namespace Trigon::core::frontCost {

/// The numeric kernels cut a front into square tiles of this order.
inline constexpr int tile = 64;
/// The fixed latency of one tile's task.
inline constexpr double perTile = 250;
/// Writing one entry of an update matrix and adding it to the parent, which a solve never pays for.
inline constexpr double perUpdateEntry = 0.02;
/// One more tile column of pivots on the critical path.
inline constexpr double perStep = 2000;
/// Subtrees of fewer steps than this run beside many others, and their height does not count.
inline constexpr int criticalSteps = 12;

inline int steps(int pivots) { return ceilDiv(pivots, tile); }

/// What a front costs beside its stored entries. Merging it away is worth as many zeros.
inline double overhead(int pivots, int updateRows) {
  const double u = updateRows;
  const double tiles = ceilDiv(pivots + updateRows + 1, tile);  // with the border row
  return perUpdateEntry * u * u / 2 + perTile * tiles * (tiles + 1) / 2;
}

}  // namespace Trigon::core::frontCost
