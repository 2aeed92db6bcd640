#include "algebra/row_product.cuh"
#include "runtime/for_each.cuh"
#include "runtime/staging.hpp"

namespace Trigon::core {
namespace {

/// The items are the rows of the first column, then those of the second, and so on.
template <class T>
struct BlockProduct {
  SparseRows<T> a;
  DenseView<const T> x;

  TRIGON_HOST_DEVICE std::int64_t columnOf(std::int64_t item) const { return item < a.rows ? 0 : item / a.rows; }

  TRIGON_HOST_DEVICE T operator()(std::int64_t item, const Lanes& lanes) const {
    const std::int64_t column = columnOf(item);
    return RowProduct<T>{a, x.data + column * x.stride}(item - column * a.rows, lanes);
  }
};

}  // namespace

template <class T>
StagedRows<T>::StagedRows(const Executor& executor, const PatternView& pattern, const void* values, bool keep) {
  checkSizes(pattern);
  if (pattern.entries > 0 && values == nullptr) throw InvalidArgument("The matrix's values are null.");
  if (pattern.rows == 0) return;
  const auto stage = [&](const void* data, std::size_t size, auto& buffer) -> decltype(std::as_const(buffer).data()) {
    if (!keep) return stageIn(executor, data, size, pattern.memory, buffer);
    executor.copy(buffer.reserve(executor, size), executor.memory(), data, pattern.memory,
                  size * sizeof(*buffer.data()));
    return buffer.data();
  };
  const int bytesEach = pattern.offsets.bytesEach();
  view_ = {pattern.rows,
           pattern.entries,
           {stage(pattern.offsets.data(), (pattern.rows + std::size_t{1}) * bytesEach, offsets_), bytesEach},
           stage(pattern.columns, pattern.entries, columns_),
           stage(values, pattern.entries, values_)};
}

template <class T>
void multiply(Totals& totals, T alpha, const SparseRows<T>& a, DenseView<const T> x, T beta, DenseView<T> y) {
  const BlockProduct<T> product{a, x};
  gatherAndReduce<1>(
      totals, {std::int64_t{a.rows} * x.columns, itemsOf(a).logLanes}, product,
      TRIGON_LAMBDA(std::int64_t item, T sum, Sums<1>&) {
        const std::int64_t column = product.columnOf(item);
        T& target = y.data[column * y.stride + (item - column * product.a.rows)];
        target = beta == T(0) ? alpha * sum : alpha * sum + beta * target;
      });
}

template <class T>
void adjointValues(const Pattern& pattern, const T* values, T* adjoint) {
  const int* mirror = pattern.mirror.data();
  forEach(
      *pattern.executor, pattern.entries(), TRIGON_LAMBDA(int k) { adjoint[k] = conjugate(values[mirror[k]]); });
}

template <class T>
void extractDiagonal(const Executor& executor, const SparseRows<T>& a, T* diagonal) {
  forEach(
      executor, a.rows, TRIGON_LAMBDA(int row) {
        T sum(0);
        for (std::int64_t k = a.offsets[row]; k < a.offsets[row + 1]; ++k) {
          if (a.columns[k] == row) sum += a.values[k];
        }
        diagonal[row] = sum;
      });
}

#define INSTANTIATE(T)                                                                           \
  template class StagedRows<T>;                                                                  \
  template void multiply(Totals&, T, const SparseRows<T>&, DenseView<const T>, T, DenseView<T>); \
  template void adjointValues(const Pattern&, const T*, T*);                                     \
  template void extractDiagonal(const Executor&, const SparseRows<T>&, T*);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
