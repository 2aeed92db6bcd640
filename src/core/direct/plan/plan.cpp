#include "direct/plan/plan.hpp"

#include <algorithm>

#include "direct/plan/layout.hpp"
#include "direct/plan/margin.hpp"
#include "direct/spread/choice.hpp"

namespace Trigon::core {

FactorPlan::FactorPlan(const Pattern& pattern, const Options& options, const Usage& usage, Statistics& statistics) {
  if (usage.rowsWillMove) return;
  const Executor& executor = *pattern.executor;
  const AssemblyTree tree = buildAssemblyTree(pattern, options, true, usage.copies);
  Machine machine = Machine::of(executor.onGpu());
  machine.spareScalars /= usage.copies;
  machine.lightTasks /= usage.copies;
  *this = FactorPlan(pattern, tree, machine,
                     Choices(executor, options).staysWhole(tree, std::int64_t{usage.scalarBytes} * usage.copies));
  if (usage.copies > 1) repeatPlan(*this, executor, usage.copies);
  outline.reportTo(statistics);
}

FactorPlan::FactorPlan(const Pattern& pattern, const AssemblyTree& tree, const Options& options, int scalarBytes)
    : FactorPlan(pattern, tree, Machine::of(pattern.executor->onGpu()),
                 Choices(*pattern.executor, options).staysWhole(tree, scalarBytes)) {}

FactorPlan::FactorPlan(const Pattern& pattern, const AssemblyTree& plain, const Machine& machine, bool whole)
    : order(*pattern.executor, plain.order),
      outline{{}, {}, plain.parent, {}, {}, plain.ordering, plain.factorEntries, plain.factorFlops},
      rows(pattern.rows),
      marginRows(whole ? pattern.margin.rows : 0) {
  const Executor& executor = *pattern.executor;
  const AssemblyTree widened = marginRows > 0 ? withMargin(plain, pattern.margin) : AssemblyTree();
  const AssemblyTree& tree = marginRows > 0 ? widened : plain;
  updateRows = {executor, tree.rows};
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
      if (tree.parent[f] < 0) rootUpdates.push_back(layout.fronts[f].updateColumn(marginRows) + marginRows);
    }
  }
  corners = {executor, rootUpdates};

  const Buckets<ChildSegment> found = findSegments(tree, layout);
  SolveSchedule solve = scheduleSolve(layout.fronts, tree.parent, found.start, machine);
  segmentStart = {executor, found.start};
  segments = {executor, found.items};
  solveTasks = {executor, solve.tasks};
  solveLaunches = std::move(solve.launches);
  workStart = marginRows > 0 ? factorization.arenaSize : factorSize;  // the margin's update matrix stays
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
  if (marginRows > 0) dropMargin(tree);
  return tree;
}

std::int64_t FactorPlan::bytes() const {
  return static_cast<std::int64_t>(order.bytes() + updateRows.bytes() + fronts.bytes() + segmentStart.bytes() +
                                   segments.bytes() + entryStart.bytes() + entries.bytes() + factorTasks.bytes() +
                                   solveTasks.bytes() + corners.bytes());
}

}  // namespace Trigon::core
