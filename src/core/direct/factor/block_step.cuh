// Takes up to eight pivots of a sweep at once, on the tensor cores, where the diagonal serves in its given order.
#pragma once

#include "direct/factor/tile.cuh"
#include "direct/factor/tile_pivoting.hpp"

namespace Trigon::core {

/// Pivots that are not taken have zeros here.
template <class T>
struct alignas(16) BlockStepStorage {
  T rows[tileSize * panelWidth];              ///< the pivots' rows, as multiplyAdd's B
  T operations[2][panelWidth * panelWidth];   ///< G^H and conj(H), in the same form
  T pivots[panelWidth], factors[panelWidth];  ///< a factor is minus its pivot's reciprocal
  unsigned taken;                             ///< a bit for each pivot of the panel
};

/// One warp sweeps the panel's 8 by 8 diagonal block. That gives the column operations G, and in LU the row operations
/// H, which all warps apply to their parts of the pivots' lines. The strip changes only if no rival beats any pivot.
/// The results are those of single steps, up to rounding.
///
/// This is the critical path, and its time is that of its instructions one after another.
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
    if (tileWarp() == panel_ / 2) {
      sweepBlock(panel_ % 2 == 0 ? columns.upper : columns.lower);
      if (general) publishRows(strip);
    }
    __syncthreads();
    const std::uint64_t taken = std::uint64_t{shared_.taken} << corner_;
    if (taken == 0) return 0;
    takenRows_ = static_cast<unsigned>(taken >> origin_.row);
    takenColumns_ = shared_.taken >> origin_.column;
    rivals_ = static_cast<unsigned>((rook_.rowsLeft & ~taken) >> origin_.row);

    columns = transformed(columns, 0);
    const Fragment<T> rows = general ? transformed({rowsAt(origin_.row), rowsAt(origin_.row + 8)}, 1) : columns;
    rowsAt(origin_.row) = conjugatedIf(a_.form != Form::hermitian, rows.upper);
    rowsAt(origin_.row + 8) = conjugatedIf(a_.form != Form::hermitian, rows.lower);
    const Pair<T> factors = pairAt(shared_.factors + origin_.column);
    const Fragment<T> multipliers{{columns.upper.first * factors.first, columns.upper.second * factors.second},
                                  {columns.lower.first * factors.first, columns.lower.second * factors.second}};
    if (__syncthreads_or(isBeaten(columns) | (general && isBeaten(rows)))) return 0;

    clearLines(strip);
#pragma unroll
    for (int p = 0; p < tilePanels; ++p) {
      if ((general || p >= panel_) && p * panelWidth < size)
        multiplyAdd(strip.panel[p], multipliers, rowsAt(p * panelWidth + Lane().group));
    }
    return taken;
  }

 private:
  __device__ __forceinline__ Pair<T>& rowsAt(int column) const {
    return pairAt(shared_.rows + column * panelWidth + origin_.column);
  }
  __device__ __forceinline__ static bool has(unsigned bits, int index) { return (bits >> index & 1) != 0; }
  __device__ __forceinline__ static bool beats(T rival, T pivot) {
    return tuning::pivotShare * magnitude(rival) > magnitude(pivot);
  }

  /// An entry stays as it is once its column is done, and in LU its row too. So all pivots that are left can be tried,
  /// and those up to the first that was beaten are taken.
  __device__ __forceinline__ void sweepBlock(Pair<T> block) const {
    const Lane lane;
    const int row = lane.group;
    const int first = origin_.column;
    const auto left = static_cast<unsigned>(rook_.rowsLeft >> corner_) & 0xff;
    Pair<T> rivals = block;  // in LU, each entry as the earlier of its two steps saw it
#pragma unroll
    for (int c = 0; c < panelWidth; ++c) {
      if (!has(left, c)) continue;
      const T column = c % 2 == 0 ? block.first : block.second;
      const T pivot = a_.onDiagonal(fromLane(column, 4 * c + c / 2));
      const T own = fromLane(column, 4 * row + c / 2);
      const T multiplier = (row != c ? own : T(general ? 0 : 1)) * inverseOf(pivot);
      const auto update = [&](T& entry, T& rival, int j) {
        const T other = general ? fromLane(entry, 4 * c + lane.member) : a_.mirrored(fromLane(column, 4 * j + c / 2));
        const T updated = (general || row != c ? entry : T(0)) - multiplier * other;
        entry = j > c || (general && j < c && row > c) ? updated : entry;
        rival = !general || min(row, j) > c ? entry : rival;
      };
      update(block.first, rivals.first, first);
      update(block.second, rivals.second, first + 1);
    }

    const T diagonal = a_.onDiagonal(row % 2 == 0 ? block.first : block.second);
    const auto pivotOf = [&](int c) { return fromLane(diagonal, 4 * c + c / 2); };
    const T ofRow = pivotOf(row);
    const Pair<T> ofColumns{pivotOf(first), pivotOf(first + 1)};
    const auto stopAt = [&](T rival, T ofColumn, int j) {
      const bool beaten =
          j == row ? rook_.replaces(ofRow) : (general || j < row) && beats(rival, j < row ? ofColumn : ofRow);
      return beaten && has(left, row) && has(left, j) ? min(row, j) : panelWidth;
    };
    const int stop =
        min(stopAt(rivals.first, ofColumns.first, first), stopAt(rivals.second, ofColumns.second, first + 1));
    const unsigned taken = left & (0xffU >> warpMaximum(panelWidth - stop));
    const T factor = -inverseOf(ofRow);
    if (lane.member == 0 && row == 0) shared_.taken = taken;
    if (lane.member == 0) {
      shared_.pivots[row] = has(taken, row) ? ofRow : T(0);
      shared_.factors[row] = has(taken, row) ? factor : T(0);
    }
    const auto publish = [&](T entry, int j) {
      const bool both = has(taken, row) && has(taken, j);
      const T unit(both && j == row ? 1 : 0);
      const T ofColumn = general ? fromLane(factor, 4 * j) : factor;
      if (both) tile_[(corner_ + j) * stride + corner_ + row] = entry;
      shared_.operations[0][j * panelWidth + row] =
          both && row < j ? conjugate(general ? entry * factor : entry) : unit;
      if (general) shared_.operations[1][row * panelWidth + j] = both && j < row ? conjugate(entry * ofColumn) : unit;
    };
    publish(block.first, first);
    publish(block.second, first + 1);
  }

  __device__ __forceinline__ void publishRows(Strip<T>& strip) const {
    forRow(strip, corner_ + Lane().group, [&](Pair<T> pair, int column) {
      shared_.rows[column * panelWidth + Lane().group] = pair.first;
      shared_.rows[(column + 1) * panelWidth + Lane().group] = pair.second;
    });
  }

  /// The pivots' columns times G, or on side 1 their transposed rows times H^T, as the steps see them. They go to the
  /// swept tile. In the pivots' own lines the result is G or H^T itself, in LU times minus the pivots.
  __device__ __forceinline__ Fragment<T> transformed(Fragment<T> lines, int side) const {
    const int group = Lane().group;
    const T unit = general ? -shared_.pivots[group] : T(1);
    // Lines that are done may hold anything, so no product with zero will do.
    const auto input = [&](T entry, int below, int half) {
      const T own = group == origin_.column + half ? unit : T(0);
      return has(takenRows_, below) ? own : has(takenColumns_, half) ? entry : T(0);
    };
    Fragment<T> result{};
    multiplyAdd(result,
                {{input(lines.upper.first, 0, 0), input(lines.upper.second, 0, 1)},
                 {input(lines.lower.first, 8, 0), input(lines.lower.second, 8, 1)}},
                pairAt(shared_.operations[side] + group * panelWidth + origin_.column));
    const int along = side == 0 ? 1 : stride;
    const int across = side == 0 ? stride : 1;
    T* seen = tile_ + origin_.row * along + (corner_ + origin_.column) * across;
    const auto keep = [&](T value, int below, int half) {
      if (has(takenColumns_, half) && !has(takenRows_, below)) seen[below * along + half * across] = value;
    };
    keep(result.upper.first, 0, 0);
    keep(result.upper.second, 0, 1);
    keep(result.lower.first, 8, 0);
    keep(result.lower.second, 8, 1);
    return result;
  }

  __device__ __forceinline__ bool isBeaten(const Fragment<T>& lines) const {
    const Pair<T> pivots = pairAt(shared_.pivots + origin_.column);
    const auto byEither = [&](Pair<T> pair) {
      return beats(pair.first, pivots.first) | beats(pair.second, pivots.second);
    };
    return (has(rivals_, 0) & byEither(lines.upper)) | (has(rivals_, 8) & byEither(lines.lower));
  }

  /// The update then fills them with the operations.
  __device__ __forceinline__ void clearLines(Strip<T>& strip) const {
    if (has(takenRows_, 0) || has(takenRows_, 8))
      forRow(strip, corner_ + Lane().group, [](Pair<T>& pair, int /*column*/) { pair = {}; });
    if constexpr (general) {
      visitPanel(strip, panel_, [&](Fragment<T>& panel) {
        if (has(takenColumns_, 0)) panel.upper.first = panel.lower.first = T(0);
        if (has(takenColumns_, 1)) panel.upper.second = panel.lower.second = T(0);
      });
    }
  }

  const FactorArguments<T>& a_;
  const Rook<T, general>& rook_;
  const int panel_, corner_;
  const StripOrigin origin_;
  T* tile_;
  BlockStepStorage<T>& shared_;
  unsigned takenRows_ = 0, takenColumns_ = 0, rivals_ = 0;  ///< bits from this thread's first row or column on
};

}  // namespace Trigon::core
