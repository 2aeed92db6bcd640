#include <algorithm>

#include "direct/host_tasks.hpp"
#include "direct/numeric.hpp"
#include "gpu/waiting.cuh"

namespace Trigon::core {
namespace {

/// A tile's rows of all right-hand sides are a matrix with one row for each right-hand side, so the factor multiplies
/// from the right. BLAS cannot conjugate without transposing, so the backward solve works on conjugated vectors.
template <class T>
class HostSolveTask {
 public:
  HostSolveTask(const SolveArguments<T>& arguments, const SolveTask& task)
      : a_(arguments),
        task_(task),
        front_(task.front),
        first_(task.block * tileSize),
        pivots_(front_.pivotsIn(task.block)) {}

  void run() { task_.backward != 0 ? backward() : forward(); }

 private:
  T* sum(int row = 0) { return sum_.data() + row * a_.count; }
  T* operand(int row = 0) { return operand_.data() + row * a_.count; }

  T* solution(int row) const { return a_.backward + std::int64_t{a_.permutedRow(front_, row)} * a_.width; }

  void fetch(T* to, const T* from, int rows = 1) const {
    for (int k = 0; k < rows * a_.count; ++k) to[k] = await(from + k);
  }

  void fetchSolution(T* to, int row) const {
    if (a_.permutedRow(front_, row) >= 0) return fetch(to, solution(row));
    std::fill_n(to, a_.count, T(0));
  }

  /// to = alpha from op(tile) + beta to
  void multiply(T* to, int length, T alpha, const T* from, int depth, char op, int row, int column, T beta) const {
    multiplyBlocks<T>(a_.count, length, depth, alpha, {from, a_.count}, op,
                      {a_.factors[task_.backward] + front_.tileOffset(row, column), front_.stride(row)}, beta,
                      {to, a_.count});
  }

  void forward() {
    const int block = task_.block;
    const int rows = front_.rowsIn(block);
    for (int r = 0; r < rows; ++r) {
      for (int c = 0; c < a_.count; ++c) {
        sum(r)[c] = r < pivots_ ? a_.b[c * a_.bStride + a_.order[front_.firstColumn + first_ + r]] : T(0);
      }
    }
    for (int s = task_.segmentBegin; s < task_.segmentEnd; ++s) {
      const T* from = a_.contributions + std::int64_t{a_.segments[s].first} * a_.count;
      for (auto bits = a_.segments[s].mask; bits != 0; bits &= bits - 1) {
        for (int c = 0; c < a_.count; ++c) sum(__builtin_ctzll(bits))[c] += await(from++);
      }
    }
    for (int column = 0; column < std::min(block, front_.pivotBlocks()); ++column) {
      fetch(operand(), a_.forwardRow(front_, column * tileSize), front_.pivotsIn(column));
      multiply(sum(), rows, T(-1), operand(), front_.pivotsIn(column), 'T', block, column, T(1));
    }
    if (pivots_ > 0) {
      std::copy(sum(), sum(pivots_), operand());
      std::fill(sum(), sum(pivots_), T(0));
      multiply(sum(), rows, T(1), operand(), pivots_, 'T', block, block, T(1));
    }
    for (int r = 0; r < rows; ++r) {
      for (int c = 0; c < a_.count; ++c) publish(a_.forwardRow(front_, first_ + r) + c, sum(r)[c]);
    }
  }

  void backward() {
    const int block = task_.block;
    fetch(sum(), a_.forwardRow(front_, first_), pivots_);
    const std::uint64_t signs = a_.form == Form::definite ? 0 : a_.signsOf(task_);
    for (int r = 0; r < pivots_; ++r)
      std::transform(sum(r), sum(r + 1), sum(r), [&](T y) { return conjugate(a_.between(y, signs, r)); });
    for (int row = front_.blockRows() - 1; row > block; --row) {
      for (int r = 0; r < front_.rowsIn(row); ++r) fetchSolution(operand(r), row * tileSize + r);
      multiply(sum(), pivots_, T(-1), operand(), front_.rowsIn(row), 'N', row, block, T(1));
    }
    for (int r = pivots_; r < front_.rowsIn(block); ++r) fetchSolution(sum(r), first_ + r);
    multiply(operand(), pivots_, T(1), sum(), front_.rowsIn(block), 'N', block, block, T(0));
    for (int r = 0; r < pivots_; ++r) {
      for (int c = 0; c < a_.count; ++c) {
        publish(solution(first_ + r) + c, operand(r)[c]);
        a_.x[c * a_.xStride + a_.order[front_.firstColumn + first_ + r]] = conjugate(operand(r)[c]);
      }
    }
  }

  const SolveArguments<T>& a_;
  const SolveTask& task_;
  const Front& front_;
  const int first_, pivots_;
  RawArray<T, tileSize * solveWidth<T>> sum_, operand_;
};

}  // namespace

template <class T>
void HostTasks<T>::solve(const FactorPlan& plan, const SolveArguments<T>& arguments, Launch launch) {
  runOnHostThreads(launch, plan.factorSize,
                   [&](int task) { HostSolveTask<T>(arguments, plan.solveTasks.data()[task]).run(); });
}

#define INSTANTIATE(T) template void HostTasks<T>::solve(const FactorPlan&, const SolveArguments<T>&, Launch);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
