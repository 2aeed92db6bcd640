#include "ordering/graph.hpp"

namespace Trigon::core {

Graph graphOf(const Pattern& pattern) {
  Graph graph{pattern.offsets.toVector(), pattern.columns.toVector()};
  int kept = 0;
  for (int v = 0, e = 0; v < pattern.rows; ++v) {
    for (; e < graph.offsets[v + 1]; ++e) {
      if (graph.neighbors[e] != v) graph.neighbors[kept++] = graph.neighbors[e];
    }
    graph.offsets[v + 1] = kept;
  }
  graph.neighbors.resize(kept);
  return graph;
}

}  // namespace Trigon::core
