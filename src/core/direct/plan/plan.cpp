#include "direct/plan/plan.hpp"

#include <algorithm>

#include "direct/plan/layout.hpp"
#include "direct/spread/choice.hpp"

namespace Trigon::core {

FactorPlan::FactorPlan(const Pattern& pattern, const Options& options, const Usage& usage, Statistics& statistics) {
  if (!usage.rowsWillMove)
    *this =
        FactorPlan(pattern, buildAssemblyTree(pattern, options, true).reportTo(statistics), options, usage.scalarBytes);
}

FactorPlan::FactorPlan(const Pattern& pattern, const AssemblyTree& tree, const Options& options, int scalarBytes)
    : FactorPlan(pattern, tree, Machine::of(pattern.executor->onGpu()),
                 Choices(*pattern.executor, options).staysWhole(tree, scalarBytes)) {}

FactorPlan::FactorPlan(const Pattern& pattern, const AssemblyTree& tree, const Machine& machine, bool whole)
    : order(*pattern.executor, tree.order),
      updateRows(*pattern.executor, tree.rows),
      outline{{}, {}, tree.parent, {}, {}, tree.ordering, tree.factorEntries, tree.factorFlops},
      rows(pattern.rows) {
  const Executor& executor = *pattern.executor;
  FrontLayout layout = layOut(tree);
  blockRows = layout.blockRows;
  factorSize = layout.factorSize;
  if (!whole) {
    fronts = {executor, layout.fronts};
    return;
  }

  FactorSchedule factorization = scheduleFactorization(layout.fronts, tree.parent, machine);
  fronts = {executor, layout.fronts};
  factorTasks = {executor, factorization.tasks};
  phases = std::move(factorization.phases);
  distributeEntries(*this, pattern, layout.tiles);
  std::vector<std::int64_t> rootUpdates;
  for (const Phase& phase : phases) {
    factorLaunches += static_cast<int>(phase.launches.size());
    for (const int f : phase.outputs) {
      if (tree.parent[f] < 0) rootUpdates.push_back(layout.fronts[f].update);
    }
  }
  corners = {executor, rootUpdates};

  const Buckets<ChildSegment> found = findSegments(tree, layout);
  SolveSchedule solve = scheduleSolve(layout.fronts, tree.parent, found.start, machine);
  segmentStart = {executor, found.start};
  segments = {executor, found.items};
  solveTasks = {executor, solve.tasks};
  solveLaunches = std::move(solve.launches);
  workStart = factorSize;
  arenaSize = roundUp(std::max(factorization.arenaSize, workStart + solveWork(1)), 16);
  workEnd = arenaSize;
}

AssemblyTree FactorPlan::tree(const Executor& executor) const {
  AssemblyTree tree = outline;
  tree.order = order.lendTo(executor).toVector();
  tree.rows = updateRows.lendTo(executor).toVector<Buffer<int>>();
  for (const Front& front : fronts.lendTo(executor).toVector()) {
    tree.firstColumn.push_back(front.firstColumn);
    tree.rowStart.push_back(front.firstUpdateRow);
  }
  tree.firstColumn.push_back(static_cast<int>(order.size()));
  tree.rowStart.push_back(static_cast<std::int64_t>(updateRows.size()));
  return tree;
}

std::int64_t FactorPlan::bytes() const {
  return static_cast<std::int64_t>(order.bytes() + updateRows.bytes() + fronts.bytes() + segmentStart.bytes() +
                                   segments.bytes() + entryStart.bytes() + entries.bytes() + factorTasks.bytes() +
                                   solveTasks.bytes() + corners.bytes());
}

}  // namespace Trigon::core
