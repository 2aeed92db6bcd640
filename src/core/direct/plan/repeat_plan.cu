#include "direct/plan/plan.hpp"
#include "runtime/repeat.cuh"

namespace Trigon::core {
namespace {

/// The sizes of one copy.
struct Renumber {
  std::int64_t arena;
  int rows, updateRows, blockRows, tiles, fronts, segments, entries, copies;

  TRIGON_HOST_DEVICE Front operator()(const Front& f, int copy) const {
    return {f.factor + copy * arena,
            f.update + copy * arena,
            f.diagonals + copy * arena,
            f.firstColumn + copy * rows,
            f.pivots,
            f.size,
            f.firstUpdateRow + copy * updateRows,
            f.firstBlockRow + copy * blockRows,
            f.firstTile + copy * tiles};
  }
  TRIGON_HOST_DEVICE int operator()(int row, int copy) const { return row < rows ? row + copy * rows : copies * rows; }
  TRIGON_HOST_DEVICE ChildSegment operator()(const ChildSegment& segment, int copy) const {
    return {segment.mask, segment.first + copy * updateRows, segment.child + copy * fronts};
  }
  TRIGON_HOST_DEVICE TileEntry operator()(TileEntry entry, int copy) const {
    return {entry.source + (entry.source >= 0 ? copy * entries : (copy + 1 - copies) * rows), entry.position};
  }
  TRIGON_HOST_DEVICE TileTask operator()(TileTask task, int copy) const {
    return {task.front + copy * fronts, task.row, task.column};
  }
  TRIGON_HOST_DEVICE SolveTask operator()(const SolveTask& task, int copy) const {
    return {(*this)(task.front, copy), task.block, task.backward, task.segmentBegin + copy * segments,
            task.segmentEnd + copy * segments};
  }
};

}  // namespace

void repeatPlan(FactorPlan& plan, const Executor& executor, int copies) {
  const auto count = [](const auto& array) { return static_cast<int>(array.size()); };
  // The lower triangle and the border have one entry more for each row than half of the others.
  const Renumber renumber{plan.arenaSize,
                          plan.rows,
                          count(plan.updateRows),
                          plan.blockRows,
                          count(plan.entryStart) - 1,
                          count(plan.fronts),
                          count(plan.segments),
                          2 * count(plan.entries) - 3 * plan.rows,
                          copies};
  repeat(executor, plan.segmentStart, copies, Repeat::asOffsets, Shift<int>{renumber.segments});
  repeat(executor, plan.entryStart, copies, Repeat::asOffsets, Shift<int>{count(plan.entries)});
  repeat(executor, plan.corners, copies, Repeat::inRow, Shift<std::int64_t>{plan.arenaSize});
  const auto repeatAll = [&](Repeat how, auto&... arrays) { (repeat(executor, arrays, copies, how, renumber), ...); };
  repeatAll(Repeat::inRow, plan.order, plan.updateRows, plan.fronts, plan.segments, plan.entries);
  repeatAll(Repeat::inTurns, plan.factorTasks, plan.solveTasks);

  const auto stretch = [&](std::vector<Launch>& launches) {
    for (Launch& launch : launches) launch = {launch.begin * copies, launch.end * copies, launch.light};
  };
  for (Phase& phase : plan.phases) stretch(phase.launches);
  stretch(plan.solveLaunches);
  std::vector<int>& parent = plan.outline.parent;
  parent.resize(plan.fronts.size());
  for (int f = renumber.fronts; f < count(parent); ++f)
    parent[f] = Shift<int>{renumber.fronts}(parent[f - renumber.fronts], 1);
  plan.outline.factorEntries *= copies;
  plan.outline.factorFlops *= copies;
  plan.rows *= copies;
  plan.blockRows *= copies;
  plan.factorSize *= copies;
  plan.workStart = plan.arenaSize * copies;
  plan.workEnd = plan.arenaSize = roundUp(plan.workStart + plan.solveWork(1), 16);
}

}  // namespace Trigon::core
