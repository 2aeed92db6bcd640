// Separators made of the vertices at one distance from a landmark.
//
// On stencil grids these are the diagonal planes, which hold fewer vertices than the planes that local search finds.
#pragma once

#include <vector>

#include "direct/ordering/distances.hpp"
#include "direct/ordering/separator.hpp"

namespace Trigon::core {

class LevelSets {
 public:
  /// Measures distances if the graph looks like a grid. `graph` is the host's copy of `packed`.
  LevelSets(const PackedGraph& packed, const Graph& graph);

  bool empty() const { return fields_.empty(); }
  /// Whether the graph is a uniform box, in which no other separator is better.
  bool box() const { return box_; }

  /// The cheapest level set within these vertices of the graph. Its vertex i is vertices[i].
  Separation best(const Buffer<int>& vertices) const;

 private:
  const Graph& graph_;
  std::vector<Distances> fields_;
  bool box_ = false;
};

}  // namespace Trigon::core
