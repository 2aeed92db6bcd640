#include "direct/plan/timeline.hpp"

#include <algorithm>
#include <array>

namespace Trigon::core {

Timeline::Timeline(const std::vector<Front>& fronts, const std::vector<int>& parent, std::vector<char> upper)
    : start(fronts.size()) {
  const int count = static_cast<int>(fronts.size());
  for (int f = 0; f < count; ++f) {
    if (upper[f] != 0 && parent[f] >= 0) upper[parent[f]] = 1;
  }
  std::vector<int> stepsToGo(count);
  std::array<int, 2> length{};
  for (int f = count - 1; f >= 0; --f) {
    const bool samePhase = parent[f] >= 0 && upper[parent[f]] == upper[f];
    stepsToGo[f] = (samePhase ? stepsToGo[parent[f]] : 0) + fronts[f].pivotBlocks() + 1;
    int& phaseLength = length[upper[f] != 0];
    phaseLength = std::max(phaseLength, stepsToGo[f]);
  }
  firstUpperStep = length[0];
  steps = length[0] + length[1];
  for (int f = 0; f < count; ++f) start[f] = (upper[f] != 0 ? steps : firstUpperStep) - stepsToGo[f];
}

}  // namespace Trigon::core
