// Launches kernels whose blocks wait on one another.
#pragma once

#include <algorithm>
#include <cstdint>

#include "device/cuda_check.hpp"
#include "device/executor.hpp"

namespace Trigon::core {

/// Launches up to `wantedBlocks` blocks, and no more than the GPU holds at once. A cooperative launch guarantees that
/// all of them run together, even on a shared GPU, so work that is dealt out in dependency order cannot deadlock.
template <class Arguments>
void launchResident(const Executor& executor, void (*kernel)(Arguments), std::int64_t wantedBlocks, int blockThreads,
                    Arguments arguments) {
  int blocksEach = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocksEach, kernel, blockThreads, 0), "sizing a launch");
  const std::int64_t blocks = std::min<std::int64_t>(wantedBlocks, blocksEach * executor.properties().multiprocessors);
  void* addresses[] = {&arguments};
  check(
      cudaLaunchCooperativeKernel(kernel, static_cast<unsigned>(blocks), blockThreads, addresses, 0, executor.stream()),
      "launching a cooperative kernel");
}

}  // namespace Trigon::core
