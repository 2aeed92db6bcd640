// Selected inversion: Z = A^-1 on the rows of each front, from the roots down (Takahashi's equations).
//
// A front gathers the part on its update rows from its parent. Then, for each tile column j of pivots from the last,
//   Z(i, j) = [ D - Z(i, below j) L(below j, j),  Z(i, rest of tile j) ] M(j)^-1,
// with the stored inverse of front.hpp. D is zero but for i = j, where it is the adjoint of the other side's inverse
// times the signs. In LU, side 1 does the same for Z^H. Each result is also written to the other side's mirror image.
#pragma once

#include "direct/factor_arrays.hpp"

namespace Trigon::core {

/// A front's part of Z is a full square by columns, without the border. Its block rows start anew at the update rows.
struct InverseFront {
  std::int64_t factor;  ///< as in Front, as are the next
  int firstColumn, pivots, size, firstUpdateRow, firstTile;
  int parent;
  std::int64_t square;  ///< where it starts in the workspace
  std::int64_t firstCounter;

  /// A gather takes one block column, and so many block rows.
  static constexpr int gatheredBlocks = 4;

  TRIGON_HOST_DEVICE Front front() const {
    return {factor, 0, 0, firstColumn, pivots, size, firstUpdateRow, 0, firstTile};
  }
  TRIGON_HOST_DEVICE int rows() const { return size - 1; }
  /// The update rows start on 16 bytes too.
  TRIGON_HOST_DEVICE int indexOf(int row) const { return row < pivots ? row : row - pivots + roundUp(pivots, 4); }
  TRIGON_HOST_DEVICE std::int64_t stride() const { return roundUp(indexOf(rows()), 4); }
  TRIGON_HOST_DEVICE int pivotBlocks() const { return ceilDiv(pivots, tileSize); }
  TRIGON_HOST_DEVICE int updateBlocks() const { return ceilDiv(rows() - pivots, tileSize); }
  TRIGON_HOST_DEVICE int blocks() const { return pivotBlocks() + updateBlocks(); }
  TRIGON_HOST_DEVICE int firstRow(int block) const {
    return block < pivotBlocks() ? block * tileSize : pivots + (block - pivotBlocks()) * tileSize;
  }
  TRIGON_HOST_DEVICE int rowsIn(int block) const {
    return clampToTile((block < pivotBlocks() ? pivots : rows()) - firstRow(block));
  }
  TRIGON_HOST_DEVICE int gathers() const { return updateBlocks() * ceilDiv(updateBlocks(), gatheredBlocks); }
  TRIGON_HOST_DEVICE int products() const {
    return pivotBlocks() * (pivotBlocks() + 1) / 2 + pivotBlocks() * updateBlocks();
  }

  // Its counters: of the gathers, of the other tasks, of those in a column's update rows, and for each of those tasks.
  TRIGON_HOST_DEVICE std::int64_t gathered() const { return firstCounter; }
  TRIGON_HOST_DEVICE std::int64_t finished() const { return firstCounter + 1; }
  TRIGON_HOST_DEVICE std::int64_t finishedBelow(int column) const { return finishedTile(blocks(), column); }
  TRIGON_HOST_DEVICE std::int64_t finishedTile(int row, int column) const {
    return firstCounter + 2 + column * (blocks() + 1) + row;
  }
};

/// A task is one tile of Z. One whose column is beyond the pivots is a gather.
template <class T>
struct InverseArguments {
  const InverseFront* fronts;
  const TileTask* tasks;
  const int* indices;  ///< of each update row in the parent's square
  const int* entryStart;
  const TileEntry* entries;
  const int* mirror;
  const PivotMasks* masks;
  const T* factors[2];
  T* squares[2];
  int* counters[2];
  T* inverse;  ///< on the pattern
  Form form;

  TRIGON_HOST_DEVICE T mirrored(T value) const { return form == Form::symmetric ? value : conjugate(value); }

  /// What a task waits for before it reads the update rows' columns.
  TRIGON_HOST_DEVICE void awaitUpdateColumns(const InverseFront& f, int side, int row) const {
    row < f.pivotBlocks() ? waitFor(counters[1 - side][f.finishedBelow(row)], f.updateBlocks())
                          : waitFor(counters[side][f.gathered()], f.gathers());
  }
  /// The counter of the task that writes a tile in the pivots' columns.
  TRIGON_HOST_DEVICE int& counterOf(const InverseFront& f, int side, int row, int column) const {
    return column > row ? counters[1 - side][f.finishedTile(column, row)] : counters[side][f.finishedTile(row, column)];
  }
  /// Entry (r, c) of D.
  TRIGON_HOST_DEVICE T startOfDiagonal(const Front& front, int side, int block, int r, int c) const {
    const T value = mirrored(factors[1 - side][front.tileOffset(block, block) + r * front.stride(block) + c]);
    return form == Form::hermitian && (masks[front.firstColumn + block].negative >> c & 1) != 0 ? -value : value;
  }

  /// Where the diagonal task finds the mirror image of an entry in tile (row, column), and what it makes of it.
  TRIGON_HOST_DEVICE const T* imageOf(const InverseFront& f, int side, int row, int column, TileEntry entry) const {
    return squares[side] + f.square + f.indexOf(row * tileSize + entry.position % tileSize) * f.stride() +
           column * tileSize + entry.position / tileSize;
  }
  TRIGON_HOST_DEVICE void deliver(int side, TileEntry entry, T image) const {
    const int other = mirror[entry.source];
    if (side == 0) inverse[other] = other == entry.source && form < Form::symmetric ? T(realPart(image)) : image;
    if (other != entry.source && side == sidesOf(form) - 1) inverse[entry.source] = mirrored(image);
  }
};

template <class T>
void invertOnHost(const InverseArguments<T>& arguments, Launch launch, std::int64_t factorSize);
template <class T>
void invertOnGpu(const Executor& executor, const InverseArguments<T>& arguments, Launch launch, int* tickets);

}  // namespace Trigon::core
