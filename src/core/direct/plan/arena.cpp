#include "direct/plan/arena.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <numeric>
#include <utility>

namespace Trigon::core {
namespace {

/// An array of the workspace, with the ticks in which it is first written and last read.
struct Lifetime {
  std::int64_t* offset;
  std::int64_t size;
  int first, last;
};

std::vector<Lifetime> listWorkspace(std::vector<Front>& fronts, const std::vector<int>& parent,
                                    const Timeline& timeline, const Machine& machine, bool withRoots) {
  const auto lastTick = [&](int f) { return timeline.start[f] + fronts[f].pivotBlocks(); };
  std::vector<Lifetime> arrays;
  arrays.reserve(2 * fronts.size());
  for (int f = 0; f < static_cast<int>(fronts.size()); ++f) {
    Front& front = fronts[f];
    if (diagonalsRoom(front) > 0)
      arrays.push_back({&front.diagonals, diagonalsRoom(front), timeline.start[f], lastTick(f)});
    if (parent[f] < 0 && !withRoots) continue;
    // The last tile column with pivots may reach into the update matrix, and starts one band ahead.
    arrays.push_back({&front.update, updateRoom(front),
                      std::max(timeline.start[f], lastTick(f) - 2 * machine.pivotBand),
                      parent[f] >= 0 ? lastTick(parent[f]) : timeline.ticks() - 1});
  }
  return arrays;
}

/// The fewest launches that need little more memory than a launch for each tick would.
std::vector<int> cutIntoLaunches(const std::vector<Front>& fronts, const std::vector<Lifetime>& arrays,
                                 const Timeline& timeline, const Machine& machine) {
  std::vector<std::int64_t> taken(timeline.ticks());      // up to and in each tick
  std::vector<std::int64_t> freed(timeline.ticks() + 1);  // before it
  for (std::size_t f = 0; f < fronts.size(); ++f) taken[timeline.start[f]] += factorRoom(fronts[f]);
  for (const Lifetime& array : arrays) {
    taken[array.first] += array.size;
    freed[array.last + 1] += array.size;
  }
  std::partial_sum(taken.begin(), taken.end(), taken.begin());
  std::partial_sum(freed.begin(), freed.end(), freed.begin());
  std::int64_t least = 0;
  for (int tick = 0; tick < timeline.ticks(); ++tick) least = std::max(least, taken[tick] - freed[tick]);
  const std::int64_t budget =
      least + std::max(machine.spareScalars, static_cast<std::int64_t>(machine.spareShare * least));

  std::vector<int> launchStart;
  for (int tick = 0, phase = 0; tick < timeline.ticks(); ++tick) {
    const bool newPhase = tick == timeline.groupStart[phase];
    phase += static_cast<int>(newPhase);
    if (newPhase || taken[tick] - freed[launchStart.back()] > budget) launchStart.push_back(tick);
  }
  launchStart.push_back(timeline.ticks());
  return launchStart;
}

}  // namespace

// First fit. Those that die last must stay clear of most of the factor, and go first. They are also the largest, so
// the others fill their gaps.
std::int64_t placeRegions(std::vector<Region>& regions, const std::vector<std::int64_t>& factorEnd) {
  std::vector<Region*> turns;
  turns.reserve(regions.size());
  for (Region& region : regions) turns.push_back(&region);
  std::stable_sort(turns.begin(), turns.end(), [](const Region* a, const Region* b) {
    return std::tuple(a->last, -a->first, a->size) > std::tuple(b->last, -b->first, b->size);
  });
  std::list<const Region*> alive;  // by depth
  std::int64_t total = factorEnd.back();
  for (Region* region : turns) {
    alive.remove_if([&](const Region* other) { return other->first > region->last; });
    auto next = alive.begin();
    for (; next != alive.end() && region->depth + region->size > (*next)->depth; ++next)
      region->depth = (*next)->depth + (*next)->size;
    alive.insert(next, region);
    total = std::max(total, factorEnd[region->last] + region->depth + region->size);
  }
  return total;
}

ArenaPlan planArena(std::vector<Front>& fronts, const std::vector<int>& parent, const Timeline& timeline,
                    const Machine& machine, bool withRoots) {
  const std::vector<Lifetime> arrays = listWorkspace(fronts, parent, timeline, machine, withRoots);
  ArenaPlan plan{cutIntoLaunches(fronts, arrays, timeline, machine)};
  const int count = static_cast<int>(fronts.size());
  const int launches = static_cast<int>(plan.launchStart.size()) - 1;
  std::vector<int> launchOf;
  for (int l = 0; l < launches; ++l) launchOf.resize(plan.launchStart[l + 1], l);
  const auto firstLaunch = [&](int f) { return launchOf[timeline.start[f]]; };

  // Each launch's end moves from where its part of the factor starts to where it ends.
  std::vector<std::int64_t> factorEnd(launches + 1);
  for (int f = 0; f < count; ++f) factorEnd[firstLaunch(f) + 1] += factorRoom(fronts[f]);
  for (int l = 0; l < launches; ++l) factorEnd[l + 1] += factorEnd[l];
  for (int f = 0; f < count; ++f) {
    fronts[f].factor = factorEnd[firstLaunch(f)];
    factorEnd[firstLaunch(f)] += factorRoom(fronts[f]);
  }

  // Arrays that are born in one launch and die in one launch lie side by side, and are placed as one.
  std::vector<Region> regions;
  std::vector<std::size_t> regionOf;
  std::map<std::pair<int, int>, std::size_t> open;
  for (const Lifetime& array : arrays) {
    const Region fresh{launchOf[array.first], launchOf[array.last]};
    std::size_t& number = open.try_emplace({fresh.first, fresh.last}, regions.size()).first->second;
    if (number == regions.size() || regions[number].size + array.size > factorEnd.back() / tuning::regionsPerFactor) {
      number = regions.size();
      regions.push_back(fresh);
    }
    *array.offset = std::exchange(regions[number].size, regions[number].size + array.size);
    regionOf.push_back(number);
  }
  plan.size = placeRegions(regions, factorEnd);
  for (const Region& region : regions) plan.workspace = std::max(plan.workspace, region.depth + region.size);
  for (std::size_t k = 0; k < arrays.size(); ++k)
    *arrays[k].offset += plan.size - regions[regionOf[k]].depth - regions[regionOf[k]].size;
  return plan;
}

}  // namespace Trigon::core
