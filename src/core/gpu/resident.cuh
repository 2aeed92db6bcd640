// Launches kernels whose blocks wait on one another.
#pragma once

#include <algorithm>
#include <cstdint>

#include "runtime/cuda_check.hpp"
#include "runtime/executor.hpp"

namespace Trigon::core {

/// What a kernel that takes dynamic shared memory may declare besides.
inline constexpr int staticSharedBytes = 4096;

struct LaunchShape {
  std::int64_t blocks = 0;
  int threads = 0;
  int sharedBytes = 0;
};

/// Launches no more of the blocks than the GPU holds at once. A cooperative launch guarantees that all of them run
/// together, even on a shared GPU, so work that is dealt out in dependency order cannot deadlock.
template <class Arguments>
void launchResident(const Executor& executor, void (*kernel)(Arguments), const LaunchShape& shape,
                    Arguments arguments) {
  const GpuProperties& gpu = executor.properties();
  if (shape.sharedBytes > 0) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               gpu.sharedBytesPerBlock - staticSharedBytes),
          "sizing a launch");
  }
  int blocksEach = 1;
  if (shape.blocks > gpu.multiprocessors) {
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocksEach, kernel, shape.threads, shape.sharedBytes),
          "sizing a launch");
  }
  const auto blocks = static_cast<unsigned>(std::min<std::int64_t>(shape.blocks, blocksEach * gpu.multiprocessors));
  void* addresses[] = {&arguments};
  check(cudaLaunchCooperativeKernel(kernel, blocks, shape.threads, addresses, shape.sharedBytes, executor.stream()),
        "launching a cooperative kernel");
}

}  // namespace Trigon::core
