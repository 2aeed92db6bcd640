// Scans and sorts in an executor's memory. They are compiled once, here, because Thrust is slow to compile.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/executor.hpp"

namespace Trigon::core {

/// Replaces data[i] by the sum of the elements before it. Does not wait for the device.
void exclusiveScan(const Executor& executor, int* data, std::size_t count);

/// Sorts pairs by key and keeps the order of equal keys. Every key is below 2^bits. Does not wait for the device.
void sortByKey(const Executor& executor, std::uint32_t* keys, int* values, std::size_t count, int bits = 32);
void sortByKey(const Executor& executor, std::uint64_t* keys, int* values, std::size_t count, int bits = 64);

/// The number of bits that hold every value up to `largest`.
inline int bitsFor(std::uint64_t largest) { return largest == 0 ? 1 : 64 - __builtin_clzll(largest); }

}  // namespace Trigon::core
