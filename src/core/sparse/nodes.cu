#include "algebra/reduce.cuh"
#include "gpu/groups.cuh"
#include "runtime/algorithms.hpp"
#include "sparse/nodes.hpp"

namespace Trigon::core {
namespace {

/// Turns marks on the rows that start a piece into the number of pieces before each row, and lists those rows.
void numberPieces(const Executor& executor, int rows, int* marks, int* firstRows) {
  exclusiveScan(executor, marks, rows + std::size_t{1});
  forEach(
      executor, rows + 1, TRIGON_LAMBDA(int row) {
        if (row == rows || marks[row + 1] > marks[row]) firstRows[marks[row]] = row;
      });
}

}  // namespace

int chooseNodeSize(const NodeCounts& counts, int largest) {
  constexpr double mostPadding = 1.15;
  int size = largest;
  while (size > 1 && !(counts[size] > 0 && size * counts[size] <= mostPadding * counts[1])) --size;
  return size;
}

Runs::Runs(const Pattern& pattern)
    : pattern_(pattern),
      before_(*pattern.executor, pattern.rows + std::size_t{1}),
      firstRows_(*pattern.executor, before_.size()) {
  if (pattern.rows > 0) find();
}

// The pattern is symmetric, so equal rows make equal columns too.
void Runs::find() {
  const Executor& executor = *pattern_.executor;
  const int rows = pattern_.rows;
  const int* offsets = pattern_.offsets.data();
  const int* columns = pattern_.columns.data();
  int* before = before_.data();
  const int* firstRows = firstRows_.data();
  forEachGroup(
      executor, rows + 1, logLanesFor(pattern_.entries() / rows, 8), TRIGON_LAMBDA(std::int64_t row, Lanes lanes) {
        const int length = row < rows ? offsets[row + 1] - offsets[row] : 0;
        int differs = row == 0 || length != offsets[row] - offsets[row - 1];
        for (int k = offsets[row] + lanes.index; differs == 0 && k < offsets[row] + length; k += lanes.count)
          differs = columns[k] != columns[k - length];
        differs = lanes.sum(differs);
        if (lanes.index == 0) before[row] = differs > 0;
      });
  numberPieces(executor, rows, before, firstRows_.data());
  Totals totals(executor);
  reduce<largestNode>(
      totals, rows, TRIGON_LAMBDA(std::int64_t row, Sums<largestNode> & sums) {
        if (before[row + 1] == before[row]) return;
        const int length = firstRows[before[row + 1]] - static_cast<int>(row);
        sums = sums + Sums<largestNode>::from([&](int k) { return ceilDiv(length, k + 1); });
      });
  std::copy_n(totals.read().begin(), largestNode, counts_.begin() + 1);
}

Nodes Runs::cut(int size) const {
  const Executor& executor = *pattern_.executor;
  const int rows = pattern_.rows;
  Nodes nodes{static_cast<int>(counts_[size]), size};
  if (size * counts_[size] == rows) return nodes;
  int* ofRow = nodes.ofRow.reserve(executor, rows);
  Array<int> nodesBefore(executor, before_.size());
  int* marks = nodesBefore.data();
  const int* before = before_.data();
  const int* firstRows = firstRows_.data();
  forEach(
      executor, rows + 1,
      TRIGON_LAMBDA(int row) { marks[row] = row < rows && (row - firstRows[before[row + 1] - 1]) % size == 0; });
  numberPieces(executor, rows, marks, nodes.firstRows.reserve(executor, nodes.count + std::size_t{1}));
  forEach(
      executor, rows, TRIGON_LAMBDA(int row) { ofRow[row] = marks[row + 1] - 1; });
  return nodes;
}

}  // namespace Trigon::core
