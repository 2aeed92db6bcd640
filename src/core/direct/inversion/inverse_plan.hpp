// The order and the workspace of a selected inversion: the factorization's phases and ticks, backwards.
#pragma once

#include <vector>

#include "direct/inversion/tasks.hpp"

namespace Trigon::core {

struct InversePlan {
  InversePlan(const Executor& executor, const FactorPlan& plan);

  Array<InverseFront> fronts;
  Array<TileTask> tasks;
  std::vector<Launch> launches;
  std::int64_t workspace = 0, counters = 0;  ///< for each side
};

}  // namespace Trigon::core
