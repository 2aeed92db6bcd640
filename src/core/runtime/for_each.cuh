// One loop body for host threads and for the GPU.
#pragma once

#include <cstdint>
#include <cuda/atomic>

#include "runtime/cuda_check.hpp"
#include "runtime/executor.hpp"
#include "runtime/host_device.hpp"

namespace Trigon::core {

template <class Index, class Body>
__global__ void forEachKernel(Index count, Body body) {
  const std::int64_t index = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index < count) body(static_cast<Index>(index));
}

/// Calls body(i) for i in [0, count), in any order. On a GPU the call is queued and does not wait.
template <class Index, class Body>
void forEach(const Executor& executor, Index count, const Body& body) {
  constexpr int blockThreads = 256;
  if (count <= 0) return;
  if (executor.onGpu()) {
    const auto blocks = static_cast<unsigned>(ceilDiv<std::int64_t>(count, blockThreads));
    forEachKernel<<<blocks, blockThreads, 0, executor.stream()>>>(count, body);
    checkLaunch("launching a loop");
  } else {
#pragma omp parallel for schedule(static) if (count > tuning::hostGrain)
    for (Index i = 0; i < count; ++i) body(i);
  }
}

// Integer atomics for loop bodies. Each returns the old value.

template <class Integer>
TRIGON_HOST_DEVICE Integer fetchAdd(Integer& target, Integer value) {
  return cuda::atomic_ref<Integer, cuda::thread_scope_device>(target).fetch_add(value, cuda::memory_order_relaxed);
}

template <class Integer>
TRIGON_HOST_DEVICE Integer fetchMin(Integer& target, Integer value) {
  return cuda::atomic_ref<Integer, cuda::thread_scope_device>(target).fetch_min(value, cuda::memory_order_relaxed);
}

template <class Integer>
TRIGON_HOST_DEVICE Integer fetchMax(Integer& target, Integer value) {
  return cuda::atomic_ref<Integer, cuda::thread_scope_device>(target).fetch_max(value, cuda::memory_order_relaxed);
}

/// For many threads with one target, of which few raise it.
TRIGON_HOST_DEVICE void raiseTo(int& target, int value) {
  if (value > cuda::atomic_ref<int, cuda::thread_scope_device>(target).load(cuda::memory_order_relaxed))
    fetchMax(target, value);
}

}  // namespace Trigon::core
