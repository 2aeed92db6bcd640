// Runs a schedule on host threads.
#pragma once

#include <atomic>
#include <vector>

#include "cholesky/schedule.hpp"
#include "device/blas.hpp"

namespace Trigon::core {

/// Threads take the tasks of each launch in order and call run(task number). `work` is the factor's size.
template <class Run>
void runOnHostThreads(const std::vector<Launch>& launches, std::int64_t work, const Run& run) {
  constexpr std::int64_t leastParallelWork = 100000;
  const SerialBlas serial;
  for (const Launch& launch : launches) {
    std::atomic<int> ticket{launch.begin};
#pragma omp parallel if (work >= leastParallelWork)
    {
      const SerialBlas::InThread inThread;
      for (int task = ticket++; task < launch.end; task = ticket++) run(task);
    }
  }
}

}  // namespace Trigon::core
