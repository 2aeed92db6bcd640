// Compressed rows from entries in any order.
#pragma once

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "tools/io/matrix.hpp"

namespace Trigon::io {

template <class Scalar>
struct Entry {
  int row;
  int column;
  Scalar value;
};

/// Sorts the entries into rows and sums repeats in the order given. Stored zeros stay.
template <class Scalar>
Matrix<Scalar> assemble(int rows, const std::vector<Entry<Scalar>>& entries) {
  std::vector<int> next(rows + 1, 0);
  for (const auto& entry : entries) ++next[entry.row + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<std::pair<int, Scalar>> byRow(entries.size());
  for (const auto& entry : entries) byRow[next[entry.row]++] = {entry.column, entry.value};

  Matrix<Scalar> a;
  a.rows = rows;
  a.columns.reserve(entries.size());
  a.values.reserve(entries.size());
  const auto byColumn = [](const auto& x, const auto& y) { return x.first < y.first; };
  auto first = byRow.begin();
  for (int row = 0; row < rows; ++row) {
    const auto last = byRow.begin() + next[row];
    if (!std::is_sorted(first, last, byColumn)) std::stable_sort(first, last, byColumn);
    for (; first != last; ++first) {
      if (a.entries() > a.offsets.back() && a.columns.back() == first->first) {
        a.values.back() += first->second;
      } else {
        a.columns.push_back(first->first);
        a.values.push_back(first->second);
      }
    }
    a.offsets.push_back(static_cast<int>(a.entries()));
  }
  return a;
}

}  // namespace Trigon::io
