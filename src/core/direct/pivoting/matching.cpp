#include "direct/pivoting/matching.hpp"

#include <algorithm>
#include <cmath>
#include <queue>
#include <utility>

namespace Trigon::core {
namespace {

constexpr int none = -1;

/// An assignment of least cost, by shortest augmenting paths. The exponents are its dual variables.
class Assignment {
 public:
  /// An entry's cost is minus its logarithm, which is infinite for a zero.
  Assignment(const Pattern& pattern, std::vector<double> costs, Matching& result)
      : offsets_(pattern.offsets.toVector()),
        columns_(pattern.columns.toVector()),
        costs_(std::move(costs)),
        rowOf_(result.rows),
        u_(result.rowExponents),
        v_(result.columnExponents),
        columnOf_(pattern.rows, none),
        reachedFrom_(pattern.rows),
        distance_(pattern.rows, HUGE_VAL),
        closed_(pattern.rows) {}

  void solve() {
    const int n = static_cast<int>(columnOf_.size());
    rowOf_.assign(n, none);
    tighten();
    for (const bool diagonal : {true, false}) {
      for (int i = 0; i < n; ++i) {
        for (int k = offsets_[i]; k < offsets_[i + 1] && columnOf_[i] == none; ++k) {
          const int j = columns_[k];
          if (rowOf_[j] == none && (j == i || !diagonal) && slack(i, k) == 0) rowOf_[columnOf_[i] = j] = i;
        }
      }
    }
    for (int i = 0; i < n; ++i) {
      if (columnOf_[i] == none) augment(i);
    }
    for (int i = 0, j = 0; i < n; ++i) {
      if (columnOf_[i] != none) continue;
      while (rowOf_[j] != none) ++j;
      rowOf_[j] = i;
    }
  }

 private:
  /// Exponents are multiples of a small power of two, as are the costs, so this is exact.
  double slack(int i, int k) const { return costs_[k] - u_[i] - v_[columns_[k]]; }

  /// Moves the duals until each row and each column has an entry without slack, and none has less.
  void tighten() {
    std::vector<double> least(v_.size(), HUGE_VAL);
    for (int i = 0; i < static_cast<int>(u_.size()); ++i) {
      double ofRow = HUGE_VAL;
      for (int k = offsets_[i]; k < offsets_[i + 1]; ++k) ofRow = std::min(ofRow, slack(i, k));
      if (ofRow == HUGE_VAL) continue;
      u_[i] += ofRow;
      for (int k = offsets_[i]; k < offsets_[i + 1]; ++k)
        least[columns_[k]] = std::min(least[columns_[k]], slack(i, k));
    }
    for (std::size_t j = 0; j < v_.size(); ++j) v_[j] += least[j] == HUGE_VAL ? 0 : least[j];
  }

  /// Dijkstra's search for the nearest free column. Columns from which none can be reached stay closed for good.
  void augment(int root) {
    using Item = std::pair<double, int>;
    std::priority_queue<Item, std::vector<Item>, std::greater<>> queue;
    std::vector<int> seen;
    int nearest = none;
    double length = HUGE_VAL;
    const auto expand = [&](int i, double base) {
      for (int k = offsets_[i]; k < offsets_[i + 1]; ++k) {
        const int j = columns_[k];
        const double distance = base + slack(i, k);
        if (closed_[j] || distance >= std::min(length, distance_[j])) continue;
        if (std::exchange(distance_[j], distance) == HUGE_VAL) seen.push_back(j);
        reachedFrom_[j] = i;
        if (rowOf_[j] == none) {
          std::tie(length, nearest) = Item(distance, j);
        } else {
          queue.emplace(distance, j);
        }
      }
    };
    expand(root, 0);
    while (!queue.empty() && queue.top().first < length) {
      const auto [distance, j] = queue.top();
      queue.pop();
      if (closed_[j]) continue;
      closed_[j] = true;
      expand(rowOf_[j], distance);
    }
    if (nearest == none) return;

    u_[root] += length;
    for (const int j : seen) {
      const double gain = length - std::exchange(distance_[j], HUGE_VAL);
      if (!closed_[j]) continue;
      closed_[j] = false;
      u_[rowOf_[j]] += gain;
      v_[j] -= gain;
    }
    for (int j = nearest; j != none; j = std::exchange(columnOf_[rowOf_[j]], j)) rowOf_[j] = reachedFrom_[j];
  }

  const std::vector<int> offsets_, columns_;
  const std::vector<double> costs_;
  std::vector<int>& rowOf_;
  std::vector<double>&u_, &v_;
  std::vector<int> columnOf_, reachedFrom_;
  std::vector<double> distance_;
  std::vector<bool> closed_;
};

/// The base-2 logarithm of each magnitude, times `sign`. Coarse steps make many ties, which keep the searches short.
template <class T>
std::vector<double> logarithms(const Executor& executor, const T* data, std::size_t count, double sign) {
  constexpr double steps = 4;
  std::vector<T> values(count);
  executor.copy(values.data(), Memory::host, data, executor.memory(), count * sizeof(T));
  std::vector<double> result(count);
#pragma omp parallel for if (count > tuning::hostGrain)
  for (std::size_t k = 0; k < count; ++k)
    result[k] = sign * std::round(steps * std::log2(magnitude(values[k]))) / steps;
  return result;
}

}  // namespace

template <class T>
Matching matchRows(const Matrix<T>& matrix, std::array<const RealOf<T>*, 2> factors) {
  const Pattern& pattern = matrix.pattern();
  const Executor& executor = matrix.executor();
  Matching result{
      {}, logarithms(executor, factors[0], pattern.rows, 1), logarithms(executor, factors[1], pattern.rows, 1)};
  Assignment(pattern, logarithms(executor, matrix.values(), pattern.entries(), -1), result).solve();
  return result;
}

#define INSTANTIATE(T) template Matching matchRows(const Matrix<T>&, std::array<const RealOf<T>*, 2>);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
