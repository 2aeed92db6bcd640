// The thresholds of the symbolic analysis. Those for merging fronts are in front_cost.hpp.
#pragma once

#include <array>

namespace Trigon::core::tuning {

// When "auto" also tries minimum degree, and when it takes it.

/// The flops of a dissected mesh, in cubes of its longest column: near 1.5 in three dimensions and 4 in two.
inline constexpr double fewestMeshCubes = 0.7;
inline constexpr double mostMeshCubes = 7;
/// Minimum degree eliminates a thin graph from its ends, which for more vertices than this takes too many levels.
inline constexpr int largestThinGraph = 50000;
/// The share of the flops that it must save, since dissection gives the better balanced tree.
inline constexpr double leastSaving = 0.05;
/// It may lengthen the critical path by this many levels of tiles, and by one more for so many flops saved. A level
/// takes a GPU 10 us however little it holds.
inline constexpr int freeLevelsOnHost = 200;
inline constexpr int freeLevelsOnGpu = 8;
inline constexpr double flopsPerLevel = 3e8;

// Gathering a child takes a GPU 1.5 us, so a front with more than these has them relayed in groups of so many.
inline constexpr int mostChildren = 16;
inline constexpr int relayedChildren = 6;

// How threads share the work.

/// Each round of the elimination cuts the vertices that are left into this many parts: many small subtrees first, then
/// fewer and fewer of what remains of the tree above them.
inline constexpr std::array partsByRound{80, 20, 5, 2, 1};
/// Ranges of this many vertices are never cut, as handing their fronts up would cost more than threads save.
inline constexpr int shortestRange = 192;
/// A loop is cut into about so many tasks at most, which keeps all threads busy and their overhead small.
inline constexpr int mostRangeTasks = 512;
inline constexpr int mostFrontTasks = 256;
inline constexpr int leastFrontsPerTask = 16;
/// The tree of a graph with no more vertices than this is done before a second thread has woken.
inline constexpr int largestSerialTree = 256;

}  // namespace Trigon::core::tuning
