#include "direct/ordering/nested_dissection.hpp"

#include <omp.h>

#include <algorithm>
#include <memory>
#include <numeric>

#include "direct/ordering/grid_search.hpp"
#include "direct/ordering/minimum_fill.hpp"
#include "direct/ordering/multilevel_search.hpp"
#include "direct/ordering/subdomain.hpp"
#include "runtime/tasks.hpp"

namespace Trigon::core {
namespace {

static_assert(tuning::leafVertices <= MinimumFill::mostVertices);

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
    search_ = makeGridSearch(packed, whole_);
    if (!search_) search_ = std::make_unique<MultilevelSearch>(whole_);
    if (!search_->start(packed, *root) && mayDecline) return false;
    team_.run(true, [&] { dissect(std::move(root)); });
    sortSeparators();
    return true;
  }

 private:
  /// Used between two task scheduling points only, so that one for each thread is enough.
  struct alignas(64) Workspace {
    MinimumFill minimumFill;
    std::vector<std::pair<int, int>> separators;  ///< ranges of the order
  };

  Workspace& workspace() { return workspaces_[omp_get_thread_num()]; }

  void dissect(std::shared_ptr<Part> part) {
    search_->separate(*part);
    const Buffer<int>& separator = part->separation.separator;
    const int end = part->first + static_cast<int>(part->original.size());
    const int begin = end - static_cast<int>(separator.size());
    std::transform(separator.begin(), separator.end(), order_ + begin, [&](int v) { return part->original[v]; });
    workspace().separators.emplace_back(begin, end);

    if (part->share > tuning::smallestTaskShare) {
      team_.spawn([this, part]() mutable { descend(std::move(part), left); });
    } else {
      descend(part, left);
    }
    descend(std::move(part), right);
  }

  /// Lets go of the parent as soon as the side is copied out of it.
  void descend(std::shared_ptr<Part> parent, Side side) {
    std::shared_ptr<Part> part = takeSide(*parent, side);
    parent.reset();
    if (part) dissect(std::move(part));
  }

  /// One side of a separated part. A small side is ordered at once, and null is returned.
  std::shared_ptr<Part> takeSide(const Part& parent, Side side) {
    const Buffer<int> vertices = verticesOn(side, parent.separation.side);
    auto part = std::make_shared<Part>();
    const std::size_t others = parent.original.size() - parent.separation.separator.size() - vertices.size();
    part->first = parent.first + static_cast<int>(side == left ? 0 : others);
    part->share = static_cast<double>(vertices.size()) / whole_.vertices();
    part->original.resize(vertices.size());
    forEachIndex(static_cast<int>(vertices.size()), [&](int i) { part->original[i] = parent.original[vertices[i]]; });
    if (static_cast<int>(vertices.size()) <= tuning::leafVertices) {
      workspace().minimumFill.order(whole_, part->original, order_ + part->first);
      return nullptr;
    }
    search_->descend(parent, vertices, *part);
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
  std::unique_ptr<SeparatorSearch> search_;
  std::vector<Workspace> workspaces_;
  Team team_;
};

/// Dense vertices do not count.
bool followsPowerLaw(const Graph& graph, int highest) {
  double edges = 0;
  double squares = 0;
  int twigs = 0;
  for (int v = 0; v < graph.vertices(); ++v) {
    const double degree = graph.degree(v) <= highest ? graph.degree(v) : 0;
    edges += degree;
    squares += degree * degree;
    twigs += degree > 0 && degree <= tuning::twigDegree ? 1 : 0;
  }
  return twigs > graph.vertices() / 2 && squares > tuning::hubWeight * edges * edges / graph.vertices();
}

}  // namespace

Buffer<int> nestedDissection(const PackedGraph& packed, const Graph& graph, bool mayDecline) {
  const int n = graph.vertices();
  const int highest = tuning::denseDegree(n);
  if (mayDecline && n > tuning::smallGraph && followsPowerLaw(graph, highest)) return {};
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
