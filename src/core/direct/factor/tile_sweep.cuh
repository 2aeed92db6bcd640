// Sweeps a diagonal tile in the registers of a thread block, as tile_pivoting.hpp describes.
#pragma once

#include "direct/factor/tile.cuh"
#include "direct/factor/tile_pivoting.hpp"

namespace Trigon::core {

/// Each step hands its row and column round through shared memory, and every thread makes the same
/// choice from them. The parts of that row and column that are final are saved at once, so the update needs no masks.
template <class T>
class TileSweep {
  using Real = RealOf<T>;
  static constexpr int stride = paddedTile<T>;

 public:
  struct alignas(16) Shared {
    T tile[tileSize * stride];
    Lines<T> lines[2];  ///< for even and odd rounds
    SweepLog<T> log;
  };

  __device__ __forceinline__ TileSweep(const FactorArguments<T>& a, const Front& front, int block, void* shared)
      : a_(a),
        front_(front),
        block_(block),
        size_(front.rowsIn(block)),
        shared_(*static_cast<Shared*>(shared)),
        rook_(a, front.pivotsIn(block)) {}

  /// The strip holds the negated lower triangle. Stores all results, and does not announce them.
  __device__ __forceinline__ void run(Strip<T>& strip) {
    complete(strip);
    T inverse(0);
#pragma unroll 1
    for (int round = 0; !rook_.done(); round ^= 1) {
      T* column = shared_.lines[round].column;
      T* row = shared_.lines[round].row;
      publish(strip, column, row);
      __syncthreads();
      const MirroredRow<T> mirrored{a_, rook_, shared_.lines[round], shared_.lines[round ^ 1], inverse};
      if (!rook_.general() && threadIdx.x < tileSize) mirrored.apply(threadIdx.x);
      const T candidate = mirrored.pivot();
      if (rook_.contested() && isBeaten(candidate, column, row)) continue;
      const T pivot = rook_.accept(candidate);
      inverse = inverseOf(pivot);
      if (!rook_.general()) __syncthreads();
      update(strip, column, row, inverse);
      save(column, row, pivot, inverse);
      rook_.advance();
    }
    forEachEntry(strip, [&](T entry, int r, int c) {
      if (max(r, c) >= rook_.step) shared_.tile[c * stride + r] = entry;
    });
    __syncthreads();
    store();
  }

 private:
  __device__ __forceinline__ static int lane() { return threadIdx.x % warpLanes; }
  __device__ __forceinline__ int corner() const { return block_ * tileSize; }
  __device__ __forceinline__ PivotRecord& record(int step) const {
    return a_.records[front_.firstColumn + corner() + step];
  }

  /// Fills in the upper triangle, and takes the sign off.
  __device__ __forceinline__ void complete(Strip<T>& strip) {
    if (static_cast<int>(threadIdx.x) < front_.pivotsIn(block_)) record(threadIdx.x) = {};
    if (rook_.general() && threadIdx.x == 0) waitFor(a_.parked[front_.firstBlockRow + block_], 1);
    __syncthreads();
    if (rook_.general()) {
      const int r = threadIdx.x % tileSize;
#pragma unroll 4
      for (int c = threadIdx.x / tileSize; c < r && r < size_; c += tileThreads / tileSize)
        shared_.tile[c * stride + r] = a_.otherArena[front_.entryOffset(corner() + r, corner() + c)];
    } else {
      forEachEntry(strip, [&](T entry, int r, int c) { shared_.tile[c * stride + r] = -entry; });
    }
    __syncthreads();
    forEachEntry(strip, [&](T& entry, int r, int c) {
      entry = r >= c ? -entry : c < size_ ? a_.mirrored(shared_.tile[r * stride + c]) : T(0);
    });
  }

  /// The pivot's place in the row is zero, which keeps its column as it is.
  __device__ __forceinline__ void publish(const Strip<T>& strip, T* column, T* row) const {
    const StripOrigin origin;
    const bool ownsColumn = origin.column == (rook_.column & 6);
    const bool odd = rook_.column % 2 == 1;
    const auto fromPanel = [&](const Fragment<T>& panel) {
      if (!ownsColumn) return;
      column[origin.row] = odd ? panel.upper.second : panel.upper.first;
      column[origin.row + 8] = odd ? panel.lower.second : panel.lower.first;
    };
    // A loop would move the strip to local memory.
    switch (rook_.column / panelWidth) {
      case 0: fromPanel(strip.panel[0]); break;
      case 1: fromPanel(strip.panel[1]); break;
      case 2: fromPanel(strip.panel[2]); break;
      case 3: fromPanel(strip.panel[3]); break;
      case 4: fromPanel(strip.panel[4]); break;
      case 5: fromPanel(strip.panel[5]); break;
      case 6: fromPanel(strip.panel[6]); break;
      default: fromPanel(strip.panel[7]);
    }
    if (origin.row != (rook_.row & ~8)) return;
#pragma unroll
    for (int p = 0; p < tilePanels; ++p) {
      if (origin.row == rook_.row) pairAt(row + p * panelWidth + origin.column) = strip.panel[p].upper;
      if (origin.row != rook_.row) pairAt(row + p * panelWidth + origin.column) = strip.panel[p].lower;
    }
    if (ownsColumn) row[rook_.column] = T(0);
  }

  /// The larger of this lane's two entries of a line.
  __device__ __forceinline__ static Rival<Real> ownRival(const T* line, std::uint64_t others) {
    const auto mine = static_cast<unsigned>(others >> 2 * lane());
    const Pair<T> values = pairOrZero(line + 2 * lane(), true);
    const Real first = (mine & 1) != 0 ? magnitude(values.first) : 0;
    const Real second = (mine & 2) != 0 ? magnitude(values.second) : 0;
    return {max(first, second), 2 * lane() + (second > first ? 1 : 0)};
  }

  __device__ __forceinline__ static Rival<Real> ofWarp(Rival<Real> own) {
    Real size = own.size;
#pragma unroll
    for (int distance = 1; distance < warpLanes; distance *= 2)
      size = max(size, __shfl_xor_sync(wholeWarp, size, distance));
    return {size, __shfl_sync(wholeWarp, own.index, __ffs(__ballot_sync(wholeWarp, own.size == size)) - 1)};
  }

  __device__ __forceinline__ bool isBeaten(T candidate, const T* column, const T* row) {
    const Rival<Real> inColumn = ownRival(column, rook_.rowsLeft & ~bitOf(rook_.row));
    const Rival<Real> inRow = rook_.general() ? ownRival(row, rook_.columnsLeft) : Rival<Real>{};
    if (!__any_sync(wholeWarp, rook_.beats(max(inColumn.size, inRow.size), candidate))) return false;
    rook_.reject(ofWarp(inColumn), rook_.general() ? ofWarp(inRow) : inRow);
    return true;
  }

  __device__ __forceinline__ void update(Strip<T>& strip, const T* column, const T* row, T inverse) const {
    const StripOrigin origin;
    if (tileWarp() * stripRows >= size_) return;
    const T upper = origin.row == rook_.row ? T(0) : column[origin.row] * inverse;
    const T lower = origin.row + 8 == rook_.row ? T(0) : column[origin.row + 8] * inverse;
#pragma unroll
    for (int p = 0; p < tilePanels; ++p) {
      if (p == tilePanels / 2 && size_ <= tileSize / 2) break;
      const Pair<T> pair = pairOrZero(row + p * panelWidth + origin.column, true);
      strip.panel[p].upper -= {upper * pair.first, upper * pair.second};
      strip.panel[p].lower -= {lower * pair.first, lower * pair.second};
    }
  }

  /// Half of the threads take the column, and half the row.
  __device__ __forceinline__ void save(const T* column, const T* row, T pivot, T inverse) const {
    const int side = threadIdx.x / tileSize;
    const int i = threadIdx.x % tileSize;
    const T value = (side == 0 ? column : row)[i];
    if (hasBit(side == 0 ? rook_.rowsDone() : rook_.columnsDone(), i))
      shared_.tile[side == 0 ? rook_.column * stride + i : i * stride + rook_.row] = value;
    if (threadIdx.x == 0) shared_.log.set(rook_, pivot, inverse);
    if (static_cast<int>(threadIdx.x) == rook_.row && hasBit(rook_.replaced, rook_.step))
      record(rook_.step).found = magnitude(value);
    if (i >= front_.pivotsIn(block_) && corner() + i < front_.size - 1 && (side == 0 || rook_.general()))
      noteUnscaled(record(rook_.step), side, value, pivot, hasBit(rook_.replaced, rook_.step), corner() + i);
  }

  __device__ __forceinline__ void store() const {
    const SweptTile<T> swept{a_, front_, block_, shared_.tile, stride, shared_.log, rook_};
    const int k = threadIdx.x % tileSize;
    const bool negative =
        k < front_.stride(block_) && swept.storeRow(k, threadIdx.x / tileSize, tileThreads / tileSize);
    const unsigned signs = __ballot_sync(wholeWarp, negative);
    PivotMasks& masks = a_.masks[front_.firstBlockRow + block_];
    if (lane() == 0 && tileWarp() < 2) reinterpret_cast<unsigned*>(&masks.negative)[tileWarp()] = signs;
    if (threadIdx.x == 0) masks.replaced = rook_.replaced;
  }

  const FactorArguments<T>& a_;
  const Front& front_;
  const int block_, size_;
  Shared& shared_;
  Rook<T> rook_;
};

}  // namespace Trigon::core
