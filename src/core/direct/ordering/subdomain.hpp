// A part of a graph together with its share of the graph's coarse levels.
#pragma once

#include <vector>

#include "direct/ordering/coarsening.hpp"

namespace Trigon::core {

/// A view of a graph and its coarse levels. Level 0 is the graph itself.
struct Hierarchy {
  const Graph& finest;
  const std::vector<CoarseLevel>& coarse;

  int coarsest() const { return static_cast<int>(coarse.size()); }
  const Graph& graph(int level) const { return level == 0 ? finest : coarse[level - 1].graph; }
};

/// The graph that the ascending `vertices` induce. Its vertex i is vertices[i].
Graph subgraph(const Graph& graph, const Buffer<int>& vertices);

/// The coarse levels of that graph, cut out of those of the whole: ten times cheaper than coarsening it anew. An edge
/// stays if both its ends do, which may be more edges than the subgraph has, but never fewer.
std::vector<CoarseLevel> sublevels(const Hierarchy& whole, const Buffer<int>& vertices);

}  // namespace Trigon::core
