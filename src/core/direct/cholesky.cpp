#include "direct/cholesky.hpp"

#include <algorithm>

#include "gpu/waiting.cuh"
#include "runtime/memory.hpp"

namespace Trigon::core {
namespace {

// Scalars at the start of the solve's work vectors, which hold its tickets so that one fill resets everything.
constexpr std::size_t ticketRoom = 32;

}  // namespace

template <class T>
Cholesky<T>::Cholesky(const CholeskyPlan& plan, const HermitianMatrix<T>& matrix, const Options& /*options*/,
                      Statistics& statistics)
    : plan_(plan), matrix_(matrix), executor_(matrix.executor()), rows_(plan.order.size()) {
  statistics.peakBytes = matrix.given().bytes() + plan_.bytes() + numericBytes();
}

template <class T>
std::size_t Cholesky<T>::counterCount() const {
  return plan_.blockRows + plan_.fronts.size() + plan_.factorLaunches;
}

template <class T>
std::size_t Cholesky<T>::solveWorkSize(int width) const {
  return ticketRoom + (2 * rows_ + plan_.updateRows.size()) * width;
}

template <class T>
std::size_t Cholesky<T>::arenaSize() const {
  return std::max<std::size_t>(plan_.arenaSize, plan_.factorSize + solveWorkSize(1));
}

template <class T>
std::int64_t Cholesky<T>::numericBytes() const {
  return static_cast<std::int64_t>((arenaSize() + rows_ + 1) * sizeof(T) + 2 * rows_ * sizeof(RealOf<T>) +
                                   counterCount() * sizeof(int));
}

template <class T>
void Cholesky<T>::allocate() {
  if (arena_.empty()) requireFreeMemory(executor_, numericBytes(), "The factorization");
  arena_.reserve(executor_, arenaSize());
  pivots_.reserve(executor_, 2 * rows_);
  counters_.reserve(executor_, counterCount());
  if (!border_.empty()) return;
  border_.reserve(executor_, rows_ + 1);
  border_.fillBytes(0);
}

template <class T>
T* Cholesky<T>::border() {
  allocate();
  return border_.data();
}

template <class T>
void Cholesky<T>::factor() {
  allocate();
  counters_.fillBytes(0);
  int* updatedTiles = counters_.data() + plan_.blockRows;
  const FactorArguments<T> arguments{plan_.fronts.data(),
                                     plan_.segmentStart.data(),
                                     plan_.segments.data(),
                                     plan_.entryStart.data(),
                                     plan_.entries.data(),
                                     matrix_.values(),
                                     border_.data() + border_.size(),
                                     arena_.data(),
                                     pivots_.data(),
                                     pivots_.data() + rows_,
                                     counters_.data(),
                                     updatedTiles,
                                     updatedTiles + plan_.fronts.size()};
  (executor_.onGpu() ? GpuCholesky<T>::factor : HostCholesky<T>::factor)(executor_, plan_, arguments);
}

template <class T>
Pivots<T> Cholesky<T>::pivots() const {
  return {pivots_.data(), plan_.order.data(),   pivots_.data() + rows_,
          arena_.data(),  plan_.corners.data(), static_cast<int>(plan_.corners.size())};
}

template <class T>
void Cholesky<T>::solve(DenseView<const T> b, DenseView<T> x) {
  for (int first = 0; first < b.columns; first += solveWidth<T>) {
    const int count = std::min(solveWidth<T>, b.columns - first);
    const int width = executor_.onGpu() ? GpuCholesky<T>::workWidth(count) : count;
    const bool fits = plan_.factorSize + solveWorkSize(width) <= arena_.size();
    T* work = fits ? arena_.data() + plan_.factorSize : wideWork_.reserve(executor_, solveWorkSize(width));
    executor_.fillBytes(work, pendingByte, solveWorkSize(width) * sizeof(T));
    T* vectors = work + ticketRoom;
    const SolveArguments<T> arguments{plan_.segments.data(),
                                      plan_.updateRows.data(),
                                      plan_.order.data(),
                                      arena_.data(),
                                      b.data + first * b.stride,
                                      x.data + first * x.stride,
                                      b.stride,
                                      x.stride,
                                      count,
                                      width,
                                      vectors,
                                      vectors + rows_ * width,
                                      vectors + 2 * rows_ * width,
                                      reinterpret_cast<int*>(work)};
    (executor_.onGpu() ? GpuCholesky<T>::solve : HostCholesky<T>::solve)(executor_, plan_, arguments);
  }
}

#define INSTANTIATE(T) template class Cholesky<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
