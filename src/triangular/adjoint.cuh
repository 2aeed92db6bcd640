// The lower triangle of a Hermitian matrix from its upper one.
#pragma once

#include "device/blocks.cuh"
#include "device/for_each.cuh"
#include "triangular/schedule.hpp"

namespace Trigon::core {

/// Both arrays hold a block for each slot.
template <int B, class T>
void storeAdjoint(const Schedule& schedule, const T* upper, T* lower) {
  const int* linkOf = schedule.links.ofLowerSlot.data();
  forEach(
      schedule.executor, schedule.pattern.links * B * B,
      TRIGON_LAMBDA(int k) { lower[k] = conjugate(upper[linkOf[k / (B * B)] * B * B + k % B * B + k / B % B]); });
}

}  // namespace Trigon::core
