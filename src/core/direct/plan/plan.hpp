// The result of the analysis: everything that the factorization and the solve need but the values.
#pragma once

#include <cstdint>
#include <vector>

#include "direct/plan/schedule.hpp"
#include "direct/symbolic/assembly_tree.hpp"

namespace Trigon::core {

/// The arrays are in the executor's memory. Host threads and the GPU run plans of the same form.
struct CholeskyPlan {
  CholeskyPlan(const Pattern& pattern, const AssemblyTree& tree, int scalarBytes);

  std::int64_t bytes() const;

  const Executor* executor;
  Array<int> order;
  Array<int> updateRows;
  Array<Front> fronts;
  Array<int> segmentStart;  ///< by block row; its segments are in the order of the children
  Array<ChildSegment> segments;
  Array<int> entryStart;  ///< by tile number
  Array<TileEntry> entries;

  Array<TileTask> factorTasks;
  std::vector<Launch> factorLaunches;
  Array<SolveTask> solveTasks;
  std::vector<Launch> solveLaunches;

  int blockRows = 0;
  std::int64_t factorSize = 0;  ///< in scalars, as is the workspace's
  std::int64_t workspaceSize = 0;
};

/// Fills `entryStart` and `entries`: sorts the lower triangle of the permuted matrix into the tiles.
void distributeEntries(CholeskyPlan& plan, const Pattern& pattern, int tiles);

}  // namespace Trigon::core
