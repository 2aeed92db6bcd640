// For interfaces that are not told when a matrix changes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "Trigon/core/views.hpp"

namespace Trigon::core {

/// A hash of the pattern and the values, computed where they lie. Waits for the device.
std::uint64_t fingerprint(const PatternView& pattern, const void* values, std::size_t bytesEach,
                          Placement placement = {});

}  // namespace Trigon::core
