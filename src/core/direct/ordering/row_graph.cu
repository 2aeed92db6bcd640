#include "direct/ordering/row_graph.hpp"

#include "direct/ordering/tuning.hpp"
#include "runtime/algorithms.hpp"
#include "runtime/for_each.cuh"
#include "runtime/hash.hpp"

namespace Trigon::core {
namespace {

/// For each row, the first row with the same pattern. Equal rows hold each other, so a row need only try its columns.
void findLeaders(const Pattern& pattern, int longestCompared, int* leader) {
  const int* offsets = pattern.offsets.data();
  const int* columns = pattern.columns.data();
  Array<std::uint32_t> hashArray(*pattern.executor, pattern.rows);
  std::uint32_t* hashes = hashArray.data();
  forEach(
      *pattern.executor, pattern.rows, TRIGON_LAMBDA(int i) {
        const int begin = offsets[i];
        const int end = offsets[i + 1];
        std::uint32_t hash = 0;
        if (end - begin <= longestCompared) {
          for (int e = begin; e < end; ++e) hash += scramble(columns[e]);
        }
        hashes[i] = hash;
      });
  forEach(
      *pattern.executor, pattern.rows, TRIGON_LAMBDA(int i) {
        const int* row = columns + offsets[i];
        const int length = offsets[i + 1] - offsets[i];
        int found = i;
        for (int e = 0; length <= longestCompared && found == i && row[e] < i; ++e) {
          const int j = row[e];
          if (hashes[j] != hashes[i] || offsets[j + 1] - offsets[j] != length) continue;
          const int* other = columns + offsets[j];
          int difference = 0;
          for (int k = 0; k < length; ++k) difference |= row[k] ^ other[k];
          if (difference == 0) found = j;
        }
        leader[i] = found;
      });
}

/// The graph whose vertices are the rows: the pattern less its diagonal.
RowGraph plainGraph(const Pattern& pattern) {
  const Executor& executor = *pattern.executor;
  const std::size_t n = pattern.rows;
  RowGraph result{PackedGraph::withRoom(executor, n, pattern.entries() - n)};
  const int* offsets = pattern.offsets.data();
  const int* columns = pattern.columns.data();
  const int* diagonal = pattern.diagonal.data();
  int* starts = result.graph.offsets.data();
  int* neighbors = result.graph.neighbors.data();
  int* weights = result.graph.weights.data();
  const int laneBits = executor.onGpu() ? 3 : 0;  // GPU threads share a row, to read it in whole sectors
  forEach(
      executor, std::int64_t{pattern.rows} << laneBits, TRIGON_LAMBDA(std::int64_t index) {
        const int i = static_cast<int>(index >> laneBits);
        const int lane = static_cast<int>(index & ((1 << laneBits) - 1));
        const int last = offsets[i + 1] - 1;
        const int skipped = diagonal[i];
        for (int e = offsets[i] + lane; e < last; e += 1 << laneBits) neighbors[e - i] = columns[e + (e >= skipped)];
        if (lane > 0) return;
        if (i == 0) starts[0] = 0;
        starts[i + 1] = last - i;
        weights[i] = 1;
      });
  return result;
}

/// `number` counts the leaders before each row.
RowGraph mergedGraph(const Pattern& pattern, const int* leader, const int* number, std::size_t vertices) {
  const Executor& executor = *pattern.executor;
  RowGraph result{
      PackedGraph::withRoom(executor, vertices), {executor, vertices + 1}, Array<int>(executor, pattern.rows)};
  const int* offsets = pattern.offsets.data();
  const int* columns = pattern.columns.data();
  int* starts = result.graph.offsets.data();
  int* weights = result.graph.weights.data();
  int* firstRow = result.firstRow.data();
  int* rows = result.rows.data();
  forEach(
      executor, pattern.rows, TRIGON_LAMBDA(int i) {
        if (i == 0) starts[vertices] = firstRow[vertices] = 0;
        if (leader[i] != i) return;
        int degree = -1;
        int weight = 0;
        for (int e = offsets[i], end = offsets[i + 1]; e < end; ++e) {
          const int j = columns[e];
          degree += leader[j] == j;
          weight += leader[j] == i;
        }
        starts[number[i]] = degree;
        weights[number[i]] = firstRow[number[i]] = weight;
      });
  exclusiveScan(executor, starts, vertices + 1);
  exclusiveScan(executor, firstRow, vertices + 1);
  int* neighbors = result.graph.neighbors.reserve(executor, result.graph.offsets.read(vertices));
  forEach(
      executor, pattern.rows, TRIGON_LAMBDA(int i) {
        if (leader[i] != i) return;
        int edge = starts[number[i]];
        int member = firstRow[number[i]];
        for (int e = offsets[i], end = offsets[i + 1]; e < end; ++e) {
          const int j = columns[e];
          if (leader[j] == i) {
            rows[member++] = j;
          } else if (leader[j] == j) {
            neighbors[edge++] = number[j];
          }
        }
      });
  return result;
}

}  // namespace

RowGraph rowGraph(const Pattern& pattern, bool mergeEqualRows) {
  const int n = pattern.rows;
  if (!mergeEqualRows) return plainGraph(pattern);
  const Executor& executor = *pattern.executor;
  Array<int> leaderArray(executor, n);
  Array<int> numberArray(executor, n + std::size_t{1});
  int* leader = leaderArray.data();
  int* number = numberArray.data();
  findLeaders(pattern, tuning::denseDegree(n), leader);
  forEach(
      executor, n + 1, TRIGON_LAMBDA(int i) { number[i] = i < n && leader[i] == i; });
  exclusiveScan(executor, number, numberArray.size());
  const int vertices = numberArray.read(n);
  return vertices == n ? plainGraph(pattern) : mergedGraph(pattern, leader, number, vertices);
}

}  // namespace Trigon::core
