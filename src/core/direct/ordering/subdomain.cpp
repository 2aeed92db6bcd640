#include "direct/ordering/subdomain.hpp"

#include "runtime/tasks.hpp"

namespace Trigon::core {
namespace {

/// Leaves in `number` each vertex's place among `vertices`, or -1.
Graph induced(const Graph& graph, const Buffer<int>& weights, const Buffer<int>& vertices, Buffer<int>& number) {
  const int n = static_cast<int>(vertices.size());
  Graph result{Buffer<int>(n), Buffer<int>(n), {}, Buffer<int>(n)};
  int* numbers = atLeast(number, graph.vertices());
  forEachIndex(graph.vertices(), [=](int v) { numbers[v] = -1; });
  const int grain = graph.verticesPerTask();
  const std::vector<int> offsets = pieceOffsets(n, grain, [&](int i) {
    numbers[vertices[i]] = i;
    return graph.degree(vertices[i]);
  });
  result.neighbors.resize(offsets.back());
  forEachPiece(n, grain, [&](int begin, int end) {
    int* neighbors = result.neighbors.data();
    int e = offsets[begin / grain];
    for (int i = begin; i < end; ++i) {
      result.begins[i] = e;
      for (const int u : graph.adjacent(vertices[i])) {
        const int own = neighbors[e] = numbers[u];
        e += int{own >= 0};
      }
      result.ends[i] = e;
      result.weights[i] = weights[vertices[i]];
    }
  });
  return result;
}

}  // namespace

Graph subgraph(const Graph& graph, const Buffer<int>& vertices) {
  Buffer<int> number;
  return induced(graph, graph.weights, vertices, number);
}

std::vector<CoarseLevel> sublevels(const Hierarchy& whole, const Buffer<int>& vertices) {
  std::vector<CoarseLevel> levels;
  levels.reserve(whole.coarse.size());
  Buffer<int> held;
  Buffer<int> number;
  Buffer<int> weights;
  for (const CoarseLevel& level : whole.coarse) {
    const Buffer<int>& finer = levels.empty() ? vertices : held;
    const int n = static_cast<int>(finer.size());
    if (n <= tuning::coarsestVertices) break;
    weights.assign(level.graph.vertices(), 0);
    for (int i = 0; i < n; ++i) {
      weights[level.image[finer[i]]] +=
          levels.empty() ? whole.finest.weights[finer[i]] : levels.back().graph.weights[i];
    }
    Buffer<int> coarser = indicesWhere(level.graph.vertices(), [&](int c) { return weights[c] > 0; });
    Graph graph = induced(level.graph, weights, coarser, number);
    Buffer<int> image(n);
    forEachIndex(n, [&](int i) { image[i] = number[level.image[finer[i]]]; });
    held = std::move(coarser);
    levels.push_back({std::move(graph), std::move(image)});
  }
  return levels;
}

}  // namespace Trigon::core
