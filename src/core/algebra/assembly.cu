#include "algebra/matrices.hpp"
#include "runtime/algorithms.hpp"
#include "runtime/for_each.cuh"
#include "runtime/scalar.hpp"
#include "sparse/first_fault.hpp"

namespace Trigon::core {

MergedPattern mergePositions(const Executor& executor, int count, const int* rowOf, const int* columnOf, int rows,
                             int columns) {
  const int bits = bitsFor(columns);
  MergedPattern merged;
  FirstFault fault(executor);
  Array<std::uint64_t> sortKeys(executor, count);
  std::uint64_t* keys = sortKeys.data();
  int* sources = merged.sources.reserve(executor, count);
  const auto report = fault.reporter();
  forEach(
      executor, count, TRIGON_LAMBDA(int k) {
        if (rowOf[k] < 0 || rowOf[k] >= rows || columnOf[k] < 0 || columnOf[k] >= columns) report(0, k);
        keys[k] = static_cast<std::uint64_t>(rowOf[k]) << bits | columnOf[k];
        sources[k] = k;
      });
  if (const auto found = fault.take()) {
    throw InvalidArgument("Entry " + std::to_string(found->position) + " is at (" +
                          std::to_string(executor.read(rowOf + found->position)) + ", " +
                          std::to_string(executor.read(columnOf + found->position)) + "), outside a matrix of " +
                          std::to_string(rows) + " by " + std::to_string(columns) + ", counted from 0.");
  }
  sortByKey(executor, keys, sources, count, bits + bitsFor(rows));

  Array<int> ranks(executor, count + std::size_t{1});
  int* rank = ranks.data();
  forEach(
      executor, count + 1, TRIGON_LAMBDA(int k) { rank[k] = k < count && (k == 0 || keys[k] != keys[k - 1]); });
  exclusiveScan(executor, rank, ranks.size());
  const int entries = ranks.read(count);
  int* offsets = merged.offsets.reserve(executor, rows + std::size_t{1});
  int* mergedColumns = merged.columns.reserve(executor, entries);
  int* start = merged.start.reserve(executor, entries + std::size_t{1});
  forEach(
      executor, std::max(rows, count) + 1, TRIGON_LAMBDA(int k) {
        if (k <= rows) offsets[k] = rank[lowerBound(keys, 0, count, static_cast<std::uint64_t>(k) << bits)];
        if (k == count) start[entries] = count;
        if (k >= count || rank[k + 1] == rank[k]) return;
        start[rank[k]] = k;
        mergedColumns[rank[k]] = columnOf[sources[k]];
      });
  return merged;
}

template <class T>
void checkIndices(const Executor& executor, const SparseRows<T>& a, int columns) {
  FirstFault fault(executor);
  const auto report = fault.reporter();
  forEach(
      executor, a.rows, TRIGON_LAMBDA(int row) {
        const std::int64_t begin = a.offsets[row];
        const std::int64_t end = a.offsets[row + 1];
        if (begin < 0 || end < begin || end > a.entries || (row == 0 && begin != 0) ||
            (row == a.rows - 1 && end != a.entries)) {
          return report(0, row);
        }
        for (std::int64_t k = begin; k < end; ++k) {
          if (a.columns[k] < 0 || a.columns[k] >= columns) report(1, row);
        }
      });
  if (const auto found = fault.take()) {
    Failure{Failure::Kind::invalidArgument,
            found->kind == 0
                ? "The row offsets must rise from 0 to the number of entries, and do not at row {row}."
                : "Row {row} has an index outside the " + std::to_string(columns) + " columns, counted from 0.",
            found->position}
        .raise();
  }
}

template <class T>
Array<int> expandRows(const Executor& executor, const SparseRows<T>& a) {
  Array<int> result(executor, a.entries);
  int* rows = result.data();
  forEach(
      executor, a.rows, TRIGON_LAMBDA(int row) {
        for (std::int64_t k = a.offsets[row]; k < a.offsets[row + 1]; ++k) rows[k] = row;
      });
  return result;
}

template <class T>
int assembleRows(const Executor& executor, const TripletView<T>& triplets, int columns, bool conjugated,
                 const CsrOutput<T>& result) {
  const MergedPattern merged = mergePositions(executor, static_cast<int>(triplets.entries), triplets.rows,
                                              triplets.columns, result.rows, columns);
  const auto entries = static_cast<int>(merged.columns.size());
  Array<T> values(executor, entries);
  T* sums = values.data();
  const int* start = merged.start.data();
  const int* sources = merged.sources.data();
  const T* given = triplets.values;
  forEach(
      executor, entries, TRIGON_LAMBDA(int k) {
        T sum = given[sources[start[k]]];
        for (int s = start[k] + 1; s < start[k + 1]; ++s) sum += given[sources[s]];
        sums[k] = conjugated ? conjugate(sum) : sum;
      });
  executor.copy(result.offsets, result.memory, merged.offsets.data(), executor.memory(), merged.offsets.bytes());
  executor.copy(result.columns, result.memory, merged.columns.data(), executor.memory(), merged.columns.bytes());
  executor.copy(result.values, result.memory, sums, executor.memory(), values.bytes());
  return entries;
}

#define INSTANTIATE(T)                                                    \
  template void checkIndices(const Executor&, const SparseRows<T>&, int); \
  template Array<int> expandRows(const Executor&, const SparseRows<T>&);  \
  template int assembleRows(const Executor&, const TripletView<T>&, int, bool, const CsrOutput<T>&);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
