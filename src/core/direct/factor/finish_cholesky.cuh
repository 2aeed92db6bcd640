// The end of a tile's task in the Cholesky factorization.
#pragma once

#include "direct/factor/tile_elimination.cuh"
#include "direct/factor/tile_store.cuh"
#include "gpu/copies.cuh"

namespace Trigon::core {

/// Dividing the identity gives M^-H. Its conjugate transpose is what the factor keeps of a diagonal tile.
template <class T>
__device__ __forceinline__ void storeInverse(const FactorArguments<T>& a, const Front& front, int block,
                                             FactoredTile<T> factored) {
  const int pivots = front.pivotsIn(block);
  if (tileWarp() * stripRows >= pivots) return;
  const StripOrigin origin;
  Strip<T> identity;
#pragma unroll
  for (int p = 0; p < tilePanels; ++p) {
    const int offset = origin.row - p * panelWidth - origin.column;
    const auto entry = [&](int diagonalAt) { return T(offset == diagonalAt ? 1 : 0); };
    identity.panel[p] = {{entry(0), entry(1)}, {entry(-8), entry(-7)}};
  }
  const int stride = front.stride(block);
  T* target = a.arena + front.tileOffset(block, block) + origin.row * stride + origin.column;
  RealOf<T> largest[2] = {};
  eliminate<false>(identity, factored, pivots, front.rowsIn(block), [&](int panel, const Fragment<T>& values) {
    const int column = panel * panelWidth + origin.column;
    const auto store = [&](int half, const Pair<T>& pair) {
      if (column >= stride || origin.row + 8 * half >= pivots) return;
      pairAt(target + 8 * half * stride + panel * panelWidth) = conjugate(pair);
      if (column < pivots) largest[half] = max(largest[half], magnitude(pair.first));
      if (column + 1 < pivots) largest[half] = max(largest[half], magnitude(pair.second));
    };
    store(0, values.upper);
    store(1, values.lower);
  });
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    RealOf<T> size = max(largest[half], __shfl_xor_sync(wholeWarp, largest[half], 1));
    size = max(size, __shfl_xor_sync(wholeWarp, size, 2));
    const int row = origin.row + 8 * half;
    if (Lane().member == 0 && row < pivots) a.inverseSizes[front.firstColumn + block * tileSize + row] = size;
  }
}

/// Factors a diagonal tile, or divides another by its column's, and publishes the result.
template <class T>
__device__ __forceinline__ void finishCholesky(Strip<T>& strip, const FactorArguments<T>& a, const Front& front,
                                               TileTask task, void* shared) {
  const int column = task.column;
  const int pivots = front.pivotsIn(column);
  const int columns = front.rowsIn(column);
  const bool factoring = pivots > 0 && task.row == column;
  const StorePanel<T> store{a, front, task.row, column};
  const FactoredTile<T> factored{static_cast<Pair<T>*>(shared)};
  auto* sharedWords = static_cast<int4*>(shared);
  auto* savedWords = reinterpret_cast<int4*>(a.arena + front.diagonals + std::int64_t{column} * tileArea);
  const int words = FactoredTile<T>::size(ceilDiv(pivots, panelWidth)) * sizeof(T) / sizeof(int4);
  const bool awaited = pivots > 0 && column + 1 < front.blockRows();
  int* progress = a.progress + front.firstBlockRow;

  if (factoring) {
    __syncthreads();
    eliminate<true>(strip, factored, pivots, columns, store, a.pivots + front.firstColumn + column * tileSize);
    if (awaited) {
      for (int k = threadIdx.x; k < words; k += tileThreads) savedWords[k] = sharedWords[k];
    }
  } else {
    if (pivots > 0) {
      if (threadIdx.x == 0) waitFor(progress[column], column + 1);
      __syncthreads();
      for (int k = threadIdx.x; k < words; k += tileThreads) copyAsync(sharedWords + k, savedWords + k);
      commitCopies();
      waitForCopies<0>();
      __syncthreads();
    }
    if (tileWarp() * stripRows < front.rowsIn(task.row)) eliminate<false>(strip, factored, pivots, columns, store);
  }

  __syncthreads();
  // Releasing waits for the stores to land. The last warps do it, side by side, since they have least of the inverse.
  if (threadIdx.x == tileThreads - 1 - warpLanes && awaited) countOne(progress[task.row]);
  if (threadIdx.x == tileThreads - 1 && pivots < tileSize) countOne(a.updatedTiles[task.front]);
  if (factoring) storeInverse(a, front, column, factored);
}

}  // namespace Trigon::core
