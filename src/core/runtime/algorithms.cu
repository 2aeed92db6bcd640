#include <thrust/execution_policy.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/system/omp/execution_policy.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "runtime/algorithms.hpp"
#include "runtime/array.hpp"
#include "runtime/cuda_check.hpp"

namespace Trigon::core {
namespace {

/// CUB is called twice: to size its workspace, then to work.
template <class Call>
void withWorkspace(const Executor& executor, const char* action, const Call& call) {
  std::size_t bytes = 0;
  check(call(nullptr, bytes), action);
  Array<char> workspace(executor, bytes);
  check(call(workspace.data(), bytes), action);
}

template <class Key>
void sortPairs(const Executor& executor, Key* keys, int* values, std::size_t count, int bits) {
  if (count == 0) return;
  if (!executor.onGpu()) {
    const auto sort = [&](auto policy) { thrust::stable_sort_by_key(policy, keys, keys + count, values); };
    return count > tuning::hostGrain ? sort(thrust::omp::par) : sort(thrust::seq);
  }
  Array<Key> otherKeys(executor, count);
  Array<int> otherValues(executor, count);
  cub::DoubleBuffer<Key> keyBuffers(keys, otherKeys.data());
  cub::DoubleBuffer<int> valueBuffers(values, otherValues.data());
  withWorkspace(executor, "sorting", [&](void* workspace, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(workspace, bytes, keyBuffers, valueBuffers, static_cast<unsigned>(count), 0,
                                           bits, executor.stream());
  });
  if (keyBuffers.Current() != keys) {
    executor.copy(keys, Memory::device, otherKeys.data(), Memory::device, otherKeys.bytes());
    executor.copy(values, Memory::device, otherValues.data(), Memory::device, otherValues.bytes());
  }
}

}  // namespace

void exclusiveScan(const Executor& executor, int* data, std::size_t count) {
  if (count == 0) return;
  if (!executor.onGpu()) {
    thrust::exclusive_scan(thrust::omp::par, data, data + count, data);
    return;
  }
  withWorkspace(executor, "scanning", [&](void* workspace, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(workspace, bytes, data, data, static_cast<unsigned>(count), executor.stream());
  });
}

void sortByKey(const Executor& executor, std::uint32_t* keys, int* values, std::size_t count, int bits) {
  sortPairs(executor, keys, values, count, bits);
}

void sortByKey(const Executor& executor, std::uint64_t* keys, int* values, std::size_t count, int bits) {
  sortPairs(executor, keys, values, count, bits);
}

}  // namespace Trigon::core
