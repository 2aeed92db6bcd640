#include "direct/plan/workspace.hpp"

#include <algorithm>
#include <map>

#include "direct/plan/tuning.hpp"

namespace Trigon::core {
namespace {

constexpr int alignment = 16;

std::int64_t updateSize(const Front& front) {
  const std::int64_t rows = front.updateRows();
  return roundUp(rows * (rows + 1) / 2, alignment);
}

/// The last block row has no tiles below it.
std::int64_t diagonalsSize(const Front& front) {
  return std::int64_t{tileSize} * roundUp(front.pivotsBefore(front.blockRows() - 1), panelWidth);
}

/// Arrays that are born in one launch and die in one launch lie side by side, and are placed as one.
struct Region {
  int first, last;
  std::int64_t size = 0;
  std::int64_t offset = 0;
};

/// First fit, largest first. Returns the size that all regions need together.
std::int64_t place(std::vector<Region>& regions) {
  std::vector<Region*> bySize;
  bySize.reserve(regions.size());
  for (Region& region : regions) bySize.push_back(&region);
  std::stable_sort(bySize.begin(), bySize.end(), [](const Region* a, const Region* b) { return a->size > b->size; });
  std::multimap<std::int64_t, const Region*> placed;
  std::int64_t total = 0;
  for (Region* region : bySize) {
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

std::vector<int> cutIntoLaunches(const std::vector<Front>& fronts, const Timeline& timeline) {
  std::vector<std::int64_t> taken(timeline.steps);
  for (std::size_t f = 0; f < fronts.size(); ++f) {
    taken[timeline.start[f]] += updateSize(fronts[f]) + diagonalsSize(fronts[f]);
  }
  const std::int64_t factorSize = fronts.back().factor + fronts.back().factorSize();
  const std::int64_t budget = std::max(tuning::launchWorkspace, factorSize / tuning::launchWorkspaceDivisor);
  std::vector<int> launchStart{0};
  std::int64_t sum = 0;
  for (int step = 0; step < timeline.steps; ++step) {
    if (sum > 0 && taken[step] > 0 && sum + taken[step] > budget) {
      launchStart.push_back(step);
      sum = 0;
    }
    sum += taken[step];
  }
  launchStart.push_back(timeline.steps);
  return launchStart;
}

}  // namespace

WorkspacePlan planWorkspace(std::vector<Front>& fronts, const std::vector<int>& parent, const Timeline& timeline) {
  WorkspacePlan plan{cutIntoLaunches(fronts, timeline)};
  std::vector<int> launchOf;
  for (int l = 0; l + 1 < static_cast<int>(plan.launchStart.size()); ++l) launchOf.resize(plan.launchStart[l + 1], l);
  const auto lastLaunch = [&](int f) { return launchOf[timeline.start[f] + fronts[f].pivotBlocks()]; };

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
  for (int f = 0; f < static_cast<int>(fronts.size()); ++f) {
    const int first = launchOf[timeline.start[f]];
    add(fronts[f].diagonals, diagonalsSize(fronts[f]), first, lastLaunch(f));
    if (parent[f] >= 0) add(fronts[f].update, updateSize(fronts[f]), first, lastLaunch(parent[f]));
  }
  plan.size = place(regions);
  for (const auto& [offset, region] : arrays) *offset += regions[region].offset;
  return plan;
}

}  // namespace Trigon::core
