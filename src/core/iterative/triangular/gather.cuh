// How a warp walks its slices and gathers the unknowns that their rows wait for.
//
// A sweep is one launch. Slices are dealt out to the resident warps in dependency order, and a row polls the values
// that it needs, so there is no barrier between levels. Meanwhile the warp's next slice is on its way into shared
// memory, which keeps the memory busy through every wait.
#pragma once

#include "gpu/copies.cuh"
#include "gpu/resident.cuh"
#include "iterative/triangular/schedule.hpp"
#include "iterative/triangular/tuning.hpp"
#include "iterative/triangular/unknowns.cuh"

namespace Trigon::core {

/// A triangle as a kernel reads it: a factor's blocks, and those of a matrix with the same pattern unless T is void.
template <int B, class Stored, class T = void>
class StreamedTriangle {
  static constexpr bool withMatrix = !std::is_void_v<T>;
  using MatrixValue = std::conditional_t<withMatrix, T, Stored>;
  static constexpr int factorBytes = B * B * sizeof(Stored);
  static constexpr int matrixBytes = withMatrix ? B * B * sizeof(MatrixValue) : 0;
  static constexpr int slotBytes = sizeof(int) + factorBytes + matrixBytes;
  static constexpr int rowEndBytes = warpLanes * sizeof(int);

 public:
  /// Slots [first, first + slots) in shared memory: the ends of the slice's rows, then the columns and the values.
  struct Stage {
    unsigned at;  ///< a shared address
    int first;
    int slots;

    __device__ __forceinline__ unsigned columns() const { return at + rowEndBytes; }
    __device__ __forceinline__ unsigned factor() const { return columns() + slots * sizeof(int); }
    __device__ __forceinline__ unsigned matrix() const { return factor() + slots * factorBytes; }
    __device__ __forceinline__ int bytes() const { return rowEndBytes + slots * slotBytes; }
  };

  /// One lane's part in a slice.
  struct Part {
    int row;
    bool leads;  ///< whether this lane finishes the row
    Lanes lanes;
    int begin, end;  ///< this lane's first slot, and the end of its row
    int sliceEnd;
    Stage stage;
  };

  /// A block that gather() hands out.
  struct Slot {
    Stage stage;
    int index;

    __device__ __forceinline__ Block<Stored, B> factor() const {
      return Block<Stored, B>::at(atShared<Stored>(stage.factor() + index * factorBytes), 0);
    }
    __device__ __forceinline__ Block<MatrixValue, B> matrix() const {
      return Block<MatrixValue, B>::at(atShared<MatrixValue>(stage.matrix() + index * matrixBytes), 0);
    }
  };

  /// Sizes the launch for `vectors` vectors, in blocks of at most `mostThreads`.
  StreamedTriangle(const Schedule& schedule, Direction direction, const Stored* factor, const MatrixValue* matrix,
                   int vectors, int mostThreads)
      : slices_(schedule.triangle(direction).slices.data()),
        offsets_(schedule.triangle(direction).offsets.data()),
        columns_(schedule.triangle(direction).columns.data()),
        factor_(factor),
        matrix_(matrix),
        count_(schedule.slices()),
        backward_(direction == Direction::backward),
        mostSlots_(warpLanes * schedule.blocksPerLane + slotAlignment) {
    const GpuProperties& gpu = schedule.executor.properties();
    const int stageBytes = rowEndBytes + mostSlots_ * slotBytes;
    const int sharedBytes = std::min(tuning::stagingBytes, gpu.sharedBytesPerBlock - staticSharedBytes);
    const std::int64_t wanted = schedule.warpsInFlight(vectors);
    const auto warps = static_cast<int>(std::min<std::int64_t>(
        {ceilDiv(wanted, gpu.multiprocessors), mostThreads / warpLanes, sharedBytes / stageBytes}));
    bufferBytes_ = std::min(2 * stageBytes, sharedBytes / warps / copyBytes * copyBytes);
    shape_ = {std::min<std::int64_t>(ceilDiv(wanted, warps), gpu.multiprocessors), warps * warpLanes,
              warps * bufferBytes_};
  }

  const LaunchShape& shape() const { return shape_; }

  /// Calls body(Part) for the slices whose turns are first, first + stride and so on.
  template <class Body>
  __device__ __forceinline__ void forEachSlice(int first, int stride, const Body& body) const {
    if (first >= count_) return;
    // Each lane holds the description of one of the coming slices.
    int held = 0;
    Slice coming = describe(first, stride);
    Slice slice = ofLane(coming, 0);
    // Stages go to the two ends of the warp's buffer in turn, and one is fetched early if both fit.
    const unsigned buffer = dynamicSharedAddress() + threadIdx.x / warpLanes * bufferBytes_;
    Stage stage = stageOf(slice, buffer);
    fetch(slice, stage);
    for (int turn = first;; turn += stride) {
      const bool last = turn + stride >= count_;
      if (++held == warpLanes) {
        coming = describe(turn + stride, stride);
        held = 0;
      }
      Slice next = ofLane(coming, held);
      const bool early = !last && stage.bytes() + stageOf(next, 0).bytes() <= bufferBytes_;
      const auto nextStage = [&] {
        Stage result = stageOf(next, buffer);
        if (stage.at == buffer) result.at += bufferBytes_ - result.bytes();
        return result;
      };
      if (early) {
        fetch(next, nextStage());
        waitForCopies<1>();
      } else {
        waitForCopies<0>();
      }
      __syncwarp();
      body(partOf(slice, stage));
      __syncwarp();
      if (last) return;
      slice = ofLane(coming, held);  // again, so that no registers hold it through the body
      next = slice;
      stage = nextStage();
      if (!early) fetch(slice, stage);
    }
  }

  /// For each block of this lane: calls load(column), waits until arrived() holds for the column's unknowns, and calls
  /// add(Slot, those unknowns, what load returned). The whole warp calls this together.
  template <class Vector, class Arrived, class Load, class Add>
  __device__ __forceinline__ void gather(const Part& part, const Vector& unknowns, const Arrived& arrived,
                                         const Load& load, const Add& add) const {
    Stage stage = part.stage;
    int slot = part.begin;
    while (true) {
      const int end = min(part.end, stage.first + stage.slots);
      while (__any_sync(wholeWarp, slot < end)) {
        gatherRound(stage, slot, end, part.lanes.count, unknowns, arrived, load, add);
      }
      if (stage.first + stage.slots >= part.sliceEnd) return;
      // A row that is longer than a stage comes in pieces.
      stage.first += stage.slots;
      stage.slots = min(stage.slots, roundUp(part.sliceEnd, slotAlignment) - stage.first);
      __syncwarp();
      fetchSlots(stage);
      waitForCopies<0>();
      __syncwarp();
    }
  }

 private:
  static constexpr int copyBytes = streamedBytes;
  static_assert(slotAlignment * sizeof(int) % copyBytes == 0);

  static __device__ __forceinline__ int lane() { return static_cast<int>(threadIdx.x) % warpLanes; }

  __device__ __forceinline__ Slice describe(int first, int stride) const {
    const int turn = min(first + lane() * stride, count_ - 1);
    return slices_[backward_ ? count_ - 1 - turn : turn];
  }

  static __device__ __forceinline__ Slice ofLane(const Slice& slice, int lane) {
    const auto words = bitCast<int4>(slice);
    return bitCast<Slice>(int4{__shfl_sync(wholeWarp, words.x, lane), __shfl_sync(wholeWarp, words.y, lane),
                               __shfl_sync(wholeWarp, words.z, lane), __shfl_sync(wholeWarp, words.w, lane)});
  }

  __device__ __forceinline__ Stage stageOf(const Slice& slice, unsigned at) const {
    const int first = slice.begin & -slotAlignment;
    return {at, first, min(((slice.end + slotAlignment - 1) & -slotAlignment) - first, mostSlots_)};
  }

  template <int BytesEach>
  __device__ __forceinline__ void copySlots(unsigned to, const void* array, const Stage& stage) const {
    constexpr int warpBytes = warpLanes * copyBytes;
    constexpr int unrolled = BytesEach < 16 ? BytesEach / 4 : 4;
    const unsigned offset = lane() * copyBytes;
    const char* from = static_cast<const char*>(array) + offset +
                       static_cast<std::size_t>(static_cast<unsigned>(stage.first)) * BytesEach;
    to += offset;
#pragma unroll 1
    for (int left = stage.slots * BytesEach - offset; left > 0; left -= unrolled * warpBytes) {
#pragma unroll
      for (int k = 0; k < unrolled; ++k) {
        if (left > k * warpBytes) streamToShared(to + k * warpBytes, from + k * warpBytes);
      }
      to += unrolled * warpBytes;
      from += unrolled * warpBytes;
    }
  }

  __device__ __forceinline__ void fetchSlots(const Stage& stage) const {
    copySlots<sizeof(int)>(stage.columns(), columns_, stage);
    copySlots<factorBytes>(stage.factor(), factor_, stage);
    if constexpr (withMatrix) copySlots<matrixBytes>(stage.matrix(), matrix_, stage);
    commitCopies();
  }

  __device__ __forceinline__ void fetch(const Slice& slice, const Stage& stage) const {
    if (lane() < slice.rows) {
      copyAsync(atShared<int>(stage.at) + lane(), offsets_ + slice.firstRow + 1 + lane());
    }
    fetchSlots(stage);
  }

  static __device__ __forceinline__ Part partOf(const Slice& slice, const Stage& stage) {
    const Lanes lanes{lane() & ((1 << slice.logLanes) - 1), 1 << slice.logLanes};
    const int row = lane() >> slice.logLanes;
    const bool present = row < slice.rows;
    const int* ends = atShared<int>(stage.at);
    const int begin = present && row > 0 ? ends[row - 1] : slice.begin;
    return {slice.firstRow + row,
            present && lanes.index == 0,
            lanes,
            begin + lanes.index,
            present ? ends[row] : 0,
            slice.end,
            stage};
  }

  /// Takes as many of the lane's blocks at once as its registers hold, and moves `slot` past them.
  template <class Vector, class Arrived, class Load, class Add>
  __device__ __forceinline__ void gatherRound(const Stage& stage, int& slot, int end, int step, const Vector& unknowns,
                                              const Arrived& arrived, const Load& load, const Add& add) const {
    using Value = typename Vector::Value;
    constexpr int round = tuning::blocksPerRound(B, Value::size > B);
    const int* columns = atShared<int>(stage.columns()) + (slot - stage.first);
    Value values[round] = {};
    decltype(load(0)) loaded[round] = {};
    const auto missing = [&](int k) {
      bool complete = true;
#pragma unroll
      for (int i = 0; i < Value::size; ++i) complete &= arrived(values[k].values[i]);
      return slot + k * step < end && !complete;
    };
    // The first look goes through the L1 cache, which merges the reads of neighbours. A stale value has not arrived.
#pragma unroll
    for (int k = 0; k < round; ++k) {
      if (slot + k * step >= end) continue;
      values[k] = unknowns.peekCached(columns[k * step]);
      loaded[k] = load(columns[k * step]);
    }
    while (true) {
      bool waits[round];
      bool waiting = false;
#pragma unroll
      for (int k = 0; k < round; ++k) waiting |= waits[k] = missing(k);
      if (!__any_sync(wholeWarp, waiting)) break;
#pragma unroll
      for (int k = 0; k < round; ++k) {
        if (waits[k]) values[k] = unknowns.peek(columns[k * step]);
      }
    }
#pragma unroll
    for (int k = 0; k < round; ++k) {
      if (slot >= end) continue;
      add(Slot{stage, slot - stage.first}, values[k], loaded[k]);
      slot += step;
    }
  }

  const Slice* slices_;
  const int* offsets_;
  const int* columns_;
  const Stored* factor_;
  const MatrixValue* matrix_;
  int count_;
  bool backward_;
  int mostSlots_;

  int bufferBytes_ = 0;  ///< for each warp
  LaunchShape shape_;
};

}  // namespace Trigon::core
