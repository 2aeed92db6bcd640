// The order of the tasks. Every task comes after all that it waits for, so workers that take tasks in this order
// cannot deadlock, however few of them run at once.
#pragma once

#include <cstdint>
#include <vector>

#include "direct/plan/front.hpp"

namespace Trigon::core {

/// A run of tasks for one kernel. It ends before the next one starts.
struct Launch {
  int begin, end;
  bool light = false;  ///< in the solve for one right-hand side, a warp is enough for a task
};

struct FactorSchedule {
  std::vector<TileTask> tasks;
  std::vector<Launch> launches;
  std::int64_t workspaceSize = 0;
};

struct SolveSchedule {
  std::vector<SolveTask> tasks;
  std::vector<Launch> launches;
};

/// Also places each front's update matrix and diagonal tiles in the workspace.
FactorSchedule scheduleFactorization(std::vector<Front>& fronts, const std::vector<int>& parent, bool gpu);

SolveSchedule scheduleSolve(const std::vector<Front>& fronts, const std::vector<int>& parent,
                            const std::vector<int>& segmentStart, bool gpu);

}  // namespace Trigon::core
