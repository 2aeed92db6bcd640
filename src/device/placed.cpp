#include "device/placed.hpp"

namespace Trigon::core {

OptionSpec deviceOption() {
  return {"Device",
          std::string("auto"),
          {"auto", "cuda", "host"},
          "Where the work runs. auto takes the GPU if there is one, except for up to " +
              std::to_string(tuning::mostRowsForHost) + " rows in host memory."};
}

std::string deviceForSize(const std::string& device, const PatternView& pattern, const Placement& placement) {
  const bool small = pattern.rows <= tuning::mostRowsForHost && memoryOfVectors(pattern, placement) == Memory::host;
  return device == "auto" && small ? "host" : device;
}

}  // namespace Trigon::core
