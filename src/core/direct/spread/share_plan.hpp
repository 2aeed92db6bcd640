// One rank's jobs, as tasks for the kernels and steps for the host that drives them.
#pragma once

#include <array>
#include <vector>

#include "direct/plan/schedule.hpp"
#include "direct/spread/sweeps.hpp"

namespace Trigon::core {

/// Its places are in the arena, but for the target of a store and the source of a load, and count for each side.
struct Action {
  enum class Kind { launch, send, receive, copy, store, load };

  Kind kind;
  std::int64_t from = 0, to = 0, count = 0;
  int peer = 0;
  Extent masks = {};  ///< that go with a panel
  Launch tasks = {};
  std::vector<Extent> reads = {}, writes = {};  ///< of a launch
};

/// The arrays are those of FactorPlan, in host memory.
struct SharePlan {
  std::vector<int> updateRows, segmentStart;
  std::vector<Front> fronts;
  std::vector<ChildSegment> segments;
  std::vector<TileTask> factorTasks;
  std::vector<SolveTask> solveTasks;
  int finishedBlockRows = 0;

  std::vector<Action> actions;
  std::array<Sweep, 2> sweeps;
  std::int64_t arenaSize = 0, hostSize = 0;
  Extent work;     ///< for the solve
  Extent corners;  ///< on rank 0
  bool cornersStreamed = false;

  std::int64_t arrayBytes() const;
};

/// `segments` are those of the jobs' tree. The arena has room for the work vectors of `solveWidth` right-hand sides.
SharePlan planShare(const Jobs& jobs, const Buckets<ChildSegment>& segments, int rank, const Machine& machine,
                    std::int64_t window, int solveWidth);

}  // namespace Trigon::core
