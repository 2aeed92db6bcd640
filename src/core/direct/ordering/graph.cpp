#include "direct/ordering/graph.hpp"

namespace Trigon::core {

Graph toHost(const PackedGraph& graph) {
  Graph result;
  result.begins = graph.offsets.toVector<Buffer<int>>();
  result.ends.assign(result.begins.begin() + 1, result.begins.end());
  result.begins.pop_back();
  result.neighbors = graph.neighbors.toVector<Buffer<int>>();
  result.weights = graph.weights.toVector<Buffer<int>>();
  return result;
}

PackedGraph pack(const Executor& executor, const Graph& graph) {
  std::vector<int> offsets{0};
  std::vector<int> neighbors;
  neighbors.reserve(graph.edges());
  for (int v = 0; v < graph.vertices(); ++v) {
    neighbors.insert(neighbors.end(), graph.adjacent(v).begin(), graph.adjacent(v).end());
    offsets.push_back(static_cast<int>(neighbors.size()));
  }
  return {&executor,
          {executor, offsets},
          {executor, neighbors},
          {executor, graph.weights.data(), graph.weights.size(), Memory::host}};
}

}  // namespace Trigon::core
