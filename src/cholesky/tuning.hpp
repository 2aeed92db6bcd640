// The thresholds of the Cholesky plan. They were measured on an H100.
#pragma once

#include <cstdint>
#include <cstdlib>

namespace Trigon::core::tuning {

inline std::int64_t env(const char* name, std::int64_t value) {
  const char* text = std::getenv(name);
  return text ? std::atoll(text) : value;
}

/// From this many pivots on, a front's time is in its products, and tasks of two tiles feed the tensor cores better.
#define pairedPivots env("T_PAIRED", 128)
/// Below this many flops the critical path decides, and tasks of one tile spread it over more multiprocessors.
#define pairedFlops env("T_PAIREDFLOPS", 20000000000)

/// Tile columns that are worked on together, so that a block row is fetched from memory once for all of them.
#define pivotBand env("T_BAND", 4)
#define updateBand env("T_UBAND", 8)

/// Workspace is reused only from one launch to the next. A launch ends once it has taken this many scalars of it, or
/// this share of the factor's size: more launches save memory, and each costs a drained GPU.
#define launchWorkspace env("T_WORK", 16 << 20)
#define launchWorkspaceShare env("T_SHARE", 8)

/// In the solve, one warp takes a block row of a front up to this size, since such tasks are all latency. That needs
/// two more launches, which pay from this many tasks on.
#define lightFrontEntries env("T_LIGHT", 8192)
#define lightTasks env("T_LIGHTTASKS", 2000)

}  // namespace Trigon::core::tuning
