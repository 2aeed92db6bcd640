#include "direct/plan/schedule.hpp"

#include <algorithm>

#include "direct/plan/arena.hpp"
#include "direct/plan/buckets.hpp"
#include "direct/plan/timeline.hpp"

namespace Trigon::core {
namespace {

// Within a tick, the tasks of all fronts that others wait for come first.
enum Urgency { firstDiagonal, lookAhead, bulk, urgencies };

/// Calls emit(tick * urgencies + urgency, task) for the tasks of one front.
template <class Emit>
void listTasks(const Front& front, int number, int start, const Machine& machine, const Emit& emit) {
  const auto rectangle = [&](int bucket, int rowBegin, int rowEnd, int columnBegin, int columnEnd) {
    for (int row = rowBegin; row < rowEnd; ++row) {
      for (int column = columnBegin; column < columnEnd; ++column) {
        emit(bucket, TileTask{number, static_cast<std::uint16_t>(row), static_cast<std::uint16_t>(column)});
      }
    }
  };
  const auto triangle = [&](int bucket, int begin, int end) {
    for (int column = begin; column < end; ++column) rectangle(bucket, column, end, column, column + 1);
  };
  const int blocks = front.blockRows();
  const int pivotBlocks = front.pivotBlocks();
  // Bands widen as the products get longer, since the tiles of a band's row finish one after another.
  const auto bandEnd = [&](int column) {
    return std::min(pivotBlocks, column + std::clamp(column / 4, 1, machine.pivotBand));
  };

  triangle(start * urgencies + firstDiagonal, 0, 1);
  for (int column = 0; column < pivotBlocks; column = bandEnd(column)) {
    // The next band's diagonal is factored while the bulk of this band is worked on.
    const int next = bandEnd(column);
    const int nextEnd = bandEnd(next);
    const int tick = (start + column) * urgencies;
    rectangle(tick + lookAhead, next, nextEnd, column, next);
    triangle(tick + lookAhead, next, nextEnd);
    rectangle(tick + bulk, nextEnd, blocks, column, next);
  }
  const int bucket = (start + pivotBlocks) * urgencies + bulk;
  for (int column = pivotBlocks; column < blocks; column += machine.updateBand) {
    const int end = std::min(blocks, column + machine.updateBand);
    rectangle(bucket, end, blocks, column, end);
    triangle(bucket, column, end);
  }
}

void addLaunch(std::vector<Launch>& launches, int begin, int end, bool light = false) {
  if (begin < end) launches.push_back({begin, end, light});
}

}  // namespace

FactorSchedule scheduleFactorization(std::vector<Front>& fronts, const std::vector<int>& parent, const Machine& machine,
                                     bool withRoots) {
  const int count = static_cast<int>(fronts.size());
  std::vector<Phase> phases = cutIntoPhases(fronts, parent, machine);
  std::vector<int> phaseOf;
  for (std::size_t p = 0; p < phases.size(); ++p) phaseOf.resize(phases[p].endFront, static_cast<int>(p));
  const Timeline timeline(fronts, parent, phaseOf, static_cast<int>(phases.size()));
  const ArenaPlan arena = planArena(fronts, parent, timeline, machine, withRoots);

  Buckets<TileTask> tasks(timeline.ticks() * urgencies, [&](const auto& emit) {
    for (int f = 0; f < count; ++f) listTasks(fronts[f], f, timeline.start[f], machine, emit);
  });
  for (std::size_t l = 0, p = 0; l + 1 < arena.launchStart.size(); ++l) {
    if (arena.launchStart[l] == timeline.groupStart[p + 1]) ++p;
    addLaunch(phases[p].launches, tasks.start[arena.launchStart[l] * urgencies],
              tasks.start[arena.launchStart[l + 1] * urgencies]);
  }
  return {std::move(tasks.items), std::move(phases), arena.size, arena.workspace};
}

SolveSchedule scheduleSolve(const std::vector<Front>& fronts, const std::vector<int>& parent,
                            const std::vector<int>& segmentStart, const Machine& machine) {
  const int count = static_cast<int>(fronts.size());
  std::vector<int> heavy(count);  // itself, or a front below it
  int light = 0;
  for (int f = 0; f < count; ++f) {
    const bool large = std::int64_t{fronts[f].pivots} * fronts[f].size > machine.lightFrontEntries;
    light += large ? 0 : fronts[f].blockRows();
    heavy[f] |= static_cast<int>(large);
    if (parent[f] >= 0) heavy[parent[f]] |= heavy[f];
  }
  if (light < machine.lightTasks) heavy.assign(count, 1);
  const Timeline timeline(fronts, parent, heavy, 2);

  // The backward solve runs through the ticks in reverse.
  const int ticks = 2 * timeline.ticks();
  Buckets<SolveTask> tasks(ticks, [&](const auto& emit) {
    for (int f = 0; f < count; ++f) {
      const Front& front = fronts[f];
      for (int block = 0; block < front.blockRows(); ++block) {
        const int tick = timeline.start[f] + std::min(block, front.pivotBlocks());
        const int* segments = &segmentStart[front.firstBlockRow + block];
        emit(tick, SolveTask{front, block, 0, segments[0], segments[1]});
        if (block < front.pivotBlocks()) emit(ticks - 1 - tick, SolveTask{front, block, 1, 0, 0});
      }
    }
  });
  SolveSchedule schedule{std::move(tasks.items), {}};
  const int upperBegin = tasks.start[timeline.groupStart[1]];
  const int upperEnd = tasks.start[ticks - timeline.groupStart[1]];
  addLaunch(schedule.launches, 0, upperBegin, true);
  addLaunch(schedule.launches, upperBegin, upperEnd);
  addLaunch(schedule.launches, upperEnd, tasks.start[ticks], true);
  return schedule;
}

std::vector<Launch> halfOf(const std::vector<Launch>& launches, int blockRows, bool backward) {
  std::vector<Launch> half;
  for (const auto& [begin, end, light] : launches)
    addLaunch(half, backward ? std::max(begin, blockRows) : begin, backward ? end : std::min(end, blockRows), light);
  return half;
}

}  // namespace Trigon::core
