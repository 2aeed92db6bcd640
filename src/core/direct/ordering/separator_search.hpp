// How nested dissection comes by its separators.
#pragma once

#include <vector>

#include "direct/ordering/coarsening.hpp"
#include "direct/ordering/separator.hpp"

namespace Trigon::core {

/// A part of the graph that is still to be ordered.
struct Part {
  Buffer<int> original;  ///< each vertex's number in the whole graph
  int first = 0;         ///< where the part begins in the order
  double share = 1;      ///< of the whole graph's vertices
  Separation separation;

  // What a search hands from a part to its sides, if it needs them.
  Graph graph;  ///< empty for the whole graph
  std::vector<CoarseLevel> coarse;
  float budget = 0;
};

/// Tasks call separate() and descend() side by side, for different parts.
class SeparatorSearch {
 public:
  virtual ~SeparatorSearch() = default;

  /// Prepares the part that is the whole graph. Returns whether that seems to have small separators.
  virtual bool start(const PackedGraph& packed, Part& whole) = 0;
  /// Sets the part's separation.
  virtual void separate(Part& part) = 0;
  /// Prepares the side that has these of its parent's vertices.
  virtual void descend(const Part& parent, const Buffer<int>& vertices, Part& side) = 0;
};

}  // namespace Trigon::core
