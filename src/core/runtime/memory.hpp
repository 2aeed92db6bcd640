// How much memory there is, and how much Trigon holds.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "runtime/executor.hpp"

namespace Trigon::core {

/// Throws OutOfMemory, with both sizes, unless so many bytes are free. Trying would not do: a host grants more memory
/// than it has, and kills the process that then uses it.
void requireFreeMemory(const Executor& executor, std::int64_t bytes, const std::string& purpose);

/// The account of all executors' allocations and copies in this process.
struct Ledger {
  std::atomic<std::int64_t> liveBytes{0};
  std::atomic<std::int64_t> stagedBytes{0};  ///< moved between host and GPU
  /// When this counts down to zero, that allocation fails. Tests set it, to prove that every failure is survived.
  std::atomic<std::int64_t> untilFailure{0};
};

Ledger& ledger();

}  // namespace Trigon::core
