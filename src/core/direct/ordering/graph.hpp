// Undirected graphs with weighted vertices. Both directions of each edge are stored, and there are no loops.
#pragma once

#include <algorithm>

#include "direct/ordering/tuning.hpp"
#include "runtime/array.hpp"
#include "runtime/buffer.hpp"
#include "runtime/tuning.hpp"

namespace Trigon::core {

/// A graph in host memory. The lists of neighbors may have gaps between them, so that threads can fill them apart.
struct Graph {
  struct List {
    const int* first;
    const int* last;

    const int* begin() const { return first; }
    const int* end() const { return last; }
  };

  Buffer<int> begins;
  Buffer<int> ends;
  Buffer<int> neighbors;
  Buffer<int> weights;  ///< how many rows of the matrix a vertex stands for

  int vertices() const { return static_cast<int>(weights.size()); }
  /// Counts both directions, and the gaps.
  int edges() const { return static_cast<int>(neighbors.size()); }
  int degree(int v) const { return ends[v] - begins[v]; }
  int verticesPerTask() const {
    return 1 + static_cast<int>(tuning::taskGrain * (vertices() / (edges() + 1.0 + vertices())));
  }
  List adjacent(int v) const { return {neighbors.data() + begins[v], neighbors.data() + ends[v]}; }
  /// The least position of the vertex and its neighbors.
  int firstPosition(int v, const Buffer<int>& position) const {
    int first = position[v];
    for (const int u : adjacent(v)) first = std::min(first, position[u]);
    return first;
  }
};

/// A graph in an executor's memory, without gaps.
struct PackedGraph {
  const Executor* executor = nullptr;
  Array<int> offsets;
  Array<int> neighbors;
  Array<int> weights;

  /// GCC 12 destroys members twice if nested braces throw, so those that hold a graph get it from here.
  static PackedGraph withRoom(const Executor& executor, std::size_t vertices, std::size_t edges = 0) {
    return {&executor, {executor, vertices + 1}, {executor, edges}, {executor, vertices}};
  }

  int vertices() const { return static_cast<int>(weights.size()); }
  int edges() const { return static_cast<int>(neighbors.size()); }
};

Graph toHost(const PackedGraph& graph);
PackedGraph pack(const Executor& executor, const Graph& graph);

}  // namespace Trigon::core
