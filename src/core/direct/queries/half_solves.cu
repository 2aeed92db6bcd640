#include "algebra/vectors.hpp"
#include "direct/queries/half_solves.hpp"
#include "runtime/for_each.cuh"
#include "runtime/staging.hpp"

namespace Trigon::core {
namespace {

/// Between the caller's vectors and the forward solve's result.
template <class T>
struct Exchange {
  SolveArguments<T> a;
  bool in;

  TRIGON_HOST_DEVICE void operator()(std::int64_t k) const {
    const std::int64_t row = k / a.width;
    const std::int64_t c = k % a.width;
    if (in) a.forward[k] = c < a.count ? arrived(a.b[c * a.bStride + row]) : T(0);
    if (!in && c < a.count) a.x[c * a.xStride + row] = a.forward[k];
  }
};

}  // namespace

template <class T>
void solveHalf(FactorArrays<T>& factor, DenseView<const T> b, DenseView<T> x, bool backward) {
  const Executor& executor = factor.executor();
  const FactorPlan& plan = factor.plan();
  for (int first = 0; first < b.columns; first += solveWidth<T>) {
    const SolveArguments<T> arguments =
        factor.startSolve(someColumns(b, first, solveWidth<T>), someColumns(x, first, solveWidth<T>), 0);
    const std::int64_t size = std::int64_t{b.rows} * arguments.width;
    if (backward) forEach(executor, size, Exchange<T>{arguments, true});
    for (const Launch& launch : halfOf(plan.solveLaunches, plan.blockRows, backward)) factor.launch(arguments, launch);
    if (!backward) forEach(executor, size, Exchange<T>{arguments, false});
  }
  if (backward && factor.form() == Form::symmetric) evaluate<T>(executor, Formula::conjugate, {}, x.readOnly(), {}, x);
}

#define INSTANTIATE(T) template void solveHalf(FactorArrays<T>&, DenseView<const T>, DenseView<T>, bool);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
