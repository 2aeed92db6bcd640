#include "engine/inverse.hpp"

#include "algebra/vectors.hpp"
#include "runtime/staging.hpp"

namespace Trigon::core {

template <class T>
void applyInverse(Engine<T>& engine, const PreparedMatrix<T>& matrix, DenseView<const T> b, DenseView<T> x,
                  bool adjoint, Half half) {
  const Executor& executor = matrix.executor();
  const BoundaryRows<T>* boundary = matrix.boundary();
  const bool enters = half != Half::backward;
  if (enters && boundary != nullptr && !adjoint) {
    if (b.data != x.data) copyColumns(executor, x, b);
    boundary->eliminate(x);
    b = x.readOnly();
  }
  const int in = adjoint ? 1 : 0;
  if (enters && matrix.powers(in) != nullptr) {
    scaleRows(executor, matrix.powers(in), 1, 1, b, x);
    b = x.readOnly();
  }
  if (const RowPermutation<T>* permutation = matrix.permutation(); permutation == nullptr || !enters) {
    adjoint ? engine.solveAdjoint(b, x) : engine.solve(b, x);
  } else if (const DenseView<T> work = permutation->work(b.columns); adjoint) {
    engine.solveAdjoint(b, work);
    permutation->apply(work.readOnly(), x, true);
  } else {
    permutation->apply(b, work, false);
    engine.solve(work.readOnly(), x);
  }
  if (half == Half::forward) return;
  if (matrix.powers(in) != nullptr) scaleRows(executor, matrix.powers(1 - in), 1, 1, x.readOnly(), x);
  if (boundary != nullptr) boundary->complete(x, adjoint);
}

#define INSTANTIATE(T) \
  template void applyInverse(Engine<T>&, const PreparedMatrix<T>&, DenseView<const T>, DenseView<T>, bool, Half);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
