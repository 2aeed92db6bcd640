// Plans the memory of the update matrices.
#pragma once

#include <cstdint>
#include <vector>

#include "direct/plan/timeline.hpp"

namespace Trigon::core {

struct WorkspacePlan {
  std::vector<int> launchStart;  ///< the first step of each launch, and the number of steps
  std::int64_t size = 0;
};

/// Cuts the timeline into launches and sets each front's `update` and `diagonals`. Memory changes hands only between
/// launches, so no task ever waits for memory.
WorkspacePlan planWorkspace(std::vector<Front>& fronts, const std::vector<int>& parent, const Timeline& timeline);

}  // namespace Trigon::core
