// A pattern seen as a graph of nodes: runs of consecutive rows with equal columns, whose entries form dense blocks.
#pragma once

#include <type_traits>

#include "runtime/host_device.hpp"
#include "sparse/pattern.hpp"

namespace Trigon::core {

/// Reads the scalar pattern in place. Every node has `blockSize` rows.
struct BlockPattern {
  int blockSize = 1;
  int nodes = 0;
  int links = 0;  ///< pairs of neighbouring nodes: the blocks of one strict triangle
  const int* offsets = nullptr;
  const int* columns = nullptr;
  const int* diagonal = nullptr;

  BlockPattern() = default;
  BlockPattern(const Pattern& pattern, int size)
      : blockSize(size),
        nodes(pattern.rows / size),
        links((pattern.entries() / (size * size) - nodes) / 2),
        offsets(pattern.offsets.data()),
        columns(pattern.columns.data()),
        diagonal(pattern.diagonal.data()) {}

  // A block is named by the position of its first entry. Those of a node run from begin() to end() in steps of
  // blockSize, and the rows of each are end() - begin() entries apart.
  TRIGON_HOST_DEVICE int begin(int node) const { return offsets[node * blockSize]; }
  TRIGON_HOST_DEVICE int end(int node) const { return offsets[node * blockSize + 1]; }
  TRIGON_HOST_DEVICE int self(int node) const { return diagonal[node * blockSize]; }
  TRIGON_HOST_DEVICE int neighbour(int block) const {
    const int column = columns[block];
    return blockSize == 1 ? column : blockSize == 2 ? column / 2 : column / 3;
  }
};

/// Larger nodes are cut into blocks of this size or of two.
inline constexpr int largestBlock = 3;

/// Calls body(std::integral_constant<int, blockSize>).
template <class Body>
void withBlockSize(int blockSize, const Body& body) {
  switch (blockSize) {
    case 3: return body(std::integral_constant<int, 3>());
    case 2: return body(std::integral_constant<int, 2>());
    default: return body(std::integral_constant<int, 1>());
  }
}

}  // namespace Trigon::core
