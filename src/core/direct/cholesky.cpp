#include "direct/cholesky.hpp"

#include <algorithm>

#include "engine/pivots.hpp"
#include "gpu/self_signalling.cuh"
#include "runtime/memory.hpp"

namespace Trigon::core {
namespace {

// Scalars at the start of the solve's work vectors, which hold its tickets so that one fill resets everything.
constexpr std::size_t ticketRoom = 32;

template <class T>
CholeskyPlan analyze(const Pattern& pattern, const Options& options, Statistics& statistics) {
  const AssemblyTree tree = buildAssemblyTree(pattern, options);
  statistics.ordering = tree.ordering;
  statistics.factorEntries = tree.factorEntries;
  statistics.factorFlops = tree.factorFlops;
  return {pattern, tree, sizeof(T)};
}

}  // namespace

template <class T>
Cholesky<T>::Cholesky(const HermitianMatrix<T>& matrix, const Options& options, Statistics& statistics)
    : matrix_(matrix), executor_(*matrix.pattern().executor), plan_(analyze<T>(matrix.pattern(), options, statistics)) {
  statistics.peakBytes = matrix.bytes() + plan_.bytes() + numericBytes();
}

template <class T>
std::size_t Cholesky<T>::counterCount() const {
  return plan_.blockRows + plan_.fronts.size() + plan_.factorLaunches.size();
}

template <class T>
std::size_t Cholesky<T>::solveWorkSize(int width) const {
  return ticketRoom + (2 * plan_.order.size() + plan_.updateRows.size()) * width;
}

template <class T>
std::size_t Cholesky<T>::workspaceSize() const {
  return std::max<std::size_t>(plan_.workspaceSize, solveWorkSize(1));
}

template <class T>
std::int64_t Cholesky<T>::numericBytes() const {
  return static_cast<std::int64_t>((plan_.factorSize + workspaceSize()) * sizeof(T) +
                                   2 * plan_.order.size() * sizeof(RealOf<T>) + counterCount() * sizeof(int));
}

template <class T>
void Cholesky<T>::allocate() {
  if (factor_.empty()) requireFreeMemory(executor_, numericBytes(), "The factorization");
  factor_.reserve(executor_, plan_.factorSize);
  workspace_.reserve(executor_, workspaceSize());
  pivots_.reserve(executor_, 2 * plan_.order.size());
  counters_.reserve(executor_, counterCount());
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
                                     factor_.data(),
                                     workspace_.data(),
                                     pivots_.data(),
                                     pivots_.data() + plan_.order.size(),
                                     counters_.data(),
                                     updatedTiles,
                                     updatedTiles + plan_.fronts.size()};
  (executor_.onGpu() ? GpuCholesky<T>::factor : HostCholesky<T>::factor)(plan_, arguments);
  doubts_ = checkPivots(matrix_, arguments.pivots, plan_.order.data(), arguments.inverseSizes);
}

template <class T>
void Cholesky<T>::solve(DenseView<const T> b, DenseView<T> x) {
  const std::size_t rows = plan_.order.size();
  for (int first = 0; first < b.columns; first += solveWidth<T>) {
    const int count = std::min(solveWidth<T>, b.columns - first);
    const int width = executor_.onGpu() ? GpuCholesky<T>::workWidth(count) : count;
    T* work = workspace_.reserve(executor_, solveWorkSize(width));
    executor_.fillBytes(work, pendingByte, solveWorkSize(width) * sizeof(T));
    T* vectors = work + ticketRoom;
    const SolveArguments<T> arguments{plan_.segments.data(),
                                      plan_.updateRows.data(),
                                      plan_.order.data(),
                                      factor_.data(),
                                      b.data + first * b.stride,
                                      x.data + first * x.stride,
                                      b.stride,
                                      x.stride,
                                      count,
                                      width,
                                      vectors,
                                      vectors + rows * width,
                                      vectors + 2 * rows * width,
                                      reinterpret_cast<int*>(work)};
    (executor_.onGpu() ? GpuCholesky<T>::solve : HostCholesky<T>::solve)(plan_, arguments);
  }
}

#define INSTANTIATE(T) template class Cholesky<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
