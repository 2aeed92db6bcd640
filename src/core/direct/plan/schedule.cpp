#include "direct/plan/schedule.hpp"

#include <algorithm>

#include "direct/plan/buckets.hpp"
#include "direct/plan/timeline.hpp"
#include "direct/plan/tuning.hpp"
#include "direct/plan/workspace.hpp"

namespace Trigon::core {
namespace {

// Within a step, the tasks of all fronts that others wait for come first.
enum Urgency { firstDiagonal, lookAhead, bulk, urgencies };

/// Calls emit(step * urgencies + urgency, task) for the tasks of one front.
template <class Emit>
void listTasks(const Front& front, int number, int start, int widestBand, const Emit& emit) {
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
    return std::min(pivotBlocks, column + std::clamp(column / 4, 1, widestBand));
  };

  triangle(start * urgencies + firstDiagonal, 0, 1);
  for (int column = 0; column < pivotBlocks; column = bandEnd(column)) {
    // The next band's diagonal is factored while the bulk of this band is worked on.
    const int next = bandEnd(column);
    const int nextEnd = bandEnd(next);
    const int step = (start + column) * urgencies;
    rectangle(step + lookAhead, next, nextEnd, column, next);
    triangle(step + lookAhead, next, nextEnd);
    rectangle(step + bulk, nextEnd, blocks, column, next);
  }
  const int bucket = (start + pivotBlocks) * urgencies + bulk;
  for (int column = pivotBlocks; column < blocks; column += tuning::updateBand) {
    const int end = std::min(blocks, column + tuning::updateBand);
    rectangle(bucket, end, blocks, column, end);
    triangle(bucket, column, end);
  }
}

void addLaunch(std::vector<Launch>& launches, int begin, int end, bool light = false) {
  if (begin < end) launches.push_back({begin, end, light});
}

}  // namespace

FactorSchedule scheduleFactorization(std::vector<Front>& fronts, const std::vector<int>& parent, bool gpu) {
  const int count = static_cast<int>(fronts.size());
  const Timeline timeline(fronts, parent, std::vector<char>(count, 1));
  const WorkspacePlan workspace = planWorkspace(fronts, parent, timeline);

  // A few host threads would only wait for one another in a band.
  const int band = gpu ? tuning::pivotBand : 1;
  Buckets<TileTask> tasks(timeline.steps * urgencies, [&](const auto& emit) {
    for (int f = 0; f < count; ++f) listTasks(fronts[f], f, timeline.start[f], band, emit);
  });
  FactorSchedule schedule{std::move(tasks.items), {}, workspace.size};
  for (std::size_t l = 0; l + 1 < workspace.launchStart.size(); ++l) {
    addLaunch(schedule.launches, tasks.start[workspace.launchStart[l] * urgencies],
              tasks.start[workspace.launchStart[l + 1] * urgencies]);
  }
  return schedule;
}

SolveSchedule scheduleSolve(const std::vector<Front>& fronts, const std::vector<int>& parent,
                            const std::vector<int>& segmentStart, bool gpu) {
  const int count = static_cast<int>(fronts.size());
  std::vector<char> heavy(count);
  int light = 0;
  for (int f = 0; f < count; ++f) {
    heavy[f] = static_cast<char>(std::int64_t{fronts[f].pivots} * fronts[f].size > tuning::lightFrontEntries);
    if (heavy[f] == 0) light += fronts[f].blockRows();
  }
  if (!gpu || light < tuning::lightTasks) heavy.assign(count, 1);
  const Timeline timeline(fronts, parent, heavy);

  // The backward solve runs through the steps in reverse.
  const int steps = 2 * timeline.steps;
  Buckets<SolveTask> tasks(steps, [&](const auto& emit) {
    for (int f = 0; f < count; ++f) {
      const Front& front = fronts[f];
      for (int block = 0; block < front.blockRows(); ++block) {
        const int step = timeline.start[f] + std::min(block, front.pivotBlocks());
        const int* segments = &segmentStart[front.firstBlockRow + block];
        emit(step, SolveTask{front, block, 0, segments[0], segments[1]});
        if (block < front.pivotBlocks()) emit(steps - 1 - step, SolveTask{front, block, 1, 0, 0});
      }
    }
  });
  SolveSchedule schedule{std::move(tasks.items), {}};
  const int upperBegin = tasks.start[timeline.firstUpperStep];
  const int upperEnd = tasks.start[steps - timeline.firstUpperStep];
  addLaunch(schedule.launches, 0, upperBegin, true);
  addLaunch(schedule.launches, upperBegin, upperEnd);
  addLaunch(schedule.launches, upperEnd, tasks.start[steps], true);
  return schedule;
}

}  // namespace Trigon::core
