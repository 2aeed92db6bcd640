#include "iterative/triangular/block_pattern.hpp"

#include "runtime/for_each.cuh"

namespace Trigon::core {
namespace {

/// Compares the first `nodes` runs of `size` rows. The pattern is symmetric, so equal rows make equal columns too.
bool runsAreEqual(const Pattern& pattern, int size, int nodes) {
  const Executor& executor = *pattern.executor;
  const int lanes = executor.onGpu() ? 16 : 1;
  Array<int> verdict(executor, 1);
  verdict.fillBytes(0);
  int* differs = verdict.data();
  const int* offsets = pattern.offsets.data();
  const int* columns = pattern.columns.data();
  forEach(
      executor, std::int64_t{nodes} * lanes, TRIGON_LAMBDA(std::int64_t task) {
        const int* starts = offsets + task / lanes * size;
        const int length = starts[1] - starts[0];
        bool equal = true;
        for (int row = 1; row < size; ++row) {
          equal = equal && starts[row + 1] - starts[row] == length;
          for (int k = static_cast<int>(task % lanes); equal && k < length; k += lanes) {
            equal = columns[starts[row] + k] == columns[starts[0] + k];
          }
        }
        if (!equal) fetchMax(*differs, 1);
      });
  return verdict.read(0) == 0;
}

}  // namespace

int findBlockSize(const Pattern& pattern) {
  constexpr int sample = 64;  // nearly every pattern without blocks shows it at once
  for (const int size : {3, 2}) {
    if (pattern.rows % size != 0 || pattern.entries() % (size * size) != 0) continue;
    const int nodes = pattern.rows / size;
    if (runsAreEqual(pattern, size, std::min(nodes, sample)) && runsAreEqual(pattern, size, nodes)) return size;
  }
  return 1;
}

}  // namespace Trigon::core
