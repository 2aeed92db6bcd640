// Lets a parallel check report the same fault on every run: the one of the lowest kind at the lowest position.
#pragma once

#include <cstdint>
#include <optional>

#include "runtime/array.hpp"
#ifdef __CUDACC__
#include "runtime/for_each.cuh"
#endif

namespace Trigon::core {

class FirstFault {
 public:
  struct Fault {
    int kind;
    int position;
  };

  /// What a loop body captures.
  struct Reporter {
    std::uint64_t* word;
#ifdef __CUDACC__
    TRIGON_HOST_DEVICE void operator()(int kind, int position) const {
      fetchMin(*word, static_cast<std::uint64_t>(kind) << 32 | static_cast<std::uint32_t>(position));
    }
#endif
  };

  explicit FirstFault(const Executor& executor) : word_(executor, 1) { word_.fillBytes(0xff); }

  Reporter reporter() { return {word_.data()}; }

  /// Waits for the device, and clears the fault.
  std::optional<Fault> take() {
    const std::uint64_t word = word_.read(0);
    if (word == ~std::uint64_t{0}) return std::nullopt;
    word_.fillBytes(0xff);
    return Fault{static_cast<int>(word >> 32), static_cast<int>(word & 0xffffffff)};
  }

 private:
  Array<std::uint64_t> word_;
};

}  // namespace Trigon::core
