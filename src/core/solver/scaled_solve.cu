#include "runtime/for_each.cuh"
#include "runtime/scalar.hpp"
#include "runtime/staging.hpp"
#include "solver/scaled_solve.hpp"

namespace Trigon::core {
namespace {

/// y = alpha x + beta y, or the same with conj(x). With beta = 0, y is not read.
template <class T>
void combine(const Executor& executor, T alpha, DenseView<const T> x, bool conjugated, T beta, DenseView<T> y) {
  forEach(
      executor, std::int64_t{x.rows} * x.columns, TRIGON_LAMBDA(std::int64_t k) {
        const std::int64_t column = k / x.rows;
        const std::int64_t row = k - column * x.rows;
        const T value = x.data[column * x.stride + row];
        T& target = y.data[column * y.stride + row];
        const T scaled = alpha == T(0) ? T(0) : alpha * (conjugated ? conjugate(value) : value);
        target = beta == T(0) ? scaled : scaled + beta * target;
      });
}

}  // namespace

template <class T>
void ScaledSolve<T>::operator()(const Executor& executor, const Inner& inner, DenseView<const T> b, DenseView<T> x,
                                Mode mode, T alpha, T beta) {
  // The transpose is the conjugate of the adjoint: x = conj(M^-H conj(b)).
  const bool conjugated = isComplex<T> && mode == Mode::transpose;
  const bool xInPlace = usableInPlace<T>(executor, x.data, x.memory);
  const auto work = [&] { return vectorsIn(executor, work_, x.rows, x.columns); };

  if (!usableInPlace<T>(executor, b.data, b.memory) || (xInPlace && overlapInPart(b, x.readOnly()))) {
    copyColumns(executor, work(), b);
    b = work().readOnly();
  }
  if (conjugated) {
    combine(executor, T(1), b, true, T(0), work());
    b = work().readOnly();
  }

  const DenseView<T> solution = xInPlace && beta == T(0) && !inner.mayThrow ? x : work();
  inner.solve(b, solution);

  DenseView<T> result = solution;
  if (beta != T(0)) {
    result = xInPlace ? x : vectorsIn(executor, stagedX_, x.rows, x.columns);
    if (!xInPlace) copyColumns(executor, result, x);
  }
  if (conjugated || alpha != T(1) || beta != T(0)) {
    combine(executor, alpha, solution.readOnly(), conjugated, beta, result);
  }
  if (result.data != x.data) copyColumns(executor, x, result);
}

#define INSTANTIATE(T) template class ScaledSolve<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
