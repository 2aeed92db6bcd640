// The tuning constants of triangular solves, IC0 and the fused CG iteration. Measured on an H100.
#pragma once

namespace Trigon::core::tuning {

/// Levels that a sweep keeps in flight. The later ones load their entries meanwhile; more only crowd the L2 cache
/// with polls.
inline constexpr int levelsInFlight = 6;
/// Warps for each multiprocessor that a sweep starts however thin its levels are on average, as some are wider.
inline constexpr int leastWarpsEach = 4;

/// A level with this many scalar entries keeps the GPU busy, so its rows can take fewer lanes and several rounds.
inline constexpr int wideLevelEntries = 100000;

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

inline constexpr int cached = 1;

inline constexpr int stagingKilobytes = 176;
inline constexpr int variant = 0;
inline constexpr int variant3 = 0;
inline constexpr int ahead = 0;
inline constexpr int wideBlocks1 = 8;
inline constexpr int wideBlocks3 = 2;
inline constexpr int thinBlocks3 = 1;
inline constexpr int interleave = 0;
inline constexpr int factorLevels = 6;
inline constexpr int factorLanes = 1;
inline constexpr int colors = 0;
inline constexpr int levelWarps = 64;
inline constexpr int sweepThreads = 1024;

}  // namespace Trigon::core::tuning
