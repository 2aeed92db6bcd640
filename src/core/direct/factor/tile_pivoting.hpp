// Pivoting within a diagonal tile: the choices and the results, which the host and the GPU share.
//
// The tile is swept in place, without exchanges. Step k subtracts multiples of its row from the rows that are left,
// and of its column from the columns that are left, and changes neither itself. So the tile ends up holding these
// operations, E and F with E A F = D, in the places that they have cleared. For LDL a 2 by 2 pivot is two such steps
// off the diagonal, whose two rows of E are combined afterwards to make the pivot diagonal.
#pragma once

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

/// Rook pivoting, which prefers the diagonal and the given order.
template <class T>
class Rook {
  using Real = RealOf<T>;

 public:
  TRIGON_HOST_DEVICE Rook(const FactorArguments<T>& a, int pivots)
      : form_(a.form),
        least_(a.leastPivot),
        all_(~std::uint64_t{0} >> (tileSize - pivots)),
        rowsLeft(all_),
        columnsLeft(all_) {}

  TRIGON_HOST_DEVICE bool done() const { return rowsLeft == 0; }
  TRIGON_HOST_DEVICE bool general() const { return form_ == Form::general; }
  /// Whether the candidate has to be compared with its rivals, which those of a 2 by 2 pivot have been.
  TRIGON_HOST_DEVICE bool contested() const { return general() || row == column; }
  TRIGON_HOST_DEVICE std::uint64_t rowsDone() const { return all_ & ~rowsLeft; }
  TRIGON_HOST_DEVICE std::uint64_t columnsDone() const { return all_ & ~columnsLeft; }
  /// NaN beats nothing, so that the search always ends.
  TRIGON_HOST_DEVICE bool beats(Real rival, T candidate) const {
    return tuning::pivotShare * rival > magnitude(candidate) && rival > least_;
  }

  /// Moves on from a candidate that was beaten.
  TRIGON_HOST_DEVICE void reject(Rival<Real> inColumn, Rival<Real> inRow) {
    if (general()) {
      inColumn.size >= inRow.size ? row = inColumn.index : column = inRow.index;
    } else if (inColumn.size > last_.size) {
      last_ = {inColumn.size, row};
      row = column = inColumn.index;
    } else {
      column = last_.index;
    }
  }

  /// The value to eliminate with.
  TRIGON_HOST_DEVICE T accept(T candidate) {
    if (!contested()) return candidate;
    if (form_ == Form::hermitian) candidate = realPart(candidate);
    if (!(magnitude(candidate) <= least_)) return candidate;
    replaced |= bitOf(step);
    return T(1);
  }

  TRIGON_HOST_DEVICE void advance() {
    rowsLeft &= ~bitOf(row);
    columnsLeft &= ~bitOf(column);
    ++step;
    last_ = {};
    // After a pivot off the diagonal comes the one that mirrors it, so that few rows depend on sharing a tile.
    const std::uint64_t unmatched = rowsLeft ^ columnsLeft;
    row = cuda::std::countr_zero(unmatched != 0 ? unmatched & rowsLeft : rowsLeft);
    column = unmatched != 0 ? cuda::std::countr_zero(unmatched & columnsLeft) : row;
    if (unmatched != 0 && !general()) seconds |= bitOf(step);
  }

 private:
  Form form_;
  Real least_;
  std::uint64_t all_;
  Rival<Real> last_;

 public:
  std::uint64_t rowsLeft, columnsLeft;
  std::uint64_t replaced = 0, seconds = 0;  ///< by step; the second steps of 2 by 2 pivots
  int step = 0, row = 0, column = 0;
};

/// Records an entry of the factor if it is large, or belongs to a pivot that was replaced.
template <class T>
TRIGON_HOST_DEVICE void noteIfLarge(PivotRecord& record, int side, RealOf<T> size, bool replaced, int row) {
  if (size > (replaced ? tuning::noiseEntry<T> : tuning::largeEntry)) record.note(side, static_cast<float>(size), row);
}

/// The same for an entry that has yet to be divided by the root of its pivot, which is seldom worth finding.
template <class T>
TRIGON_HOST_DEVICE void noteUnscaled(PivotRecord& record, int side, T entry, T pivot, bool replaced, int row) {
  const RealOf<T> size = magnitude(entry);
  if (replaced || size * size > tuning::largeEntry * tuning::largeEntry * magnitude(pivot))
    noteIfLarge<T>(record, side, size / cuda::std::sqrt(magnitude(pivot)), replaced, row);
}

/// The candidate's column and row, as a round of the sweep sees them. The row has a zero in the candidate's place.
template <class T>
struct alignas(16) Lines {
  T column[tileSize], row[tileSize];
};

/// Rounding makes the two triangles of a symmetric tile differ, and a small pivot would magnify that. So LDL takes the
/// part of a row that is left from the columns. Those of a 2 by 2 pivot are in this round's lines and the last one's.
template <class T>
struct MirroredRow {
  const FactorArguments<T>& a;
  const Rook<T>& rook;
  Lines<T>& now;
  const Lines<T>& before;
  T inverseBefore;

  TRIGON_HOST_DEVICE bool second() const { return hasBit(rook.seconds, rook.step); }

  TRIGON_HOST_DEVICE T at(int j) const {
    if (rook.row == rook.column) return a.mirrored(now.column[j]);
    if (j == rook.row) return a.onDiagonal(before.column[j]);
    return a.mirrored(before.column[j]) - (second() ? before.column[rook.row] * inverseBefore * before.row[j] : T(0));
  }

  TRIGON_HOST_DEVICE T pivot() const { return second() ? at(rook.column) : now.column[rook.row]; }

  /// Corrects place j of the lines, and changes nothing that the other members read.
  TRIGON_HOST_DEVICE void apply(int j) const {
    if (j != rook.column && (j == rook.row || !hasBit(rook.columnsDone(), j))) now.row[j] = at(j);
    if (isComplex<T> && j == rook.column && j != rook.row) now.column[j] = a.onDiagonal(now.column[j]);
  }
};

/// The steps that were taken.
template <class T>
struct SweepLog {
  T pivots[tileSize], reciprocals[tileSize];
  std::uint8_t rows[tileSize], columns[tileSize];

  TRIGON_HOST_DEVICE void set(const Rook<T>& rook, T pivot, T reciprocal) {
    pivots[rook.step] = pivot;
    reciprocals[rook.step] = reciprocal;
    rows[rook.step] = static_cast<std::uint8_t>(rook.row);
    columns[rook.step] = static_cast<std::uint8_t>(rook.column);
  }
};

/// Turns a swept tile into what the factor keeps of it: row k of each side's inverse belongs to step k.
template <class T>
struct SweptTile {
  const FactorArguments<T>& a;
  const Front& front;
  int block;
  const T* entries;  ///< column after column
  int stride;
  const SweepLog<T>& log;
  const Rook<T>& rook;

  /// Stores the columns first, first + step, ... of row k: of the inverses, and of the update matrices. Returns whether
  /// the pivot is negative.
  TRIGON_HOST_DEVICE bool storeRow(int k, int first, int step) const {
    const int pivots = rook.step;
    const int rows = front.rowsIn(block);
    const Weights weights = k < pivots ? weightsOf(k) : Weights{T(k < rows ? 1 : 0), T(0), k, 1};
    const std::int64_t origin = front.tileOffset(block, block) + k;
    const int height = front.stride(block);
    const RealOf<T> otherWeight = modulus(weights.own);
    for (int m = first; m < pivots; m += step) {
      T value = weights.own * left(k, m);
      if (weights.mate != k) value += weights.other * left(weights.mate, m);
      a.arena[origin + log.rows[m] * height] = value;
      if (rook.general()) a.otherArena[origin + log.columns[m] * height] = conjugate(right(m, k)) * otherWeight;
    }
    const int corner = block * tileSize;
    for (int c = pivots + first; c <= k && k < rows; c += step) {
      const std::int64_t offset = front.entryOffset(corner + k, corner + c);
      a.arena[offset] = at(k, c);
      if (rook.general()) a.otherArena[offset] = conjugate(at(c, k));
    }
    if (k >= pivots || first != 0) return false;
    a.pivots[front.firstColumn + corner + k] = hasBit(rook.replaced, k) ? 0 : weights.pivot;
    a.records[front.firstColumn + corner + k].row = log.rows[k];
    a.records[front.firstColumn + corner + k].column = log.columns[k];
    return weights.pivot < 0;
  }

 private:
  /// A row of side 0's inverse is `own` times that row of E, plus `other` times row `mate`.
  struct Weights {
    T own, other;
    int mate;
    RealOf<T> pivot;  ///< with its sign if the matrix is Hermitian
  };

  TRIGON_HOST_DEVICE T at(int row, int column) const { return entries[column * stride + row]; }
  /// Entries of E and of F, by steps. What is not a pivot counts as a later step.
  TRIGON_HOST_DEVICE T left(int k, int m) const {
    if (k <= m || k >= front.rowsIn(block)) return T(k == m ? 1 : 0);
    return -at(k < rook.step ? log.rows[k] : k, log.columns[m]) * log.reciprocals[m];
  }
  TRIGON_HOST_DEVICE T right(int m, int k) const {
    if (k <= m || k >= front.rowsIn(block)) return T(k == m ? 1 : 0);
    return -at(log.rows[m], k < rook.step ? log.columns[k] : k) * log.reciprocals[m];
  }

  /// Scales a combination of rows whose pivot is d to make that 1 or -1.
  TRIGON_HOST_DEVICE Weights normalized(T own, T other, int mate, T d) const {
    const RealOf<T> size = a.form == Form::hermitian ? magnitude(realPart(d)) : modulus(d);
    T scale = 1 / cuda::std::sqrt(size);
    if (a.form == Form::general) scale *= conjugate(d) / size;
    if constexpr (isComplex<T>) {
      if (a.form == Form::symmetric) {
        // The root of d's phase, or of its negative, lies halfway between that and 1.
        const T half = d.real() >= 0 ? conjugate(d) + size : (conjugate(d) - size) * T(0, 1);
        scale *= half / modulus(half);
      }
    }
    return {own * scale, other * scale, mate, a.form == Form::hermitian ? realPart(d) : size};
  }

  TRIGON_HOST_DEVICE Weights weightsOf(int k) const {
    const bool second = hasBit(rook.seconds, k);
    if (!second && !hasBit(rook.seconds >> 1, k)) return normalized(T(1), T(0), k, log.pivots[k]);

    // The pivot is [p b; b' q] with a dominant b. The sum of its rows, at b's phase, has a pivot p + q + 2 |b|.
    const int first = second ? k - 1 : k;
    const T b = log.pivots[first];
    const T p = a.onDiagonal(at(log.rows[first], log.rows[first]));
    const T q = at(log.columns[first], log.columns[first]);
    const auto product = [&](T x0, T x1, T y0, T y1) {
      return (x0 * p + x1 * a.mirrored(b)) * a.mirrored(y0) + (x0 * b + x1 * q) * a.mirrored(y1);
    };
    const T phase = a.form == Form::hermitian ? b / modulus(b) : T(1);
    T x0(1);
    T x1 = phase;
    if (second) {
      const T share = product(T(1), -phase, x0, x1) * inverseOf(product(x0, x1, x0, x1));
      x0 = T(1) - share;
      x1 = -phase - share * phase;
    }
    // The first step has already taken q / b times its row from the second.
    const T ofFirst = x0 + x1 * q * log.reciprocals[first];
    const T d = product(x0, x1, x0, x1);
    return second ? normalized(x1, ofFirst, first, d) : normalized(ofFirst, x1, k + 1, d);
  }
};

}  // namespace Trigon::core
