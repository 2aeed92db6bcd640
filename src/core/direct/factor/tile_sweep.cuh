// Sweeps a diagonal tile in the registers of a thread block, as tile_pivoting.hpp describes.
#pragma once

#include "direct/factor/block_step.cuh"
#include "direct/factor/tile_store.cuh"

namespace Trigon::core {

template <class T>
struct alignas(16) SweepStorage {
  T tile[tileSize * paddedTile<T>];
  T lines[2][2][tileSize];  ///< in LU, the candidate's column and row, for even and odd rounds
  BlockStepStorage<T> block;
  T scales[tileSize];
  SweepLog log;
};

/// Each panel first gets a block step. For the pivots that it leaves, each round hands a candidate's lines round
/// through shared memory, at one barrier, and every thread makes the same choice from them. The update has no masks, so
/// the registers of a line that is done go on to hold nonsense.
template <class T, bool general>
class TileSweep {
  using Real = RealOf<T>;
  static constexpr int stride = paddedTile<T>;

 public:
  __device__ __forceinline__ TileSweep(const FactorArguments<T>& a, const Front& front, int block, void* shared)
      : a_(a),
        front_(front),
        block_(block),
        size_(front.rowsIn(block)),
        transposed_(a.form == Form::symmetric),
        shared_(*static_cast<SweepStorage<T>*>(shared)),
        rook_(a.leastPivot, front.pivotsIn(block)) {}

  /// The strip holds the negated lower triangle. Stores all results, and does not announce them.
  __device__ __forceinline__ void run(Strip<T>& strip) {
    complete(strip);
    int round = 0;
#pragma unroll 1
    for (int panel = 0; rook_.rowsLeft != 0; ++panel) {
      const std::uint64_t lines = std::uint64_t{0xff} << panel * panelWidth;
      if ((rook_.rowsLeft & lines) != 0 && rook_.inOrder()) {
        const std::uint64_t taken =
            BlockStep<T, general>(a_, rook_, panel, shared_.tile, shared_.block).run(strip, size_);
        if (threadIdx.x < tileSize && hasBit(taken, threadIdx.x))
          shared_.log.addDiagonal(rook_.step + __popcll(taken & (bitOf(threadIdx.x) - 1)), threadIdx.x);
        rook_.advanceOver(taken);
      }
#pragma unroll 1
      for (; (rook_.rowsLeft & lines) != 0; round ^= 1) {
        if (!(general ? tryLu(strip, shared_.lines[round][0], shared_.lines[round][1]) : tryLdl(strip))) continue;
        if (threadIdx.x == 0) shared_.log.add(rook_);
        rook_.advance();
      }
    }
    store(strip);
  }

 private:
  __device__ __forceinline__ static int lane() { return threadIdx.x % warpLanes; }

  /// Fills in the upper triangle, and takes the sign off.
  __device__ __forceinline__ void complete(Strip<T>& strip) {
    if (general && threadIdx.x == 0) waitFor(a_.parked[front_.firstBlockRow + block_], 1);
    __syncthreads();
    if constexpr (general) {
      const int r = threadIdx.x % tileSize;
      const int corner = block_ * tileSize;
#pragma unroll 8
      for (int c = threadIdx.x / tileSize; c < r && r < size_; c += tileThreads / tileSize)
        shared_.tile[c * stride + r] = a_.otherArena[front_.entryOffset(corner + r, corner + c)];
    } else {
      forEachEntry(strip, [&](T entry, int r, int c) { shared_.tile[c * stride + r] = -entry; });
    }
    __syncthreads();
    forEachEntry(strip, [&](T& entry, int r, int c) {
      const T mirror = a_.mirrored(shared_.tile[r * stride + c]);
      entry = r >= c ? -entry : c < size_ ? mirror : T(0);
    });
    if (!general) __syncthreads();
  }

  __device__ __forceinline__ void publishColumn(Strip<T>& strip, T* column) const {
    const bool owns = origin_.column == (rook_.column & 6);
    const bool odd = (rook_.column & 1) != 0;
    visitPanel(strip, rook_.column >> 3, [&](const Fragment<T>& panel) {
      if (owns) column[origin_.row] = odd ? panel.upper.second : panel.upper.first;
      if (owns) column[origin_.row + 8] = odd ? panel.lower.second : panel.lower.first;
    });
  }

  /// The larger of this lane's two entries of a line.
  __device__ __forceinline__ static Rival<Real> ownRival(const T* line, std::uint64_t among) {
    const auto mine = static_cast<unsigned>(among >> 2 * lane());
    const Pair<T> values = pairOrZero(line + 2 * lane(), true);
    const Real first = (mine & 1) != 0 ? magnitude(values.first) : 0;
    const Real second = (mine & 2) != 0 ? magnitude(values.second) : 0;
    return second > first ? Rival<Real>{second, 2 * lane() + 1} : Rival<Real>{first, 2 * lane()};
  }

  /// To single precision.
  __device__ __forceinline__ static Rival<Real> ofWarp(Rival<Real> own) {
    const unsigned key =
        warpMaximum(own.size > 0 ? (__float_as_uint(static_cast<float>(own.size)) & ~63U) | own.index : 0);
    return {__uint_as_float(key & ~63U), static_cast<int>(key & 63U)};
  }

  /// Subtracts multiples of a row from this thread's two.
  __device__ __forceinline__ void update(Strip<T>& strip, T upper, T lower, const T* row) const {
    if (tileWarp() * stripRows >= size_) return;
#pragma unroll
    for (int p = 0; p < tilePanels; ++p) {
      if (p == tilePanels / 2 && size_ <= tileSize / 2) break;
      const Pair<T> pair =
          conjugatedIf(!general && !transposed_, pairOrZero(row + p * panelWidth + origin_.column, true));
      strip.panel[p].upper -= {upper * pair.first, upper * pair.second};
      strip.panel[p].lower -= {lower * pair.first, lower * pair.second};
    }
  }

  /// Each column is published in its own place, where it stays. Returns whether the round took a pivot.
  __device__ __forceinline__ bool tryLdl(Strip<T>& strip) {
    const int p = rook_.row;
    T* y = shared_.tile + p * stride;
    publishColumn(strip, y);
    __syncthreads();
    const T candidate = a_.onDiagonal(y[p]);
    const Rival<Real> rival = ownRival(y, rook_.rowsLeft & ~bitOf(p));
    const T inverse = rook_.replaces(candidate) ? T(1) : inverseOf(candidate);
    const auto clear = [](Pair<T>& pair, int /*column*/) { pair = {}; };
    T upper = (origin_.row == p ? T(1) : y[origin_.row]) * inverse;
    T lower = (origin_.row + 8 == p ? T(1) : y[origin_.row + 8]) * inverse;
    if (__any_sync(wholeWarp, rook_.beats(rival.size, candidate))) {
      rook_.reject(ofWarp(rival));
      const int q = rook_.column;
      if (rook_.row == q) return false;
      const T* x = shared_.tile + q * stride;
      const PairPivot<T> pivot(a_, x, y, q, p);
      const T inverseDeterminant = inverseOf(pivot.determinant());
      const auto multipliers = [&](int i) {
        const bool own = i == q || i == p;
        return pivot.divide(own ? T(i == q ? 1 : 0) : x[i], own ? T(i == p ? 1 : 0) : y[i], inverseDeterminant);
      };
      const auto above = multipliers(origin_.row);
      const auto below = multipliers(origin_.row + 8);
      forRow(strip, q, clear);
      forRow(strip, p, clear);
      update(strip, above.first, below.first, x);
      upper = above.second;
      lower = below.second;
    } else {
      forRow(strip, p, clear);
    }
    update(strip, upper, lower, y);
    return true;
  }

  /// The pivot's own row and column are left as they are, by a zero in the multipliers and one in the row.
  __device__ __forceinline__ bool tryLu(Strip<T>& strip, T* column, T* row) {
    publishColumn(strip, column);
    forRow(strip, rook_.row, [&](Pair<T> pair, int first) { pairAt(row + first) = pair; });
    if (origin_.row == (rook_.row & ~8) && origin_.column == (rook_.column & 6)) row[rook_.column] = T(0);
    __syncthreads();
    const T candidate = column[rook_.row];
    const Rival<Real> inColumn = ownRival(column, rook_.rowsLeft);
    const Rival<Real> inRow = ownRival(row, rook_.columnsLeft);
    const T inverse = rook_.replaces(candidate) ? T(1) : inverseOf(candidate);
    if (__any_sync(wholeWarp, rook_.beats(max(inColumn.size, inRow.size), candidate))) {
      rook_.reject(ofWarp(inColumn), ofWarp(inRow));
      return false;
    }
    update(strip, origin_.row == rook_.row ? T(0) : column[origin_.row] * inverse,
           origin_.row + 8 == rook_.row ? T(0) : column[origin_.row + 8] * inverse, row);
    const int i = threadIdx.x % tileSize;
    if (threadIdx.x < tileSize) {
      shared_.tile[rook_.column * stride + i] = column[i];
    } else if (i != rook_.column) {
      shared_.tile[i * stride + rook_.row] = row[i];
    }
    return true;
  }

  __device__ __forceinline__ void storeUpdate(Strip<T>& strip) const {
    const int pivots = rook_.step;
    const int shift = block_ * tileSize - front_.pivots;
    const StorePanel<T> lower{a_, front_, block_, block_};
#pragma unroll
    for (int p = 0; p < tilePanels; ++p) {
      if ((p + 1) * panelWidth <= pivots || p / 2 > tileWarp()) continue;
      const int first = block_ * tileSize + p * panelWidth + origin_.column;
      lower.storeColumn(origin_.row, first, strip.panel[p].upper.first, strip.panel[p].lower.first);
      lower.storeColumn(origin_.row, first + 1, strip.panel[p].upper.second, strip.panel[p].lower.second);
    }
    if constexpr (general) {
      const auto columnOf = [&](int r) { return a_.otherArena + (front_.updateColumn(r + shift) + shift); };
      T* const above = columnOf(origin_.row);
      T* const below = columnOf(origin_.row + 8);
      forEachEntry(strip, [&](T entry, int r, int c) {
        if (pivots <= r && r <= c && c < size_) (r == origin_.row ? above : below)[c] = conjugate(entry);
      });
    }
  }

  __device__ __forceinline__ void store(Strip<T>& strip) const {
    const SweptTile<T, general> swept(a_, front_, block_, shared_.tile, stride, shared_.log, shared_.scales);
    const int pivots = rook_.step;
    const int k = threadIdx.x % tileSize;
    const int half = threadIdx.x / tileSize;
    __syncthreads();
    typename SweptTile<T, general>::Weights weights;
    if (k < pivots) weights = swept.record(k, half);
    const unsigned bits = __ballot_sync(wholeWarp, half == 0 ? weights.pivot < 0 : weights.pivot == 0);
    if (lane() == 0) reinterpret_cast<unsigned*>(a_.masks + front_.firstColumn + block_)[tileWarp()] = bits;
    if (pivots < size_) {
      storeUpdate(strip);
      if (general) __syncthreads();
      forEachEntry(strip, [&](T entry, int r, int c) {
        if (c >= pivots || (general && r >= pivots)) shared_.tile[c * stride + r] = entry;
      });
    }
    __syncthreads();
    if (k < front_.stride(block_)) swept.storeRow(k, half, weights);
  }

  const FactorArguments<T>& a_;
  const Front& front_;
  const int block_, size_;
  const bool transposed_;
  const StripOrigin origin_;
  SweepStorage<T>& shared_;
  Rook<T, general> rook_;
};

}  // namespace Trigon::core
