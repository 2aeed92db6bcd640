#include "direct/spread/prediction.hpp"

#include <algorithm>

namespace Trigon::core {
namespace {

double secondsOf(const Job& job, const Jobs& jobs, const Resources& resources) {
  const std::vector<Front>& fronts = jobs.layout.fronts;
  const double step = resources.machine.secondsPerPivotTile;
  if (job.end > 0) {
    const Front& front = fronts[job.firstFront];
    const double entries = (job.end - job.begin) * (front.size - 0.5 * (job.begin + job.end));
    const bool panel = job.kind == Job::Kind::eliminate;
    return resources.secondsFor((panel ? 1 : 2) * entries * front.pivots, entries) +
           (panel ? front.pivotBlocks() * step : 0);
  }
  double work = 0;
  std::vector<int> path(job.endFront - job.firstFront);
  for (int f = job.firstFront; f < job.endFront; ++f) {
    work += resources.secondsFor(fronts[f]);
    const int own = path[f - job.firstFront] += fronts[f].pivotBlocks();
    if (const int parent = jobs.tree.parent[f]; parent >= 0 && parent < job.endFront)
      path[parent - job.firstFront] = std::max(path[parent - job.firstFront], own);
  }
  return std::max(work, *std::max_element(path.begin(), path.end()) * step);
}

}  // namespace

double predictSeconds(const Jobs& jobs, const Resources& resources) {
  std::vector<double> device(resources.ranks);
  std::vector<double> link(resources.ranks);
  std::vector<double> arrival(jobs.blocks.size());
  for (const Job& job : jobs.list) {
    double& clock = device[job.rank];
    if (job.kind == Job::Kind::move) {
      const int to = jobs.blocks[job.to.block].rank;
      if (to == job.rank) continue;
      const double bytes = static_cast<double>(job.size) * resources.scalarBytes;
      link[job.rank] = std::max(link[job.rank], clock) + bytes * resources.machine.secondsPerByte;
      arrival[job.to.block] = std::max(arrival[job.to.block], link[job.rank] + resources.machine.secondsPerMessage);
      continue;
    }
    clock = std::max(clock, arrival[job.factor]);
    for (const Columns& input : job.inputs) clock = std::max(clock, arrival[input.spot.block]);
    clock += secondsOf(job, jobs, resources);
  }
  return *std::max_element(device.begin(), device.end());
}

}  // namespace Trigon::core
