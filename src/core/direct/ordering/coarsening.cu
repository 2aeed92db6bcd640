#include "direct/ordering/coarsening.hpp"

#include <algorithm>
#include <utility>

#include "direct/ordering/tuning.hpp"
#include "runtime/algorithms.hpp"
#include "runtime/for_each.cuh"
#include "runtime/hash.hpp"

namespace Trigon::core {
namespace {

constexpr int none = -1;

struct View {
  int vertices;
  const int* offsets;
  const int* neighbors;
  const int* weights;
  const int* edgeWeights;  ///< null if all are 1

  TRIGON_HOST_DEVICE int degree(int v) const { return offsets[v + 1] - offsets[v]; }
  TRIGON_HOST_DEVICE int edgeWeight(int e) const { return edgeWeights == nullptr ? 1 : edgeWeights[e]; }
};

struct Contraction {
  PackedGraph graph;
  Array<int> edgeWeights;  ///< how many edges of the original graph each edge stands for
  Array<int> image;
};

View viewOf(const PackedGraph& graph, const int* edgeWeights) {
  return {graph.vertices(), graph.offsets.data(), graph.neighbors.data(), graph.weights.data(), edgeWeights};
}

/// Prefers heavy edges between light vertices, which keeps coarse vertices round and of like size. Both ends of an edge
/// give it the same rating, so the best edge of any neighborhood is chosen by both.
TRIGON_HOST_DEVICE std::uint64_t rating(const View& graph, int v, int u, int edge) {
  // The bits of a float are a logarithm in fixed point, and the same on every processor.
  const auto logarithm = [](int x) { return bitCast<std::uint32_t>(static_cast<float>(x)) >> 8; };
  const std::uint32_t merit =
      2 * logarithm(graph.edgeWeight(edge)) - logarithm(graph.weights[v]) - logarithm(graph.weights[u]) + (1U << 30);
  return std::uint64_t{merit} << 32 | scramble(static_cast<std::uint32_t>(v) * u + v + u);
}

/// Without `mate`, all vertices are single.
TRIGON_HOST_DEVICE int bestSingleNeighbor(const View& graph, int v, const int* mate) {
  int chosen = none;
  std::uint64_t best = 0;
  for (int e = graph.offsets[v], end = graph.offsets[v + 1]; e < end; ++e) {
    const int u = graph.neighbors[e];
    const std::uint64_t value = rating(graph, v, u, e) & -std::uint64_t{mate == nullptr || mate[u] == none};
    chosen = value > best ? u : chosen;
    best = value > best ? value : best;
  }
  return chosen;
}

/// Rounds in which each single vertex proposes to its best single neighbor, and mutual proposals make a pair.
void matchNeighbors(const Executor& executor, View graph, int* mate, int* choice) {
  for (int round = 0; round < tuning::matchingRounds; ++round) {
    forEach(
        executor, graph.vertices, TRIGON_LAMBDA(int v) {
          if (round > 0 && (mate[v] != none || choice[v] == none || mate[choice[v]] == none)) return;
          choice[v] = bestSingleNeighbor(graph, v, round > 0 ? mate : nullptr);
        });
    forEach(
        executor, graph.vertices,
        TRIGON_LAMBDA(int v) { mate[v] = choice[v] != none && choice[choice[v]] == v ? choice[v] : none; });
  }
}

/// For one thread: each vertex in turn takes its best single neighbor.
void matchInTurn(View graph, int* mate) {
  const int n = graph.vertices;
  std::fill_n(mate, n, none);
  constexpr std::uint64_t stride = 2654435761;  // a prime above every n, so that the turns reach each vertex once
  for (int turn = 0; turn < n; ++turn) {
    const auto v = static_cast<int>(turn * stride % n);
    if (mate[v] != none) continue;
    mate[v] = bestSingleNeighbor(graph, v, mate);
    if (mate[v] != none) mate[mate[v]] = v;
  }
}

/// Stars and isolated vertices have few edges to match. Pairs single vertices that share a neighbor, or have none.
void matchStrangers(const Executor& executor, View graph, int* mate, int* choice) {
  const int n = graph.vertices;
  Array<std::uint32_t> hubArray(executor, n);
  std::uint32_t* hub = hubArray.data();
  const std::uint32_t noHub = n;
  const std::uint32_t taken = noHub + 1;
  forEach(
      executor, n, TRIGON_LAMBDA(int v) {
        std::uint32_t chosen = mate[v] == none ? noHub : taken;
        int heaviest = 0;
        for (int e = graph.offsets[v]; mate[v] == none && e < graph.offsets[v + 1]; ++e) {
          if (graph.edgeWeight(e) <= heaviest) continue;
          heaviest = graph.edgeWeight(e);
          chosen = graph.neighbors[e];
        }
        hub[v] = chosen;
        choice[v] = v;
      });
  sortByKey(executor, hub, choice, n, bitsFor(taken));
  forEach(
      executor, n / 2, TRIGON_LAMBDA(int pair) {
        const int i = 2 * pair;
        if (hub[i] == taken || hub[i] != hub[i + 1]) return;
        mate[choice[i]] = choice[i + 1];
        mate[choice[i + 1]] = choice[i];
      });
}

TRIGON_HOST_DEVICE bool leads(const int* mate, int v) { return mate[v] == none || v < mate[v]; }

/// Numbers the pairs and single vertices by their first members, and returns how many there are.
int numberPairs(const Executor& executor, int n, const int* mate, Array<int>& numberArray) {
  int* number = numberArray.data();
  forEach(
      executor, n + 1, TRIGON_LAMBDA(int v) { number[v] = v < n && leads(mate, v); });
  exclusiveScan(executor, number, numberArray.size());
  return numberArray.read(n);
}

/// The hash table in which one coarse vertex sums its edges. Tables follow one another, at most two thirds full.
struct EdgeTable {
  struct alignas(8) Slot {
    int neighbor;
    int weight;
  };

  Slot* slots;
  std::uint32_t size;

  TRIGON_HOST_DEVICE static std::uint32_t slotsFor(std::uint32_t edges) { return edges + edges / 2; }

  TRIGON_HOST_DEVICE EdgeTable(Slot* all, const int* edgesBefore, int c)
      : slots(all + slotsFor(edgesBefore[c])), size(slotsFor(edgesBefore[c + 1]) - slotsFor(edgesBefore[c])) {}

  /// Returns whether the neighbor is new.
  TRIGON_HOST_DEVICE bool add(int neighbor, int weight) const {
    std::uint32_t at = hashBelow(neighbor, size);
    Slot slot = slots[at];
    while ((slot.weight != 0) & (slot.neighbor != neighbor)) {
      at = at + 1 == size ? 0 : at + 1;
      slot = slots[at];
    }
    slots[at] = {neighbor, slot.weight + weight};
    return slot.weight == 0;
  }
};

Contraction contract(const Executor& executor, View fine, const int* mate, const int* number, int vertices, int edges) {
  const std::size_t size = vertices;
  Contraction result{PackedGraph::withRoom(executor, size), {}, Array<int>(executor, fine.vertices)};
  Array<int> leaderArray(executor, size);
  Array<int> edgesBeforeArray(executor, size + 1);
  Array<EdgeTable::Slot> slotArray(executor, EdgeTable::slotsFor(edges));
  int* image = result.image.data();
  int* offsets = result.graph.offsets.data();
  int* weights = result.graph.weights.data();
  int* leader = leaderArray.data();
  int* edgesBefore = edgesBeforeArray.data();
  EdgeTable::Slot* slots = slotArray.data();

  forEach(
      executor, fine.vertices, TRIGON_LAMBDA(int v) {
        if (v == 0) edgesBefore[vertices] = offsets[vertices] = 0;
        const int u = mate[v];
        const int c = image[v] = number[leads(mate, v) ? v : u];
        if (!leads(mate, v)) return;
        leader[c] = v;
        weights[c] = fine.weights[v] + (u == none ? 0 : fine.weights[u]);
        edgesBefore[c] = fine.degree(v) + (u == none ? 0 : fine.degree(u));
      });
  exclusiveScan(executor, edgesBefore, size + 1);
  slotArray.fillBytes(0);
  forEach(
      executor, vertices, TRIGON_LAMBDA(int c) {
        const EdgeTable table(slots, edgesBefore, c);
        int degree = 0;
        for (int v = leader[c]; v != none; v = v == leader[c] ? mate[v] : none) {
          for (int e = fine.offsets[v], end = fine.offsets[v + 1]; e < end; ++e) {
            const int neighbor = image[fine.neighbors[e]];
            if (neighbor != c) degree += table.add(neighbor, fine.edgeWeight(e));
          }
        }
        offsets[c] = degree;
      });
  exclusiveScan(executor, offsets, size + 1);
  int* neighbors = result.graph.neighbors.reserve(executor, result.graph.offsets.read(size));
  int* edgeWeights = result.edgeWeights.reserve(executor, result.graph.neighbors.size());
  forEach(
      executor, vertices, TRIGON_LAMBDA(int c) {
        const EdgeTable::Slot* next = EdgeTable(slots, edgesBefore, c).slots;
        for (int e = offsets[c], end = offsets[c + 1]; e < end;) {
          const EdgeTable::Slot slot = *next++;
          neighbors[e] = slot.neighbor;
          edgeWeights[e] = slot.weight;
          e += slot.weight != 0;
        }
      });
  return result;
}

/// For one thread, which can afford a table with a place for every coarse vertex.
Contraction contractInTurn(View fine, const int* mate, const int* number, int vertices, int edges) {
  const Executor& host = Executor::host();
  const std::size_t size = vertices;
  Contraction result{PackedGraph::withRoom(host, size), {}, Array<int>(host, fine.vertices)};
  int* image = result.image.data();
  for (int v = 0; v < fine.vertices; ++v) image[v] = number[leads(mate, v) ? v : mate[v]];
  Buffer<int> sums(size, 0);
  Buffer<int> neighbors(edges + 1);
  Buffer<int> edgeWeights(edges);
  int count = result.graph.offsets.data()[0] = 0;
  for (int leader = 0; leader < fine.vertices; ++leader) {
    if (!leads(mate, leader)) continue;
    const int c = image[leader];
    const int first = count;
    int weight = 0;
    sums[c] = 1;  // keeps c out of its own list
    for (int v = leader; v != none; v = v == leader ? mate[v] : none) {
      weight += fine.weights[v];
      for (int e = fine.offsets[v], end = fine.offsets[v + 1]; e < end; ++e) {
        const int neighbor = neighbors[count] = image[fine.neighbors[e]];
        count += sums[neighbor] == 0;
        sums[neighbor] += fine.edgeWeight(e);
      }
    }
    sums[c] = 0;
    for (int e = first; e < count; ++e) edgeWeights[e] = std::exchange(sums[neighbors[e]], 0);
    result.graph.weights.data()[c] = weight;
    result.graph.offsets.data()[c + 1] = count;
  }
  result.graph.neighbors = Array<int>(host, neighbors.data(), count, Memory::host);
  result.edgeWeights = Array<int>(host, edgeWeights.data(), count, Memory::host);
  return result;
}

/// One host thread halves such a graph in less time than it takes to launch the parallel steps.
bool isSmall(const PackedGraph& graph) { return graph.edges() <= tuning::smallGraph - graph.vertices(); }

Contraction movedToHost(const PackedGraph& graph, const Array<int>& edgeWeights) {
  const auto copy = [&](const Array<int>& array) {
    Array<int> result(Executor::host(), array.size());
    graph.executor->copy(result.data(), Memory::host, array.data(), graph.executor->memory(), array.bytes());
    return result;
  };
  return {{&Executor::host(), copy(graph.offsets), copy(graph.neighbors), copy(graph.weights)}, copy(edgeWeights)};
}

/// Merges vertices in pairs.
Contraction halve(const PackedGraph& graph, const int* edgeWeights, bool inTurn) {
  const Executor& executor = *graph.executor;
  const View view = viewOf(graph, edgeWeights);
  const int n = view.vertices;
  Array<int> mate(executor, n);
  Array<int> scratch(executor, n + std::size_t{1});
  if (inTurn) {
    matchInTurn(view, mate.data());
  } else {
    matchNeighbors(executor, view, mate.data(), scratch.data());
  }
  int vertices = numberPairs(executor, n, mate.data(), scratch);
  if (vertices > tuning::poorMatching * n) {
    matchStrangers(executor, view, mate.data(), scratch.data());
    vertices = numberPairs(executor, n, mate.data(), scratch);
  }
  if (inTurn) return contractInTurn(view, mate.data(), scratch.data(), vertices, graph.edges());
  return contract(executor, view, mate.data(), scratch.data(), vertices, graph.edges());
}

}  // namespace

std::vector<CoarseLevel> coarsen(const PackedGraph& graph) {
  std::vector<CoarseLevel> levels;
  Contraction last;
  for (const PackedGraph* current = &graph; current->vertices() > tuning::coarsestVertices; current = &last.graph) {
    const bool inTurn = isSmall(*current);
    if (inTurn && current->executor->onGpu()) {
      last = movedToHost(*current, last.edgeWeights);
      current = &last.graph;
    }
    const Executor& executor = *current->executor;
    const int n = current->vertices();
    last = halve(*current, last.edgeWeights.data(), inTurn);
    Array<int> imageArray = std::move(last.image);
    if (static_cast<int>(levels.size()) < tuning::doubleLevels &&
        last.graph.vertices() > tuning::coarsestVertices / 2) {
      last = halve(last.graph, last.edgeWeights.data(), inTurn);
      int* image = imageArray.data();
      const int* onward = last.image.data();
      forEach(
          executor, n, TRIGON_LAMBDA(int v) { image[v] = onward[image[v]]; });
    }
    if (last.graph.vertices() > tuning::stalledCoarsening * n) break;
    levels.push_back({toHost(last.graph), imageArray.toVector<Buffer<int>>()});
  }
  return levels;
}

}  // namespace Trigon::core
