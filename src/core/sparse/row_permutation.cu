#include "runtime/algorithms.hpp"
#include "runtime/for_each.cuh"
#include "runtime/staging.hpp"
#include "sparse/row_permutation.hpp"

namespace Trigon::core {
namespace {

Pattern permute(const InputPattern& input, bool wholePattern, const int* rows) {
  const Executor& executor = *input.pattern.executor;
  const int n = input.pattern.rows;
  const int* offsets = (wholePattern ? input.pattern.offsets : input.offsets()).data();
  const Array<int>& stored = wholePattern ? input.pattern.columns : input.columns();
  Array<int> startArray(executor, n + std::size_t{1});
  Array<int> columnArray(executor, stored.size());
  int* starts = startArray.data();
  int* columns = columnArray.data();
  const int* from = stored.data();
  forEach(
      executor, n + 1, TRIGON_LAMBDA(int i) { starts[i] = i < n ? offsets[rows[i] + 1] - offsets[rows[i]] : 0; });
  exclusiveScan(executor, starts, startArray.size());
  const auto entries = static_cast<int>(stored.size());
  forEach(
      executor, entries, TRIGON_LAMBDA(int k) {
        const int i = rowOf(starts, n, k);
        columns[k] = from[offsets[rows[i]] + (k - starts[i])];
      });
  return readPattern(executor, {n, entries, starts, columns, executor.memory()}).pattern;
}

Array<int> findSources(const Pattern& given, const Pattern& permuted, const int* rows) {
  Array<int> result(*given.executor, permuted.entries());
  int* sources = result.data();
  const int* givenOffsets = given.offsets.data();
  const int* givenColumns = given.columns.data();
  const int* columns = permuted.columns.data();
  const int* mirror = permuted.mirror.data();
  forEach(
      *given.executor, permuted.entries(), TRIGON_LAMBDA(int k) {
        const int row = rows[columns[mirror[k]]];
        const int found = lowerBound(givenColumns, givenOffsets[row], givenOffsets[row + 1], columns[k]);
        sources[k] = found < givenOffsets[row + 1] && givenColumns[found] == columns[k] ? found : -1;
      });
  return result;
}

}  // namespace

template <class T>
RowPermutation<T>::RowPermutation(const Matrix<T>& matrix, const std::vector<int>& rows, bool wholePattern)
    : rows_(matrix.executor(), rows) {
  pattern_ = permute(matrix.input(), wholePattern, rows_.data());
  sources_ = findSources(matrix.pattern(), pattern_, rows_.data());
}

template <class T>
std::int64_t RowPermutation<T>::bytes() const {
  return static_cast<std::int64_t>(3 * (rows_.bytes() + sources_.bytes()));
}

template <class T>
DenseView<T> RowPermutation<T>::work(int columns) const {
  return vectorsIn(*pattern_.executor, work_, pattern_.rows, columns);
}

template <class T>
void RowPermutation<T>::apply(DenseView<const T> from, DenseView<T> to, bool back) const {
  const int* rows = rows_.data();
  forEach(
      *pattern_.executor, pattern_.rows, TRIGON_LAMBDA(int i) {
        for (int c = 0; c < to.columns; ++c)
          to.data[c * to.stride + (back ? rows[i] : i)] = from.data[c * from.stride + (back ? i : rows[i])];
      });
}

#define INSTANTIATE(T) template class RowPermutation<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
