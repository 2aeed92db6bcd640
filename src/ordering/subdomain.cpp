#include "ordering/subdomain.hpp"

#include "ordering/tasks.hpp"

namespace Trigon::core {
namespace {

/// The indices in [0, count) that pass the test.
template <class Test>
Buffer<int> indicesWhere(int count, const Test& test) {
  Buffer<int> indices(count + 1);
  int* next = indices.data();
  for (int i = 0; i < count; ++i) {
    *next = i;
    next += test(i) ? 1 : 0;
  }
  indices.resize(next - indices.data());
  return indices;
}

/// Leaves the weights to the caller, and in `number` each vertex's place among `vertices`, or -1.
Graph induced(const Graph& graph, const Buffer<int>& vertices, Buffer<int>& number) {
  const int n = static_cast<int>(vertices.size());
  Graph result{Buffer<int>(n), Buffer<int>(n), {}, Buffer<int>(n)};
  number.assign(graph.vertices(), -1);
  int edges = 0;
  for (int i = 0; i < n; ++i) {
    number[vertices[i]] = i;
    result.begins[i] = edges;
    edges += graph.degree(vertices[i]);
  }
  result.neighbors.resize(edges);
  forEachPiece(n, result.verticesPerTask(), [&](int begin, int end) {
    int* neighbors = result.neighbors.data();
    const int* numbers = number.data();
    int e = result.begins[begin];
    for (int i = begin; i < end; ++i) {
      result.begins[i] = e;
      for (const int u : graph.adjacent(vertices[i])) {
        neighbors[e] = numbers[u];
        e += numbers[u] >= 0;
      }
      result.ends[i] = e;
    }
  });
  return result;
}

}  // namespace

Buffer<int> verticesOn(Side side, const Buffer<Side>& sides) {
  return indicesWhere(static_cast<int>(sides.size()), [&](int v) { return sides[v] == side; });
}

Graph subgraph(const Graph& graph, const Buffer<int>& vertices) {
  Buffer<int> number;
  Graph result = induced(graph, vertices, number);
  for (std::size_t i = 0; i < vertices.size(); ++i) result.weights[i] = graph.weights[vertices[i]];
  return result;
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
    Buffer<int> image(n);
    weights.assign(level.graph.vertices(), 0);
    for (int i = 0; i < n; ++i) {
      image[i] = level.image[finer[i]];
      weights[image[i]] += levels.empty() ? whole.finest.weights[finer[i]] : levels.back().graph.weights[i];
    }
    held = indicesWhere(level.graph.vertices(), [&](int c) { return weights[c] > 0; });
    Graph graph = induced(level.graph, held, number);
    for (std::size_t i = 0; i < held.size(); ++i) graph.weights[i] = weights[held[i]];
    for (int& c : image) c = number[c];
    levels.push_back({std::move(graph), std::move(image)});
  }
  return levels;
}

}  // namespace Trigon::core
