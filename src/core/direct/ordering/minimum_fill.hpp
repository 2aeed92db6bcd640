// The order within the small parts that dissection leaves.
#pragma once

#include <cstdint>

#include "direct/ordering/graph.hpp"

namespace Trigon::core {

/// Eliminates greedily on a bit matrix, each time the vertex that promises the least fill. The matrix includes the
/// separator vertices around the part, so that vertices next to them are not mistaken for cheap ones.
class MinimumFill {
 public:
  static constexpr int mostVertices = 1 << 10;

  /// Writes `vertices`, which are a part of `graph`, to `order` in the order of their elimination.
  void order(const Graph& graph, const Buffer<int>& vertices, int* order);

 private:
  /// Fills the matrix and returns the number of words in a row.
  int load(const Graph& graph, const Buffer<int>& vertices);

  struct Slot {
    int vertex;
    int bit;
  };

  Buffer<Slot> table_;
  Buffer<int> bits_;
  Buffer<std::uint64_t> matrix_;
  Buffer<std::uint32_t> keys_;
  Buffer<int> clique_;
};

}  // namespace Trigon::core
