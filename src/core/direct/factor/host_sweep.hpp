// Sweeps a diagonal tile on the host, as tile_pivoting.hpp describes.
#pragma once

#include <algorithm>
#include <array>

#include "direct/factor/tile_pivoting.hpp"

namespace Trigon::core {

template <class T>
Rival<RealOf<T>> rivalAmong(std::uint64_t others, const T* line) {
  Rival<RealOf<T>> rival;
  for (; others != 0; others &= others - 1) {
    const int i = __builtin_ctzll(others);
    if (magnitude(line[i]) > rival.size) rival = {magnitude(line[i]), i};
  }
  return rival;
}

/// Calls finish() between recording the steps and storing the results.
template <class T, bool general, class Finish>
void storeSwept(const FactorArguments<T>& a, const Front& front, int block, const T* tile, const SweepLog& log,
                const Finish& finish) {
  std::array<T, tileSize> scales;
  const SweptTile<T, general> swept(a, front, block, tile, tileSize, log, scales.data());
  std::array<typename SweptTile<T, general>::Weights, tileSize> weights;
  PivotMasks masks{};
  for (int k = 0; k < front.pivotsIn(block); ++k) {
    for (const int side : {0, 1}) weights[k] = swept.record(k, side);
    masks.negative |= weights[k].pivot < 0 ? bitOf(k) : 0;
    masks.replaced |= weights[k].pivot == 0 ? bitOf(k) : 0;
  }
  a.masks[front.firstColumn + block] = masks;
  finish();
  for (int k = 0; k < 2 * front.stride(block); ++k) swept.storeRow(k / 2, k % 2, weights[k / 2]);
  const int shift = block * tileSize - front.pivots;
  for (int c = front.pivotsIn(block); c < front.rowsIn(block); ++c) {
    const std::int64_t column = front.updateColumn(c + shift) + shift;
    for (int r = c; r < front.rowsIn(block); ++r) {
      a.arena[column + r] = tile[c * tileSize + r];
      if (general) a.otherArena[column + r] = conjugate(tile[r * tileSize + c]);
    }
  }
}

// In both sweeps `tile` has both triangles. They store all results, and do not announce them.

template <class T>
void sweepLdl(const FactorArguments<T>& a, const Front& front, int block, T* tile) {
  const int pivots = front.pivotsIn(block);
  const int size = front.rowsIn(block);
  const auto column = [&](std::ptrdiff_t j) { return tile + j * tileSize; };
  SweepLog log;
  std::array<T, tileSize> first;  // the multipliers
  std::array<T, tileSize> second;
  for (Rook<T, false> rook(a.leastPivot, pivots); rook.rowsLeft != 0;) {
    const int p = rook.row;
    const T* y = column(p);
    const T candidate = a.onDiagonal(y[p]);
    if (const auto rival = rivalAmong(rook.rowsLeft & ~bitOf(p), y); rook.beats(rival.size, candidate)) {
      rook.reject(rival);
      if (rook.row == rook.column) continue;
    }
    const int q = rook.column;
    const T* x = column(q);
    if (p == q) {
      const T inverse = rook.replaces(candidate) ? T(1) : inverseOf(candidate);
      for (int i = 0; i < size; ++i) first[i] = x[i] * inverse;
      first[p] = inverse;
    } else {
      const PairPivot<T> pivot(a, x, y, q, p);
      const T inverse = inverseOf(pivot.determinant());
      for (int i = 0; i < size; ++i) {
        const auto both =
            i == q || i == p ? pivot.divide(T(i == q), T(i == p), inverse) : pivot.divide(x[i], y[i], inverse);
        first[i] = both.first;
        second[i] = both.second;
      }
    }
    log.add(rook);
    rook.advance();
    for (int j = 0; j < size; ++j) {
      if (j < pivots && !hasBit(rook.rowsLeft, j)) continue;
      T* target = column(j);
      target[p] = target[q] = T(0);
      const T u = a.mirrored(x[j]);
      const T v = p == q ? T(0) : a.mirrored(y[j]);
      for (int i = u != T(0) ? 0 : size; i < size; ++i) target[i] -= first[i] * u;
      for (int i = v != T(0) ? 0 : size; i < size; ++i) target[i] -= second[i] * v;
    }
  }
  storeSwept<T, false>(a, front, block, tile, log, [] {});
}

/// `seen` is room for another tile.
template <class T>
void sweepLu(const FactorArguments<T>& a, const Front& front, int block, T* tile, T* seen) {
  const int pivots = front.pivotsIn(block);
  const std::ptrdiff_t size = front.rowsIn(block);
  SweepLog log;
  std::array<T, tileSize> row;
  std::array<T, tileSize> multipliers;
  for (Rook<T, true> rook(a.leastPivot, pivots); rook.rowsLeft != 0;) {
    const T* column = tile + std::ptrdiff_t{rook.column} * tileSize;
    const T candidate = column[rook.row];
    for (std::ptrdiff_t j = 0; j < size; ++j) row[j] = tile[j * tileSize + rook.row];
    const auto inColumn = rivalAmong(rook.rowsLeft, column);
    const auto inRow = rivalAmong(rook.columnsLeft, row.data());
    if (rook.beats(std::max(inColumn.size, inRow.size), candidate)) {
      rook.reject(inColumn, inRow);
      continue;
    }
    const T inverse = rook.replaces(candidate) ? T(1) : inverseOf(candidate);
    for (std::ptrdiff_t i = 0; i < size; ++i) {
      multipliers[i] = (seen[std::ptrdiff_t{rook.column} * tileSize + i] = column[i]) * inverse;
      seen[i * tileSize + rook.row] = row[i];
    }
    multipliers[rook.row] = row[rook.column] = T(0);
    for (std::ptrdiff_t j = 0; j < size; ++j) {
      T* target = tile + j * tileSize;
      const T factor = row[j];
      const bool done = j < pivots && !hasBit(rook.columnsLeft, static_cast<int>(j));
      for (std::ptrdiff_t i = factor == T(0) ? size : done ? __builtin_ctzll(rook.rowsLeft) : 0; i < size; ++i)
        target[i] -= multipliers[i] * factor;
    }
    log.add(rook);
    rook.advance();
  }
  storeSwept<T, true>(a, front, block, seen, log, [&] {
    for (std::ptrdiff_t j = 0; j < size; ++j) {
      const std::ptrdiff_t begin = j * tileSize + (j < pivots ? pivots : 0);
      std::copy(tile + begin, tile + j * tileSize + size, seen + begin);
    }
  });
}

}  // namespace Trigon::core
