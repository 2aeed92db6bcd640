#include "triangular/schedule.hpp"

#include <algorithm>

#include "device/algorithms.hpp"
#include "device/for_each.cuh"
#include "device/lanes.cuh"
#include "triangular/tuning.hpp"

namespace Trigon::core {
namespace {

/// Rows are sorted by level, and within it by the lanes that they need, which take the low bits of the key.
using Key = std::uint64_t;
constexpr int laneBits = 3;

TRIGON_HOST_DEVICE int logLanesOf(Key key) { return static_cast<int>(key % (1 << laneBits)); }

int blocksPerLane(const Executor& executor, const BlockPattern& pattern, int depth) {
  constexpr int onHost = 64;  // lanes gain nothing here, but a lane's count has to fit a byte
  if (!executor.onGpu()) return onHost;
  const bool wide = pattern.links / depth * pattern.blockSize * pattern.blockSize >= tuning::wideLevelEntries;
  return blocksPerRound(pattern.blockSize) * (wide ? tuning::roundsInWideLevels : 1);
}

/// Fills in the order and counts each row's links. Returns the rows' keys.
Array<Key> sortRows(Schedule& schedule, const Levels& levels, Array<int>& rowOfNode) {
  const Executor& executor = schedule.executor;
  const BlockPattern pattern = schedule.pattern;
  const int perLane = blocksPerLane(executor, pattern, levels.count);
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

  int* rowOf = rowOfNode.data();
  int* outgoing = schedule.links.offsets.reserve(executor, pattern.nodes + 1);
  int* incoming = schedule.links.incomingOffsets.reserve(executor, pattern.nodes + 1);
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

void listLinks(Schedule& schedule, const int* rowOf) {
  const Executor& executor = schedule.executor;
  const BlockPattern pattern = schedule.pattern;
  Links& links = schedule.links;
  Array<std::uint32_t> sortKeys(executor, pattern.links);
  std::uint32_t* keys = sortKeys.data();
  const int* offsets = links.offsets.data();
  int* earlier = links.earlier.reserve(executor, pattern.links);
  int* later = links.later.reserve(executor, pattern.links);
  int* blocks = links.block.reserve(executor, pattern.links);
  int* incoming = links.incoming.reserve(executor, pattern.links);
  int* incomingFrom = links.incomingFrom.reserve(executor, pattern.links);
  const int* order = schedule.order.data();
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

/// Lays out a triangle given in compressed rows. A null `linkOf` means that entry k is link k.
SlicedTriangle sliceTriangle(const Schedule& schedule, const Key* keys, const Array<int>& firstRows, const int* offsets,
                             const int* columnOf, const int* linkOf) {
  const Executor& executor = schedule.executor;
  const std::size_t count = firstRows.size() - 1;
  SlicedTriangle triangle;
  Slice* slices = triangle.slices.reserve(executor, count);
  std::uint8_t* laneBlocks = triangle.laneBlocks.reserve(executor, count * warpLanes);
  int* columns = triangle.columns.reserve(executor, schedule.pattern.links);
  int* links = triangle.links.reserve(executor, schedule.pattern.links);
  const int* first = firstRows.data();
  forEach(
      executor, static_cast<std::int64_t>(count) * warpLanes, TRIGON_LAMBDA(std::int64_t task) {
        const auto index = static_cast<int>(task / warpLanes);
        const auto lane = static_cast<int>(task % warpLanes);
        const int firstRow = first[index];
        const int rows = first[index + 1] - firstRow;
        const int logLanes = logLanesOf(keys[firstRow]);
        const int lanes = 1 << logLanes;
        const int* starts = offsets + firstRow;
        if (lane == 0) {
          slices[index] = {firstRow, static_cast<std::int16_t>(rows), static_cast<std::int16_t>(logLanes), starts[0],
                           starts[rows]};
        }
        const int own = lane >> logLanes;
        const int length = own < rows ? starts[own + 1] - starts[own] : 0;
        int step = 0;
        for (int k = lane & (lanes - 1); k < length; k += lanes, ++step) {
          // Before this block come the earlier steps of all rows, and this step of the earlier rows.
          int slot = starts[0] + k - step * lanes;
          for (int row = 0; row < rows; ++row) slot += min(starts[row + 1] - starts[row], (step + (row < own)) * lanes);
          columns[slot] = columnOf[starts[own] + k];
          links[slot] = linkOf != nullptr ? linkOf[starts[own] + k] : starts[own] + k;
        }
        laneBlocks[task] = static_cast<std::uint8_t>(step);
      });
  return triangle;
}

}  // namespace

Schedule::Schedule(const Executor& executor, const BlockPattern& pattern, const Levels& levels)
    : executor(executor), pattern(pattern), depth(levels.count), order(executor, pattern.nodes) {
  Array<int> rowOfNode(executor, pattern.nodes);
  const Array<Key> sortKeys = sortRows(*this, levels, rowOfNode);
  const Key* keys = sortKeys.data();
  const Array<int> firstRows = cutSlices(executor, keys, pattern.nodes);
  listLinks(*this, rowOfNode.data());
  lower = sliceTriangle(*this, keys, firstRows, links.incomingOffsets.data(), links.incomingFrom.data(),
                        links.incoming.data());
  upper = sliceTriangle(*this, keys, firstRows, links.offsets.data(), links.later.data(), nullptr);
  if (executor.onGpu()) return;
  const auto levelOf = [&](int slice) { return keys[firstRows.data()[slice]] >> laneBits; };
  for (int slice = 0; slice < slices(); ++slice) {
    if (slice == 0 || levelOf(slice) != levelOf(slice - 1)) levelSlices.push_back(slice);
  }
  levelSlices.push_back(slices());
}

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

std::size_t Schedule::slotValues() const {
  return roundUp<std::size_t>(pattern.links, warpLanes) * pattern.blockSize * pattern.blockSize;
}

std::int64_t Schedule::bytes() const {
  const std::size_t triangle = lower.slices.bytes() + lower.laneBlocks.bytes() + 2 * lower.columns.bytes();
  return static_cast<std::int64_t>(order.bytes() + 2 * links.offsets.bytes() + 5 * links.later.bytes() + 2 * triangle);
}

}  // namespace Trigon::core
