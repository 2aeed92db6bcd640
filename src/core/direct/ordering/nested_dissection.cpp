#include "direct/ordering/nested_dissection.hpp"

#include <omp.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <numeric>
#include <optional>

#include "direct/ordering/level_sets.hpp"
#include "direct/ordering/minimum_fill.hpp"
#include "direct/ordering/subdomain.hpp"
#include "runtime/hash.hpp"
#include "runtime/tasks.hpp"

namespace Trigon::core {
namespace {

static_assert(tuning::leafVertices <= MinimumFill::mostVertices);

/// A part of the graph that is still to be ordered.
struct Part {
  Graph graph;  ///< empty for the whole graph, and while level sets go unchallenged
  std::vector<CoarseLevel> coarse;
  Buffer<int> original;  ///< each vertex's number in the whole graph
  int first = 0;         ///< where the part begins in the order
  /// Above zero if a level set made the part: the cost up to which another is taken without a multilevel search.
  float levelSetBudget = 0;
  Separation separation;
};

/// The coarse levels of a mesh are meshes. Where edges lead anywhere, they survive while the vertices dwindle.
bool lacksSmallSeparators(const Graph& graph, const std::vector<CoarseLevel>& levels) {
  return std::any_of(levels.begin(), levels.end(), [&](const CoarseLevel& level) {
    return level.graph.vertices() < graph.vertices() / tuning::expanderShrinkage &&
           level.graph.edges() > tuning::expanderEdgeShare * graph.edges() &&
           level.graph.edges() / level.graph.vertices() > tuning::expanderDegree;
  });
}

/// Orders a graph without dense vertices.
class Dissection {
 public:
  Dissection(const Graph& graph, int* order) : whole_(graph), order_(order), workspaces_(omp_get_max_threads()) {}

  /// Returns false if it declined.
  bool run(const PackedGraph& packed, bool mayDecline) {
    auto root = std::make_shared<Part>();
    root->original.resize(whole_.vertices());
    std::iota(root->original.begin(), root->original.end(), 0);
    if (whole_.vertices() <= tuning::leafVertices) {
      workspaces_[0].minimumFill.order(whole_, root->original, order_);
      return true;
    }
    levelSets_.emplace(packed, whole_);
    if (levelSets_->box()) {
      root->levelSetBudget = std::numeric_limits<float>::max();
    } else {
      root->coarse = coarsen(packed);
      if (mayDecline && lacksSmallSeparators(whole_, root->coarse)) return false;
    }
    team_.run(true, [&] { dissect(std::move(root)); });
    sortSeparators();
    return true;
  }

 private:
  /// Used between two task scheduling points only, so that one for each thread is enough.
  struct alignas(64) Workspace {
    SeparatorRefiner refiner;
    MinimumFill minimumFill;
    std::vector<std::pair<int, int>> separators;  ///< ranges of the order
  };

  Workspace& workspace() { return workspaces_[omp_get_thread_num()]; }
  const Graph& graphOf(const Part& part) const { return part.graph.vertices() == 0 ? whole_ : part.graph; }
  double shareOf(const Part& part) const { return static_cast<double>(part.original.size()) / whole_.vertices(); }

  /// Grows separators on the coarsest level, and refines them on each finer one, where fewer and fewer stay in the
  /// race. The first separators decide most of the flops, so the effort falls with the part's size.
  Separation multilevelSeparation(const Part& part) {
    const Hierarchy hierarchy{graphOf(part), part.coarse};
    const double effort = std::sqrt(shareOf(part));
    const auto finalists = static_cast<std::size_t>(std::max(1.0, std::round(tuning::finalists * effort)));
    const float patience =
        std::max(tuning::leastPatience, tuning::mostPatience * static_cast<float>(std::sqrt(effort)));
    std::vector<Separation> trials(static_cast<std::size_t>(std::max(2.0, tuning::trials * effort)));
    const std::uint32_t seed = scramble(part.first) + part.original.size();
    for (int level = hierarchy.coarsest(); level >= 0; --level) {
      const Graph& graph = hierarchy.graph(level);
      forEachTask(shareOf(part) > tuning::parallelTrialShare, static_cast<int>(trials.size()), [&](int i) {
        trials[i] = level == hierarchy.coarsest()
                        ? growSeparation(graph, static_cast<int>(hashBelow(scramble(seed + i), graph.vertices())))
                        : projectSeparation(trials[i], part.coarse[level].image);
        workspace().refiner.refine(graph, trials[i], patience);
      });
      const std::size_t kept = std::max(finalists, trials.size() / 2);
      const auto cheaper = [](const Separation& a, const Separation& b) { return costOf(a.weight) < costOf(b.weight); };
      const auto alike = [&](const Separation& a, const Separation& b) { return !cheaper(a, b); };
      std::stable_sort(trials.begin(), trials.end(), cheaper);
      trials.erase(std::unique(trials.begin(), trials.end(), alike), trials.end());
      trials.resize(std::min(kept, trials.size()));
    }
    return std::move(trials.front());
  }

  /// Finds the part's separation, and returns the level set budget of its sides.
  float separate(Part& part) {
    if (levelSets_->empty()) {
      part.separation = multilevelSeparation(part);
      return 0;
    }
    Separation levelSet = levelSets_->best(part.original);
    const float cost = costOf(levelSet.weight);
    const float nextBudget = levelSets_->box() ? part.levelSetBudget : tuning::levelSetGrowth * cost;
    if (cost <= part.levelSetBudget) {
      part.separation = std::move(levelSet);
      return nextBudget;
    }
    if (part.levelSetBudget > 0) {
      part.graph = subgraph(whole_, part.original);
      part.coarse = coarsen(pack(Executor::host(), part.graph));
    }
    part.separation = multilevelSeparation(part);
    const float rival = costOf(part.separation.weight);
    if (cost > tuning::hopelessLevelSet * rival || std::isinf(cost)) return 0;
    workspace().refiner.refine(graphOf(part), levelSet, tuning::leastPatience);
    const float refined = costOf(levelSet.weight);
    if (refined < tuning::levelSetBonus * rival) part.separation = std::move(levelSet);
    const bool unbeaten = cost < tuning::levelSetBonus * std::min(rival, refined);
    return unbeaten && shareOf(part) < tuning::unchallengedShare ? nextBudget : 0;
  }

  void dissect(std::shared_ptr<Part> part) {
    const float levelSetBudget = separate(*part);
    const Buffer<int>& separator = part->separation.separator;
    const int end = part->first + static_cast<int>(part->original.size());
    const int begin = end - static_cast<int>(separator.size());
    std::transform(separator.begin(), separator.end(), order_ + begin, [&](int v) { return part->original[v]; });
    workspace().separators.emplace_back(begin, end);

    if (shareOf(*part) > tuning::smallestTaskShare) {
      team_.spawn([this, part, levelSetBudget]() mutable { descend(std::move(part), left, levelSetBudget); });
    } else {
      descend(part, left, levelSetBudget);
    }
    descend(std::move(part), right, levelSetBudget);
  }

  /// Lets go of the parent as soon as the side is copied out of it.
  void descend(std::shared_ptr<Part> parent, Side side, float levelSetBudget) {
    std::shared_ptr<Part> part = takeSide(*parent, side, levelSetBudget);
    parent.reset();
    if (part) dissect(std::move(part));
  }

  /// One side of a separated part. A small side is ordered at once, and null is returned.
  std::shared_ptr<Part> takeSide(const Part& parent, Side side, float levelSetBudget) {
    const Buffer<int> vertices = verticesOn(side, parent.separation.side);
    auto part = std::make_shared<Part>();
    const std::size_t others = parent.original.size() - parent.separation.separator.size() - vertices.size();
    part->first = parent.first + static_cast<int>(side == left ? 0 : others);
    part->levelSetBudget = levelSetBudget;
    part->original.resize(vertices.size());
    forEachIndex(static_cast<int>(vertices.size()), [&](int i) { part->original[i] = parent.original[vertices[i]]; });
    if (static_cast<int>(vertices.size()) <= tuning::leafVertices) {
      workspace().minimumFill.order(whole_, part->original, order_ + part->first);
      return nullptr;
    }
    if (levelSetBudget > 0) return part;
    forEachTask(shareOf(parent) > tuning::parallelTrialShare, 2, [&](int job) {
      if (job == 0) part->graph = subgraph(graphOf(parent), vertices);
      if (job == 1) part->coarse = sublevels({graphOf(parent), parent.coarse}, vertices);
    });
    return part;
  }

  /// Sorts each separator by the first neighbor of its vertices, so that the rows that a smaller part hands up to it
  /// lie side by side.
  void sortSeparators() {
    std::vector<std::pair<int, int>> ranges;
    for (const Workspace& own : workspaces_) ranges.insert(ranges.end(), own.separators.begin(), own.separators.end());
    Buffer<int> position(whole_.vertices());
    team_.run(true, [&] {
      forEachIndex(whole_.vertices(), [&](int i) { position[order_[i]] = i; });
      const auto count = static_cast<int>(ranges.size());
      forEachPiece(count, 1 + count / 64, [&](int begin, int end) {
        Buffer<std::uint64_t> keys;
        for (int r = begin; r < end; ++r) {
          int* vertices = order_ + ranges[r].first;
          keys.resize(ranges[r].second - ranges[r].first);
          std::transform(vertices, vertices + keys.size(), keys.begin(), [&](int v) {
            return static_cast<std::uint64_t>(whole_.firstPosition(v, position)) << 32 | static_cast<std::uint32_t>(v);
          });
          std::sort(keys.begin(), keys.end());
          std::transform(keys.begin(), keys.end(), vertices, [](std::uint64_t key) { return static_cast<int>(key); });
        }
      });
    });
  }

  const Graph& whole_;
  int* order_;
  std::optional<LevelSets> levelSets_;

  std::vector<Workspace> workspaces_;
  Team team_;
};

}  // namespace

Buffer<int> nestedDissection(const PackedGraph& packed, const Graph& graph, bool mayDecline) {
  const int n = graph.vertices();
  const int highest = tuning::denseDegree(n);
  Buffer<int> order(n);
  int largestDegree = 0;
  for (int v = 0; v < n; ++v) largestDegree = std::max(largestDegree, graph.degree(v));
  if (largestDegree <= highest) {
    if (!Dissection(graph, order.data()).run(packed, mayDecline)) order.clear();
    return order;
  }

  std::iota(order.begin(), order.end(), 0);
  const auto dense =
      std::stable_partition(order.begin(), order.end(), [&](int v) { return graph.degree(v) <= highest; });
  std::stable_sort(dense, order.end(), [&](int a, int b) { return graph.degree(a) < graph.degree(b); });
  const Buffer<int> sparse(order.begin(), dense);
  const Graph rest = subgraph(graph, sparse);
  if (!Dissection(rest, order.data()).run(pack(*packed.executor, rest), mayDecline)) return {};
  std::transform(order.begin(), dense, order.begin(), [&](int v) { return sparse[v]; });
  return order;
}

}  // namespace Trigon::core
