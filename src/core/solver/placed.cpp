#include "solver/placed.hpp"

#include "Trigon/core/gpu_identity.hpp"

namespace Trigon::core {

OptionSpec deviceOption() {
  return {
      "Device",
      std::string("auto"),
      {"auto", "cuda", "host"},
      "Where the work runs. auto takes the GPU if there is one, unless the matrix is in host memory and not worth it."};
}

std::string deviceForSize(const std::string& device, const PatternView& pattern, const Placement& placement) {
  const bool small = pattern.rows <= tuning::mostRowsForHost && memoryOfVectors(pattern, placement) == Memory::host;
  return device == "auto" && small ? "host" : device;
}

std::string gpuIdentity(const std::string& device, const PatternView& pattern, Placement placement) {
  const Executor executor(deviceForSize(device, pattern, placement), placement);
  return executor.onGpu() ? executor.gpuIdentity() : std::string();
}

}  // namespace Trigon::core
