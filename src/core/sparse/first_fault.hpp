// Lets a parallel check report the same findings on every run: for each kind, the lowest position.
#pragma once

#include <array>
#include <optional>

#include "runtime/array.hpp"
#ifdef __CUDACC__
#include "runtime/for_each.cuh"
#endif

namespace Trigon::core {

class FirstFault {
  static constexpr int mostKinds = 12;
  static constexpr unsigned nowhere = ~0U;

 public:
  struct Fault {
    int kind;
    int position;
  };

  /// What a loop body captures.
  struct Reporter {
    unsigned* positions;
#ifdef __CUDACC__
    TRIGON_HOST_DEVICE void operator()(int kind, int position) const {
      fetchMin(positions[kind], static_cast<unsigned>(position));
    }
    /// For a finding without a position, which every item may make: a cached look saves nearly all the stores.
    TRIGON_HOST_DEVICE void mark(int kind) const {
      if (!marked(kind)) word(kind).store(0, cuda::memory_order_relaxed);
    }
    /// For a later kernel than those that report.
    TRIGON_HOST_DEVICE bool any() const {
      bool found = false;
      for (int kind = 0; kind < mostKinds; ++kind) found |= positions[kind] != nowhere;
      return found;
    }
    /// It may not yet see the marks of other threads.
    TRIGON_HOST_DEVICE bool marked(int kind) const { return word(kind).load(cuda::memory_order_relaxed) == 0; }
    TRIGON_HOST_DEVICE cuda::atomic_ref<unsigned, cuda::thread_scope_block> word(int kind) const {
      return cuda::atomic_ref<unsigned, cuda::thread_scope_block>(positions[kind]);
    }
#endif
  };

  struct Findings {
    std::array<unsigned, mostKinds> positions;

    bool has(int kind) const { return positions[kind] != nowhere; }
    int at(int kind) const { return static_cast<int>(positions[kind]); }
    /// That of the lowest kind.
    std::optional<Fault> first() const {
      for (int kind = 0; kind < mostKinds; ++kind) {
        if (has(kind)) return Fault{kind, at(kind)};
      }
      return std::nullopt;
    }
  };

  explicit FirstFault(const Executor& executor) : findings_(executor, 1) { findings_.fillBytes(0xff); }

  Reporter reporter() { return {reinterpret_cast<unsigned*>(findings_.data())}; }

  /// Both wait for the device, and clear the findings.
  Findings takeAll() {
    const Findings findings = findings_.read(0);
    if (findings.first()) findings_.fillBytes(0xff);
    return findings;
  }
  std::optional<Fault> take() { return takeAll().first(); }

 private:
  Array<Findings> findings_;
};

}  // namespace Trigon::core
