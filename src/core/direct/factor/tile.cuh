// A tile in the registers of a thread block.
#pragma once

#include "direct/plan/front.hpp"
#include "gpu/waiting.cuh"
#include "gpu/warp_product.cuh"

namespace Trigon::core {

/// Each has a kernel of its own, since none has registers to spare for the others.
enum class Method { cholesky, ldl, lu };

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

/// Calls visit(fragment) for a panel whose number is not a constant. A loop would move the strip to local memory.
template <class T, class Visit>
__device__ __forceinline__ void visitPanel(Strip<T>& strip, int panel, const Visit& visit) {
  switch (panel) {
    case 0: visit(strip.panel[0]); break;
    case 1: visit(strip.panel[1]); break;
    case 2: visit(strip.panel[2]); break;
    case 3: visit(strip.panel[3]); break;
    case 4: visit(strip.panel[4]); break;
    case 5: visit(strip.panel[5]); break;
    case 6: visit(strip.panel[6]); break;
    default: visit(strip.panel[7]);
  }
}

/// Calls visit(pair, its first column) for this thread's part of a row, if it has one.
template <class T, class Visit>
__device__ __forceinline__ void forRow(Strip<T>& strip, int row, const Visit& visit) {
  const StripOrigin origin;
  if (origin.row == row) {
#pragma unroll
    for (int p = 0; p < tilePanels; ++p) visit(strip.panel[p].upper, p * panelWidth + origin.column);
  } else if (origin.row + 8 == row) {
#pragma unroll
    for (int p = 0; p < tilePanels; ++p) visit(strip.panel[p].lower, p * panelWidth + origin.column);
  }
}

/// The distance between the columns of a whole tile in shared memory, at which a fragment's entries lie in different
/// banks.
template <class T>
inline constexpr int paddedTile = tileSize + 16 / sizeof(T);

}  // namespace Trigon::core
