// Operations on compressed rows in an executor's memory.
#pragma once

#include "Trigon/core/algebra.hpp"
#include "algebra/totals.hpp"
#include "sparse/input_pattern.hpp"

namespace Trigon::core {

/// Rows that get a thread block each, so that a dense row is not left to a few lanes. None, if they are not known.
struct LongRows {
  const int* rows = nullptr;
  int count = 0;
  const int* offsets = nullptr;
  int above = 0;

  TRIGON_HOST_DEVICE bool has(std::int64_t row) const { return count > 0 && offsets[row + 1] - offsets[row] > above; }
};

/// Any shape, sorted or not.
template <class T>
struct SparseRows {
  int rows = 0;
  std::int64_t entries = 0;
  OffsetReader offsets{};
  const int* columns = nullptr;
  const T* values = nullptr;
  LongRows longRows;
};

template <class T>
SparseRows<T> rowsOf(const Pattern& pattern, const T* values) {
  return {
      pattern.rows,
      pattern.entries(),
      {pattern.offsets.data(), sizeof(int)},
      pattern.columns.data(),
      values,
      {pattern.longRows.data(), static_cast<int>(pattern.longRows.size()), pattern.offsets.data(), pattern.longRow}};
}

/// The caller's matrix where an executor can read it: in place if it can be, unless `keep` asks for a copy.
template <class T>
class StagedRows {
 public:
  StagedRows() = default;
  StagedRows(const Executor& executor, const PatternView& pattern, const void* values, bool keep = false);

  const SparseRows<T>& view() const { return view_; }

 private:
  Array<char> offsets_;
  Array<int> columns_;
  Array<T> values_;
  SparseRows<T> view_;
};

/// y = alpha A x + beta y. With beta = 0, y is not read. Does not wait for the device.
template <class T>
void multiply(Totals& totals, T alpha, const SparseRows<T>& a, DenseView<const T> x, T beta, DenseView<T> y);

/// The values of A^H, which has the same pattern.
template <class T>
void adjointValues(const Pattern& pattern, const T* values, T* adjoint);

template <class T>
void extractDiagonal(const Executor& executor, const SparseRows<T>& a, T* diagonal);

/// Throws InvalidArgument unless the offsets rise from 0 to the number of entries and every column is below `columns`.
template <class T>
void checkIndices(const Executor& executor, const SparseRows<T>& a, int columns);

/// The row of each entry.
template <class T>
Array<int> expandRows(const Executor& executor, const SparseRows<T>& a);

/// Compressed rows without repeats. The positions that entry k stands for are sources[start[k]] up to
/// sources[start[k + 1]], ascending.
struct MergedPattern {
  Array<int> offsets, columns, start, sources;
};

/// Throws InvalidArgument for a position outside the matrix.
MergedPattern mergePositions(const Executor& executor, int count, const int* rowOf, const int* columnOf, int rows,
                             int columns);

/// Sorts and merges triplets, whose arrays are in the executor's memory. Returns the number of entries.
template <class T>
int assembleRows(const Executor& executor, const TripletView<T>& triplets, int columns, bool conjugated,
                 const CsrOutput<T>& result);

}  // namespace Trigon::core
