#include "direct/plan/timeline.hpp"

#include <algorithm>
#include <numeric>

namespace Trigon::core {

Timeline::Timeline(const std::vector<Front>& fronts, const std::vector<int>& parent, const std::vector<int>& group,
                   int groups)
    : start(fronts.size()), groupStart(groups + 1) {
  const int count = static_cast<int>(fronts.size());
  std::vector<int> ticksToGo(count);
  for (int f = count - 1; f >= 0; --f) {
    const bool sameGroup = parent[f] >= 0 && group[parent[f]] == group[f];
    ticksToGo[f] = (sameGroup ? ticksToGo[parent[f]] : 0) + fronts[f].pivotBlocks() + 1;
    groupStart[group[f] + 1] = std::max(groupStart[group[f] + 1], ticksToGo[f]);
  }
  std::partial_sum(groupStart.begin(), groupStart.end(), groupStart.begin());
  for (int f = 0; f < count; ++f) start[f] = groupStart[group[f] + 1] - ticksToGo[f];
}

}  // namespace Trigon::core
