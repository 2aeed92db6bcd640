// A tile in the registers of a thread block, and the counters through which blocks wait on one another.
#pragma once

#include "direct/plan/front.hpp"
#include "gpu/warp_product.cuh"

namespace Trigon::core {

inline constexpr int tileWarps = 4;
inline constexpr int tileThreads = tileWarps * warpLanes;
inline constexpr int stripRows = tileSize / tileWarps;
inline constexpr int tilePanels = tileSize / panelWidth;

/// A thread's part of its warp's 16 rows of a tile. It holds the tile negated, because tensor cores only add.
template <class T>
struct Strip {
  Fragment<T> panel[tilePanels];
};

__device__ __forceinline__ int tileWarp() { return threadIdx.x / warpLanes; }

/// The row and the column of a thread's first entry in the first panel.
struct StripOrigin {
  int row = tileWarp() * stripRows + Lane().group;
  int column = 2 * Lane().member;
};

/// Waits until a counter has reached `least`, and returns it. What was written before it was raised is then visible.
__device__ __forceinline__ int waitFor(const int* counter, int least) {
  int value;
  do {
    asm volatile("ld.acquire.gpu.global.s32 %0, [%1];" : "=r"(value) : "l"(counter) : "memory");
  } while (value < least);
  return value;
}

/// Raises a counter, and releases what the block wrote before its last barrier.
__device__ __forceinline__ void raise(int* counter) {
  asm volatile("red.release.gpu.global.add.s32 [%0], 1;" ::"l"(counter) : "memory");
}

}  // namespace Trigon::core
