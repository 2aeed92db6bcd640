// When each front is worked on.
#pragma once

#include <vector>

#include "direct/plan/front.hpp"

namespace Trigon::core {

/// A front takes one step for each tile column with pivots, and one more for its update matrix. It runs as late as its
/// parent allows, so that the longest path through the tree starts first and update matrices live briefly.
///
/// Fronts can be split in two phases, for different kernels: the upper one has the marked fronts and their
/// ancestors.
struct Timeline {
  Timeline(const std::vector<Front>& fronts, const std::vector<int>& parent, std::vector<char> upper);

  std::vector<int> start;  ///< each front's first step
  int firstUpperStep = 0;
  int steps = 0;
};

}  // namespace Trigon::core
