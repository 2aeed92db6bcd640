#include "iterative/triangular/schedule.hpp"

#include <algorithm>
#include <limits>

#include "gpu/lanes.cuh"
#include "iterative/triangular/tuning.hpp"
#include "runtime/algorithms.hpp"
#include "runtime/for_each.cuh"

namespace Trigon::core {
namespace {

/// Rows are sorted by level, and within it by the lanes that they need, which take the low bits of the key.
using Key = std::uint64_t;
constexpr int laneBits = 3;

TRIGON_HOST_DEVICE int logLanesOf(Key key) { return static_cast<int>(key % (1 << laneBits)); }

int chooseBlocksPerLane(const BlockPattern& pattern, int depth) {
  const bool wide = pattern.links / depth * pattern.blockSize * pattern.blockSize >= tuning::wideLevelEntries;
  return (wide ? tuning::blocksPerLaneInWideLevels : tuning::blocksPerLaneInThinLevels)[pattern.blockSize - 1];
}

/// Fills in the order and counts each row's links. Returns the rows' keys.
Array<Key> sortRows(Schedule& schedule, const Levels& levels) {
  const Executor& executor = schedule.executor;
  const BlockPattern pattern = schedule.pattern;
  const int perLane = executor.onGpu() ? schedule.blocksPerLane : std::numeric_limits<int>::max();
  Array<Key> sortKeys(executor, pattern.nodes);
  Array<int> laterCounts(executor, pattern.nodes);
  const int* level = levels.ofNode.data();
  Key* keys = sortKeys.data();
  int* order = schedule.order.data();
  int* laterCount = laterCounts.data();
  forEach(
      executor, pattern.nodes, TRIGON_LAMBDA(int node) {
        const int own = level[node];
        int earlier = 0;
        int later = 0;
        for (int block = pattern.begin(node); block < pattern.end(node); block += pattern.blockSize) {
          const int other = level[pattern.neighbour(block)];
          earlier += other < own ? 1 : 0;
          later += other > own ? 1 : 0;
        }
        laterCount[node] = later;
        keys[node] = static_cast<Key>(own) << laneBits | logLanesFor(max(earlier, later), perLane);
        order[node] = node;
      });
  sortByKey(executor, keys, order, pattern.nodes, bitsFor(levels.count - 1) + laneBits);

  int* rowOf = schedule.rowOfNode.data();
  int* outgoing = schedule.upper.offsets.reserve(executor, pattern.nodes + 1);
  int* incoming = schedule.lower.offsets.reserve(executor, pattern.nodes + 1);
  forEach(
      executor, pattern.nodes + 1, TRIGON_LAMBDA(int row) {
        if (row == pattern.nodes) {
          outgoing[row] = incoming[row] = 0;
          return;
        }
        const int node = order[row];
        rowOf[node] = row;
        outgoing[row] = laterCount[node];
        incoming[row] = (pattern.end(node) - pattern.begin(node)) / pattern.blockSize - 1 - laterCount[node];
      });
  exclusiveScan(executor, outgoing, pattern.nodes + 1);
  exclusiveScan(executor, incoming, pattern.nodes + 1);
  return sortKeys;
}

void listLinks(Schedule& schedule) {
  const Executor& executor = schedule.executor;
  const BlockPattern pattern = schedule.pattern;
  Links& links = schedule.links;
  Array<std::uint32_t> sortKeys(executor, pattern.links);
  std::uint32_t* keys = sortKeys.data();
  const int* offsets = schedule.upper.offsets.data();
  int* earlier = links.earlier.reserve(executor, pattern.links);
  int* later = schedule.reserveSlots(schedule.upper.columns, 1);
  int* blocks = links.block.reserve(executor, pattern.links);
  int* incoming = links.ofLowerSlot.reserve(executor, pattern.links);
  int* incomingFrom = schedule.reserveSlots(schedule.lower.columns, 1);
  const int* order = schedule.order.data();
  const int* rowOf = schedule.rowOfNode.data();
  forEach(
      executor, pattern.nodes, TRIGON_LAMBDA(int row) {
        const int node = order[row];
        const int begin = pattern.begin(node);
        // From the last neighbour down, which is about the order in which a backward sweep finds their unknowns.
        int link = offsets[row];
        for (int block = pattern.end(node) - pattern.blockSize; block >= begin; block -= pattern.blockSize) {
          if (rowOf[pattern.neighbour(block)] <= row) continue;
          earlier[link] = row;
          blocks[link++] = block;
        }
      });
  forEach(
      executor, pattern.links, TRIGON_LAMBDA(int link) {
        later[link] = rowOf[pattern.neighbour(blocks[link])];
        keys[link] = later[link];
        incoming[link] = link;
      });
  sortByKey(executor, keys, incoming, pattern.links, bitsFor(pattern.nodes - 1));
  forEach(
      executor, pattern.links, TRIGON_LAMBDA(int k) { incomingFrom[k] = earlier[incoming[k]]; });
}

/// Cuts each run of equal keys into slices. Returns the first row of each, and the number of rows after them.
Array<int> cutSlices(const Executor& executor, const Key* keys, int rows) {
  Array<int> slicesBefore(executor, rows + 1);
  int* before = slicesBefore.data();
  forEach(
      executor, rows + 1, TRIGON_LAMBDA(int row) {
        const bool starts =
            row == rows || (row - lowerBound(keys, 0, row, keys[row])) % (warpLanes >> logLanesOf(keys[row])) == 0;
        before[row] = starts ? 1 : 0;
      });
  exclusiveScan(executor, before, rows + 1);
  Array<int> firstRows(executor, slicesBefore.read(rows) + 1);
  int* first = firstRows.data();
  forEach(
      executor, rows + 1, TRIGON_LAMBDA(int row) {
        if (row == rows || before[row + 1] > before[row]) first[before[row]] = row;
      });
  return firstRows;
}

void describeSlices(const Executor& executor, const Key* keys, const Array<int>& firstRows, SlicedTriangle& triangle) {
  const int count = static_cast<int>(firstRows.size()) - 1;
  Slice* slices = triangle.slices.reserve(executor, count);
  const int* first = firstRows.data();
  const int* offsets = triangle.offsets.data();
  forEach(
      executor, count, TRIGON_LAMBDA(int index) {
        const int row = first[index];
        const int end = first[index + 1];
        slices[index] = {row, static_cast<std::int16_t>(end - row), static_cast<std::int16_t>(logLanesOf(keys[row])),
                         offsets[row], offsets[end]};
      });
}

}  // namespace

Schedule::Schedule(const Executor& executor, const BlockPattern& pattern, const Levels& levels)
    : executor(executor),
      pattern(pattern),
      depth(levels.count),
      blocksPerLane(chooseBlocksPerLane(pattern, depth)),
      order(executor, pattern.nodes),
      rowOfNode(executor, pattern.nodes) {
  const Array<Key> sortKeys = sortRows(*this, levels);
  const Key* keys = sortKeys.data();
  const Array<int> firstRows = cutSlices(executor, keys, pattern.nodes);
  listLinks(*this);
  describeSlices(executor, keys, firstRows, lower);
  describeSlices(executor, keys, firstRows, upper);
  if (executor.onGpu()) return;
  for (int row = 0; row < pattern.nodes; ++row) {
    if (row == 0 || keys[row] >> laneBits != keys[row - 1] >> laneBits) levelRows.push_back(row);
  }
  levelRows.push_back(pattern.nodes);
}

Schedule::Schedule(const Schedule& owner, const Executor& executor)
    : executor(executor),
      pattern(owner.pattern),
      depth(owner.depth),
      blocksPerLane(owner.blocksPerLane),
      order(owner.order.lendTo(executor)),
      rowOfNode(owner.rowOfNode.lendTo(executor)),
      links{owner.links.earlier.lendTo(executor), owner.links.block.lendTo(executor),
            owner.links.ofLowerSlot.lendTo(executor)},
      lower(owner.lower.lendTo(executor)),
      upper(owner.upper.lendTo(executor)),
      levelRows(owner.levelRows) {}

std::int64_t Schedule::warpsInFlight(int columns) const {
  const std::int64_t wanted = std::int64_t{ceilDiv(slices(), depth)} * tuning::levelsInFlight;
  const std::int64_t least = executor.properties().multiprocessors * tuning::leastWarpsEach;
  return std::min(std::max(wanted * columns, least), std::int64_t{slices()} * columns);
}

Array<int> Schedule::scalarOrder() const {
  const int size = pattern.blockSize;
  Array<int> result(executor, order.size() * size);
  int* rows = result.data();
  const int* nodes = order.data();
  forEach(
      executor, pattern.nodes * size, TRIGON_LAMBDA(int i) { rows[i] = nodes[i / size] * size + i % size; });
  return result;
}

std::int64_t Schedule::bytes() const {
  return static_cast<std::int64_t>(2 * order.bytes() + 3 * links.block.bytes() +
                                   2 * (lower.slices.bytes() + lower.offsets.bytes() + lower.columns.bytes()));
}

}  // namespace Trigon::core
