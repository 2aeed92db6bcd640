// What passes between ranks in a solve: contributions up the tree, and the solution down.
#pragma once

#include <array>
#include <vector>

#include "direct/plan/phases.hpp"
#include "direct/spread/jobs.hpp"

namespace Trigon::core {

struct Extent {
  std::int64_t first = 0, count = 0;
};

/// The forward or the backward solve. Extents are rows of the contributions, or of the solution.
struct Sweep {
  struct Transfer {
    int peer;
    Extent rows;
  };
  struct Stage {
    bool streamed = false;  ///< its part of the factor is in host memory
    std::vector<Extent> awaited;
    std::vector<Launch> launches;
    std::vector<Transfer> sent;
  };

  std::vector<Transfer> received;  ///< in the order in which they are sent
  std::vector<Stage> stages;
};

/// Adds the transfers to both sweeps, which have a stage for each of the rank's eliminations, and reverses the backward
/// one. `firstRows` says where the rank keeps each front's contributions.
void connectSweeps(const Jobs& jobs, int rank, const std::vector<int>& firstRows, std::array<Sweep, 2>& sweeps);

}  // namespace Trigon::core
