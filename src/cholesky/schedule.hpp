// The order of the tasks. Every task comes after all that it waits for, so workers that take tasks in this order
// cannot deadlock, however few of them run at once.
#pragma once

#include <cstdint>
#include <vector>

#include "cholesky/front.hpp"

namespace Trigon::core {

/// A run of tasks for one kernel. It ends before the next one starts.
struct Launch {
  int begin, end;
  bool upper;  ///< in the factorization, tasks may have two tiles; in the solve, a task gets a whole block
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

/// What the kernels that will run a schedule can do.
struct KernelTraits {
  bool gpu;
  bool pairsTiles;
  int scalarBytes;
};

/// Also places each front's update matrix and diagonal tiles in the workspace.
FactorSchedule scheduleFactorization(std::vector<Front>& fronts, const std::vector<int>& parent, KernelTraits kernels);

SolveSchedule scheduleSolve(const std::vector<Front>& fronts, const std::vector<int>& parent,
                            const std::vector<int>& segmentStart, KernelTraits kernels);

}  // namespace Trigon::core
