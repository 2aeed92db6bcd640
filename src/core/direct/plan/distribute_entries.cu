#include <limits>

#include "direct/plan/plan.hpp"
#include "runtime/algorithms.hpp"
#include "sparse/for_each_entry.cuh"

namespace Trigon::core {
namespace {

struct Place {
  int position;  ///< in the permuted matrix
  int front;
};

/// Counts the entries of each tile or, once `entries` is set, stores them. Their order within a tile does not matter,
/// since no two share a position.
struct Distribute {
  const int* columns;
  const Place* places;
  const Front* fronts;
  const int* updateRows;
  int* cursors;
  TileEntry* entries;
  int rows;

  TRIGON_HOST_DEVICE void operator()(int row, int k) const {
    const Place owner = places[columns[k]];
    const int permutedRow = places[row].position;
    if (permutedRow >= owner.position) place(owner, permutedRow, k);
  }

  TRIGON_HOST_DEVICE void place(Place owner, int permutedRow, int k) const {
    const Front& front = fronts[owner.front];
    const int column = owner.position - front.firstColumn;
    int row = permutedRow - front.firstColumn;
    if (row >= front.pivots) {
      row = front.pivots + lowerBound(updateRows + front.firstUpdateRow, 0, front.updateRows(), permutedRow);
    }
    add(front, row, column, k);
    if (row == column) add(front, front.size - 1, column, columns[k] - rows - 1);
  }

  TRIGON_HOST_DEVICE void add(const Front& front, int row, int column, int source) const {
    const int slot = fetchAdd(cursors[front.tileNumber(row / tileSize, column / tileSize)], 1);
    if (entries != nullptr) entries[slot] = {source, row % tileSize + column % tileSize * tileSize};
  }
};

struct DistributeMargin {
  Distribute distribute;
  const int* offsets;
  const int* columns;
  int rows, entries;

  TRIGON_HOST_DEVICE void operator()(int k) const {
    distribute.place(distribute.places[columns[k]], distribute.rows + rowOf(offsets, rows, k),
                     k - entries - distribute.rows - 1);
  }
};

}  // namespace

void distributeEntries(FactorPlan& plan, const Pattern& pattern, int tiles) {
  const Executor& executor = *pattern.executor;
  const Margin& margin = pattern.margin;
  const int marginEntries = plan.marginRows > 0 ? margin.entries() : 0;
  const std::int64_t count = (pattern.entries() - pattern.rows) / 2 + 2 * std::int64_t{pattern.rows} + marginEntries;
  if (count >= std::numeric_limits<int>::max())
    throw InvalidArgument("The matrix has too many rows for 32-bit indices.");
  Array<Place> placeArray(executor, pattern.rows);
  Place* places = placeArray.data();
  const Front* fronts = plan.fronts.data();
  const int frontCount = static_cast<int>(plan.fronts.size());
  const int* order = plan.order.data();
  forEach(
      executor, pattern.rows, TRIGON_LAMBDA(int position) {
        int front = 0;
        for (int end = frontCount; end - front > 1;) {
          const int middle = front + (end - front) / 2;
          (fronts[middle].firstColumn <= position ? front : end) = middle;
        }
        places[order[position]] = {position, front};
      });

  // The cursor of tile t is entryStart[t + 1]. Storing moves it from the tile's start to its end.
  plan.entryStart = Array<int>(executor, tiles + std::size_t{1});
  plan.entryStart.fillBytes(0);
  Distribute distribute{pattern.columns.data(),     places,  fronts,      plan.updateRows.data(),
                        plan.entryStart.data() + 1, nullptr, pattern.rows};
  const auto pass = [&] {
    forEachEntry(pattern, true, distribute);
    forEach(executor, marginEntries,
            DistributeMargin{distribute, margin.offsets.data(), margin.columns.data(), margin.rows, marginEntries});
  };
  pass();
  exclusiveScan(executor, distribute.cursors, tiles);
  plan.entries = Array<TileEntry>(executor, count);
  distribute.entries = plan.entries.data();
  pass();
}

}  // namespace Trigon::core
