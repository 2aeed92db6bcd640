#include "engine/inverse.hpp"

#include "algebra/vectors.hpp"
#include "runtime/staging.hpp"

namespace Trigon::core {

template <class T>
void applyInverse(Engine<T>& engine, const HermitianMatrix<T>& matrix, DenseView<const T> b, DenseView<T> x,
                  bool adjoint) {
  const Executor& executor = matrix.executor();
  const BoundaryRows<T>* boundary = matrix.boundary();
  if (boundary != nullptr && !adjoint) {
    if (b.data != x.data) copyColumns(executor, x, b);
    boundary->eliminate(x);
    b = x.readOnly();
  }
  if (matrix.powers() != nullptr) {
    scaleRows(executor, matrix.powers(), 1, 1, b, x);
    b = x.readOnly();
  }
  engine.solve(b, x);
  if (matrix.powers() != nullptr) scaleRows(executor, matrix.powers(), 1, 1, x.readOnly(), x);
  if (boundary != nullptr) boundary->complete(x, adjoint);
}

#define INSTANTIATE(T) \
  template void applyInverse(Engine<T>&, const HermitianMatrix<T>&, DenseView<const T>, DenseView<T>, bool);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
