// Sweeps a diagonal tile on the host, as tile_pivoting.hpp describes.
#pragma once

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

/// `tile` has both triangles. Stores all results, and does not announce them.
template <class T>
void sweepOnHost(const FactorArguments<T>& a, const Front& front, int block, T* tile) {
  const int pivots = front.pivotsIn(block);
  const int size = front.rowsIn(block);
  const int corner = block * tileSize;
  Rook<T> rook(a, pivots);
  SweepLog<T> log;
  std::array<T, tileSize> all;   // the multipliers
  std::array<T, tileSize> open;  // the same, without the rows that are done
  std::array<Lines<T>, 2> lines;
  T inverse(0);
  for (int round = 0; !rook.done(); round ^= 1) {
    auto& [column, row] = lines[round];
    for (std::ptrdiff_t i = 0; i < size; ++i) {
      column[i] = tile[std::ptrdiff_t{rook.column} * tileSize + i];
      row[i] = i == rook.column ? T(0) : tile[i * tileSize + rook.row];
    }
    const MirroredRow<T> mirrored{a, rook, lines[round], lines[round ^ 1], inverse};
    if (rook.contested()) {
      const auto inColumn = rivalAmong(rook.rowsLeft & ~bitOf(rook.row), column);
      const auto inRow = rivalAmong(rook.general() ? rook.columnsLeft : 0, row);
      if (rook.beats(std::max(inColumn.size, inRow.size), column[rook.row])) {
        rook.reject(inColumn, inRow);
        continue;
      }
    }
    for (int j = 0; j < size && !rook.general(); ++j) mirrored.apply(j);
    if (mirrored.second()) tile[rook.row * (tileSize + 1)] = row[rook.row];
    const T pivot = rook.accept(mirrored.pivot());
    inverse = inverseOf(pivot);
    log.set(rook, pivot, inverse);

    PivotRecord& record = a.records[front.firstColumn + corner + rook.step] = {};
    const bool replaced = hasBit(rook.replaced, rook.step);
    if (replaced) record.found = static_cast<float>(magnitude(column[rook.row]));
    for (int i = pivots; i < std::min(size, front.size - 1 - corner); ++i) {
      noteUnscaled(record, 0, column[i], pivot, replaced, corner + i);
      if (rook.general()) noteUnscaled(record, 1, row[i], pivot, replaced, corner + i);
    }

    for (int i = 0; i < size; ++i) {
      all[i] = i == rook.row ? T(0) : column[i] * inverse;
      open[i] = hasBit(rook.rowsDone(), i) ? T(0) : all[i];
    }
    const int firstOpen = __builtin_ctzll(rook.rowsLeft);
    for (int j = 0; j < size; ++j) {
      T* target = tile + std::ptrdiff_t{j} * tileSize;
      const T factor = row[j];
      if (factor == T(0)) continue;
      const bool keepsF = rook.general() && !hasBit(rook.columnsDone(), j);
      const T* multipliers = keepsF ? all.data() : open.data();
      for (int i = keepsF ? 0 : firstOpen; i < size; ++i) target[i] -= multipliers[i] * factor;
    }
    rook.advance();
  }

  const SweptTile<T> swept{a, front, block, tile, tileSize, log, rook};
  PivotMasks masks{0, rook.replaced};
  for (int k = 0; k < front.stride(block); ++k) masks.negative |= swept.storeRow(k, 0, 1) ? bitOf(k) : 0;
  a.masks[front.firstBlockRow + block] = masks;
}

}  // namespace Trigon::core
