// Factors a diagonal tile, and divides other tiles by it, panel by panel and without leaving the registers.
#pragma once

#include "direct/factor/tile.cuh"

namespace Trigon::core {

/// A factored diagonal tile, as the 8 by 8 blocks of its lower triangle in the layout of multiplyAdd's B. Blocks below
/// the diagonal are negated and those on it inverted. Inverses this small cost next to no accuracy.
template <class T>
struct FactoredTile {
  Pair<T>* data;

  /// The scalars in the first `panels` block columns.
  __host__ __device__ static constexpr int size(int panels) {
    return panels * (2 * tilePanels + 1 - panels) / 2 * panelWidth * panelWidth;
  }
  /// This lane's part of the block that is `below` blocks under the diagonal.
  __device__ __forceinline__ Pair<T>& block(int panel, int below) const {
    return data[size(panel) / 2 + below * warpLanes + threadIdx.x % warpLanes];
  }
};

/// One warp eliminates `count` pivots of a negated 8 by 8 block, and returns M^-1 for it. Square roots are put off to
/// the end, since this loop is the critical path of the whole factorization.
template <class T>
__device__ __forceinline__ Pair<T> invertBlock(Pair<T> block, int count, RealOf<T>* pivots) {
  const Lane lane;
  Pair<T> inverse{T(lane.group == 2 * lane.member), T(lane.group == 2 * lane.member + 1)};
  RealOf<T> ownPivot = 1;
#pragma unroll
  for (int c = 0; c < panelWidth; ++c) {
    if (c >= count) break;
    const T column = c % 2 == 0 ? block.first : block.second;
    const RealOf<T> pivot = fromLane(realPart(column), 4 * c + c / 2);
    const T own = fromLane(column, 4 * lane.group + c / 2);
    const Pair<T> others{fromLane(column, 8 * lane.member + c / 2), fromLane(column, 8 * lane.member + 4 + c / 2)};
    const Pair<T> pivotRow{fromLane(inverse.first, 4 * c + lane.member), fromLane(inverse.second, 4 * c + lane.member)};
    const T multiplier = own * reciprocal(pivot);
    if (lane.group == c) ownPivot = -pivot;
    if (lane.group > c) {
      block.first -= multiplier * conjugate(others.first);
      block.second -= multiplier * conjugate(others.second);
      inverse.first -= multiplier * pivotRow.first;
      inverse.second -= multiplier * pivotRow.second;
    }
  }
  if (lane.member == 0 && lane.group < count) pivots[lane.group] = ownPivot;
  const RealOf<T> scale = lane.group < count ? rsqrt(ownPivot) : 1;
  return {inverse.first * scale, inverse.second * scale};
}

/// Turns a tile C into C M^-H, where the diagonal tile has `pivots` pivots among its `columns` columns, and calls
/// store(panel number, fragment) on each finished panel. If `factoring`, C is the diagonal tile itself: the whole block
/// takes part, and fills `factored` and `pivotValues` on the way.
///
/// Finished panels are shifted out, so that the loop's code is short and indexes registers by constants only.
template <bool factoring, class T, class Store>
__device__ __forceinline__ void eliminate(Strip<T>& strip, FactoredTile<T> factored, int pivots, int columns,
                                          const Store& store, RealOf<T>* pivotValues = nullptr) {
  const int panels = ceilDiv(columns, panelWidth);
  const int upperPanel = 2 * tileWarp();
  // On the diagonal a warp has nothing to do right of its own rows.
  const int ownPanels = !factoring ? panels : upperPanel < panels ? min(panels, upperPanel + 2) : 0;
#pragma unroll 1
  for (int p = 0; p < panels; ++p) {
    Fragment<T> done = strip.panel[0];
    const int count = pivots - p * panelWidth;
    if (count > 0) {
      if constexpr (factoring) {
        if (p / 2 == tileWarp()) {
          factored.block(p, 0) = invertBlock(p % 2 == 0 ? done.upper : done.lower, count, pivotValues + p * panelWidth);
        }
        __syncthreads();
      }
      done = {};
      if (p < ownPanels) multiplyAdd(done, strip.panel[0], factored.block(p, 0));
      if constexpr (factoring) {
        if (upperPanel > p) factored.block(p, upperPanel - p) = done.upper;
        if (upperPanel >= p) factored.block(p, upperPanel + 1 - p) = done.lower;
        __syncthreads();
      }
      // Columns of the last panel that are not pivots belong to the update matrix, and update nothing.
      Fragment<T> lower = done;
      if (2 * Lane().member >= count) lower.upper.first = lower.lower.first = T(0);
      if (2 * Lane().member + 1 >= count) lower.upper.second = lower.lower.second = T(0);
#pragma unroll
      for (int q = 1; q < tilePanels; ++q) {
        if (p + q < ownPanels) multiplyAdd(strip.panel[q], lower, factored.block(p, q));
      }
    }
    if (p < ownPanels) store(p, done);
#pragma unroll
    for (int q = 1; q < tilePanels; ++q) strip.panel[q - 1] = strip.panel[q];
  }
}

}  // namespace Trigon::core
