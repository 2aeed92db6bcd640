// The lower triangle of a Hermitian matrix from its upper one.
#pragma once

#include "gpu/blocks.cuh"
#include "iterative/triangular/schedule.hpp"
#include "runtime/for_each.cuh"

namespace Trigon::core {

// Not a lambda: nvcc keeps the host side of an extended lambda in variables of one source file, so a template that
// holds one crashes when two files instantiate it.
template <int B, class T>
struct AdjointValue {
  const int* linkOf;
  const T* upper;
  T* lower;

  TRIGON_HOST_DEVICE void operator()(int k) const {
    lower[k] = conjugate(upper[linkOf[k / (B * B)] * B * B + k % B * B + k / B % B]);
  }
};

/// Both arrays hold a block for each slot.
template <int B, class T>
void storeAdjoint(const Schedule& schedule, const T* upper, T* lower) {
  forEach(schedule.executor, schedule.pattern.links * B * B,
          AdjointValue<B, T>{schedule.links.ofLowerSlot.data(), upper, lower});
}

}  // namespace Trigon::core
