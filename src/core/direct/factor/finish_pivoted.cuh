// The end of a tile's task in LDL and LU.
#pragma once

#include "direct/factor/tile_elimination.cuh"
#include "direct/factor/tile_store.cuh"
#include "direct/factor/tile_sweep.cuh"
#include "gpu/copies.cuh"

namespace Trigon::core {

/// Brings the other side's inverse of a diagonal tile to shared memory, with the identity in the columns that it lacks.
template <class T>
__device__ __forceinline__ void stageInverse(const FactorArguments<T>& a, const Front& front, int block, T* staged) {
  constexpr int perCopy = streamedBytes / sizeof(T);
  constexpr int copiesPerColumn = tileSize / perCopy;
  const int pivots = front.pivotsIn(block);
  const int stride = front.stride(block);
  if (threadIdx.x == 0) waitFor(a.otherProgress[front.firstBlockRow + block], block + 1);
  __syncthreads();
  const T* inverse = a.otherArena + front.tileOffset(block, block);
  const int r = threadIdx.x % copiesPerColumn * perCopy;
  for (int c = threadIdx.x / copiesPerColumn; c < pivots; c += tileThreads / copiesPerColumn) {
    copyAsync(reinterpret_cast<int4*>(staged + c * paddedTile<T> + r),
              reinterpret_cast<const int4*>(inverse + c * stride + r), r < stride);
  }
  commitCopies();
  for (int k = pivots * tileSize + threadIdx.x; k < tileArea; k += tileThreads)
    staged[k / tileSize * paddedTile<T> + k % tileSize] = T(k / tileSize == k % tileSize ? 1 : 0);
  waitForCopies<0>();
  __syncthreads();
}

/// Multiplies a tile below the diagonal by the adjoint of that inverse and by the signs, and stores it.
template <class T>
__device__ __forceinline__ void multiplyByInverse(const Strip<T>& strip, const FactorArguments<T>& a,
                                                  const Front& front, TileTask task, const T* staged) {
  const StripOrigin origin;
  const int pivots = front.pivotsIn(task.column);
  const int firstRow = task.row * tileSize + origin.row;
  const PivotMasks masks = a.masks[front.firstColumn + task.column];
  PivotRecord* records = a.records + front.firstColumn + task.column * tileSize;
  const auto finishColumn = [&](int c, T& upper, T& lower) {
    upper = negatedIf(masks.negative >> c, upper);
    lower = negatedIf(masks.negative >> c, lower);
    // The border is the last row, and does not count.
    const RealOf<T> above = firstRow < front.size - 1 ? magnitude(upper) : 0;
    const RealOf<T> below = firstRow + 8 < front.size - 1 ? magnitude(lower) : 0;
    if (c < pivots && isLarge<T>(max(above, below), hasBit(masks.replaced, c)))
      records[c].note(a.side, max(above, below), firstRow + (below > above ? 8 : 0));
  };
  const StorePanel<T> store{a, front, task.row, task.column};
  staged += origin.column * paddedTile<T> + Lane().group;
#pragma unroll 1
  for (int p = 0; p * panelWidth < front.rowsIn(task.column); ++p) {
    Fragment<T> sums[2] = {};  // two chains of products, side by side
#pragma unroll
    for (int h = 0; h < tilePanels; ++h) {
      const T* from = staged + (h * paddedTile<T> + p) * panelWidth;
      if (h * panelWidth < pivots || h == p)
        multiplyAdd(sums[h % 2], strip.panel[h],
                    conjugatedIf(a.form == Form::symmetric, Pair<T>{from[0], from[paddedTile<T>]}));
    }
    sums[0].upper += sums[1].upper;
    sums[0].lower += sums[1].lower;
    finishColumn(p * panelWidth + origin.column, sums[0].upper.first, sums[0].lower.first);
    finishColumn(p * panelWidth + origin.column + 1, sums[0].upper.second, sums[0].lower.second);
    store(p, sums[0]);
  }
}

/// Sweeps a diagonal tile, or multiplies another by its column's inverse, and publishes the result.
template <bool general, class T>
__device__ __forceinline__ void finishPivoted(Strip<T>& strip, const FactorArguments<T>& a,
                                              const FactorArguments<T>& firstSide, const Front& front, TileTask task,
                                              void* shared) {
  const int pivots = front.pivotsIn(task.column);
  const bool diagonal = pivots > 0 && task.row == task.column;
  const bool parking = general && diagonal && a.side == 1;
  if (pivots == 0 || parking) {
    eliminate<false>(strip, {}, 0, front.rowsIn(task.column), StorePanel<T>{a, front, task.row, task.column, true});
  } else if (diagonal) {
    TileSweep<T, general>(firstSide, front, task.row, shared).run(strip);
  } else {
    stageInverse(a, front, task.column, static_cast<T*>(shared));
    if (tileWarp() * stripRows < front.rowsIn(task.row))
      multiplyByInverse(strip, a, front, task, static_cast<T*>(shared));
  }

  __syncthreads();
  if (threadIdx.x % warpLanes != 0) return;
  const int blockRow = front.firstBlockRow + task.row;
  if (parking) {
    if (tileWarp() == 0) countOne(a.parked[blockRow]);
    return;
  }
  // Each warp releases one counter. A sweep finishes the tile of both sides.
  const bool other = tileWarp() >= 2;
  if (other && !(diagonal && general)) return;
  if (tileWarp() % 2 == 0 && pivots > 0) countOne((other ? a.otherProgress : a.progress)[blockRow]);
  if (tileWarp() % 2 == 1 && pivots < tileSize) countOne((other ? a.otherUpdatedTiles : a.updatedTiles)[task.front]);
}

}  // namespace Trigon::core
