// What the tests of IC0, CG and the triangular solves share.
#pragma once

#include "support.hpp"

namespace Trigon::test {

/// Positive definite, but IC0 breaks down in its last row.
inline Entries kershaw() {
  Entries entries;
  for (int i = 0; i < 4; ++i) {
    entries[{i, i}] = 3;
    couple(entries, i, (i + 1) % 4, i == 3 ? 2 : -2);
  }
  return entries;
}

/// Every entry becomes a dense block.
inline Entries withBlocks(int nodes, const Entries& graph, int size) {
  std::mt19937 random(3);
  std::uniform_real_distribution<double> uniform(-1, 1);
  Entries entries;
  for (const auto& [at, value] : graph) {
    for (int k = 0; k < size * size; ++k) {
      const int i = at.first * size + k / size;
      const int j = at.second * size + k % size;
      if (j < i) couple(entries, i, j, {uniform(random), uniform(random)});
    }
  }
  return dominated(nodes * size, entries);
}

/// A grid in which one row is coupled to all others.
inline Entries withDenseRow(int side, int row) {
  Entries entries;
  for (const auto& [at, value] : grid(side, side)) {
    if (at.first != at.second) entries.emplace(at, value);
    if (at.first != row) couple(entries, at.first, row, {0.1, 0.2});
  }
  return dominated(side * side, entries);
}

inline Entries laplacian(int side, double diagonal = 4) {
  Entries entries = grid(side, side);
  for (auto& [at, value] : entries) value = at.first == at.second ? diagonal : -1;
  return entries;
}

/// Every seventh row keeps only its diagonal, and its column stays.
inline Entries withBoundaryRows(Entries entries) {
  for (auto& [at, value] : entries) {
    if (at.first % 7 == 0 && at.first != at.second) value = 0;
  }
  return entries;
}

/// Without every `step`-th unknown, as when supports are removed.
inline Entries withoutEvery(int step, const Entries& entries) {
  Entries rest;
  for (const auto& [at, value] : entries) {
    const auto [i, j] = at;
    if (i % step > 0 && j % step > 0) rest[{i - i / step - 1, j - j / step - 1}] = value;
  }
  return rest;
}

struct Problem {
  const char* name;
  int rows;
  Entries entries;
};

/// Between them they reach every block size, every number of lanes in a row, and more colours than a cycle holds.
inline const std::vector<Problem>& variedProblems() {
  static const std::vector<Problem> all{
      {"diagonal", 50, dominated(50, {})},
      {"grid", 1573, grid(13, 11, 11)},
      {"random", 600, randomGraph(600, 6000, 1)},
      {"nearly dense", 101, randomGraph(101, 25000, 2)},
      {"dense row", 2500, withDenseRow(50, 60)},
      {"blocks of 2", 302, withBlocks(151, randomGraph(151, 700, 3), 2)},
      {"blocks of 3", 390, withBlocks(130, randomGraph(130, 900, 4), 3)},
      {"short blocks", 285, withoutEvery(20, withBlocks(100, randomGraph(100, 500, 5), 3))},
      {"blocks of 6", 240, withBlocks(40, randomGraph(40, 100, 6), 6)}};
  return all;
}

template <class Scalar>
double relativeResidual(const Matrix<Scalar>& a, const Scalar* x, const Scalar* b) {
  double residual = 0;
  double normB = 0;
  for (int i = 0; i < a.rows; ++i) {
    Exact sum = b[i];
    for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) sum -= Exact(a.values[k]) * Exact(x[a.columns[k]]);
    residual = std::hypot(residual, std::abs(sum));
    normB = std::hypot(normB, std::abs(b[i]));
  }
  return residual / normB;
}

/// In the maximum norm. Infinite if x holds a NaN.
template <class Scalar>
double relativeDistance(const std::vector<Scalar>& x, const std::vector<Exact>& expected) {
  EXPECT_EQ(x.size(), expected.size());
  double distance = 0;
  double largest = 0;
  for (std::size_t i = 0; i < std::min(x.size(), expected.size()); ++i) {
    const double difference = std::abs(Exact(x[i]) - expected[i]);
    distance = std::max(distance, std::isnan(difference) ? HUGE_VAL : difference);
    largest = std::max(largest, std::abs(expected[i]));
  }
  return distance == 0 ? 0 : distance / largest;
}

template <class Expected, class Call>
std::int64_t rowOfError(const Call& call) {
  try {
    call();
  } catch (const Expected& error) {
    return error.row();
  }
  ADD_FAILURE() << "nothing was thrown";
  return -2;
}

}  // namespace Trigon::test
