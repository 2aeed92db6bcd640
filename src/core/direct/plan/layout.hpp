// A tree's fronts in tiles, and how their children's rows fall into those.
#pragma once

#include <vector>

#include "direct/plan/buckets.hpp"
#include "direct/plan/front.hpp"
#include "direct/symbolic/assembly_tree.hpp"

namespace Trigon::core {

/// The fronts have no places in an arena yet.
struct FrontLayout {
  std::vector<Front> fronts;
  std::int64_t factorSize = 0;
  int blockRows = 0;
  int tiles = 0;
};

FrontLayout layOut(const AssemblyTree& tree);

/// By block row, and in the order of the children.
Buckets<ChildSegment> findSegments(const AssemblyTree& tree, const FrontLayout& layout);

}  // namespace Trigon::core
