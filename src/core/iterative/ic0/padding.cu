#include "iterative/ic0/padding.hpp"

#include "runtime/algorithms.hpp"
#include "runtime/for_each.cuh"
#include "runtime/type_map.hpp"

namespace Trigon::core {
namespace {

enum Filler { zero = -1, one = -2 };

void pad(const Pattern& given, const Nodes::View nodes, Padding& padding) {
  const Executor& executor = *given.executor;
  Pattern& pattern = padding.pattern;
  const int rows = pattern.rows;
  const int size = nodes.size;
  const int* givenOffsets = given.offsets.data();
  const int* givenColumns = given.columns.data();
  int* offsets = pattern.offsets.reserve(executor, rows + std::size_t{1});
  forEach(
      executor, rows + 1, TRIGON_LAMBDA(int row) {
        int length = 0;
        const int first = nodes.firstRow(row / size);
        for (int k = givenOffsets[first]; row < rows && k < givenOffsets[first + 1]; length += size)
          k += nodes.rows(nodes.of(givenColumns[k]));
        offsets[row] = length;
      });
  exclusiveScan(executor, offsets, pattern.offsets.size());

  int* columns = pattern.columns.reserve(executor, pattern.offsets.read(rows));
  int* sources = padding.sources.reserve(executor, pattern.entries());
  int* diagonal = pattern.diagonal.reserve(executor, rows);
  int* givenRows = padding.givenRows.reserve(executor, rows);
  forEach(
      executor, rows, TRIGON_LAMBDA(int row) {
        const bool real = row % size < nodes.rows(row / size);
        const int model = nodes.firstRow(row / size) + (real ? row % size : 0);
        givenRows[row] = real ? model : -1;
        for (int at = offsets[row], k = givenOffsets[model]; at < offsets[row + 1];) {
          const int other = nodes.of(givenColumns[k]);
          const int width = nodes.rows(other);
          for (int j = 0; j < size; ++j, ++at) {
            columns[at] = other * size + j;
            if (columns[at] == row) diagonal[row] = at;
            sources[at] = real && j < width ? k + j : columns[at] == row ? one : zero;
          }
          k += width;
        }
      });
}

}  // namespace

Padding::Padding(const Pattern& given, const Nodes& nodes) : pattern{given.executor, nodes.count * nodes.size} {
  pad(given, nodes.view(), *this);
}

template <class T>
void Padding::padValues(const Executor& executor, const T* given, T* padded) const {
  const int* source = sources.data();
  forEach(
      executor, pattern.entries(),
      TRIGON_LAMBDA(int k) { padded[k] = source[k] >= 0 ? given[source[k]] : T(source[k] == one ? 1 : 0); });
}

template <class T>
void Padding::move(const Executor& executor, DenseView<const T> from, DenseView<T> to, bool back) const {
  const int* rows = givenRows.data();
  forEach(
      executor, pattern.rows, TRIGON_LAMBDA(int i) {
        for (int c = 0; c < to.columns; ++c) {
          if (!back) to.data[c * to.stride + i] = rows[i] < 0 ? T(0) : from.data[c * from.stride + rows[i]];
          if (back && rows[i] >= 0) to.data[c * to.stride + rows[i]] = from.data[c * from.stride + i];
        }
      });
}

void Padding::translate(Array<int>& rows) const {
  int* row = rows.data();
  const int* given = givenRows.data();
  forEach(
      *pattern.executor, pattern.rows, TRIGON_LAMBDA(int i) { row[i] = given[row[i]]; });
}

std::int64_t Padding::bytes() const { return static_cast<std::int64_t>(3 * givenRows.bytes() + 2 * sources.bytes()); }

#define INSTANTIATE(T)                                                   \
  template void Padding::padValues(const Executor&, const T*, T*) const; \
  template void Padding::move(const Executor&, DenseView<const T>, DenseView<T>, bool) const;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
