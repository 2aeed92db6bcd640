#include "direct/plan/layout.hpp"

#include <algorithm>
#include <limits>

#include "Trigon/core/errors.hpp"
#include "direct/plan/arena.hpp"
#include "direct/symbolic/front_cost.hpp"
#include "runtime/tasks.hpp"

namespace Trigon::core {
namespace {

static_assert(FrontCost::tile == tileSize);

/// Calls found(block row of the parent, segment) for each of a child's segments.
template <class Found>
void forEachSegment(const AssemblyTree& tree, const std::vector<Front>& fronts, int child, const Found& found) {
  const Front& parent = fronts[tree.parent[child]];
  const int* parentRows = tree.rows.data() + parent.firstUpdateRow;
  const int* next = parentRows;
  ChildSegment segment{0, 0, child};
  int block = -1;
  for (int k = fronts[child].firstUpdateRow; k < tree.rowStart[child + 1]; ++k) {
    int position = tree.rows[k] - parent.firstColumn;
    if (position >= parent.pivots) {
      // Most rows follow the one before, and a small child of a large parent must not walk all of its rows.
      if (*next != tree.rows[k]) next = std::lower_bound(next, parentRows + parent.updateRows(), tree.rows[k]);
      position = parent.pivots + static_cast<int>(next++ - parentRows);
    }
    if (position / tileSize != block) {
      if (block >= 0) found(parent.firstBlockRow + block, segment);
      block = position / tileSize;
      segment = {0, k, child};
    }
    segment.mask |= std::uint64_t{1} << position % tileSize;
  }
  if (block >= 0) found(parent.firstBlockRow + block, segment);
}

}  // namespace

FrontLayout layOut(const AssemblyTree& tree) {
  FrontLayout layout;
  layout.fronts.reserve(tree.fronts());
  std::int64_t allTiles = 0;
  for (int f = 0; f < tree.fronts(); ++f) {
    Front front{};
    front.firstColumn = tree.firstColumn[f];
    front.pivots = tree.pivots(f);
    front.size = front.pivots + tree.updateRows(f);
    front.firstUpdateRow = static_cast<int>(tree.rowStart[f]);
    front.firstBlockRow = layout.blockRows;
    front.firstTile = layout.tiles;
    // Tiles and update rows are counted in 32 bits. That is enough for terabytes of factor.
    allTiles += std::int64_t{front.blockRows()} * front.blockRows();
    if (std::max(2 * allTiles, tree.rowStart[f + 1]) >= std::numeric_limits<int>::max()) {
      throw OutOfMemory("The factor, with " + std::to_string(tree.factorEntries) + " entries, is too large.");
    }
    layout.factorSize += factorRoom(front);
    layout.blockRows += front.blockRows();
    layout.tiles += front.blockRows() * front.pivotBlocks();
    layout.fronts.push_back(front);
  }
  return layout;
}

Buckets<ChildSegment> findSegments(const AssemblyTree& tree, const FrontLayout& layout) {
  using tuning::frontsPerPiece;
  std::vector<std::vector<std::pair<int, ChildSegment>>> pieces(ceilDiv(tree.fronts(), frontsPerPiece));
  Team().run(tree.fronts() > tuning::fewestSharedFronts, [&] {
    forEachPiece(tree.fronts(), frontsPerPiece, [&](int begin, int end) {
      auto& piece = pieces[begin / frontsPerPiece];
      for (int f = begin; f < end; ++f) {
        if (tree.parent[f] < 0) continue;
        forEachSegment(tree, layout.fronts, f,
                       [&](int row, ChildSegment segment) { piece.emplace_back(row, segment); });
      }
    });
  });
  return {layout.blockRows, [&](const auto& emit) {
            for (const auto& piece : pieces) {
              for (const auto& [row, segment] : piece) emit(row, segment);
            }
          }};
}

}  // namespace Trigon::core
