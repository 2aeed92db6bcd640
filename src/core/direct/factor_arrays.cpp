#include "direct/factor_arrays.hpp"

#include "runtime/memory.hpp"

namespace Trigon::core {

template <class T>
std::size_t FactorArrays<T>::counterCount() const {
  return sides() * (plan_.blockRows + plan_.fronts.size()) + (sides() - 1) * plan_.blockRows + plan_.factorLaunches;
}

template <class T>
int* FactorArrays<T>::progress(int side) {
  return counters_.data() + plan_.factorLaunches + side % sides() * (plan_.blockRows + plan_.fronts.size());
}

template <class T>
std::int64_t FactorArrays<T>::bytes() const {
  const std::size_t perRow =
      sizeof(RealOf<T>) +
      (form_ != Form::definite ? sizeof(PivotMasks) + sizeof(PivotRecord) + sizeof(T) : sizeof(RealOf<T>));
  return static_cast<std::int64_t>(sides() * plan_.arenaSize * sizeof(T) + plan_.rows * perRow +
                                   counterCount() * sizeof(int));
}

template <class T>
void FactorArrays<T>::allocate() {
  if (allocated()) return;
  requireFreeMemory(executor_, bytes(), "The factorization");
  pivots_.reserve(executor_, plan_.rows);
  counters_.reserve(executor_, counterCount());
  if (form_ == Form::definite) {
    inverseSizes_.reserve(executor_, plan_.rows);
  } else {
    determinants_.reserve(executor_, plan_.rows);
    masks_.reserve(executor_, plan_.rows);
    records_.reserve(executor_, plan_.rows);
  }
  const std::size_t size = sides() * plan_.arenaSize;
  if (forPeers_) peerArena_ = executor_.allocateForPeers(size * sizeof(T));
  base_ = forPeers_ ? static_cast<T*>(peerArena_.get()) : arena_.reserve(executor_, size);
}

template <class T>
BothSides<T> FactorArrays<T>::startFactor(const EntryValues<T>& entries, RealOf<T> leastPivot) {
  launches_ = 0;
  counters_.fillBytes(0);
  // Bytes of one make a count that no task waits to see exceeded.
  for (int side = 0; side < sides(); ++side)
    executor_.fillBytes(progress(side) + plan_.blockRows - plan_.finishedBlockRows, 1,
                        plan_.finishedBlockRows * sizeof(int));
  const auto argumentsOf = [&](int side) {
    return FactorArguments<T>{plan_.fronts.data(),
                              plan_.segmentStart.data(),
                              plan_.segments.data(),
                              plan_.entryStart.data(),
                              plan_.entries.data(),
                              entries.values[side],
                              entries.borderEnds[side],
                              arena(side),
                              pivots(),
                              inverseSizes(),
                              progress(side),
                              progress(side) + plan_.blockRows,
                              counters_.data(),
                              form_,
                              side,
                              arena(side + 1),
                              progress(side + 1),
                              progress(side + 1) + plan_.blockRows,
                              progress(1) + plan_.blockRows + plan_.fronts.size(),
                              masks(),
                              records_.data(),
                              determinants(),
                              leastPivot};
  };
  return {{argumentsOf(0), argumentsOf(sides() - 1)}};
}

template <class T>
void FactorArrays<T>::launch(const BothSides<T>& arguments, Launch tasks, const std::function<void()>& meanwhile) {
  executor_.onGpu() ? GpuTasks<T>::factor(executor_, plan_, arguments, tasks, launches_++)
                    : HostTasks<T>::factor(plan_, arguments, tasks, meanwhile);
}

template <class T>
SolveArguments<T> FactorArrays<T>::startSolve(DenseView<const T> b, DenseView<T> x, int forwardSide) {
  launches_ = 0;
  const int width = workWidth(b.columns);
  const std::int64_t size = plan_.solveWork(width);
  T* work = plan_.workStart + size <= plan_.workEnd ? base_ + plan_.workStart : wideWork_.reserve(executor_, size);
  executor_.fillBytes(work, pendingByte, size * sizeof(T));
  T* vectors = work + plan_.solveWork(0);
  const std::int64_t length = std::int64_t{plan_.rows} * width;
  const std::int64_t margin = std::int64_t{plan_.marginRows} * width;
  executor_.fillBytes(vectors + 2 * length, 0, margin * sizeof(T));
  return {plan_.segments.data(),
          plan_.updateRows.data(),
          plan_.order.data(),
          {arena(forwardSide), arena(forwardSide + 1)},
          b.data,
          x.data,
          b.stride,
          x.stride,
          b.columns,
          width,
          vectors,
          vectors + length,
          vectors + 2 * length + margin,
          reinterpret_cast<int*>(work),
          form_,
          masks()};
}

template <class T>
void FactorArrays<T>::launch(const SolveArguments<T>& arguments, Launch tasks) {
  executor_.onGpu() ? GpuTasks<T>::solve(executor_, plan_, arguments, tasks, launches_++)
                    : HostTasks<T>::solve(plan_, arguments, tasks);
}

#define INSTANTIATE(T) template class FactorArrays<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
