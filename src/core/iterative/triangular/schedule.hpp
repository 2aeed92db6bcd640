// The plan of a pair of triangular sweeps. It is made once from the pattern, and the host and the GPU both follow it.
//
// Nodes are renumbered level by level; "row" below means a node in that numbering. A link joins a row to a later one,
// and stands for one block of the upper triangle and for its mirror image in the lower.
#pragma once

#include <cstdint>
#include <vector>

#include "iterative/triangular/levels.hpp"

namespace Trigon::core {

/// Kernels copy the blocks of a triangle, its slots, in groups of this many. Arrays by slot are padded to suit.
inline constexpr int slotAlignment = 4;

/// Rows of one level that one warp takes, 2^logLanes lanes for each. Their blocks are the slots [begin, end).
struct alignas(16) Slice {
  int firstRow;
  std::int16_t rows;
  std::int16_t logLanes;
  int begin;
  int end;
};

/// A strict triangle in compressed rows.
struct SlicedTriangle {
  Array<int> offsets;
  Array<int> columns;
  Array<Slice> slices;

  SlicedTriangle lendTo(const Executor& other) const {
    return {offsets.lendTo(other), columns.lendTo(other), slices.lendTo(other)};
  }
};

/// Link k is slot k of the upper triangle.
struct Links {
  Array<int> earlier;  ///< the row that it starts from
  Array<int> block;    ///< of the pattern, in that row's node
  Array<int> ofLowerSlot;
};

enum class Direction { forward, backward };

struct Schedule {
  /// Waits for the device.
  Schedule(const Executor& executor, const BlockPattern& pattern, const Levels& levels);
  /// The same schedule for another executor on the same device. It borrows the arrays of `owner`.
  Schedule(const Schedule& owner, const Executor& executor);

  /// The triangle that a sweep in this direction reads.
  const SlicedTriangle& triangle(Direction direction) const { return direction == Direction::forward ? lower : upper; }
  /// Scalar ones.
  int rows() const { return pattern.nodes * pattern.blockSize; }
  int slices() const { return static_cast<int>(lower.slices.size()); }
  /// The warps that a sweep over `columns` vectors should keep in flight.
  std::int64_t warpsInFlight(int columns) const;
  /// Entry i is the scalar row of the pattern that comes i-th.
  Array<int> scalarOrder() const;
  /// Makes room for `valuesEach` values in each slot of a triangle.
  template <class T>
  T* reserveSlots(Array<T>& array, int valuesEach) const {
    const std::size_t used = static_cast<std::size_t>(pattern.links) * valuesEach;
    const std::size_t padded = roundUp<std::size_t>(pattern.links, slotAlignment) * valuesEach;
    if (array.size() < padded) {
      executor.fillBytes(array.reserve(executor, padded) + used, 0, (padded - used) * sizeof(T));
    }
    return array.data();
  }
  std::int64_t bytes() const;

  const Executor& executor;
  BlockPattern pattern;
  int depth;
  int blocksPerLane;  ///< at most, unless a row has the whole warp
  Array<int> order;   ///< the node of each row
  Array<int> rowOfNode;
  Links links;
  SlicedTriangle lower, upper;  ///< with the same rows in each slice; the lower has ascending columns
  std::vector<int> levelRows;   ///< where each level starts, and the last ends; on the host only
};

}  // namespace Trigon::core
