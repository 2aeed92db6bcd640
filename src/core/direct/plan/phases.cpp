#include "direct/plan/phases.hpp"

#include <algorithm>

namespace Trigon::core {

std::vector<Phase> cutIntoPhases(const std::vector<Front>& fronts, const std::vector<int>& parent,
                                 const Machine& machine) {
  const int count = static_cast<int>(fronts.size());
  std::vector<double> subtree(count);
  double total = 0;
  for (int f = 0; f < count; ++f) {
    total += fronts[f].flops();
    subtree[f] += fronts[f].flops();
    if (parent[f] >= 0) subtree[parent[f]] += subtree[f];
  }
  const double most = std::max(machine.phaseFlops, 2 * total / tuning::mostPhases);

  // A phase may end before each of the largest subtrees that stay whole. A small one would leave the machine idle.
  std::vector<Phase> phases{{0, count}};
  double flops = 0;
  for (int f = 0, firstOfSubtree = 0; f < count; ++f) {
    const bool whole = subtree[f] <= most;
    if (whole && parent[f] >= 0 && subtree[parent[f]] <= most) continue;
    if (whole && flops + subtree[f] > most && std::min(flops, subtree[f]) > most / 8) {
      phases.back().endFront = firstOfSubtree;
      phases.push_back({firstOfSubtree, count});
      flops = 0;
    }
    flops += whole ? subtree[f] : fronts[f].flops();
    firstOfSubtree = f + 1;
  }

  for (Phase& phase : phases) {
    for (int f = phase.firstFront; f < phase.endFront; ++f) {
      if (parent[f] >= 0 && parent[f] < phase.endFront) continue;
      phase.outputs.push_back(f);
      if (parent[f] < 0) continue;
      const auto before = [&](const Phase& other) { return other.endFront <= parent[f]; };
      std::partition_point(phases.begin(), phases.end(), before)->inputs.push_back(f);
    }
  }
  return phases;
}

}  // namespace Trigon::core
