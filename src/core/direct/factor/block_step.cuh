// Takes up to eight pivots of a sweep at once, on the tensor cores, where the diagonal serves in its given order.
#pragma once

#include "direct/factor/tile.cuh"
#include "direct/factor/tile_pivoting.hpp"

namespace Trigon::core {

template <class T>
struct alignas(16) BlockStepStorage {
  Pair<T> rows[tileSize][panelWidth / 2];  ///< the pivots' rows, as multiplyAdd's B
  T inverses[panelWidth];                  ///< of the pivots
  unsigned taken;                          ///< a bit for each pivot of the panel
};

/// One warp sweeps the panel's 8 by 8 diagonal block. That gives the column operations G, and in LU the row operations
/// H, which all warps apply to their parts of the pivots' lines. The strip changes only if no rival beats any pivot.
/// The results are those of single steps, up to rounding.
template <class T, bool general>
class BlockStep {
  static constexpr int stride = paddedTile<T>;

 public:
  __device__ __forceinline__ BlockStep(const FactorArguments<T>& a, const Rook<T, general>& rook, int panel, T* tile,
                                       BlockStepStorage<T>& shared)
      : a_(a), rook_(rook), panel_(panel), corner_(panel * panelWidth), tile_(tile), shared_(shared) {}

  /// Returns the bits of the pivots that it took. The rows and the columns that are left must be the same.
  __device__ __forceinline__ std::uint64_t run(Strip<T>& strip, int size) {
    Fragment<T> columns;
    visitPanel(strip, panel_, [&](const Fragment<T>& panel) { columns = panel; });
    if (general) __syncthreads();
    if (owner()) {
      sweepBlock(panel_ % 2 == 0 ? columns.upper : columns.lower);
      if (general) publishRows(strip);
    }
    __syncthreads();
    taken_ = shared_.taken;
    if (taken_ == 0) return 0;

    columns = transformed<false>(columns);
    const Pair<T> inverses = ofTaken(pairAt(shared_.inverses + origin_.column));
    const Fragment<T> multipliers{{-columns.upper.first * inverses.first, -columns.upper.second * inverses.second},
                                  {-columns.lower.first * inverses.first, -columns.lower.second * inverses.second}};
    const Fragment<T> rows = general ? transformed<true>({rowsAt(origin_.row), rowsAt(origin_.row + 8)}) : columns;
    rowsAt(origin_.row) = conjugatedIf(a_.form != Form::hermitian, rows.upper);
    rowsAt(origin_.row + 8) = conjugatedIf(a_.form != Form::hermitian, rows.lower);
    if (__syncthreads_or(isBeaten(columns) || (general && isBeaten(rows)))) return 0;

    clearLines(strip);
#pragma unroll
    for (int p = 0; p < tilePanels; ++p) {
      if ((general || p >= panel_) && p * panelWidth < size)
        multiplyAdd(strip.panel[p], multipliers, rowsAt(p * panelWidth + Lane().group));
    }
    return takenLines();
  }

 private:
  __device__ __forceinline__ bool owner() const { return tileWarp() == panel_ / 2; }
  __device__ __forceinline__ std::uint64_t takenLines() const { return std::uint64_t{taken_} << corner_; }
  __device__ __forceinline__ Pair<T>& rowsAt(int column) const { return shared_.rows[column][origin_.column / 2]; }
  /// An entry of the swept tile, from the block's corner.
  __device__ __forceinline__ T& seen(int row, int column) const {
    return tile_[(corner_ + column) * stride + corner_ + row];
  }
  /// Lines that are done may hold anything, so no product with zero will do.
  __device__ __forceinline__ Pair<T> ofTaken(Pair<T> pair) const {
    return {hasBit(taken_, origin_.column) ? pair.first : T(0),
            hasBit(taken_, origin_.column + 1) ? pair.second : T(0)};
  }

  /// Takes the pivots up to the first that is beaten within the block. An entry stays as it is once its column is done,
  /// and in LU its row too, so the steps after that pivot do no harm.
  __device__ __forceinline__ void sweepBlock(Pair<T> block) const {
    const Lane lane;
    const int row = lane.group;
    const auto left = static_cast<unsigned>(rook_.rowsLeft >> corner_) & 0xff;
    unsigned beaten = 0;
#pragma unroll
    for (int c = 0; c < panelWidth; ++c) {
      if (!hasBit(left, c)) continue;
      const T column = c % 2 == 0 ? block.first : block.second;
      const T pivot = a_.onDiagonal(fromLane(column, 4 * c + c / 2));
      const T own = fromLane(column, 4 * row + c / 2);
      const T inverse = inverseOf(pivot);
      const T multiplier = (row != c ? own : T(general ? 0 : 1)) * inverse;
      const auto update = [&](T& entry, int half) {
        const int j = origin_.column + half;
        const T other = general ? fromLane(entry, 4 * c + lane.member) : a_.mirrored(fromLane(column, 4 * j + c / 2));
        if (general && j > c && hasBit(left, j) && rook_.beats(magnitude(other), pivot)) beaten |= 1U << c;
        if (j > c || (general && j < c && row > c)) entry = (general || row != c ? entry : T(0)) - multiplier * other;
      };
      update(block.first, 0);
      update(block.second, 1);
      if (rook_.replaces(pivot) || (row > c && hasBit(left, row) && rook_.beats(magnitude(own), pivot)))
        beaten |= 1U << c;
      if (threadIdx.x % warpLanes == 0) shared_.inverses[c] = inverse;
    }
    const unsigned taken = left & ((1U << (panelWidth - warpMaximum(panelWidth + 1 - __ffs(beaten | 0x100)))) - 1);
    if (threadIdx.x % warpLanes == 0) shared_.taken = taken;
    if (hasBit(taken, row) && hasBit(taken, origin_.column)) seen(row, origin_.column) = block.first;
    if (hasBit(taken, row) && hasBit(taken, origin_.column + 1)) seen(row, origin_.column + 1) = block.second;
  }

  __device__ __forceinline__ void publishRows(const Strip<T>& strip) const {
    T* rows = &shared_.rows[origin_.column][0].first + Lane().group;
#pragma unroll
    for (int p = 0; p < tilePanels; ++p) {
      const Pair<T> pair = panel_ % 2 == 0 ? strip.panel[p].upper : strip.panel[p].lower;
      rows[p * panelWidth * panelWidth] = pair.first;
      rows[(p * panelWidth + 1) * panelWidth] = pair.second;
    }
  }

  /// The pivots' columns times G, or their transposed rows times H^T, as the steps see them. They go to the swept tile.
  /// In the pivots' own lines the result is G or H^T itself, in LU times minus the pivots.
  template <bool ofRows>
  __device__ __forceinline__ Fragment<T> transformed(Fragment<T> lines) const {
    const int c = Lane().group;
    const auto operation = [&](int j) {
      if (j >= c || !hasBit(taken_, j) || !hasBit(taken_, c)) return T(j == c ? 1 : 0);
      return general ? -(ofRows ? seen(c, j) : seen(j, c)) * shared_.inverses[j] : seen(j, c);
    };
    const auto input = [&](Pair<T> pair, int line) {
      if (!hasBit(takenLines(), line)) return ofTaken(pair);
      const T unit = general ? -seen(c, c) : T(1);
      return Pair<T>{c == origin_.column ? unit : T(0), c == origin_.column + 1 ? unit : T(0)};
    };
    Fragment<T> result{};
    multiplyAdd(result, {input(lines.upper, origin_.row), input(lines.lower, origin_.row + 8)},
                conjugate(Pair<T>{operation(origin_.column), operation(origin_.column + 1)}));
    const auto keep = [&](T value, int line, int j) {
      if (hasBit(taken_, j) && !hasBit(takenLines(), line))
        (ofRows ? seen(j, line - corner_) : seen(line - corner_, j)) = value;
    };
    keep(result.upper.first, origin_.row, origin_.column);
    keep(result.upper.second, origin_.row, origin_.column + 1);
    keep(result.lower.first, origin_.row + 8, origin_.column);
    keep(result.lower.second, origin_.row + 8, origin_.column + 1);
    return result;
  }

  __device__ __forceinline__ bool isBeaten(const Fragment<T>& lines) const {
    const std::uint64_t rivals = rook_.rowsLeft & ~takenLines();
    const auto byEither = [&](T upper, T lower, int c) {
      const RealOf<T> size = max(hasBit(rivals, origin_.row) ? magnitude(upper) : 0,
                                 hasBit(rivals, origin_.row + 8) ? magnitude(lower) : 0);
      return hasBit(taken_, c) && rook_.beats(size, seen(c, c));
    };
    return byEither(lines.upper.first, lines.lower.first, origin_.column) ||
           byEither(lines.upper.second, lines.lower.second, origin_.column + 1);
  }

  /// The update then fills them with the operations.
  __device__ __forceinline__ void clearLines(Strip<T>& strip) const {
    if (owner() && hasBit(taken_, Lane().group)) {
      forRow(strip, corner_ + Lane().group, [](Pair<T>& pair, int /*column*/) { pair = {}; });
    }
#pragma unroll
    for (int p = 0; general && p < tilePanels; ++p) {
      Fragment<T>& panel = strip.panel[p];
      if (p == panel_ && hasBit(taken_, origin_.column)) panel.upper.first = panel.lower.first = T(0);
      if (p == panel_ && hasBit(taken_, origin_.column + 1)) panel.upper.second = panel.lower.second = T(0);
    }
  }

  const FactorArguments<T>& a_;
  const Rook<T, general>& rook_;
  const int panel_, corner_;
  const StripOrigin origin_;
  T* tile_;
  BlockStepStorage<T>& shared_;
  unsigned taken_ = 0;
};

}  // namespace Trigon::core
