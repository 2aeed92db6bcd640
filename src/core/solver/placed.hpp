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

/// Where work will run before there is a matrix to decide "auto". Throws if a GPU is asked for and cannot be had.
inline Memory promisedMemory(const std::string& device, Placement placement) {
  return device == "auto" ? Memory::host : Executor(device, placement).memory();
}

/// A State, and the executor that it lives on.
template <class State>
class Placed {
 public:
  /// Makes State(executor, arguments...).
  template <class... Arguments>
  Placed(const std::string& device, Placement placement, Arguments&&... arguments) : executor_(device, placement) {
    const WorkScope scope(executor_);
    try {
      state_.emplace(executor_, std::forward<Arguments>(arguments)...);
    } catch (const std::bad_alloc&) {
      throw OutOfMemory("The host ran out of memory during the analysis.");
    }
  }
  Placed(const Placed&) = delete;
  Placed& operator=(const Placed&) = delete;
  ~Placed() {
    executor_.detach();
    const WorkScope scope(executor_);
    state_.reset();
  }

  State* operator->() { return &*state_; }
  const State* operator->() const { return &*state_; }
  Executor& executor() { return executor_; }
  const Executor& executor() const { return executor_; }

 private:
  Executor executor_;
  std::optional<State> state_;
};

}  // namespace Trigon::core
