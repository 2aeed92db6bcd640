// The result of the analysis: everything that the factorization and the solve need but the values.
//
// The plan is that of A with a border: one more row g^H, which is never eliminated. At the cost of one row in each
// front, the roots' update matrices then sum to -g^H A^-1 g, from which the safeguards tell how near A is to singular.
#pragma once

#include <cstdint>
#include <vector>

#include "direct/plan/schedule.hpp"
#include "direct/symbolic/assembly_tree.hpp"
#include "engine/engine.hpp"

namespace Trigon::core {

/// The solve's work starts with a ticket for each launch, so that one fill resets everything. Its vectors follow.
inline std::int64_t solveWorkSize(int launches, std::int64_t rows, std::int64_t updateRows, int width) {
  return roundUp(launches, 32) + (2 * rows + updateRows) * width;
}

/// The arrays are in the executor's memory. Host threads and the GPU run plans of the same form.
struct FactorPlan final : Plan {
  FactorPlan() = default;
  /// It stays empty if the usage says that the values will decide the order.
  FactorPlan(const Pattern& pattern, const Options& options, const Usage& usage, Statistics& statistics);
  /// The tree is bordered.
  FactorPlan(const Pattern& pattern, const AssemblyTree& tree, const Options& options, int scalarBytes);
  FactorPlan(const Pattern& pattern, const AssemblyTree& tree, const Machine& machine, bool whole);

  std::vector<int> permutation() const override { return order.toVector(); }
  std::int64_t bytes() const override;
  bool empty() const { return fronts.empty(); }
  /// Otherwise it has only its tree, since the factor will be spread or streamed.
  bool whole() const { return !factorTasks.empty(); }
  std::int64_t solveWork(int width) const {
    return solveWorkSize(static_cast<int>(solveLaunches.size()), rows,
                         static_cast<std::int64_t>(updateRows.size()) + marginRows, width);
  }
  /// A copy of the tree on the host, without the margin.
  AssemblyTree tree(const Executor& executor) const;

  Array<int> order;
  Array<int> updateRows;
  Array<Front> fronts;
  Array<int> segmentStart;  ///< by block row; its segments are in the order of the children
  Array<ChildSegment> segments;
  Array<int> entryStart;  ///< by tile number
  Array<TileEntry> entries;
  Array<std::int64_t> corners;  ///< where the border's entries of the roots' update matrices are in the arena

  Array<TileTask> factorTasks;
  std::vector<Phase> phases;  ///< with copies, they name the first one's fronts
  Array<SolveTask> solveTasks;
  std::vector<Launch> solveLaunches;

  AssemblyTree outline;  ///< the tree's parents and counts
  int rows = 0;
  int marginRows = 0;  ///< that it carries, numbered after the others; the last front has them all
  int blockRows = 0;
  int finishedBlockRows = 0;  ///< the last of those, whose tiles with pivots an earlier launch or another rank has made
  int factorLaunches = 0;
  std::int64_t factorSize = 0;  ///< in scalars, as is the arena's
  std::int64_t arenaSize = 0;
  std::int64_t workStart = 0, workEnd = 0;  ///< the part of the arena that the finished factor leaves to the solve
};

/// Fills `entryStart` and `entries`: sorts the lower triangle of the permuted matrix, the margin and the border into
/// the tiles.
void distributeEntries(FactorPlan& plan, const Pattern& pattern, int tiles);

/// Makes it the plan of so many copies of its matrix along a diagonal, whose tasks take turns.
void repeatPlan(FactorPlan& plan, const Executor& executor, int copies);

}  // namespace Trigon::core
