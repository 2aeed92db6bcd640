// Where reductions leave their results.
#pragma once

#include <array>

#include "runtime/array.hpp"

namespace Trigon::core {

/// The scratch space of reductions in one executor. Each overwrites the totals of the one before.
class Totals {
 public:
  static constexpr int mostTotals = 16;    ///< of one reduction
  static constexpr int mostResults = 128;  ///< of several, which are read together
  static constexpr int mostBlocks = 1024;
  static constexpr int mostBatches = 16;

  explicit Totals(const Executor& executor)
      : executor_(executor),
        values_(executor, mostResults + mostBlocks * mostTotals),
        finished_(executor, mostBatches) {
    executor.fillBytes(results(), 0, mostResults * sizeof(double));
    finished_.fillBytes(0);
  }

  const Executor& executor() const { return executor_; }
  /// In the executor's memory, for later kernels to read.
  double* results() { return values_.data(); }
  double* partialSums() { return values_.data() + mostResults; }
  unsigned* finishedBlocks() { return finished_.data(); }

  /// Waits for the device.
  std::array<double, mostResults> read() const {
    std::array<double, mostResults> totals{};
    executor_.copy(totals.data(), Memory::host, values_.data(), executor_.memory(), sizeof(totals));
    return totals;
  }

 private:
  const Executor& executor_;
  Array<double> values_;
  Array<unsigned> finished_;
};

}  // namespace Trigon::core
