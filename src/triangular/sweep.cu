#include "triangular/sweep.hpp"

#include "device/resident.cuh"
#include "triangular/gather.cuh"
#include "triangular/host_levels.hpp"

namespace Trigon::core {
namespace {

/// The two ends of a row's work, which the host and the GPU share.
template <int B, class T, class Stored>
struct SweepJob {
  Sweep<T> sweep;
  const Stored* values;
  TriangleView triangle;
  const int* order;

  TRIGON_HOST_DEVICE T* work(int column) const { return sweep.work + static_cast<std::size_t>(column) * sweep.b.rows; }

  TRIGON_HOST_DEVICE Segment<T, B> start(int row, int node, int column) const {
    const auto b = Segment<T, B>::at(sweep.b.data + column * sweep.b.stride, sweep.bByNode ? node : row);
    return sweep.diagonal != nullptr ? Block<T, B>::at(sweep.diagonal, row) * b : b;
  }

  TRIGON_HOST_DEVICE void finish(int row, int node, int column, const Segment<T, B>& w) const {
    w.publishAt(work(column), row);
    if (sweep.x.data != nullptr) w.storeAt(sweep.x.data + column * sweep.x.stride, node);
  }
};

/// Neighbouring warps take the same slices for different vectors, and share their entries through the L1 cache.
template <int B, class T, class Stored>
__global__ void sweepKernel(const __grid_constant__ SweepJob<B, T, Stored> job) {
  const int columns = job.sweep.b.columns;
  const int warp = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x) / warpLanes;
  const int teams = static_cast<int>(gridDim.x * blockDim.x) / warpLanes / columns;
  const int column = warp % columns;
  if (warp / columns >= teams) return;
  const auto announce = [&](const Slice& slice) {
    if (column != 0) return;
    prefetchSlots<B>(job.values, slice);
    prefetchRows<1>(job.order, slice);
  };
  forEachSlice(job.triangle, warp / columns, teams, announce, [&](const SliceLane& part) {
    const int node = part.leads ? job.order[part.row] : 0;
    const auto start = part.leads ? job.start(part.row, node, column) : Segment<T, B>{};
    Segment<T, B> sum{};
    gather<B>(
        job.triangle, part, job.work(column), [](T value) { return !isPending(value); },
        [&](int slot, int) { return readSlot<B>(job.values, slot); },
        [&](const Block<Stored, B>& block, const Segment<T, B>& w) { sum.addProduct(block.template as<T>(), w); });
    sum.sumOver(part.lanes);
    if (part.leads) job.finish(part.row, node, column, start - sum);
  });
}

template <int B, class T, class Stored>
void sweepSliceOnHost(const SweepJob<B, T, Stored>& job, int index, int column) {
  const Slice slice = job.triangle.slices[index];
  Segment<T, B> sums[warpLanes];
  std::fill_n(sums, slice.rows, Segment<T, B>{});
  // The lanes that still have blocks. The list is kept without branches, which row lengths would make unpredictable.
  struct Lane {
    int row, blocks;
  } busy[warpLanes];
  int count = 0;
  for (int lane = 0; lane < slice.rows << slice.logLanes; ++lane) {
    busy[count] = {lane >> slice.logLanes, job.triangle.blocksOfLane(index, slice, lane)};
    count += busy[count].blocks > 0 ? 1 : 0;
  }
  for (int slot = slice.begin; count > 0;) {
    const int before = std::exchange(count, 0);
    for (int k = 0; k < before; ++k, ++slot) {
      const Lane lane = busy[k];
      const Stored* first = job.values + slotStart<B>(slot);
      sums[lane.row].addProduct(Block<T, B>::from([&](int i) { return first[i * warpLanes]; }),
                                Segment<T, B>::at(job.work(column), job.triangle.columns[slot]));
      busy[count] = {lane.row, lane.blocks - 1};
      count += lane.blocks > 1 ? 1 : 0;
    }
  }
  for (int k = 0; k < slice.rows; ++k) {
    const int row = slice.firstRow + k;
    job.finish(row, job.order[row], column, job.start(row, job.order[row], column) - sums[k]);
  }
}

}  // namespace

template <class T, class Stored>
void run(const Schedule& schedule, const Stored* values, const Sweep<T>& sweep) {
  withBlockSize(schedule.pattern.blockSize, [&](auto size) {
    constexpr int B = decltype(size)::value;
    const SweepJob<B, T, Stored> job{sweep, values, TriangleView(schedule, sweep.direction), schedule.order.data()};
    const int columns = sweep.b.columns;
    if (schedule.executor.onGpu()) {
      const int blockThreads = tuning::sweepThreads;
      const std::int64_t blocks = ceilDiv(schedule.warpsInFlight(columns) * warpLanes, blockThreads);
      launchResident(schedule.executor, sweepKernel<B, T, Stored>, blocks, blockThreads, job);
    } else {
      forEachSliceOnHost(schedule, sweep.direction, [&](int index) {
        for (int column = 0; column < columns; ++column) sweepSliceOnHost(job, index, column);
      });
    }
  });
}

template <class T>
T* prepareWork(const Executor& executor, Array<T>& buffer, std::size_t count) {
  T* work = buffer.reserve(executor, count);
  if (executor.onGpu()) executor.fillBytes(work, pendingByte, count * sizeof(T));
  return work;
}

#define INSTANTIATE(T) template T* prepareWork(const Executor&, Array<T>&, std::size_t);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)
#define INSTANTIATE_RUN(T, Stored) template void run(const Schedule&, const Stored*, const Sweep<T>&);
TRIGON_FOR_STORED_SCALARS(INSTANTIATE_RUN)

}  // namespace Trigon::core
