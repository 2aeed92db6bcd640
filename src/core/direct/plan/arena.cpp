#include "direct/plan/arena.hpp"

#include <algorithm>
#include <map>

namespace Trigon::core {
namespace {

std::vector<int> cutIntoLaunches(const std::vector<Front>& fronts, const Timeline& timeline, const Machine& machine) {
  std::vector<std::int64_t> taken(timeline.ticks());
  std::int64_t factorSize = 0;
  for (std::size_t f = 0; f < fronts.size(); ++f) {
    taken[timeline.start[f]] += updateRoom(fronts[f]) + diagonalsRoom(fronts[f]);
    factorSize += factorRoom(fronts[f]);
  }
  const auto phases = static_cast<int>(timeline.groupStart.size()) - 1;
  const std::int64_t budget = std::max(machine.launchWorkspace, factorSize / machine.launchWorkspaceDivisor / phases);
  std::vector<int> launchStart;
  for (int phase = 0; phase < phases; ++phase) {
    launchStart.push_back(timeline.groupStart[phase]);
    std::int64_t sum = 0;
    for (int tick = timeline.groupStart[phase]; tick < timeline.groupStart[phase + 1]; ++tick) {
      if (sum > 0 && taken[tick] > 0 && sum + taken[tick] > budget) {
        launchStart.push_back(tick);
        sum = 0;
      }
      sum += taken[tick];
    }
  }
  launchStart.push_back(timeline.ticks());
  return launchStart;
}

/// Arrays that are born in one launch and die in one launch lie side by side, and are placed as one.
struct Region {
  int first, last;
  std::int64_t size = 0;
  std::int64_t offset = 0;
};

/// First fit, each beyond the factor as it stands when the region dies. Those that die last have the least choice, and
/// go first. Returns the end of the highest.
std::int64_t place(std::vector<Region>& regions, const std::vector<std::int64_t>& factorEnd) {
  std::vector<Region*> turns;
  turns.reserve(regions.size());
  for (Region& region : regions) turns.push_back(&region);
  std::sort(turns.begin(), turns.end(), [](const Region* a, const Region* b) {
    return std::pair(-a->last, a->first) < std::pair(-b->last, b->first);
  });
  std::multimap<std::int64_t, const Region*> placed;
  std::int64_t total = 0;
  for (Region* region : turns) {
    region->offset = factorEnd[region->last];
    for (const auto& [offset, other] : placed) {
      if (other->last < region->first || region->last < other->first) continue;
      if (region->offset + region->size <= offset) break;
      region->offset = std::max(region->offset, offset + other->size);
    }
    placed.emplace(region->offset, region);
    total = std::max(total, region->offset + region->size);
  }
  return total;
}

}  // namespace

ArenaPlan planArena(std::vector<Front>& fronts, const std::vector<int>& parent, const Timeline& timeline,
                    const Machine& machine) {
  ArenaPlan plan{cutIntoLaunches(fronts, timeline, machine)};
  const int count = static_cast<int>(fronts.size());
  const int launches = static_cast<int>(plan.launchStart.size()) - 1;
  std::vector<int> launchOf;
  for (int l = 0; l < launches; ++l) launchOf.resize(plan.launchStart[l + 1], l);
  const auto firstLaunch = [&](int f) { return launchOf[timeline.start[f]]; };
  const auto lastLaunch = [&](int f) { return launchOf[timeline.start[f] + fronts[f].pivotBlocks()]; };

  // Each launch's end moves from where its part of the factor starts to where it ends.
  std::vector<std::int64_t> factorEnd(launches + 1);
  for (int f = 0; f < count; ++f) factorEnd[firstLaunch(f) + 1] += factorRoom(fronts[f]);
  for (int l = 0; l < launches; ++l) factorEnd[l + 1] += factorEnd[l];
  for (int f = 0; f < count; ++f) {
    fronts[f].factor = factorEnd[firstLaunch(f)];
    factorEnd[firstLaunch(f)] += factorRoom(fronts[f]);
  }

  std::vector<Region> regions;
  std::map<std::pair<int, int>, std::size_t> regionOf;
  std::vector<std::pair<std::int64_t*, std::size_t>> arrays;
  const auto add = [&](std::int64_t& offset, std::int64_t size, int first, int last) {
    if (size == 0) return;
    const auto [found, isNew] = regionOf.try_emplace({first, last}, regions.size());
    if (isNew) regions.push_back({first, last});
    offset = regions[found->second].size;
    regions[found->second].size += size;
    arrays.emplace_back(&offset, found->second);
  };
  for (int f = 0; f < count; ++f) {
    add(fronts[f].diagonals, diagonalsRoom(fronts[f]), firstLaunch(f), lastLaunch(f));
    add(fronts[f].update, updateRoom(fronts[f]), firstLaunch(f), parent[f] >= 0 ? lastLaunch(parent[f]) : launches - 1);
  }
  plan.size = place(regions, factorEnd);
  for (const auto& [offset, region] : arrays) *offset += regions[region].offset;
  return plan;
}

}  // namespace Trigon::core
