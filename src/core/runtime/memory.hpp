// How much memory there is.
#pragma once

#include <cstdint>
#include <string>

#include "runtime/executor.hpp"

namespace Trigon::core {

inline constexpr std::int64_t unlimitedBytes = std::int64_t{1} << 60;

/// Unlimited if there is no telling, or if so few are `wanted` that asking is not worth its time.
std::int64_t freeBytes(const Executor& executor, std::int64_t wanted);

std::string shortage(const std::string& purpose, std::int64_t bytes, const std::string& holder, std::int64_t free);

/// Throws OutOfMemory, with both sizes, unless so many bytes are free. Trying would not do: a host grants more memory
/// than it has, and kills the process that then uses it.
void requireFreeMemory(const Executor& executor, std::int64_t bytes, const std::string& purpose);

}  // namespace Trigon::core
