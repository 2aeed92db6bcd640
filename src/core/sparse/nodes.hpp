// The nodes of a mesh, as its pattern shows them: runs of consecutive rows with equal columns.
#pragma once

#include <array>

#include "runtime/host_device.hpp"
#include "sparse/pattern.hpp"

namespace Trigon::core {

inline constexpr int largestNode = 6;

/// For each size, the nodes that there would be.
using NodeCounts = std::array<double, largestNode + 1>;

/// The largest size up to `largest` that few nodes fall short of.
int chooseNodeSize(const NodeCounts& counts, int largest);

/// Nodes have `size` rows, or fewer where unknowns were removed.
struct Nodes {
  struct View {
    int size;
    const int* firstRows;
    const int* ofRow;

    TRIGON_HOST_DEVICE int firstRow(int node) const { return firstRows != nullptr ? firstRows[node] : node * size; }
    TRIGON_HOST_DEVICE int of(int row) const { return ofRow != nullptr ? ofRow[row] : row / size; }
    TRIGON_HOST_DEVICE int rows(int node) const { return firstRow(node + 1) - firstRow(node); }
  };

  View view() const { return {size, firstRows.data(), ofRow.data()}; }
  bool uniform() const { return firstRows.empty(); }

  int count = 0;
  int size = 1;
  Array<int> firstRows, ofRow;  ///< empty if all have the whole size
};

class Runs {
 public:
  /// Waits for the device.
  explicit Runs(const Pattern& pattern);

  const NodeCounts& counts() const { return counts_; }
  /// Cuts each run into nodes of this size, and a shorter one if rows are left.
  Nodes cut(int size) const;

  /// The work of the constructor, which nvcc wants public for its loop bodies.
  void find();

 private:
  const Pattern& pattern_;
  Array<int> before_;  ///< for each row, and one more, the runs that start before it
  Array<int> firstRows_;
  NodeCounts counts_{};
};

}  // namespace Trigon::core
