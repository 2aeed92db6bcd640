// The cost model that decides which fronts to merge. Its unit is one stored entry of L.
#pragma once

#include "device/host_device.hpp"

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

// When "auto" also tries minimum degree, and when it takes it.

/// The flops of a dissected mesh, in cubes of its longest column: near 1.5 in three dimensions and 4 in two.
inline constexpr double fewestMeshCubes = 0.7;
inline constexpr double mostMeshCubes = 7;
/// Minimum degree eliminates a thin graph from its ends, which for more vertices than this takes too many steps.
inline constexpr int largestThinGraph = 50000;
/// The share of the flops that it must save, since dissection gives the better balanced tree.
inline constexpr double leastSaving = 0.05;
/// It may lengthen the critical path by this many steps, and by one more for so many flops saved. A step takes a GPU
/// 10 us however little it holds.
inline constexpr int freeStepsOnHost = 200;
inline constexpr int freeStepsOnGpu = 8;
inline constexpr double flopsPerStep = 3e8;

inline int steps(int pivots) { return ceilDiv(pivots, tile); }

/// What a front costs beside its stored entries. Merging it away is worth as many zeros.
inline double overhead(int pivots, int updateRows) {
  const double u = updateRows;
  const double tiles = ceilDiv(pivots + updateRows, tile);
  return perUpdateEntry * u * u / 2 + perTile * tiles * (tiles + 1) / 2;
}

}  // namespace Trigon::core::frontCost
