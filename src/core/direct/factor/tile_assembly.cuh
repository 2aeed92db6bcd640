// Gathers a tile from A and from the children's update matrices, straight into registers and in a fixed order.
#pragma once

#include "direct/factor/tile.cuh"
#include "direct/numeric.hpp"

namespace Trigon::core {

/// Registers cannot be scattered into, so the block scatters the entries' positions into `shared` and gathers by them.
template <class T>
__device__ __forceinline__ void addEntries(Strip<T>& strip, const FactorArguments<T>& a, int begin, int end, int pivots,
                                           int4* shared) {
  if (begin == end) return;
  int k = begin + threadIdx.x;
  TileEntry entry = k < end ? a.entries[k] : TileEntry{};
  for (int p = 0; p * panelWidth < pivots; ++p) shared[p * tileThreads + threadIdx.x] = {-1, -1, -1, -1};
  __syncthreads();
  while (k < end) {
    const int row = entry.position % tileSize;
    const int column = entry.position / tileSize;
    const int owner = row / stripRows * warpLanes + row % 8 * 4 + column % panelWidth / 2;
    reinterpret_cast<int*>(&shared[column / panelWidth * tileThreads + owner])[row / 8 % 2 * 2 + column % 2] =
        entry.source;
    k += tileThreads;
    if (k < end) entry = a.entries[k];
  }
  __syncthreads();
#pragma unroll
  for (int p = 0; p < tilePanels; ++p) {
    const int4 sources = p * panelWidth < pivots ? shared[p * tileThreads + threadIdx.x] : int4{-1, -1, -1, -1};
    const auto value = [&](int source) { return source != -1 ? a.valueOf(source) : T(0); };
    strip.panel[p].upper -= {value(sources.x), value(sources.y)};
    strip.panel[p].lower -= {value(sources.z), value(sources.w)};
  }
}

template <class T>
__device__ __forceinline__ void addChild(Strip<T>& strip, const FactorArguments<T>& a, ChildSegment rows,
                                         ChildSegment columns) {
  if ((rows.mask >> tileWarp() * stripRows & 0xffff) == 0) return;
  const Front child = a.fronts[rows.child];
  waitFor(a.updatedTiles[rows.child], child.updateTiles());

  const StripOrigin origin;
  const auto rowOf = [&](int row) { return rows.has(row) ? rows.source(row) - child.firstUpdateRow : -1; };
  const int upper = rowOf(origin.row);
  const int lower = rowOf(origin.row + 8);
  // Offsets from the segment's first column fit in 32 bits.
  const int firstColumn = columns.first - child.firstUpdateRow;
  const T* update = a.arena + child.updateColumn(firstColumn);
  const int height = 2 * (child.updateRows() - firstColumn) - 1;

  // Loads are issued in batches, as large as the registers allow.
  constexpr int batch = tilePanels / 2;
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    const auto mask = static_cast<unsigned>(columns.mask >> 32 * half);
    if (mask == 0) continue;
    const int before = half == 0 ? 0 : __popc(static_cast<unsigned>(columns.mask));
    Fragment<T> loaded[batch];
#pragma unroll
    for (int p = 0; p < batch; ++p) {
      const auto load = [&](int bit, T& upperValue, T& lowerValue) {
        const int skipped = before + __popc(mask & ((1U << bit) - 1));
        const int column = (mask >> bit & 1) != 0 ? firstColumn + skipped : INT_MAX;
        const int offset = skipped * (height - skipped) >> 1;
        upperValue = upper >= column ? update[offset + upper] : T(0);
        lowerValue = lower >= column ? update[offset + lower] : T(0);
      };
      load(p * panelWidth + origin.column, loaded[p].upper.first, loaded[p].lower.first);
      load(p * panelWidth + origin.column + 1, loaded[p].upper.second, loaded[p].lower.second);
    }
#pragma unroll
    for (int p = 0; p < batch; ++p) {
      Fragment<T>& sum = strip.panel[half * batch + p];
      sum.upper -= loaded[p].upper;
      sum.lower -= loaded[p].lower;
    }
  }
}

template <class T>
__device__ __forceinline__ void assembleTile(Strip<T>& strip, const FactorArguments<T>& a, const Front& front, int row,
                                             int column, void* shared) {
  const int* i = a.segmentStart + front.firstBlockRow + row;
  const int* j = a.segmentStart + front.firstBlockRow + column;
  const int4 segments{i[0], i[1], j[0], j[1]};
  if (const int pivots = front.pivotsIn(column); pivots > 0) {
    const int* range = a.entryStart + front.tileNumber(row, column);
    addEntries(strip, a, range[0], range[1], pivots, static_cast<int4*>(shared));
  }
  forEachSharedChild(a.segments, segments.x, segments.y, segments.z, segments.w,
                     [&](ChildSegment rows, ChildSegment columns) { addChild(strip, a, rows, columns); });
}

}  // namespace Trigon::core
