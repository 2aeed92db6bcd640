#include "direct/inversion/inverse_plan.hpp"

#include <algorithm>
#include <map>

#include "direct/plan/arena.hpp"
#include "direct/plan/buckets.hpp"

namespace Trigon::core {
namespace {

std::int64_t roomOf(const InverseFront& front) { return roundUp(front.stride() * front.stride(), 16); }

/// Calls emit(level, task). The tiles of the pivots' rows go by antidiagonals: each row then runs ahead of the rows
/// above it, whose long sums are nearly done when their last term comes.
template <class Emit>
void listTasks(const InverseFront& front, int number, int start, const Emit& emit) {
  const int pivotBlocks = front.pivotBlocks();
  const auto add = [&](int level, int row, int column) {
    emit(start + level, TileTask{number, static_cast<std::uint16_t>(row), static_cast<std::uint16_t>(column)});
  };
  for (int column = pivotBlocks; column < front.blocks(); ++column) {
    for (int row = pivotBlocks; row < front.blocks(); row += InverseFront::gatheredBlocks) add(0, row, column);
  }
  for (int column = 0; column < pivotBlocks; ++column) {
    for (int row = column; row < front.blocks(); ++row)
      add(row < pivotBlocks ? 2 * pivotBlocks - row - column : pivotBlocks - column, row, column);
  }
}

}  // namespace

InversePlan::InversePlan(const Executor& executor, const FactorPlan& plan) {
  const std::vector<Front> all = plan.fronts.lendTo(executor).toVector();
  const int count = static_cast<int>(all.size());
  std::vector<int> parent = plan.outline.parent;
  if (plan.marginRows > 0) std::replace(parent.begin(), parent.end() - 1, -1, count - 1);
  const std::vector<Phase> phases = cutIntoPhases(all, parent, Machine::of(executor.onGpu()));
  std::vector<int> phaseOf;
  for (std::size_t p = 0; p < phases.size(); ++p) phaseOf.resize(phases[p].endFront, static_cast<int>(p));
  const Timeline timeline(all, parent, phaseOf, static_cast<int>(phases.size()));

  const int levels = 2 * timeline.ticks();
  std::vector<InverseFront> list;
  std::vector<int> start(count);
  std::vector<int> lastUse(count);
  std::vector<std::int64_t> taken(levels);
  for (int f = 0; f < count; ++f) {
    const Front& front = all[f];
    const InverseFront& own =
        list.emplace_back(InverseFront{front.factor, front.firstColumn, front.pivots, front.size, front.firstUpdateRow,
                                       front.firstTile, parent[f], 0, counters});
    counters = own.finishedTile(0, own.pivotBlocks());
    start[f] = levels - 2 * (timeline.start[f] + front.pivotBlocks() + 1);
    lastUse[f] = std::max(lastUse[f], start[f] + 2 * front.pivotBlocks());
    if (parent[f] >= 0) lastUse[parent[f]] = std::max(lastUse[parent[f]], start[f]);
    taken[start[f]] += roomOf(own);
  }
  const Buckets<TileTask> byLevel(levels, [&](const auto& emit) {
    for (int f = 0; f < count; ++f) listTasks(list[f], f, start[f], emit);
  });

  // As in the factorization, memory changes hands between launches.
  const std::int64_t budget = std::max(plan.factorSize / tuning::inverseLaunchesPerFactor, Machine().spareScalars);
  std::vector<int> launchOf(levels);
  std::int64_t fresh = budget;
  for (int level = 0; level < levels; ++level) {
    if (launches.empty() || (taken[level] > 0 && fresh + taken[level] > budget)) {
      launches.push_back({byLevel.start[level], 0});
      fresh = 0;
    }
    fresh += taken[level];
    launches.back().end = byLevel.start[level + 1];
    launchOf[level] = static_cast<int>(launches.size()) - 1;
  }
  std::vector<Region> regions;
  std::vector<std::size_t> regionOf(count);
  std::map<std::pair<int, int>, std::size_t> numbers;
  for (int f = 0; f < count; ++f) {
    const Region life{launchOf[start[f]], launchOf[lastUse[f]]};
    regionOf[f] = numbers.try_emplace({life.first, life.last}, regions.size()).first->second;
    if (regionOf[f] == regions.size()) regions.push_back(life);
    list[f].square = std::exchange(regions[regionOf[f]].size, regions[regionOf[f]].size + roomOf(list[f]));
  }
  workspace = placeRegions(regions, std::vector<std::int64_t>(launches.size()));
  for (int f = 0; f < count; ++f) list[f].square += regions[regionOf[f]].depth;
  fronts = {executor, list};
  tasks = {executor, byLevel.items};
}

}  // namespace Trigon::core
