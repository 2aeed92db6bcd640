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

/// Calls visit(entry, row, column) for each of a thread's entries.
template <class T, class Visit>
__device__ __forceinline__ void forEachEntry(Strip<T>& strip, const Visit& visit) {
  const StripOrigin origin;
#pragma unroll
  for (int p = 0; p < tilePanels; ++p) {
    const int column = p * panelWidth + origin.column;
    visit(strip.panel[p].upper.first, origin.row, column);
    visit(strip.panel[p].upper.second, origin.row, column + 1);
    visit(strip.panel[p].lower.first, origin.row + 8, column);
    visit(strip.panel[p].lower.second, origin.row + 8, column + 1);
  }
}

/// The distance between the columns of a whole tile in shared memory, at which a fragment's entries lie in different
/// banks.
template <class T>
inline constexpr int paddedTile = tileSize + 16 / sizeof(T);

}  // namespace Trigon::core
