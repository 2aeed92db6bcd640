#include "iterative/coarse/aggregates.hpp"

#include "algebra/reduce.cuh"
#include "iterative/coarse/tuning.hpp"
#include "runtime/algorithms.hpp"
#include "runtime/hash.hpp"

namespace Trigon::core {
namespace {

/// Whom each node follows. That need not be mutual: a soft node follows a stiff one, and no path leads through it from
/// one stiff region to the next.
struct Graph {
  int nodes;
  const int* starts;
  const int* ends;
  const int* neighbours;

  TRIGON_HOST_DEVICE bool isolated(int node) const { return starts[node] == ends[node]; }
};

/// Two nodes are coupled by the diagonal of the block between them.
template <class T>
struct Couplings {
  SparseRows<T> a;
  Nodes::View nodes;

  /// Calls visit(neighbour, strength).
  template <class Visit>
  TRIGON_HOST_DEVICE void forEachNeighbour(int node, const Visit& visit) const {
    const int* offsets = a.longRows.offsets;
    const int first = nodes.firstRow(node);
    if (a.longRows.has(first)) return;
    for (int k = offsets[first]; k < offsets[first + 1]; ++k) {
      const int column = a.columns[k];
      const int other = nodes.of(column);
      if (other == node || nodes.firstRow(other) != column || a.longRows.has(column)) continue;
      double strength = 0;
      for (int i = 0; i < min(nodes.rows(node), nodes.rows(other)); ++i) {
        const int at = offsets[first + i] + (k - offsets[first]) + i;
        if (at < offsets[first + i + 1] && a.columns[at] == column + i) strength += magnitude(a.values[at]);
      }
      visit(other, strength);
    }
  }

  /// Returns their number.
  TRIGON_HOST_DEVICE int listStrong(int node, int* list) const {
    double strongest = 0;
    forEachNeighbour(node, [&](int, double strength) { strongest = ::fmax(strongest, strength); });
    int count = 0;
    forEachNeighbour(node, [&](int other, double strength) {
      if (strength > tuning::strongCoupling * strongest) list[count++] = other;
    });
    return count;
  }
};

/// A distance above the seed that it leads to, so that the least is the nearest.
using Label = std::uint64_t;
constexpr Label oneStep = Label{1} << 32;
constexpr Label unreached = Label{1} << 62;

TRIGON_HOST_DEVICE std::uint32_t priorityOf(int node) { return scramble(node) | 1; }

/// Luby's method for seeds that are more than some distance apart, and their Voronoi cells.
class Clustering {
 public:
  Clustering(const Executor& executor, const Graph& graph) : executor_(executor), graph_(graph), totals_(executor) {
    for (const int k : {0, 1}) {
      highest_[k].reserve(executor, graph.nodes);
      labels_[k].reserve(executor, graph.nodes);
    }
  }

  Array<Label> run(double nodesNear) {
    Label* labels = labels_[0].data();
    forEach(
        executor_, graph_.nodes, TRIGON_LAMBDA(int node) { labels[node] = unreached; });
    // The share of nodes that have the highest priority around them tells how many are within that distance.
    const double wanted = enterOpenNodes(0) / nodesNear;
    const double farthest = tuning::mostSeedDistance * std::max(1.0, nodesNear / tuning::rowsNearSeed);
    int distance = 0;
    do {
      spreadPriorities();
    } while (++distance < farthest && countWinners() > wanted);

    // The last gaps are left to the cells around them, which saves rounds and makes no tiny aggregates.
    const int reach = distance + distance / 4;
    for (int round = 0;; ++round) {
      plantWinners();
      for (int step = 0; step < reach; ++step) spreadLabels();
      if (enterOpenNodes(round < 2 ? distance : reach) == 0) return std::move(labels_[0]);
      for (int step = 0; step < distance; ++step) spreadPriorities();
    }
  }

  /// Those farther than this from all seeds compete to become one. Returns their number.
  double enterOpenNodes(int distance) {
    const Graph graph = graph_;
    const Label* labels = labels_[0].data();
    std::uint32_t* highest = highest_[0].data();
    reduce<1>(
        totals_, graph.nodes, TRIGON_LAMBDA(std::int64_t node, Sums<1> & open) {
          const bool competes = labels[node] / oneStep > static_cast<Label>(distance) && !graph.isolated(node);
          highest[node] = competes ? priorityOf(node) : 0;
          open.values[0] += competes;
        });
    return totals_.read()[0];
  }

  double countWinners() {
    const std::uint32_t* highest = highest_[0].data();
    reduce<1>(
        totals_, graph_.nodes, TRIGON_LAMBDA(std::int64_t node, Sums<1> & winners) {
          winners.values[0] += highest[node] == priorityOf(node);
        });
    return totals_.read()[0];
  }

  void plantWinners() {
    const std::uint32_t* highest = highest_[0].data();
    Label* labels = labels_[0].data();
    forEach(
        executor_, graph_.nodes, TRIGON_LAMBDA(int node) {
          if (highest[node] == priorityOf(node)) labels[node] = node;
        });
  }

  void spreadPriorities() {
    const Graph graph = graph_;
    const std::uint32_t* from = highest_[0].data();
    std::uint32_t* to = highest_[1].data();
    forEach(
        executor_, graph.nodes, TRIGON_LAMBDA(int node) {
          std::uint32_t best = from[node];
          for (int k = graph.starts[node]; k < graph.ends[node]; ++k) best = std::max(best, from[graph.neighbours[k]]);
          to[node] = best;
        });
    highest_[0].swap(highest_[1]);
  }

  void spreadLabels() {
    const Graph graph = graph_;
    const Label* from = labels_[0].data();
    Label* to = labels_[1].data();
    forEach(
        executor_, graph.nodes, TRIGON_LAMBDA(int node) {
          Label best = from[node];
          for (int k = graph.starts[node]; k < graph.ends[node]; ++k)
            best = std::min(best, from[graph.neighbours[k]] + oneStep);
          to[node] = best;
        });
    labels_[0].swap(labels_[1]);
  }

 private:
  const Executor& executor_;
  const Graph graph_;
  Totals totals_;
  Array<std::uint32_t> highest_[2];
  Array<Label> labels_[2];
};

Aggregates collect(const Executor& executor, int rows, const Nodes& nodes, const Label* labels) {
  Array<int> seedsBefore(executor, nodes.count + std::size_t{1});
  int* number = seedsBefore.data();
  const int count = nodes.count;
  forEach(
      executor, count + 1, TRIGON_LAMBDA(int node) { number[node] = node < count && labels[node] < oneStep; });
  exclusiveScan(executor, number, seedsBefore.size());
  const int seeds = seedsBefore.read(count);

  Aggregates result{
      seeds, {executor, std::size_t(rows)}, {executor, seeds + std::size_t{1}}, {executor, std::size_t(rows)}};
  Array<std::uint32_t> sortKeys(executor, rows);
  std::uint32_t* keys = sortKeys.data();
  int* ofRow = result.ofRow.data();
  int* members = result.members.data();
  int* starts = result.starts.data();
  const Nodes::View view = nodes.view();
  forEach(
      executor, rows, TRIGON_LAMBDA(int row) {
        const Label label = labels[view.of(row)];
        ofRow[row] = label < unreached ? number[label % oneStep] : -1;
        keys[row] = label < unreached ? ofRow[row] : seeds;
        members[row] = row;
      });
  sortByKey(executor, keys, members, rows, bitsFor(seeds));
  forEach(
      executor, seeds + 1, TRIGON_LAMBDA(int k) { starts[k] = lowerBound(keys, 0, rows, std::uint32_t(k)); });
  return result;
}

}  // namespace

template <class T>
Aggregates aggregate(const PreparedMatrix<T>& matrix, const Nodes& nodes, double nodesNear) {
  const Executor& executor = matrix.executor();
  const Pattern& pattern = matrix.pattern();
  if (pattern.rows == 0) return {};
  const Couplings<T> couplings{rowsOf(pattern, matrix.values()), nodes.view()};
  const int count = nodes.count;
  Array<int> bounds(executor, 2 * std::size_t(count) + 1);
  int* starts = bounds.data();
  int* ends = starts + count + 1;
  forEach(
      executor, count + 1, TRIGON_LAMBDA(int node) {
        const int first = couplings.nodes.firstRow(node);
        starts[node] = node < count ? static_cast<int>(couplings.a.offsets[first + 1] - couplings.a.offsets[first]) : 0;
      });
  exclusiveScan(executor, starts, count + std::size_t{1});
  Array<int> lists(executor, bounds.read(count));
  int* neighbours = lists.data();
  forEach(
      executor, count,
      TRIGON_LAMBDA(int node) { ends[node] = starts[node] + couplings.listStrong(node, neighbours + starts[node]); });
  const Array<Label> labels = Clustering(executor, {count, starts, ends, neighbours}).run(nodesNear);
  return collect(executor, pattern.rows, nodes, labels.data());
}

#define INSTANTIATE(T) template Aggregates aggregate(const PreparedMatrix<T>&, const Nodes&, double);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
