// A loop whose items are each worked by some lanes of a warp, or by one host thread.
#pragma once

#include "gpu/lanes.cuh"
#include "runtime/for_each.cuh"

namespace Trigon::core {

template <class Body>
__global__ void groupKernel(std::int64_t count, int logLanes, Body body) {
  const std::int64_t item = (std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x) >> logLanes;
  if (item < count) body(item, Lanes::ofThisThread(logLanes));
}

/// Calls body(i, lanes) for i in [0, count), in any order. On a GPU the call is queued and does not wait.
template <class Body>
void forEachGroup(const Executor& executor, std::int64_t count, int logLanes, const Body& body) {
  constexpr int blockThreads = 128;
  if (count <= 0) return;
  if (executor.onGpu()) {
    const auto blocks = static_cast<unsigned>(ceilDiv(count << logLanes, blockThreads));
    groupKernel<<<blocks, blockThreads, 0, executor.stream()>>>(count, logLanes, body);
    checkLaunch("launching a loop");
  } else {
#pragma omp parallel for schedule(static) if ((count << logLanes) > tuning::hostGrain)
    for (std::int64_t i = 0; i < count; ++i) body(i, Lanes{});
  }
}

}  // namespace Trigon::core
