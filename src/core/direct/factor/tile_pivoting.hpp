// Pivoting within a diagonal tile: the choices and the results, which the host and the GPU share.
//
// The tile is swept in place, without exchanges. Each step subtracts multiples of its column from the columns that are
// left, and in LU of its row from the rows that are left. The tile keeps these operations, F and E with E A F = D, in
// the places that they have cleared. LDL has E = F^H, and reads only columns: rounding makes the two triangles differ,
// and a small pivot would magnify that.
#pragma once

#include <cuda/std/utility>

#include "direct/numeric.hpp"
#include "direct/pivoting/tuning.hpp"

namespace Trigon::core {

TRIGON_HOST_DEVICE std::uint64_t bitOf(int index) { return std::uint64_t{1} << index; }
TRIGON_HOST_DEVICE bool hasBit(std::uint64_t bits, int index) { return (bits >> index & 1) != 0; }

template <class T>
TRIGON_HOST_DEVICE RealOf<T> modulus(T x) {
  return isComplex<T> ? cuda::std::sqrt(squaredModulus(x)) : magnitude(x);
}

/// Pivots are far from the ends of the range, so this needs none of a division's care.
template <class T>
TRIGON_HOST_DEVICE T inverseOf(T x) {
  if constexpr (isComplex<T>) {
    return conjugate(x) * reciprocal(squaredModulus(x));
  } else {
    return reciprocal(x);
  }
}

/// The largest rival of a pivot in its row or its column.
template <class Real>
struct Rival {
  Real size = 0;
  int index = 0;
};

/// Rook pivoting, which prefers the diagonal and the given order. In LDL a candidate off the diagonal stands for the 2
/// by 2 pivot of its column and its row, in that order.
template <class T, bool general>
struct Rook {
  using Real = RealOf<T>;

  TRIGON_HOST_DEVICE Rook(Real least, int pivots)
      : least(least), rowsLeft(~std::uint64_t{0} >> (tileSize - pivots)), columnsLeft(rowsLeft) {}

  /// NaN beats nothing, so that the search always ends.
  TRIGON_HOST_DEVICE bool beats(Real rival, T candidate) const {
    return tuning::pivotShare * rival > magnitude(candidate) && rival > least;
  }
  TRIGON_HOST_DEVICE bool replaces(T candidate) const { return magnitude(candidate) <= least; }

  /// Moves on from a candidate that was beaten.
  TRIGON_HOST_DEVICE void reject(Rival<Real> inColumn, Rival<Real> inRow = {}) {
    if (general) {
      inColumn.size >= inRow.size ? row = inColumn.index : column = inRow.index;
    } else if (inColumn.size > last.size) {
      last = {inColumn.size, row};
      row = column = inColumn.index;
    } else {
      column = last.index;
    }
  }

  TRIGON_HOST_DEVICE void advance() {
    step += general || row == column ? 1 : 2;
    rowsLeft &= ~(bitOf(row) | (general ? 0 : bitOf(column)));
    if (general) columnsLeft &= ~bitOf(column);
    propose();
  }

  /// Whether the next candidates are on the diagonal.
  TRIGON_HOST_DEVICE bool inOrder() const { return !general || rowsLeft == columnsLeft; }
  TRIGON_HOST_DEVICE void advanceOver(std::uint64_t diagonalPivots) {
    step += cuda::std::popcount(diagonalPivots);
    rowsLeft &= ~diagonalPivots;
    if (general) columnsLeft = rowsLeft;
    propose();
  }

  TRIGON_HOST_DEVICE void propose() {
    last = {};
    // After a pivot off the diagonal comes the one that mirrors it, so that few rows depend on sharing a tile.
    const std::uint64_t unmatched = general ? rowsLeft ^ columnsLeft : 0;
    row = cuda::std::countr_zero(unmatched != 0 ? unmatched & rowsLeft : rowsLeft);
    column = unmatched != 0 ? cuda::std::countr_zero(unmatched & columnsLeft) : row;
  }

  Real least;
  std::uint64_t rowsLeft, columnsLeft;
  Rival<Real> last;
  int step = 0, row = 0, column = 0;
};

/// The 2 by 2 pivot [first, above; below, second] of LDL.
template <class T>
struct PairPivot {
  TRIGON_HOST_DEVICE PairPivot(const FactorArguments<T>& a, const T* firstColumn, const T* secondColumn, int i, int j)
      : first(a.onDiagonal(firstColumn[i])),
        second(a.onDiagonal(secondColumn[j])),
        below(firstColumn[j]),
        above(a.mirrored(below)) {}

  TRIGON_HOST_DEVICE T determinant() const { return first * second - above * below; }
  /// The row (x, y) times the pivot's inverse.
  TRIGON_HOST_DEVICE cuda::std::pair<T, T> divide(T x, T y, T inverseDeterminant) const {
    return {(second * x - below * y) * inverseDeterminant, (first * y - above * x) * inverseDeterminant};
  }
  /// (x0, x1) times the pivot times the mirror image of (y0, y1).
  TRIGON_HOST_DEVICE T product(const FactorArguments<T>& a, T x0, T x1, T y0, T y1) const {
    return (x0 * first + x1 * below) * a.mirrored(y0) + (x0 * above + x1 * second) * a.mirrored(y1);
  }

  T first, second, below, above;
};

/// Whether an entry of the factor is worth recording. Any but noise is, in the column of a pivot that was replaced.
template <class T>
TRIGON_HOST_DEVICE bool isLarge(RealOf<T> size, bool replaced) {
  return size > (replaced ? tuning::noiseEntry<T> : tuning::largeEntry);
}

/// The places of the steps. Each step of a 2 by 2 pivot has its own column and the other's row.
struct SweepLog {
  std::uint8_t rows[tileSize], columns[tileSize];

  TRIGON_HOST_DEVICE void addDiagonal(int step, int line) {
    rows[step] = columns[step] = static_cast<std::uint8_t>(line);
  }

  template <class T, bool general>
  TRIGON_HOST_DEVICE void add(const Rook<T, general>& rook) {
    rows[rook.step] = static_cast<std::uint8_t>(rook.row);
    columns[rook.step] = static_cast<std::uint8_t>(rook.column);
    if (general || rook.row == rook.column) return;
    rows[rook.step + 1] = static_cast<std::uint8_t>(rook.column);
    columns[rook.step + 1] = static_cast<std::uint8_t>(rook.row);
  }
};

/// Turns a swept tile into what the factor keeps of it. Row k of each side's inverse belongs to step k.
///
/// The tile has each step's column, and in LU its row, as that step saw them. In LDL the rows that were done by then
/// hold F itself. In LU they hold F, and the columns E, times minus their pivots.
template <class T, bool general>
class SweptTile {
  using Real = RealOf<T>;

 public:
  /// Row k of an inverse is `own` times that row of E or F^H, plus `other` times the row of the step that is `offset`
  /// on.
  struct Weights {
    T own{1}, other{0};
    int offset = 0;
    Real pivot = 1;  ///< with its sign if the matrix is Hermitian, and zero if it was replaced
  };

  TRIGON_HOST_DEVICE SweptTile(const FactorArguments<T>& a, const Front& front, int block, const T* entries, int stride,
                               const SweepLog& log, T* scales)
      : a_(a),
        front_(front),
        block_(block),
        pivots_(front.pivotsIn(block)),
        size_(front.rowsIn(block)),
        entries_(entries),
        stride_(stride),
        log_(log),
        scales_(scales) {}

  /// Records a step for one side, and returns its weights. It has to precede the tile's getting its final rows and
  /// columns beyond the pivots.
  TRIGON_HOST_DEVICE Weights record(int k, int side) const {
    const int row = log_.rows[k];
    const int column = log_.columns[k];
    const bool pair = !general && row != column;
    const T found = pair ? at(row, column) : a_.onDiagonal(at(row, column));
    const bool replaced = !pair && magnitude(found) <= a_.leastPivot;
    const T pivot = replaced ? T(1) : found;

    Rival<Real> largest;
    const T* line = entries_ + (side == 0 ? column * stride_ : row);
    const int end = side == 0 || general ? clampToTile(front_.size - 1 - corner()) : 0;  // without the border
    for (int i = pivots_; i < end; ++i) {
      const Real size = magnitude(line[side == 0 ? i : i * stride_]);
      if (size > largest.size) largest = {size, i};
    }
    largest.size /= cuda::std::sqrt(magnitude(pivot));
    PivotRecord& record = a_.records[front_.firstColumn + corner() + k];
    record.largest[side] =
        isLarge<T>(largest.size, replaced) ? PivotRecord::keyOf(largest.size, corner() + largest.index) : 0;

    Weights weights = pair ? weightsOfPair(k) : normalized(T(1), T(0), 0, pivot);
    if (replaced) weights.pivot = 0;
    if (side == 1) return weights;
    record.found = static_cast<float>(magnitude(found));
    record.row = log_.rows[k];
    record.column = log_.columns[k];
    record.step = static_cast<std::uint8_t>(k);
    a_.determinants[front_.firstColumn + corner() + k] =
        !pair ? pivot
        : weights.offset < 0
            ? T(1)
            : PairPivot<T>(a_, entries_ + column * stride_, entries_ + row * stride_, column, row).determinant();
    a_.pivots[front_.firstColumn + corner() + k] = weights.pivot;
    if (general) scales_[k] = -inverseOf(pivot);
    return weights;
  }

  /// Stores row k of the inverses. Of the two halves 0 and 1, each does its share.
  TRIGON_HOST_DEVICE void storeRow(int k, int half, const Weights& weights) const {
    const int side = general ? half : 0;
    const int first = general ? 0 : half;
    constexpr int step = general ? 1 : 2;
    T* arena = side == 0 ? a_.arena : a_.otherArena;
    T* inverse = arena + front_.tileOffset(block_, block_) + k;
    const int height = front_.stride(block_);
    if (k >= size_) {
      for (int m = first; m < pivots_; m += step) inverse[m * height] = T(0);
      return;
    }
    if constexpr (general) {
      const std::uint8_t* own = side == 0 ? log_.rows : log_.columns;
      const std::uint8_t* across = side == 0 ? log_.columns : log_.rows;
      const T* line = entries_ + (k < pivots_ ? own[k] : k) * (side == 0 ? 1 : stride_);
      const int distance = side == 0 ? stride_ : 1;
      const T weight = side == 0 ? weights.own : T(modulus(weights.own));
      storeEach(inverse, height, own, 0, 1, [&](int m) {
        const T value = (m < k ? line[across[m] * distance] * scales_[m] : T(m == k ? 1 : 0)) * weight;
        return side == 0 ? value : conjugate(value);
      });
    } else {
      const int mate = k + weights.offset;
      const int before = mate < k ? mate : k;
      const T* line = entries_ + (k < pivots_ ? log_.columns[k] : k) * stride_;
      const T* other = entries_ + (k < pivots_ ? log_.columns[mate] : k) * stride_;
      storeEach(inverse, height, log_.columns, first, step, [&](int m) {
        const int i = log_.columns[m];
        const T sum = weights.own * a_.mirrored(line[i]) + weights.other * a_.mirrored(other[i]);
        return m < before ? sum : m == k ? weights.own : m == mate ? weights.other : T(0);
      });
    }
  }

 private:
  TRIGON_HOST_DEVICE int corner() const { return block_ * tileSize; }
  TRIGON_HOST_DEVICE T at(int row, int column) const { return entries_[column * stride_ + row]; }

  /// Stores valueOf(m) in column places[m] for some steps m. A GPU would wait for each load that follows a store.
  template <class ValueOf>
  TRIGON_HOST_DEVICE void storeEach(T* row, int height, const std::uint8_t* places, int first, int step,
                                    const ValueOf& valueOf) const {
    constexpr int batch = 4;
    for (; first < pivots_; first += batch * step) {
      T values[batch];
      int offsets[batch];
      for (int b = 0; b < batch; ++b) {
        const int m = first + b * step < pivots_ ? first + b * step : first;
        values[b] = valueOf(m);
        offsets[b] = places[m] * height;
      }
      for (int b = 0; b < batch; ++b) row[offsets[b]] = values[b];
    }
  }

  /// Scales a combination of rows whose pivot is d to make that 1 or -1.
  TRIGON_HOST_DEVICE Weights normalized(T own, T other, int offset, T d) const {
    const Real size = a_.form == Form::hermitian ? magnitude(realPart(d)) : modulus(d);
    T scale = 1 / cuda::std::sqrt(size);
    if (general) scale *= conjugate(d) / size;
    if constexpr (isComplex<T>) {
      if (a_.form == Form::symmetric) {
        // The root of d's phase, or of its negative, lies halfway between that and 1.
        const T half = d.real() >= 0 ? conjugate(d) + size : (conjugate(d) - size) * T(0, 1);
        scale *= half / modulus(half);
      }
    }
    return {own * scale, other * scale, offset, a_.form == Form::hermitian ? realPart(d) : size};
  }

  /// The entry off its diagonal dominates a 2 by 2 pivot. So the sum of its rows, at that entry's phase, has a large
  /// pivot of its own, and so has what is left of their difference.
  TRIGON_HOST_DEVICE Weights weightsOfPair(int k) const {
    const bool second = k > 0 && log_.rows[k - 1] == log_.columns[k];
    const int i = second ? log_.rows[k] : log_.columns[k];
    const int j = second ? log_.columns[k] : log_.rows[k];
    const PairPivot<T> pivot(a_, entries_ + i * stride_, entries_ + j * stride_, i, j);
    const T one(1);
    const T phase = a_.form == Form::hermitian ? pivot.above / modulus(pivot.above) : one;
    const T ofSum = pivot.product(a_, one, phase, one, phase);
    if (!second) return normalized(one, phase, 1, ofSum);
    const T share = pivot.product(a_, one, -phase, one, phase) * inverseOf(ofSum);
    const T x0 = one - share;
    const T x1 = -phase - share * phase;
    return normalized(x1, x0, -1, pivot.product(a_, x0, x1, x0, x1));
  }

  const FactorArguments<T>& a_;
  const Front& front_;
  const int block_, pivots_, size_;
  const T* entries_;  ///< column after column
  const int stride_;
  const SweepLog& log_;
  T* scales_;  ///< in LU, minus the reciprocal of each step's pivot
};

}  // namespace Trigon::core
