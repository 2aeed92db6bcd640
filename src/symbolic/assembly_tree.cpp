#include "symbolic/assembly_tree.hpp"

#include <algorithm>
#include <numeric>

#include "ordering/graph.hpp"
#include "ordering/ordering.hpp"
#include "symbolic/front_cost.hpp"

namespace Trigon::core {
namespace {

std::vector<int> inverse(const std::vector<int>& order) {
  std::vector<int> position(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) position[order[i]] = static_cast<int>(i);
  return position;
}

/// Sorts `rows` and drops repeats and the rows below `first`.
void keepFrom(std::vector<int>& rows, int first) {
  std::sort(rows.begin(), rows.end());
  rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
  rows.erase(rows.begin(), std::lower_bound(rows.begin(), rows.end(), first));
}

/// One node for each column, until it is merged into another. Node n stands above the roots.
struct Node {
  int parent = -1;
  int mergedInto = -1;
  int pivots = 1;
  int updateRows = 0;
  int height = 0;
  double entries = 0;
  std::vector<int> children;
};

std::vector<Node> eliminationTree(const Graph& graph, AssemblyTree& tree) {
  const int n = graph.vertices();
  const std::vector<int> position = inverse(tree.order);
  std::vector<Node> nodes(n + 1);
  std::vector<std::vector<int>> rows(n);
  for (int j = 0; j < n; ++j) {
    std::vector<int> own;
    const int v = tree.order[j];
    for (int e = graph.offsets[v]; e < graph.offsets[v + 1]; ++e) own.push_back(position[graph.neighbors[e]]);
    keepFrom(own, j + 1);
    for (const int child : nodes[j].children) {
      const std::vector<int> below = std::move(rows[child]);
      std::vector<int> both(own.size() + below.size());
      both.erase(std::set_union(own.begin(), own.end(), below.begin() + 1, below.end(), both.begin()), both.end());
      own = std::move(both);
    }
    const int count = nodes[j].updateRows = static_cast<int>(own.size());
    tree.factorEntries += count + 1;
    nodes[j].entries = count + 1;
    tree.factorFlops += (count + 1.0) * (count + 1.0);
    nodes[j].parent = own.empty() ? n : own.front();
    nodes[nodes[j].parent].children.push_back(j);
    rows[j] = std::move(own);
  }
  return nodes;
}

void mergeChildren(std::vector<Node>& nodes, int p, bool isFront) {
  Node& parent = nodes[p];
  std::vector<int> children = std::move(parent.children);
  parent.children.clear();
  const int order = isFront ? parent.pivots + parent.updateRows : 0;
  const auto zeros = [&](int c) { return std::int64_t{nodes[c].pivots} * (order - nodes[c].updateRows); };
  std::stable_sort(children.begin(), children.end(), [&](int a, int b) { return zeros(a) < zeros(b); });
  int tallest = frontCost::criticalSteps;
  for (const int c : children) tallest = std::max(tallest, nodes[c].height);

  int sibling = -1;
  for (const int c : children) {
    Node& child = nodes[c];
    const auto gain = [&](const Node& other, int rows) {
      const double zeros = frontCost::stored(child.pivots + other.pivots, rows) - child.entries - other.entries;
      return frontCost::overhead(child.pivots, child.updateRows) - zeros;
    };
    const auto mergeInto = [&](int target, int rows) {
      Node& other = nodes[target];
      const int below =
          std::max(child.height - frontCost::steps(child.pivots), other.height - frontCost::steps(other.pivots));
      child.mergedInto = target;
      other.pivots += child.pivots;
      other.entries += child.entries;
      other.updateRows = rows;
      other.height = below + frontCost::steps(other.pivots);
    };
    const int savedSteps = frontCost::steps(child.pivots) + frontCost::steps(parent.pivots) -
                           frontCost::steps(child.pivots + parent.pivots);
    const double bonus = child.height == tallest ? frontCost::perStep * savedSteps : 0;
    const int jointRows = sibling < 0 ? 0 : std::min(order, nodes[sibling].updateRows + child.updateRows);
    if (isFront && gain(parent, parent.updateRows) + bonus > 0) {
      mergeInto(p, parent.updateRows);
    } else if (sibling >= 0 && gain(nodes[sibling], jointRows) > 0) {
      mergeInto(sibling, jointRows);
    } else {
      sibling = c;
    }
  }
  for (const int c : children) {
    if (nodes[c].mergedInto < 0)
      parent.height = std::max(parent.height, nodes[c].height + frontCost::steps(parent.pivots));
  }
}

/// Fills in the tree's order, columns and parents from the merged nodes.
void numberFronts(std::vector<Node>& nodes, AssemblyTree& tree) {
  const int n = static_cast<int>(nodes.size()) - 1;
  const auto find = [&](int j) {
    int root = j;
    while (nodes[root].mergedInto >= 0) root = nodes[root].mergedInto;
    while (j != root) j = std::exchange(nodes[j].mergedInto, root);
    return root;
  };
  std::vector<std::vector<int>> columns(n + 1);
  for (int j = n - 1; j >= 0; --j) {
    columns[find(j)].push_back(tree.order[j]);
    if (find(j) == j) nodes[nodes[j].parent = find(nodes[j].parent)].children.push_back(j);
  }
  std::vector<int> front(n + 1, -1);
  tree.order.clear();
  tree.firstColumn = {0};
  for (int j = n; j != n || !nodes[j].children.empty();) {
    if (!nodes[j].children.empty()) {
      j = nodes[j].children.back();
      continue;
    }
    front[j] = tree.fronts();
    tree.order.insert(tree.order.end(), columns[j].rbegin(), columns[j].rend());
    tree.firstColumn.push_back(static_cast<int>(tree.order.size()));
    tree.parent.push_back(j = nodes[j].parent);
    nodes[j].children.pop_back();
  }
  for (int& parent : tree.parent) parent = front[parent];
}

void findRows(const Graph& graph, AssemblyTree& tree) {
  const std::vector<int> position = inverse(tree.order);
  std::vector<std::vector<int>> handedUp(tree.fronts());
  tree.rowStart = {0};
  for (int f = 0; f < tree.fronts(); ++f) {
    std::vector<int> rows = std::move(handedUp[f]);
    for (int j = tree.firstColumn[f]; j < tree.firstColumn[f + 1]; ++j) {
      const int v = tree.order[j];
      for (int e = graph.offsets[v]; e < graph.offsets[v + 1]; ++e) {
        if (position[graph.neighbors[e]] > j) rows.push_back(position[graph.neighbors[e]]);
      }
    }
    keepFrom(rows, tree.firstColumn[f + 1]);
    tree.rows.insert(tree.rows.end(), rows.begin(), rows.end());
    tree.rowStart.push_back(static_cast<std::int64_t>(tree.rows.size()));
    if (const int p = tree.parent[f]; p >= 0) handedUp[p].insert(handedUp[p].end(), rows.begin(), rows.end());
  }
}

}  // namespace

std::vector<OptionSpec> assemblyTreeOptions() { return orderingOptions(); }

AssemblyTree buildAssemblyTree(const Pattern& pattern, const Options& options) {
  Ordering ordering = fillReducingOrder(pattern, options);
  AssemblyTree tree;
  tree.order = std::move(ordering.order);
  tree.ordering = ordering.method;
  const Graph graph = graphOf(pattern);
  std::vector<Node> nodes = eliminationTree(graph, tree);
  for (int j = 0; j <= pattern.rows; ++j) mergeChildren(nodes, j, j < pattern.rows);
  numberFronts(nodes, tree);
  findRows(graph, tree);
  return tree;
}

}  // namespace Trigon::core
