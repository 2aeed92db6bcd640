// What the tests of ordering and symbolic analysis share.
#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "../core/support.hpp"
#include "direct/symbolic/assembly_tree.hpp"
#include "sparse/input_pattern.hpp"
#include "tools/gallery/gallery.hpp"
#include "tools/gallery/shapes.hpp"

namespace Trigon::test {

inline AssemblyTree treeOf(const io::Matrix<double>& a, const Options& options = {}, const char* device = "host") {
  const Executor executor(device);
  return buildAssemblyTree(readPattern(executor, a.pattern()).pattern,
                           resolveOptions("the test", assemblyTreeOptions(), options));
}

inline Options method(const std::string& name) { return {{"Ordering", name}}; }

inline io::Matrix<double> matrixOf(int rows, const Entries& entries) {
  Matrix<double> a(rows, entries);
  return {rows, a.offsets, a.columns, a.values};
}

/// The rows below the diagonal in each column of L, by the definition: a column hands its rows to the first of them.
inline std::vector<std::set<int>> columnsOfFactor(const io::Matrix<double>& a, const std::vector<int>& order) {
  std::vector<int> position(a.rows);
  for (int i = 0; i < a.rows; ++i) position[order[i]] = i;
  std::vector<std::set<int>> columns(a.rows);
  for (int j = 0; j < a.rows; ++j) {
    for (int k = a.offsets[order[j]]; k < a.offsets[order[j] + 1]; ++k) {
      if (position[a.columns[k]] > j) columns[j].insert(position[a.columns[k]]);
    }
    if (!columns[j].empty()) columns[*columns[j].begin()].insert(std::next(columns[j].begin()), columns[j].end());
  }
  return columns;
}

/// Checks all that AssemblyTree promises.
inline void expectTreeOf(const io::Matrix<double>& a, const AssemblyTree& tree) {
  std::vector<int> sorted = tree.order;
  std::sort(sorted.begin(), sorted.end());
  ASSERT_EQ(sorted.size(), static_cast<std::size_t>(a.rows));
  for (int i = 0; i < a.rows; ++i) ASSERT_EQ(sorted[i], i);
  ASSERT_EQ(tree.firstColumn.front(), 0);
  ASSERT_EQ(tree.firstColumn.back(), a.rows);

  const auto columns = columnsOfFactor(a, tree.order);
  std::int64_t entries = 0;
  double flops = 0;
  for (const std::set<int>& column : columns) {
    const auto count = static_cast<std::int64_t>(column.size()) + 1;
    entries += count;
    flops += static_cast<double>(count * count);
  }
  EXPECT_EQ(tree.factorEntries, entries);
  EXPECT_EQ(tree.factorFlops, flops);

  std::vector<std::set<int>> needed(tree.fronts());
  std::vector<int> unclaimed;  // in a postorder, a front's children are the last of these
  for (int f = 0; f < tree.fronts(); ++f) {
    ASSERT_GT(tree.pivots(f), 0);
    std::set<int>& rows = needed[f];
    for (int j = tree.firstColumn[f]; j < tree.firstColumn[f + 1]; ++j)
      rows.insert(columns[j].begin(), columns[j].end());
    ASSERT_TRUE(rows.empty() || *rows.begin() >= tree.firstColumn[f]) << "a child's row misses front " << f;
    rows.erase(rows.begin(), rows.lower_bound(tree.firstColumn[f + 1]));
    ASSERT_TRUE(std::equal(rows.begin(), rows.end(), tree.rows.begin() + tree.rowStart[f],
                           tree.rows.begin() + tree.rowStart[f + 1]))
        << "front " << f;
    ASSERT_EQ(tree.parent[f] < 0, rows.empty());
    while (!unclaimed.empty() && tree.parent[unclaimed.back()] == f) unclaimed.pop_back();
    unclaimed.push_back(f);
    if (tree.parent[f] >= 0) needed[tree.parent[f]].insert(rows.begin(), rows.end());
  }
  for (const int f : unclaimed) ASSERT_EQ(tree.parent[f], -1) << "front " << f << " is out of postorder";
}

}  // namespace Trigon::test
