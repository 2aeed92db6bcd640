#include "direct/multifrontal.hpp"

#include <algorithm>

#include "algebra/matrices.hpp"
#include "algebra/vectors.hpp"
#include "runtime/memory.hpp"

namespace Trigon::core {
namespace {

// Scalars at the start of the solve's work vectors, which hold its tickets so that one fill resets everything.
constexpr std::size_t ticketRoom = 32;

}  // namespace

template <class T>
Multifrontal<T>::Multifrontal(const FactorPlan& plan, const PreparedMatrix<T>& matrix, const Options& /*options*/,
                              Statistics& statistics)
    : plan_(&plan),
      matrix_(matrix),
      executor_(matrix.executor()),
      statistics_(statistics),
      rows_(matrix.pattern().rows) {
  follow(plan);
}

template <class T>
void Multifrontal<T>::follow(const FactorPlan& plan) {
  plan_ = &plan;
  arena_ = {};
  // The safeguards keep two vectors, or three.
  statistics_.peakBytes = matrix_.bytes() + plan.bytes() + numericBytes() + (pivoted() ? 3 : 2) * rows_ * sizeof(T);
}

template <class T>
std::size_t Multifrontal<T>::counterCount() const {
  return sides() * (plan_->blockRows + plan_->fronts.size()) + (sides() - 1) * plan_->blockRows + plan_->factorLaunches;
}

template <class T>
std::size_t Multifrontal<T>::solveWorkSize(int width) const {
  return ticketRoom + (2 * rows_ + plan_->updateRows.size()) * width;
}

template <class T>
std::size_t Multifrontal<T>::arenaSize() const {
  return roundUp(std::max<std::size_t>(plan_->arenaSize, plan_->factorSize + solveWorkSize(1)), 16);
}

template <class T>
std::int64_t Multifrontal<T>::numericBytes() const {
  const std::size_t scalars = sides() * (arenaSize() + rows_ + 1) + (sides() - 1) * matrix_.pattern().entries();
  const std::size_t pivoting = pivoted() ? plan_->blockRows * sizeof(PivotMasks) + rows_ * sizeof(PivotRecord) : 0;
  return static_cast<std::int64_t>(scalars * sizeof(T) + 2 * rows_ * sizeof(RealOf<T>) + counterCount() * sizeof(int) +
                                   pivoting);
}

template <class T>
void Multifrontal<T>::allocate() {
  if (arena_.empty()) requireFreeMemory(executor_, numericBytes(), "The factorization");
  arena_.reserve(executor_, sides() * arenaSize());
  pivots_.reserve(executor_, 2 * rows_);
  counters_.reserve(executor_, counterCount());
  if (!pivoted()) return;
  masks_.reserve(executor_, plan_->blockRows);
  records_.reserve(executor_, rows_);
}

template <class T>
T* Multifrontal<T>::border(int side) {
  if (borders_.empty()) {
    borders_.reserve(executor_, sides() * (rows_ + 1));
    borders_.fillBytes(0);
  }
  return borders_.data() + side * (rows_ + 1);
}

template <class T>
FactorArguments<T> Multifrontal<T>::argumentsOf(int side) {
  const FactorPlan& plan = *plan_;
  const auto progress = [&](int of) {
    return counters_.data() + plan.factorLaunches + of % sides() * (plan.blockRows + plan.fronts.size());
  };
  return {plan.fronts.data(),
          plan.segmentStart.data(),
          plan.segments.data(),
          plan.entryStart.data(),
          plan.entries.data(),
          side == 0 ? matrix_.values() : adjoint_.data(),
          border(side) + rows_ + 1,
          arena(side),
          pivots_.data(),
          pivots_.data() + rows_,
          progress(side),
          progress(side) + plan.blockRows,
          counters_.data(),
          matrix_.form(),
          side,
          arena(side + 1),
          progress(side + 1),
          progress(side + 1) + plan.blockRows,
          progress(1) + plan.blockRows + plan.fronts.size(),
          masks_.data(),
          records_.data(),
          leastPivot_};
}

template <class T>
void Multifrontal<T>::factor() {
  allocate();
  counters_.fillBytes(0);
  if (const Pattern& pattern = matrix_.pattern(); sides() == 2) {
    adjointValues(pattern, matrix_.values(), adjoint_.reserve(executor_, pattern.entries()));
  }
  const BothSides<T> arguments{{argumentsOf(0), argumentsOf(sides() - 1)}};
  (executor_.onGpu() ? GpuTasks<T>::factor : HostTasks<T>::factor)(executor_, *plan_, arguments);
}

template <class T>
Pivots<T> Multifrontal<T>::pivots() const {
  return {pivots_.data(), plan_->order.data(),   pivots_.data() + rows_,
          arena_.data(),  plan_->corners.data(), static_cast<int>(plan_->corners.size())};
}

template <class T>
void Multifrontal<T>::solve(DenseView<const T> b, DenseView<T> x) {
  runSolve(b, x, 0);
  if (matrix_.form() == Form::symmetric) evaluate<T>(executor_, Formula::conjugate, {}, x.readOnly(), {}, x);
}

template <class T>
void Multifrontal<T>::solveAdjoint(DenseView<const T> b, DenseView<T> x) {
  if (matrix_.form() == Form::symmetric) {
    evaluate<T>(executor_, Formula::conjugate, {}, b, {}, x);
    b = x.readOnly();
  }
  runSolve(b, x, 1);
}

template <class T>
void Multifrontal<T>::runSolve(DenseView<const T> b, DenseView<T> x, int forwardSide) {
  const FactorPlan& plan = *plan_;
  for (int first = 0; first < b.columns; first += solveWidth<T>) {
    const int count = std::min(solveWidth<T>, b.columns - first);
    const int width = executor_.onGpu() ? GpuTasks<T>::workWidth(count) : count;
    const bool fits = plan.factorSize + solveWorkSize(width) <= arenaSize();
    T* work = fits ? arena_.data() + plan.factorSize : wideWork_.reserve(executor_, solveWorkSize(width));
    executor_.fillBytes(work, pendingByte, solveWorkSize(width) * sizeof(T));
    T* vectors = work + ticketRoom;
    const SolveArguments<T> arguments{plan.segments.data(),
                                      plan.updateRows.data(),
                                      plan.order.data(),
                                      {arena(forwardSide), arena(forwardSide + 1)},
                                      b.data + first * b.stride,
                                      x.data + first * x.stride,
                                      b.stride,
                                      x.stride,
                                      count,
                                      width,
                                      vectors,
                                      vectors + rows_ * width,
                                      vectors + 2 * rows_ * width,
                                      reinterpret_cast<int*>(work),
                                      matrix_.form(),
                                      masks_.data()};
    (executor_.onGpu() ? GpuTasks<T>::solve : HostTasks<T>::solve)(executor_, plan, arguments);
  }
}

#define INSTANTIATE(T) template class Multifrontal<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
