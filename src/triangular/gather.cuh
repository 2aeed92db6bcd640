// How a warp walks its slices and gathers the unknowns that their rows wait for.
//
// A sweep is one launch. Slices are dealt out to the resident warps in dependency order, and a row polls the values
// that it needs, so there is no barrier between levels.
#pragma once

#include "device/self_signalling.cuh"
#include "triangular/schedule.hpp"
#include "triangular/slots.cuh"
#include "triangular/tuning.hpp"

namespace Trigon::core {

struct TriangleView {
  TriangleView(const Schedule& schedule, Direction direction)
      : slices(schedule.triangle(direction).slices.data()),
        laneBlocks(schedule.triangle(direction).laneBlocks.data()),
        columns(schedule.triangle(direction).columns.data()),
        count(schedule.slices()),
        backward(direction == Direction::backward),
        prefetch(tuning::prefetch) {}

  /// The index of the slice that the sweep takes turn-th.
  TRIGON_HOST_DEVICE int inTurn(int turn) const { return backward ? count - 1 - turn : turn; }

  TRIGON_HOST_DEVICE int blocksOfLane(int index, const Slice& slice, int lane) const {
    const int stored = laneBlocks[static_cast<std::size_t>(index) * warpLanes + lane];
    return slice.logLanes == logWarpLanes ? ceilDiv(slice.end - slice.begin - lane, warpLanes) : stored;
  }

  const Slice* slices;
  const std::uint8_t* laneBlocks;
  const int* columns;
  int count;
  bool backward;
  int prefetch;
};

/// One lane's part in a slice.
struct SliceLane {
  int row;
  bool leads;  ///< whether this lane finishes the row
  Lanes lanes;
  int firstSlot;
  int blocks;
};

/// Reads a value that the sweep will not need again, and leaves the caches to the vectors.
template <class T>
__device__ __forceinline__ T readOnce(const T* address) {
  if constexpr (std::is_arithmetic_v<T>) {
    return __ldcs(address);
  } else {
    using Pair = std::conditional_t<sizeof(T) == sizeof(float2), float2, double2>;
    const Pair pair = __ldcs(reinterpret_cast<const Pair*>(address));
    return {pair.x, pair.y};
  }
}

template <int B, class T>
__device__ __forceinline__ Block<T, B> readSlot(const T* values, int slot) {
  const T* first = values + slotStart<B>(slot);
  return Block<T, B>::from([&](int k) { return readOnce(first + k * warpLanes); });
}

/// Starts to bring array[begin, end) into the L2 cache, where the card can do so in one instruction.
template <class T>
__device__ __forceinline__ void prefetch([[maybe_unused]] const T* array, [[maybe_unused]] std::size_t begin,
                                         [[maybe_unused]] std::size_t end) {
#if __CUDA_ARCH__ >= 900
  constexpr std::uintptr_t unit = 16;
  const std::uintptr_t first = reinterpret_cast<std::uintptr_t>(array + begin) / unit * unit;
  const auto bytes = static_cast<unsigned>((reinterpret_cast<std::uintptr_t>(array + end) - first) / unit * unit);
  if (bytes > 0) asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(first), "r"(bytes));
#endif
}

template <int B, class T>
__device__ __forceinline__ void prefetchSlots(const T* values, const Slice& slice) {
  if constexpr (B == 1) {
    prefetch(values, slice.begin, slice.end);
  } else {
    prefetch(values, slotStart<B>(slice.begin / warpLanes * warpLanes), slotStart<B>(roundUp(slice.end, warpLanes)));
  }
}

/// For an array with `PerRow` values for each row.
template <int PerRow, class T>
__device__ __forceinline__ void prefetchRows(const T* array, const Slice& slice) {
  prefetch(array, std::size_t{PerRow} * slice.firstRow, std::size_t{PerRow} * (slice.firstRow + slice.rows));
}

/// Calls body(SliceLane) for the slices whose turns are first, first + stride and so on. Before that, one lane calls
/// announce(Slice) for the warp's next slice, so that memory stays busy while the warp waits.
template <class Announce, class Body>
__device__ __forceinline__ void forEachSlice(const TriangleView& triangle, int first, int stride,
                                             const Announce& announce, const Body& body) {
  if (first >= triangle.count) return;
  const int lane = static_cast<int>(threadIdx.x) % warpLanes;
  const auto indexOf = [&](int turn) { return triangle.inTurn(min(turn, triangle.count - 1)); };
  Slice slice = triangle.slices[indexOf(first)];
  Slice next = triangle.slices[indexOf(first + stride)];
  for (int turn = first; turn < triangle.count; turn += stride) {
    const Slice afterNext = triangle.slices[indexOf(turn + 2 * stride)];
    const int blocks = triangle.blocksOfLane(indexOf(turn), slice, lane);
    if (turn + stride < triangle.count) {
      asm volatile(
          "prefetch.global.L1 [%0];" ::"l"(triangle.laneBlocks + std::size_t{warpLanes} * indexOf(turn + stride)));
      if (lane == 0 && triangle.prefetch) {
        prefetchSlots<1>(triangle.columns, next);
        announce(next);
      }
    }
    const Lanes lanes{lane & ((1 << slice.logLanes) - 1), 1 << slice.logLanes};
    const int row = lane >> slice.logLanes;
    body(SliceLane{slice.firstRow + row, lanes.index == 0 && row < slice.rows, lanes, slice.begin, blocks});
    slice = next;
    next = afterNext;
  }
}

/// For each block of this lane: calls load(slot, column), waits until arrived() holds for the column's unknowns, and
/// calls add(what load returned, those unknowns). The whole warp calls this together.
template <int B, class T, class Arrived, class Load, class Add>
__device__ __forceinline__ void gather(const TriangleView& triangle, const SliceLane& part, const T* unknowns,
                                       const Arrived& arrived, const Load& load, const Add& add) {
  constexpr int round = blocksPerRound(B);
  const unsigned earlierLanes = (1U << (threadIdx.x % warpLanes)) - 1;
  int firstSlot = part.firstSlot;
  for (int left = part.blocks; __any_sync(wholeWarp, left > 0); left -= round) {
    int slots[round];
    int columns[round];
#pragma unroll
    for (int k = 0; k < round; ++k) {
      const unsigned busy = __ballot_sync(wholeWarp, k < left);
      slots[k] = firstSlot + __popc(busy & earlierLanes);
      firstSlot += __popc(busy);
      columns[k] = k < left ? readOnce(triangle.columns + slots[k]) : 0;
    }
    decltype(load(0, 0)) loaded[round];
    bool awaited[round];
#pragma unroll
    for (int k = 0; k < round; ++k) {
      awaited[k] = k < left;
      if (k < left) loaded[k] = load(slots[k], columns[k]);
    }
    Segment<T, B> values[round];
    for (bool waiting = true; waiting; waiting = __any_sync(wholeWarp, waiting)) {
#pragma unroll
      for (int k = 0; k < round; ++k) {
        if (awaited[k]) values[k] = Segment<T, B>::from([&](int i) { return peek(unknowns + columns[k] * B + i); });
      }
      waiting = false;
#pragma unroll
      for (int k = 0; k < round; ++k) {
        bool complete = true;
#pragma unroll
        for (int i = 0; i < B; ++i) complete &= arrived(values[k].values[i]);
        awaited[k] &= !complete;
        waiting |= awaited[k];
      }
    }
#pragma unroll
    for (int k = 0; k < round; ++k) {
      if (k < left) add(loaded[k], values[k]);
    }
  }
}

}  // namespace Trigon::core
