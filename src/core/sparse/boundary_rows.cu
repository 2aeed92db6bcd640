#include "runtime/for_each.cuh"
#include "runtime/scalar.hpp"
#include "sparse/boundary_rows.hpp"

namespace Trigon::core {
namespace {

template <class T, bool adjoint>
struct SubtractCoupling {
  const int* offsets;
  const int* columns;
  const int* mirror;
  const int* diagonal;
  const T* values;
  const T* coupling;
  const char* marks;
  DenseView<T> x;

  // The rows that change are never among those that are read, so this works in place.
  TRIGON_HOST_DEVICE void operator()(int row) const {
    if ((marks[row] != 0) == adjoint) return;
    for (int c = 0; c < x.columns; ++c) {
      T* column = x.data + c * x.stride;
      T sum(0);
      for (int k = offsets[row]; k < offsets[row + 1]; ++k) {
        const T value = adjoint ? conjugate(coupling[mirror[k]]) : coupling[k];
        if (value != T(0)) sum += value * (column[columns[k]] / realPart(values[diagonal[adjoint ? row : columns[k]]]));
      }
      column[row] -= sum;
    }
  }
};

template <bool adjoint, class T>
void subtractCoupling(const BoundaryRows<T>& boundary, const Pattern& pattern, const T* values, DenseView<T> x) {
  forEach(*pattern.executor, pattern.rows,
          SubtractCoupling<T, adjoint>{pattern.offsets.data(), pattern.columns.data(), pattern.mirror.data(),
                                       pattern.diagonal.data(), values, boundary.coupling.data(),
                                       (adjoint ? boundary.interior : boundary.coupled).data(), x});
}

}  // namespace

template <class T>
void BoundaryRows<T>::find(const Pattern& pattern, const T* input) {
  const Executor& executor = *pattern.executor;
  char* marks = interior.reserve(executor, pattern.rows);
  coupled.reserve(executor, pattern.rows);
  coupling.reserve(executor, pattern.entries());
  interior.fillBytes(0);
  coupled.fillBytes(0);
  const int* offsets = pattern.offsets.data();
  const int* diagonal = pattern.diagonal.data();
  forEach(
      executor, pattern.rows, TRIGON_LAMBDA(int row) {
        for (int k = offsets[row]; k < offsets[row + 1] && marks[row] == 0; ++k) {
          marks[row] = k != diagonal[row] && input[k] != T(0);
        }
      });
}

template <class T>
void BoundaryRows<T>::eliminate(const Pattern& pattern, const T* values, DenseView<T> b) const {
  subtractCoupling<false>(*this, pattern, values, b);
}

template <class T>
void BoundaryRows<T>::substituteAdjoint(const Pattern& pattern, const T* values, DenseView<T> x) const {
  subtractCoupling<true>(*this, pattern, values, x);
}

#define INSTANTIATE(T) template struct BoundaryRows<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
