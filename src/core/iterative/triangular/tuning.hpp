// The tuning constants of triangular solves, IC0 and the fused CG iteration, chosen for an H200.
#pragma once

#include "runtime/host_device.hpp"

namespace Trigon::core::tuning {

/// Levels that a kernel keeps in flight. The later ones load their entries meanwhile; more only crowd the L2 cache
/// with polls.
inline constexpr int levelsInFlight = 6;
/// Warps for each multiprocessor that a kernel starts however thin its levels are on average, as some are wider.
inline constexpr int leastWarpsEach = 4;
/// IC0 gives each row a warp while it needs no more than this many on a multiprocessor, as rows that share one take
/// turns.
inline constexpr int warpsToSpareEach = 32;
/// The shared memory of a multiprocessor that holds slices. The rest of it is the L1 cache that the gathers need.
inline constexpr int stagingBytes = 176 * 1024;

/// The blocks whose unknowns a lane waits for at once: as many as its registers hold.
TRIGON_HOST_DEVICE constexpr int blocksPerRound(int blockSize, bool packs) {
  return blockSize == 1 ? 4 : blockSize == 3 && packs ? 1 : 2;
}

/// A level with this many scalar entries keeps the GPU busy, so its rows can take fewer lanes, which cost less in sums
/// and more in latency.
inline constexpr int wideLevelEntries = 100000;
/// The blocks for each lane, by block size from 1.
inline constexpr int blocksPerLaneInThinLevels[] = {4, 2, 1};
inline constexpr int blocksPerLaneInWideLevels[] = {8, 4, 2};

/// A sweep takes so many columns at once, which bounds its workspace.
inline constexpr int columnsPerSweep = 8;
/// Several columns go through a sweep in packs if a level then has this many slices for each multiprocessor. With fewer
/// the waits bound the time, and those are shorter with a warp for each column.
inline constexpr int leastSlicesForPacks = 16;

/// The host looks at CG's progress after so many iterations with a coarse level.
inline constexpr int queuedIterations = 6;

/// The multicolour ordering takes one colour for so many bytes that an iteration moves: the wait between two colours
/// then hides behind the memory traffic.
inline constexpr double bytesPerColor = 10e6;
/// Fewer colours than this cost more in iterations than they save in waits.
inline constexpr int leastColors = 8;
/// On an irregular mesh, colours that follow the given order save iterations only if there are this many for each
/// neighbour of a node.
inline constexpr double colorsPerNeighbour = 2.5;
/// So few nodes take no time to walk, however deep their order is.
inline constexpr int fewNodes = 512;
/// The given order is kept while it is at most this many times as deep as the multicolour one.
inline constexpr int toleratedDepthRatio = 2;
/// An iteration on vectors in host memory is about this many times slower, and hides as many more levels.
inline constexpr int hostVectorSlowdown = 30;

}  // namespace Trigon::core::tuning
