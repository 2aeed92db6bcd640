// When each front is worked on.
#pragma once

#include <vector>

#include "direct/plan/front.hpp"

namespace Trigon::core {

/// A front takes one tick for each tile column with pivots, and one more for its update matrix. It runs as late as its
/// parent allows, so that the longest path through the tree starts first and update matrices live briefly.
struct Timeline {
  /// The fronts run group after group. No front's group may come after its parent's.
  Timeline(const std::vector<Front>& fronts, const std::vector<int>& parent, const std::vector<int>& group, int groups);

  int ticks() const { return groupStart.back(); }

  std::vector<int> start;       ///< each front's first tick
  std::vector<int> groupStart;  ///< each group's first tick, and the number of ticks
};

}  // namespace Trigon::core
