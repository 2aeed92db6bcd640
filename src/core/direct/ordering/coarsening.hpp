// Ever coarser images of a graph.
#pragma once

#include <vector>

#include "direct/ordering/graph.hpp"

namespace Trigon::core {

/// Each vertex of the next finer graph lies in one vertex of this one. Neighbors there are neighbors here, or the same.
struct CoarseLevel {
  Graph graph;
  Buffer<int> image;  ///< for each vertex of the next finer graph, the vertex that holds it
};

/// The levels, finest first, down to a few dozen vertices. They are the same on every executor.
std::vector<CoarseLevel> coarsen(const PackedGraph& graph);

}  // namespace Trigon::core
