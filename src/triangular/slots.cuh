// How the blocks of a sliced triangle lie in memory.
#pragma once

#include "device/blocks.cuh"

namespace Trigon::core {

/// Where the first value of a slot's block lies. Its others follow at steps of warpLanes, so that a warp reads
/// adjacent values and a slice is still one stretch of memory.
template <int B>
TRIGON_HOST_DEVICE std::size_t slotStart(int slot) {
  if constexpr (B == 1) {
    return slot;
  } else {
    return static_cast<std::size_t>(slot / warpLanes) * (warpLanes * B * B) + slot % warpLanes;
  }
}

template <class T, int B>
TRIGON_HOST_DEVICE void storeInSlot(T* values, int slot, const Block<T, B>& block) {
#pragma unroll
  for (int k = 0; k < B * B; ++k) values[slotStart<B>(slot) + k * warpLanes] = block.values[k];
}

}  // namespace Trigon::core
