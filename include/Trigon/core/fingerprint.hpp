// Telling whether a matrix has changed, for interfaces that have no way to say so.
#pragma once

#include <cstddef>
#include <cstdint>

#include "Trigon/core/views.hpp"

namespace Trigon::core {

/// A hash of an array of scalars or indices that is the same on the host and on a GPU. Waits for the device.
std::uint64_t fingerprint(const void* data, std::size_t bytes, Memory memory, Placement placement = {});

}  // namespace Trigon::core
