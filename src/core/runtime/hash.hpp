// The only source of chance in orderings and colourings, so that a pattern always gets the same order.
#pragma once

#include <cstdint>

#include "runtime/host_device.hpp"

namespace Trigon::core {

TRIGON_HOST_DEVICE std::uint32_t scramble(std::uint32_t x) {
  x = (x + 1) * 0x9e3779b1U;
  x = (x ^ (x >> 15)) * 0x85ebca6bU;
  return x ^ (x >> 13);
}

/// Spreads keys over [0, size).
TRIGON_HOST_DEVICE std::uint32_t hashBelow(std::uint32_t key, std::uint32_t size) {
  return static_cast<std::uint32_t>(std::uint64_t{key * 0x9e3779b1U} * size >> 32);
}

}  // namespace Trigon::core
