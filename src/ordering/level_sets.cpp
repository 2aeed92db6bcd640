#include "ordering/level_sets.hpp"

#include <algorithm>
#include <iterator>
#include <limits>

#include "ordering/hash.hpp"
#include "ordering/tasks.hpp"

namespace Trigon::core {
namespace {

/// Whether most vertices have few neighbors and lie in no triangle. One edge of a triangle lies within a level set,
/// and makes it thick.
bool looksLikeGrid(const Graph& graph) {
  constexpr int samples = 64;
  constexpr int highestDegree = 8;
  int votes = 0;
  for (int i = 0; i < samples; ++i) {
    const auto v = static_cast<int>(hashBelow(scramble(i), graph.vertices()));
    if (graph.degree(v) == 0) continue;
    const Graph::List around = graph.adjacent(v);
    const auto closesTriangle = [&](int u) {
      const Graph::List next = graph.adjacent(u);
      return std::find_first_of(next.begin(), next.end(), around.begin(), around.end()) != next.end();
    };
    const bool fits = graph.degree(v) > 2 && graph.degree(v) <= highestDegree;
    votes += fits && std::none_of(around.begin(), around.end(), closesTriangle) ? 1 : -1;
  }
  return votes > 0;
}

/// Vertices of the lowest degree above 1, which on a grid are its corners.
std::vector<int> chooseLandmarks(const Graph& graph) {
  std::vector<std::pair<std::uint64_t, int>> lowest;
  int bound = std::numeric_limits<int>::max();
  for (int v = 0; v < graph.vertices(); ++v) {
    if (graph.degree(v) > bound || graph.degree(v) < 2) continue;
    const std::pair key{static_cast<std::uint64_t>(graph.degree(v)) << 32 | scramble(v), v};
    lowest.insert(std::upper_bound(lowest.begin(), lowest.end(), key), key);
    if (static_cast<int>(lowest.size()) <= tuning::landmarks) continue;
    lowest.pop_back();
    bound = graph.degree(lowest.back().second);
  }
  std::vector<int> landmarks(lowest.size());
  std::transform(lowest.begin(), lowest.end(), landmarks.begin(), [](const auto& key) { return key.second; });
  return landmarks;
}

/// Whether two fields have the same level sets, as those of a box's opposite corners do.
bool opposite(const Distances& a, const Distances& b) {
  constexpr std::size_t stretch = 4096;  // compared without a branch
  const auto sum = static_cast<std::uint16_t>(a[0] + b[0]);
  std::uint16_t difference = 0;
  for (std::size_t begin = 0; begin < a.size() && difference == 0; begin += stretch) {
    const std::size_t end = std::min(a.size(), begin + stretch);
    for (std::size_t v = begin; v < end; ++v) difference |= static_cast<std::uint16_t>(a[v] + b[v]) ^ sum;
  }
  return difference == 0;
}

struct LevelSet {
  int distance = 0;
  Separation::Weights weight{};
  float cost = std::numeric_limits<float>::infinity();
};

LevelSet bestOf(const Distances& distances, const Buffer<int>& weights, const Buffer<int>& vertices) {
  // Covers the distances from `low` on, and doubles whenever one falls outside.
  std::vector<int> histogram(64);
  int low = distances[vertices.front()] - 32;
  Separation::Weights weight{};
  for (const int v : vertices) {
    while (static_cast<std::size_t>(distances[v] - low) >= histogram.size()) {
      const auto size = static_cast<int>(histogram.size());
      histogram.insert(distances[v] < low ? histogram.begin() : histogram.end(), size, 0);
      low -= distances[v] < low ? size : 0;
    }
    histogram[distances[v] - low] += weights[v];
  }
  for (const int sum : histogram) weight[right] += sum;
  LevelSet best;
  for (int i = 0; weight[right] > 0; ++i) {
    weight[left] += weight[middle];
    weight[middle] = histogram[i];
    weight[right] -= weight[middle];
    if (const float cost = costOf(weight, tuning::levelSetImbalance); cost < best.cost) best = {low + i, weight, cost};
  }
  return best;
}

}  // namespace

LevelSets::LevelSets(const PackedGraph& packed, const Graph& graph) : graph_(graph) {
  if (!looksLikeGrid(graph)) return;
  std::vector<Distances> paired;
  for (Distances& field : distancesFrom(packed, graph, chooseLandmarks(graph))) {
    const auto other =
        std::find_if(fields_.begin(), fields_.end(), [&](const Distances& f) { return opposite(f, field); });
    if (other == fields_.end()) {
      fields_.push_back(std::move(field));
    } else {
      fields_.erase(other);
      paired.push_back(std::move(field));
    }
  }
  const Buffer<int>& weights = graph.weights;
  box_ = paired.size() >= 2 && std::equal(weights.begin() + 1, weights.end(), weights.begin());
  if (box_) fields_.clear();
  std::move(paired.begin(), paired.end(), std::back_inserter(fields_));
}

Separation LevelSets::best(const Buffer<int>& vertices) const {
  const int n = static_cast<int>(vertices.size());
  std::vector<LevelSet> sets(fields_.size());
  forEachTask(n > tuning::taskGrain, static_cast<int>(sets.size()),
              [&](int f) { sets[f] = bestOf(fields_[f], graph_.weights, vertices); });
  const auto best = std::min_element(sets.begin(), sets.end(), [](auto& a, auto& b) { return a.cost < b.cost; });
  if (best->weight[left] == 0) return {};

  Separation result{Buffer<Side>(n), Buffer<int>(std::min(n, best->weight[middle]) + 1), best->weight};
  const std::uint16_t* distances = fields_[best - sets.begin()].data();
  const int distance = best->distance;
  Side* side = result.side.data();
  int* next = result.separator.data();
  for (int i = 0; i < n; ++i) {
    const int d = distances[vertices[i]];
    side[i] = static_cast<Side>(int{d > distance} * right + int{d == distance} * middle);
    *next = i;
    next += int{d == distance};
  }
  result.separator.resize(next - result.separator.data());
  return result;
}

}  // namespace Trigon::core
