// An executor together with what lives in its memory.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "device/executor.hpp"

namespace Trigon::core {

/// A State for one matrix, on the device that suits its size. State's constructor takes (executor, pattern, ...).
template <class State>
class Placed {
 public:
  template <class... Arguments>
  Placed(const std::string& device, Placement placement, const PatternView& pattern, Arguments&&... arguments)
      : executor_(deviceForSize(device, pattern, placement), placement) {
    const GpuScope scope(executor_);
    state_.emplace(executor_, pattern, std::forward<Arguments>(arguments)...);
  }
  Placed(const Placed&) = delete;
  Placed& operator=(const Placed&) = delete;
  ~Placed() {
    executor_.detach();
    const GpuScope scope(executor_);
    state_.reset();
  }

  const Executor& executor() const { return executor_; }
  State* operator->() { return &*state_; }
  const State* operator->() const { return &*state_; }

 private:
  Executor executor_;
  std::optional<State> state_;
};

/// Where work will run as far as that is known without a matrix. Throws if a GPU is asked for and cannot be had.
inline Memory promisedMemory(const std::string& device, Placement placement) {
  return device == "auto" ? Memory::host : Executor(device, placement).memory();
}

}  // namespace Trigon::core
