// The adjacency graph of a symmetric pattern, in host memory.
#pragma once

#include <vector>

#include "sparse/pattern.hpp"

namespace Trigon::core {

/// Both directions of every edge, without loops.
struct Graph {
  std::vector<int> offsets{0};
  std::vector<int> neighbors;

  int vertices() const { return static_cast<int>(offsets.size()) - 1; }
};

Graph graphOf(const Pattern& pattern);

}  // namespace Trigon::core
