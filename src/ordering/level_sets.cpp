#include "ordering/level_sets.hpp"

#include <algorithm>
#include <limits>

#include "ordering/hash.hpp"
#include "ordering/subdomain.hpp"
#include "ordering/tasks.hpp"

namespace Trigon::core {
namespace {

constexpr int farthest = std::numeric_limits<std::uint16_t>::max();

struct LevelSet {
  int distance = 0;
  Separation::Weights weight{};
  float cost = std::numeric_limits<float>::infinity();
};

LevelSet bestOf(const Distances& distances, const Graph& part, const Buffer<int>& original) {
  int low = farthest;
  int high = 0;
  for (const int v : original) {
    low = std::min<int>(low, distances[v]);
    high = std::max<int>(high, distances[v]);
  }
  std::vector<int> histogram(high - low + 1);
  Separation::Weights weight{};
  for (std::size_t i = 0; i < original.size(); ++i) {
    histogram[distances[original[i]] - low] += part.weights[i];
    weight[right] += part.weights[i];
  }
  LevelSet best;
  for (int d = low; d <= high; ++d) {
    weight[left] += weight[middle];
    weight[middle] = histogram[d - low];
    weight[right] -= weight[middle];
    if (const float cost = costOf(weight, tuning::levelSetImbalance); cost < best.cost) best = {d, weight, cost};
  }
  return best;
}

std::vector<int> chooseLandmarks(const Graph& graph) {
  using Key = std::pair<std::uint64_t, int>;
  std::vector<Key> lowest(std::min<int>(tuning::landmarks, graph.vertices()),
                          {std::numeric_limits<std::uint64_t>::max(), 0});
  for (int v = 0; v < graph.vertices(); ++v) {
    const Key key{std::uint64_t(graph.degree(v)) << 32 | scramble(v), v};
    if (key >= lowest.back()) continue;
    lowest.pop_back();
    lowest.insert(std::upper_bound(lowest.begin(), lowest.end(), key), key);
  }
  std::vector<int> landmarks;
  for (const Key& key : lowest) landmarks.push_back(key.second);
  return landmarks;
}

Distances distancesFrom(const Graph& graph, int landmark) {
  Distances distances(graph.vertices(), farthest);
  Buffer<int> queue(graph.vertices());
  distances[landmark] = 0;
  queue[0] = landmark;
  for (int head = 0, tail = 1; head < tail; ++head) {
    const int next = distances[queue[head]] + 1;
    if (next == farthest) break;
    for (const int u : graph.adjacent(queue[head])) {
      if (distances[u] != farthest) continue;
      distances[u] = static_cast<std::uint16_t>(next);
      queue[tail++] = u;
    }
  }
  return distances;
}

}  // namespace

bool looksLikeGrid(const Graph& graph) {
  constexpr int samples = 64;
  constexpr int highestDegree = 8;
  int clear = 0;
  for (int i = 0; i < samples; ++i) {
    const auto v = static_cast<int>(hashBelow(scramble(i), graph.vertices()));
    const Graph::List around = graph.adjacent(v);
    const auto closesTriangle = [&](int u) {
      const Graph::List next = graph.adjacent(u);
      return std::find_first_of(next.begin(), next.end(), around.begin(), around.end()) != next.end();
    };
    clear += graph.degree(v) <= highestDegree && std::none_of(around.begin(), around.end(), closesTriangle) ? 1 : 0;
  }
  return 2 * clear > samples;
}

std::vector<Distances> landmarkDistances(const Graph& graph) {
  const std::vector<int> landmarks = chooseLandmarks(graph);
  std::vector<Distances> fields(landmarks.size());
  forEachTask(true, static_cast<int>(fields.size()), [&](int i) { fields[i] = distancesFrom(graph, landmarks[i]); });
  return fields;
}

Separation bestLevelSet(const std::vector<Distances>& fields, const Graph& part, const Buffer<int>& original) {
  std::vector<LevelSet> sets(fields.size());
  forEachTask(part.vertices() > tuning::taskGrain / 4, static_cast<int>(fields.size()),
              [&](int f) { sets[f] = bestOf(fields[f], part, original); });
  const auto best = std::min_element(sets.begin(), sets.end(), [](auto& a, auto& b) { return a.cost < b.cost; });
  const Distances& distances = fields[best - sets.begin()];
  Separation result{Buffer<Side>(original.size()), {}, best->weight};
  for (std::size_t i = 0; i < original.size(); ++i) {
    const int d = distances[original[i]];
    result.side[i] = d == best->distance ? middle : d < best->distance ? left : right;
  }
  result.separator = verticesOn(middle, result.side);
  return result;
}

}  // namespace Trigon::core
