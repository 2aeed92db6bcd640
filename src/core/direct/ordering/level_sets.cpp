#include "direct/ordering/level_sets.hpp"

#include <algorithm>
#include <iterator>
#include <limits>
#include <numeric>
#include <utility>

#include "runtime/hash.hpp"
#include "runtime/tasks.hpp"

namespace Trigon::core {
namespace {

/// Whether most vertices have few neighbors and lie in no triangle. One edge of a triangle lies within a level set,
/// and makes it thick.
bool looksLikeGrid(const Graph& graph) {
  int votes = 0;
  for (int i = 0; i < tuning::gridSamples; ++i) {
    const auto v = static_cast<int>(hashBelow(scramble(i), graph.vertices()));
    if (graph.degree(v) == 0) continue;
    const Graph::List around = graph.adjacent(v);
    const auto closesTriangle = [&](int u) {
      const Graph::List next = graph.adjacent(u);
      return std::find_first_of(next.begin(), next.end(), around.begin(), around.end()) != next.end();
    };
    const bool fits = graph.degree(v) > 2 && graph.degree(v) <= tuning::highestGridDegree;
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

/// The weight at each distance from `low` on.
struct Histogram {
  int low = 0;
  std::vector<int> sums;

  static Histogram of(const std::uint16_t* distances, const int* weights, const int* begin, const int* end) {
    int low = distances[*begin];
    int high = low;
    for (const int* v = begin; v != end; ++v) {
      low = std::min<int>(low, distances[*v]);
      high = std::max<int>(high, distances[*v]);
    }
    std::vector<int> sums(high - low + 1);
    for (const int* v = begin; v != end; ++v) sums[distances[*v] - low] += weights[*v];
    return {low, std::move(sums)};
  }

  void add(const Histogram& other) {
    if (other.low < low) sums.insert(sums.begin(), std::exchange(low, other.low) - other.low, 0);
    sums.resize(std::max(sums.size(), other.low - low + other.sums.size()));
    for (std::size_t i = 0; i < other.sums.size(); ++i) sums[other.low - low + i] += other.sums[i];
  }

  LevelSet best() const {
    Separation::Weights weight{0, std::accumulate(sums.begin(), sums.end(), 0), 0};
    LevelSet best;
    for (int i = 0; weight[right] > 0; ++i) {
      weight[left] += weight[middle];
      weight[middle] = sums[i];
      weight[right] -= weight[middle];
      const float cost = costOf(weight, tuning::levelSetImbalance);
      if (cost < best.cost) best = {low + i, weight, cost};
    }
    return best;
  }
};

LevelSet bestOf(const Distances& distances, const Buffer<int>& weights, const Buffer<int>& vertices) {
  const auto n = static_cast<int>(vertices.size());
  std::vector<Histogram> pieces(ceilDiv(n, tuning::taskGrain));
  forEachPiece(n, tuning::taskGrain, [&](int begin, int end) {
    pieces[begin / tuning::taskGrain] =
        Histogram::of(distances.data(), weights.data(), vertices.data() + begin, vertices.data() + end);
  });
  for (std::size_t i = 1; i < pieces.size(); ++i) pieces[0].add(pieces[i]);
  return pieces[0].best();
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

  Separation result{Buffer<Side>(n), {}, best->weight};
  const Distances& distances = fields_[best - sets.begin()];
  forEachIndex(n, [&, distance = best->distance](int i) {
    const int d = distances[vertices[i]];
    result.side[i] = static_cast<Side>(int{d > distance} * right + int{d == distance} * middle);
  });
  result.separator = verticesOn(middle, result.side);
  return result;
}

}  // namespace Trigon::core
