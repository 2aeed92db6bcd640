// For processes that may share a GPU.
#pragma once

#include <string>

#include "Trigon/core/views.hpp"

namespace Trigon::core {

/// The UUID of the GPU on which this matrix would be analyzed with `device` for the option "Device". Empty for the
/// host.
std::string gpuIdentity(const std::string& device, const PatternView& pattern, Placement placement = {});

}  // namespace Trigon::core
