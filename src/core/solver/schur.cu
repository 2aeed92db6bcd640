#include "algebra/vectors.hpp"
#include "runtime/for_each.cuh"
#include "solver/schur.hpp"

namespace Trigon::core {
namespace {

template <class T>
struct Parts {
  const int *offsets, *columns, *mirror, *rows, *places;
  const T* values;

  Parts(const Matrix<T>& whole, const Partition& partition)
      : offsets(whole.pattern().offsets.data()),
        columns(whole.pattern().columns.data()),
        mirror(whole.pattern().mirror.data()),
        rows(partition.rows.data()),
        places(partition.places.data()),
        values(whole.values()) {}

  /// A row's product with x, in the Schur columns or in the others.
  TRIGON_HOST_DEVICE T product(int row, bool schur, const T* x) const {
    T sum(0);
    for (int k = offsets[row]; k < offsets[row + 1]; ++k) {
      if ((places[columns[k]] >= 0) == schur) sum += values[k] * x[columns[k]];
    }
    return sum;
  }
};

}  // namespace

template <class T>
const T* SchurParts<T>::load(const void* values, Memory memory, const PatternView* pattern) {
  whole_.load(values, memory, pattern);
  const Parts<T> a(whole_, partition_);
  const int entries = static_cast<int>(partition_.sources.size());
  const int* sources = partition_.sources.data();
  T* interior = interior_.reserve(executor_, entries);
  forEach(
      executor_, entries,
      TRIGON_LAMBDA(int k) { interior[k] = a.places[a.columns[sources[k]]] >= 0 ? T(1) : a.values[sources[k]]; });
  const int count = static_cast<int>(partition_.marginSources.size());
  const int* marginSources = partition_.marginSources.data();
  T* margin = margin_.reserve(executor_, std::size_t{2} * count);
  forEach(
      executor_, count, TRIGON_LAMBDA(int k) {
        margin[k] = a.values[marginSources[k]];
        margin[std::ptrdiff_t{count} + k] = conjugate(a.values[a.mirror[marginSources[k]]]);
      });
  return interior;
}

template <class T>
void SchurParts<T>::subtractFromSchurRows(DenseView<const T> y, DenseView<T> x) const {
  const Parts<T> a(whole_, partition_);
  const int count = rows();
  forEach(
      executor_, std::int64_t{count} * x.columns, TRIGON_LAMBDA(std::int64_t k) {
        const int row = a.rows[k % count];
        x.data[k / count * x.stride + row] -= a.product(row, false, y.data + k / count * y.stride);
      });
}

template <class T>
void SchurParts<T>::subtractFromInterior(DenseView<const T> x, DenseView<T> b) const {
  const Parts<T> a(whole_, partition_);
  forEach(
      executor_, std::int64_t{x.rows} * x.columns, TRIGON_LAMBDA(std::int64_t k) {
        const auto row = static_cast<int>(k % x.rows);
        const T* column = x.data + k / x.rows * x.stride;
        T& target = b.data[k / x.rows * b.stride + row];
        target = a.places[row] >= 0 ? column[row] : target - a.product(row, true, column);
      });
}

template <class T>
void SchurParts<T>::addCorner(DenseView<T> complement) const {
  const Parts<T> a(whole_, partition_);
  forEach(
      executor_, rows(), TRIGON_LAMBDA(int r) {
        for (int k = a.offsets[a.rows[r]]; k < a.offsets[a.rows[r] + 1]; ++k) {
          if (const int c = a.places[a.columns[k]]; c >= 0) complement.data[c * complement.stride + r] += a.values[k];
        }
      });
}

template <class T>
void SchurParts<T>::readColumns(int first, DenseView<T> columns) const {
  const Parts<T> a(whole_, partition_);
  evaluate<T>(executor_, Formula::constant, T(0), {}, {}, columns);
  forEach(
      executor_, columns.columns, TRIGON_LAMBDA(int c) {
        const int row = a.rows[first + c];
        for (int k = a.offsets[row]; k < a.offsets[row + 1]; ++k)
          columns.data[c * columns.stride + a.columns[k]] = a.values[a.mirror[k]];
      });
}

template <class T>
void SchurParts<T>::pickSchurRows(DenseView<const T> x, DenseView<T> picked) const {
  const int* rows = partition_.rows.data();
  forEach(
      executor_, std::int64_t{picked.rows} * picked.columns, TRIGON_LAMBDA(std::int64_t k) {
        const std::int64_t c = k / picked.rows;
        picked.data[c * picked.stride + k % picked.rows] = x.data[c * x.stride + rows[k % picked.rows]];
      });
}

#define INSTANTIATE(T) template class SchurParts<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
