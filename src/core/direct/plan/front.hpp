// How a front is cut into tiles and stored. Host and GPU code share these definitions.
//
// A front is a dense Hermitian matrix of `size` rows, whose first `pivots` columns are eliminated. It is cut into
// tiles of 64 by 64 from its top left corner, so one tile column may hold both pivots and columns of the update matrix.
// With w pivots in it, diagonal tile j is factored by M = [L11 0; L21 I], where L11 has order w.
// Its last row is the border, which the factorization carries along and the solve takes for zero (see plan.hpp).
//
// The factor keeps each block row as one column-major array, which both the factorization and the solve read from end
// to end. In place of a diagonal tile it keeps the first w columns of M^-1, so that a solve has only products to do.
#pragma once

#include <cstdint>
#include <cuda/std/bit>

#include "direct/plan/machine.hpp"
#include "runtime/host_device.hpp"

namespace Trigon::core {

inline constexpr int tileSize = 64;
inline constexpr int tileArea = tileSize * tileSize;
/// The columns of a tile are eliminated in panels as wide as a tensor core's fragment.
inline constexpr int panelWidth = 8;

TRIGON_HOST_DEVICE constexpr int clampToTile(int count) { return count < 0 ? 0 : count > tileSize ? tileSize : count; }

struct alignas(16) Front {
  std::int64_t factor;     ///< where its block rows start in the arena
  std::int64_t update;     ///< where its update matrix, a packed lower triangle, starts there
  std::int64_t diagonals;  ///< where its factored diagonal tiles wait there for the tiles below them
  int firstColumn;         ///< in the permuted matrix
  int pivots;
  int size;
  int firstUpdateRow;  ///< in the list of all fronts' update rows
  int firstBlockRow;   ///< among all fronts' block rows
  int firstTile;       ///< among all fronts' tiles with pivot columns

  TRIGON_HOST_DEVICE int updateRows() const { return size - pivots; }
  TRIGON_HOST_DEVICE int blockRows() const { return ceilDiv(size, tileSize); }
  TRIGON_HOST_DEVICE int pivotBlocks() const { return ceilDiv(pivots, tileSize); }
  TRIGON_HOST_DEVICE int rowsIn(int block) const { return clampToTile(size - block * tileSize); }
  TRIGON_HOST_DEVICE int pivotsIn(int block) const { return clampToTile(pivots - block * tileSize); }
  TRIGON_HOST_DEVICE int pivotsBefore(int block) const { return block * tileSize < pivots ? block * tileSize : pivots; }

  /// Columns start on 16 bytes for every scalar. The rows that this adds hold zeros.
  TRIGON_HOST_DEVICE int stride(int block) const { return roundUp(rowsIn(block), 4); }

  TRIGON_HOST_DEVICE std::int64_t blockRowOffset(int block) const {
    const std::int64_t square = block < pivots / tileSize ? block : pivots / tileSize;
    return factor + square * (square + 1) / 2 * tileArea + (block - square) * tileSize * pivots;
  }
  TRIGON_HOST_DEVICE std::int64_t tileOffset(int row, int column) const {
    return blockRowOffset(row) + std::int64_t{column} * tileSize * stride(row);
  }
  TRIGON_HOST_DEVICE std::int64_t factorSize() const {
    const int last = blockRows() - 1;
    return blockRowOffset(last) - factor + std::int64_t{stride(last)} * pivots;
  }

  /// Entry (row, column) of the update matrix is at updateColumn(column) + row, for row >= column.
  TRIGON_HOST_DEVICE std::int64_t updateColumn(int column) const {
    return update + (std::int64_t{column} * (2 * updateRows() - 1 - column) >> 1);
  }
  /// Where an entry of the lower triangle is kept.
  TRIGON_HOST_DEVICE std::int64_t entryOffset(int row, int column) const {
    if (column >= pivots) return updateColumn(column - pivots) + (row - pivots);
    return blockRowOffset(row / tileSize) + std::int64_t{column} * stride(row / tileSize) + row % tileSize;
  }
  /// The tiles of the update matrix that its parent waits for. A front without pivots stands for one that is finished.
  TRIGON_HOST_DEVICE int updateTiles() const {
    const int blocks = pivots > 0 ? blockRows() - pivots / tileSize : 0;
    return blocks * (blocks + 1) / 2;
  }

  double flops() const {
    const double all = size;
    const double left = updateRows();
    return (all * all * all - left * left * left) / 3;
  }

  TRIGON_HOST_DEVICE int tileNumber(int row, int column) const { return firstTile + column * blockRows() + row; }
};

/// The update rows of one child that fall in one block row of its parent. They are consecutive in the child.
struct alignas(16) ChildSegment {
  std::uint64_t mask;  ///< bit r is set if row r of the block row is among them
  int first;           ///< in the list of all fronts' update rows
  int child;

  TRIGON_HOST_DEVICE bool has(int row) const { return (mask >> row & 1) != 0; }
  TRIGON_HOST_DEVICE int source(int row) const {
    return first + cuda::std::popcount(mask & ((std::uint64_t{1} << row) - 1));
  }
};

/// Calls visit(rows, columns) for each child that has a segment in both block rows, in the order of the children.
template <class Visit>
TRIGON_HOST_DEVICE void forEachSharedChild(const ChildSegment* segments, int a, int aEnd, int b, int bEnd,
                                           Visit visit) {
  while (a < aEnd && b < bEnd) {
    const ChildSegment rows = segments[a];
    const ChildSegment columns = segments[b];
    if (rows.child == columns.child) visit(rows, columns);
    a += rows.child <= columns.child;
    b += columns.child <= rows.child;
  }
}

/// An entry of A, or of the border, in a tile.
struct alignas(8) TileEntry {
  int source;    ///< its position in the canonical matrix; for the margin and then the border, counted back from -2
  int position;  ///< row + 64 * column
};

/// Assembles and finishes one tile.
struct alignas(8) TileTask {
  int front;
  std::uint16_t row, column;
};

/// Forward, one block row of a front. Backward, one block column. It carries all that it needs to start.
struct SolveTask {
  Front front;
  int block;
  int backward;
  int segmentBegin, segmentEnd;

  /// Whether what it needs of another block row of the front comes so late that waiting for it delays the whole solve.
  TRIGON_HOST_DEVICE bool soonAfter(int other) const {
    return (backward != 0 ? other - block : block - other) <= tuning::urgentBlockRows;
  }
};

}  // namespace Trigon::core
