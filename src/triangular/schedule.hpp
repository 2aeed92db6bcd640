// The plan of a pair of triangular sweeps. It is made once from the pattern, and the host and the GPU both follow it.
//
// Nodes are renumbered level by level; "row" below means a node in that numbering. A link joins a row to a later one,
// and stands for one block of the upper triangle and for its mirror image in the lower.
#pragma once

#include <cstdint>
#include <vector>

#include "triangular/levels.hpp"

namespace Trigon::core {

/// The blocks that a lane loads before it waits for their unknowns: as many as its registers hold.
TRIGON_HOST_DEVICE constexpr int blocksPerRound(int blockSize) { return blockSize == 1 ? 4 : blockSize == 2 ? 2 : 1; }

/// Rows of one level that one warp takes, 2^logLanes lanes for each. Their blocks fill the slots [begin, end) without
/// padding: first one block of every lane that has any, then a second of every lane that has two, and so on.
struct alignas(16) Slice {
  int firstRow;
  std::int16_t rows;
  std::int16_t logLanes;
  int begin;
  int end;
};

/// A strict triangle, laid out for sweeps.
struct SlicedTriangle {
  Array<Slice> slices;
  Array<std::uint8_t> laneBlocks;  ///< for each slice and lane; not used where a row has the whole warp
  Array<int> columns;              ///< for each slot
  Array<int> links;                ///< for each slot
};

/// The links in compressed rows, from both ends.
struct Links {
  Array<int> offsets;  ///< links are numbered by their earlier row
  Array<int> earlier, later;
  Array<int> block;  ///< of the pattern, in the earlier row's node

  Array<int> incomingOffsets;
  Array<int> incoming;      ///< the links that end in each row, by ascending earlier row
  Array<int> incomingFrom;  ///< that earlier row
};

enum class Direction { forward, backward };

struct Schedule {
  /// Waits for the device.
  Schedule(const Executor& executor, const BlockPattern& pattern, const Levels& levels);

  /// The triangle that a sweep in this direction reads.
  const SlicedTriangle& triangle(Direction direction) const { return direction == Direction::forward ? lower : upper; }
  int slices() const { return static_cast<int>(lower.slices.size()); }
  /// The warps that a sweep over `columns` vectors should keep in flight.
  std::int64_t warpsInFlight(int columns) const;
  /// Entry i is the scalar row of the pattern that comes i-th.
  Array<int> scalarOrder() const;
  /// The length of an array that holds a block for each slot of a triangle.
  std::size_t slotValues() const;
  std::int64_t bytes() const;

  const Executor& executor;
  BlockPattern pattern;
  int depth;
  Array<int> order;  ///< the node of each row
  Links links;
  SlicedTriangle lower, upper;   ///< with the same rows in each slice
  std::vector<int> levelSlices;  ///< where each level starts, and the last ends; on the host only
};

}  // namespace Trigon::core
