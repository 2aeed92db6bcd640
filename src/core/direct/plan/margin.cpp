#include "direct/plan/margin.hpp"

#include <algorithm>

namespace Trigon::core {

AssemblyTree withMargin(const AssemblyTree& tree, const Margin& margin) {
  const int n = tree.firstColumn.back();
  const int last = tree.fronts() - 1;
  std::vector<int> frontOf(n);
  for (int f = 0; f <= last; ++f) {
    for (int k = tree.firstColumn[f]; k < tree.firstColumn[f + 1]; ++k) frontOf[tree.order[k]] = f;
  }
  std::vector<std::vector<int>> carried(tree.fronts());
  const std::vector<int> offsets = margin.offsets.toVector();
  const std::vector<int> columns = margin.columns.toVector();
  for (int row = 0; row < margin.rows; ++row) {
    carried[last].push_back(n + row);
    for (int k = offsets[row]; k < offsets[row + 1]; ++k) carried[frontOf[columns[k]]].push_back(n + row);
  }

  AssemblyTree wide{{}, tree.firstColumn, tree.parent, {0}};
  std::replace(wide.parent.begin(), wide.parent.end() - 1, -1, last);
  for (int f = 0; f <= last; ++f) {
    std::vector<int> rows = std::move(carried[f]);
    std::sort(rows.begin(), rows.end());
    rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
    if (f < last) carried[wide.parent[f]].insert(carried[wide.parent[f]].end(), rows.begin(), rows.end());
    wide.rows.insert(wide.rows.end(), tree.rows.begin() + tree.rowStart[f],
                     tree.rows.begin() + tree.rowStart[f + 1] - 1);
    wide.rows.insert(wide.rows.end(), rows.begin(), rows.end());
    wide.rows.push_back(n + margin.rows);
    wide.rowStart.push_back(static_cast<std::int64_t>(wide.rows.size()));
  }
  return wide;
}

void dropMargin(AssemblyTree& tree) {
  const int n = tree.firstColumn.back();
  std::int64_t kept = 0;
  for (int f = 0; f < tree.fronts(); ++f) {
    for (std::int64_t k = std::exchange(tree.rowStart[f], kept); tree.rows[k] < n; ++k)
      tree.rows[kept++] = tree.rows[k];
    tree.rows[kept++] = n;
  }
  tree.rows.resize(tree.rowStart.back() = kept);
}

}  // namespace Trigon::core
