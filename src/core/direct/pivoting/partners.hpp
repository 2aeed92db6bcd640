// Finds each row with a weak diagonal entry a partner of its own, with which or after which it can be eliminated.
#pragma once

#include <utility>
#include <vector>

#include "sparse/prepared_matrix.hpp"

namespace Trigon::core {

struct Partners {
  /// Positions in the order. It serves the second kind as it is: a strong partner comes before the weak row.
  std::vector<std::pair<int, int>> pairs, served;
  /// Pairs will not do: most rows are weak, or one has no large entry whose mirror image is large too.
  bool lopsided = false;
};

/// The device finds each row's best few candidates, so the host's greedy choice takes only a few steps for each weak
/// row. `order` is in the executor's memory, or null for the given one.
template <class T>
Partners findPartners(const PreparedMatrix<T>& matrix, const int* order);

/// The pattern in which the rows and the columns of each group are one. Groups are numbered from 0.
Pattern mergeRows(const Pattern& pattern, const std::vector<int>& groupOf, int groups);

}  // namespace Trigon::core
