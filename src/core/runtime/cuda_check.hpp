// Turns the status of a CUDA runtime call into an exception.
#pragma once

#include <cuda_runtime_api.h>

namespace Trigon::core {

/// Throws OutOfMemory or DeviceError unless the call succeeded. `action` completes "CUDA failed while ...".
void check(cudaError_t status, const char* action);

inline void checkLaunch(const char* action) { check(cudaGetLastError(), action); }

}  // namespace Trigon::core
