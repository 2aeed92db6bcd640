// The thresholds of the Cholesky plan. They were measured on an H100.
#pragma once

#include <cstdint>

namespace Trigon::core::tuning {

/// Tile columns that are worked on together, so that a block row is fetched from memory once for all of them.
inline constexpr int pivotBand = 4;
inline constexpr int updateBand = 8;

/// Workspace is reused only from one launch to the next. A launch ends once it has taken this many scalars of it, or
/// the factor's size over the divisor, whichever is more: more launches save memory, and each costs a drained GPU.
inline constexpr std::int64_t launchWorkspace = 16 << 20;
inline constexpr int launchWorkspaceDivisor = 8;

/// In the solve, one warp takes a block row of a front up to this size, since such tasks are all latency. That needs
/// two more launches, which pay from this many tasks on.
inline constexpr int lightFrontEntries = 8192;
inline constexpr int lightTasks = 2000;
/// Block rows this close to a solve task's own are on the critical path, so it polls for them without pause.
inline constexpr int urgentBlockRows = 2;

/// Host threads cost more to wake than they save on a factor of fewer entries, or a plan of fewer fronts, than these.
inline constexpr std::int64_t smallestSharedFactor = 100000;
inline constexpr int fewestSharedFronts = 1024;
inline constexpr int frontsPerPiece = 256;

}  // namespace Trigon::core::tuning
