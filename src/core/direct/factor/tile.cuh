// A tile in the registers of a thread block.
#pragma once

#include "direct/plan/front.hpp"
#include "gpu/waiting.cuh"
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

}  // namespace Trigon::core
