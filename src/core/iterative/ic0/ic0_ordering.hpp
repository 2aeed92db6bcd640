// The order in which IC0 eliminates, which trades the depth of its sweeps against iterations.
#pragma once

#include <string>

#include "Trigon/core/options.hpp"
#include "iterative/triangular/levels.hpp"

namespace Trigon::core {

struct Ic0Ordering {
  Levels levels;
  std::string name;  ///< "natural" or "multicolor"
};

OptionSpec ic0OrderingOption();

/// `wanted` is a choice of that option, and `vectors` says where the iteration around the preconditioner runs.
Ic0Ordering chooseIc0Ordering(const Executor& executor, const BlockPattern& pattern, const std::string& wanted,
                              Memory vectors);

}  // namespace Trigon::core
