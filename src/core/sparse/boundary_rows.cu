#include "runtime/for_each.cuh"
#include "runtime/scalar.hpp"
#include "sparse/boundary_rows.hpp"

namespace Trigon::core {
namespace {

enum Finding { lower, upper };

/// What the loops below read. The rows that each changes are never among those that it reads, so they work in place.
template <class T>
struct Rows {
  const int* offsets;
  const int* columns;
  const int* mirror;
  const int* diagonal;
  const T* values;

  explicit Rows(const Matrix<T>& matrix)
      : offsets(matrix.pattern().offsets.data()),
        columns(matrix.pattern().columns.data()),
        mirror(matrix.pattern().mirror.data()),
        diagonal(matrix.pattern().diagonal.data()),
        values(matrix.values()) {}

  TRIGON_HOST_DEVICE bool hasValue(int begin, int end) const {
    while (begin < end && values[begin] == T(0)) ++begin;
    return begin < end;
  }

  TRIGON_HOST_DEVICE T pivot(int row) const { return values[diagonal[row]] == T(0) ? T(1) : values[diagonal[row]]; }
};

}  // namespace

template <class T>
Sides BoundaryRows<T>::find() {
  const Executor& executor = matrix_.executor();
  const Pattern& pattern = matrix_.pattern();
  const Rows<T> a(matrix_);
  char* marks = marks_.reserve(executor, pattern.rows);
  char* coupled = coupled_.reserve(executor, pattern.rows);
  coupled_.fillBytes(0);
  const auto report = matrix_.fault().reporter();
  forEach(
      executor, pattern.rows, TRIGON_LAMBDA(int row) {
        const bool left = a.hasValue(a.offsets[row], a.diagonal[row]);
        const bool right = a.hasValue(a.diagonal[row] + 1, a.offsets[row + 1]);
        if (left) report.mark(lower);
        if (right) report.mark(upper);
        marks[row] = !left && !right;
        for (int k = a.offsets[row]; !left && !right && k < a.offsets[row + 1]; ++k) {
          if (k != a.diagonal[row] && a.values[a.mirror[k]] != T(0)) coupled[a.columns[k]] = 1;
        }
      });
  const FirstFault::Findings found = matrix_.fault().takeAll();
  return {found.has(lower), found.has(upper)};
}

template <class T>
void BoundaryRows<T>::eliminate(DenseView<T> b) const {
  const Rows<T> a(matrix_);
  const char* marks = marks_.data();
  const char* coupled = coupled_.data();
  forEach(
      matrix_.executor(), b.rows, TRIGON_LAMBDA(int row) {
        for (int c = 0; coupled[row] && c < b.columns; ++c) {
          T* column = b.data + c * b.stride;
          T sum(0);
          for (int k = a.offsets[row]; k < a.offsets[row + 1]; ++k) {
            const int other = a.columns[k];
            if (marks[other] && a.values[k] != T(0)) sum += a.values[k] * (column[other] / a.pivot(other));
          }
          column[row] -= sum;
        }
      });
}

template <class T>
void BoundaryRows<T>::complete(DenseView<T> x, bool adjoint) const {
  const Rows<T> a(matrix_);
  const char* marks = marks_.data();
  const bool positive = positive_;
  forEach(
      matrix_.executor(), x.rows, TRIGON_LAMBDA(int row) {
        for (int c = 0; marks[row] && c < x.columns; ++c) {
          T* column = x.data + c * x.stride;
          const T pivot = adjoint ? conjugate(a.pivot(row)) : a.pivot(row);
          T sum(0);
          for (int k = a.offsets[row]; adjoint && k < a.offsets[row + 1]; ++k) {
            const T value = a.values[a.mirror[k]];
            if (k != a.diagonal[row] && value != T(0)) sum += conjugate(value) * column[a.columns[k]];
          }
          column[row] = column[row] / (pivot / standIn(pivot, positive)) - sum / pivot;
        }
      });
}

#define INSTANTIATE(T) template class BoundaryRows<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
