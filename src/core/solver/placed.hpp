// The choice of a device for each matrix, and the ownership of what then lives there.
#pragma once

#include <new>
#include <optional>
#include <string>
#include <utility>

#include "Trigon/core/errors.hpp"
#include "Trigon/core/options.hpp"
#include "runtime/executor.hpp"

namespace Trigon::core {

/// The row "Device" of every solver's option table.
OptionSpec deviceOption();

/// Where the vectors that go with a matrix most likely lie.
inline Memory memoryOfVectors(const PatternView& pattern, const Placement& placement) {
  return placement.deviceVectors ? Memory::device : pattern.memory;
}

/// The option's value, but "host" for "auto" if the problem is there and too small to gain from a GPU.
std::string deviceForSize(const std::string& device, const PatternView& pattern, const Placement& placement);

/// Like an optional State, on the device that suits its matrix. With "auto", CUDA is not started before one needs it.
template <class State>
class Placed {
 public:
  /// Throws if a GPU is asked for and cannot be had.
  Placed(const std::string& device, Placement placement)
      : device_(device),
        placement_(placement),
        promised_(device == "auto" ? Memory::host : Executor(device, placement).memory()) {}
  Placed(const Placed&) = delete;
  Placed& operator=(const Placed&) = delete;
  ~Placed() { reset(); }

  /// Makes State(executor, pattern, arguments...). If that throws, there is none.
  template <class... Arguments>
  void emplace(const PatternView& pattern, Arguments&&... arguments) {
    reset();
    const GpuScope scope(executor_.emplace(deviceForSize(device_, pattern, placement_), placement_));
    try {
      state_.emplace(*executor_, pattern, std::forward<Arguments>(arguments)...);
    } catch (const std::bad_alloc&) {
      throw OutOfMemory("The host ran out of memory during the analysis.");
    }
  }

  void reset() noexcept {
    if (!state_) return;
    executor_->detach();
    const GpuScope scope(*executor_);
    state_.reset();
  }

  explicit operator bool() const { return state_.has_value(); }
  State* operator->() { return &*state_; }
  const State* operator->() const { return &*state_; }
  const Executor& executor() const { return *executor_; }
  /// Where the work runs, as far as that is known.
  Memory memory() const { return state_ ? executor_->memory() : promised_; }

 private:
  std::string device_;
  Placement placement_;
  Memory promised_;
  std::optional<Executor> executor_;
  std::optional<State> state_;
};

}  // namespace Trigon::core
