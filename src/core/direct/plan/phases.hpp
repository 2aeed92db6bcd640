// The factorization's coarse order: depth first, so that few update matrices are alive at a time.
#pragma once

#include <vector>

#include "direct/plan/front.hpp"

namespace Trigon::core {

/// A run of tasks for one kernel. It ends before the next one starts.
struct Launch {
  int begin, end;
  bool light = false;  ///< in the solve for one right-hand side, a warp is enough for a task
};

/// Consecutive fronts of the postorder: whole subtrees, and the fronts above them whose last child they are. Its part
/// of the factor is contiguous, and it shares nothing with other phases but update matrices.
struct Phase {
  int firstFront, endFront;
  std::vector<int> inputs;   ///< fronts of earlier phases, whose update matrices it uses up
  std::vector<int> outputs;  ///< its fronts whose update matrices outlive it, roots included
  std::vector<Launch> launches;
};

/// They have no launches yet.
std::vector<Phase> cutIntoPhases(const std::vector<Front>& fronts, const std::vector<int>& parent,
                                 const Machine& machine);

}  // namespace Trigon::core
