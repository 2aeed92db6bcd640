// The cost model that decides which fronts to merge. Its unit is one stored entry of L.
#pragma once

#include "runtime/host_device.hpp"

namespace Trigon::core {

struct FrontCost {
  /// The numeric kernels cut a front into square tiles of this order.
  static constexpr int tile = 64;
  /// Writing one entry of an update matrix and adding it to the parent, which a solve never pays for.
  static constexpr double perUpdateEntry = 0.02;

  /// The fixed latency of one tile's task, and what the first of a front adds to that.
  double perTile = 250;
  double perFront = 0;
  /// One more tile column of pivots on the critical path.
  double perLevel = 2000;
  /// Subtrees of fewer levels than this run beside many others, and their height does not count.
  int criticalHeight = 12;

  /// A GPU runs all leaves of a small matrix at once, so only its longest path counts. For a large one the number of
  /// tasks does.
  static FrontCost of(int rows, bool onGpu) {
    if (!onGpu) return {};
    return rows < 100000 ? FrontCost{60, 0, 300, 0} : FrontCost{250, 500};
  }

  static int tileColumns(int pivots) { return ceilDiv(pivots, tile); }
  /// Along one side, with the border row.
  static int tiles(int pivots, int updateRows) { return ceilDiv(pivots + updateRows + 1, tile); }

  /// What a front costs beside its stored entries. Merging it away is worth as many zeros.
  double overhead(int pivots, int updateRows) const {
    const double u = updateRows;
    const double side = tiles(pivots, updateRows);
    return perUpdateEntry * u * u / 2 + perTile * side * (side + 1) / 2 + (side == 1 ? perFront : 0);
  }
};

}  // namespace Trigon::core
