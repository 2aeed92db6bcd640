// How much memory there is.
#pragma once

#include <cstdint>
#include <string>

#include "runtime/executor.hpp"

namespace Trigon::core {

/// Throws OutOfMemory, with both sizes, unless so many bytes are free. Trying would not do: a host grants more memory
/// than it has, and kills the process that then uses it.
void requireFreeMemory(const Executor& executor, std::int64_t bytes, const std::string& purpose);

}  // namespace Trigon::core
