// For processes that may share a GPU.
#pragma once

#include <string>

#include "Trigon/core/views.hpp"

namespace Trigon::core {

/// The UUID of the GPU on which this matrix would be analyzed with `device` for the option "Device". Empty for the
/// host.
std::string gpuIdentity(const std::string& device, const PatternView& pattern, Placement placement = {});

/// This process's rank among those of its node, as the MPI launcher tells it, or 0.
int rankOnNode();

}  // namespace Trigon::core
