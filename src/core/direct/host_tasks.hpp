// Runs a schedule on host threads.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>

#include "direct/plan/schedule.hpp"
#include "runtime/blas.hpp"

namespace Trigon::core {

/// A task's scratch space. An array of complex numbers would be cleared in full for the smallest task.
template <class T, int Size>
class RawArray {
 public:
  T* data() { return reinterpret_cast<T*>(bytes_.data()); }

 private:
  alignas(64) std::array<std::byte, sizeof(T) * Size> bytes_;
};

/// Threads take the tasks in order and call run(task number). `work` is the factor's size.
template <class Run>
void runOnHostThreads(Launch launch, std::int64_t work, const Run& run) {
  const SerialBlas serial;
  std::atomic<int> ticket{launch.begin};
#pragma omp parallel if (work >= tuning::smallestSharedFactor)
  {
    const SerialBlas::InThread inThread;
    for (int task = ticket++; task < launch.end; task = ticket++) run(task);
  }
}

}  // namespace Trigon::core
