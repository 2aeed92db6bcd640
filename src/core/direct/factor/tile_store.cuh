// Takes a tile from the registers to the arena.
#pragma once

#include "direct/factor/tile.cuh"
#include "direct/numeric.hpp"

namespace Trigon::core {

/// Writes the finished panels of a tile: pivot columns to the factor, and the others to the update matrix.
template <class T>
struct StorePanel {
  const FactorArguments<T>& a;
  const Front& front;
  int row, column;
  bool diagonalToo = false;  ///< whose place is otherwise its inverse's

  __device__ __forceinline__ void operator()(int panel, const Fragment<T>& values) const {
    const StripOrigin origin;
    const int first = column * tileSize + panel * panelWidth + origin.column;
    storeColumn(origin.row, first, -values.upper.first, -values.lower.first);
    storeColumn(origin.row, first + 1, -values.upper.second, -values.lower.second);
  }

  __device__ __forceinline__ void storeColumn(int r, int c, T upper, T lower) const {
    if (c < front.pivots) {
      if (row == column && !diagonalToo) return;
      const int stride = front.stride(row);
      T* target = a.arena + front.blockRowOffset(row) + (c * stride + r);
      if (r < stride) target[0] = upper;
      if (r + 8 < stride) target[8] = lower;
    } else {
      r += row * tileSize;
      T* target = a.arena + front.updateColumn(c - front.pivots) + (r - front.pivots);
      if (r >= c && r < front.size) target[0] = upper;
      if (r + 8 >= c && r + 8 < front.size) target[8] = lower;
    }
  }
};

}  // namespace Trigon::core
