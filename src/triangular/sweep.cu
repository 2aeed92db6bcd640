#include "triangular/sweep.hpp"

#include "triangular/gather.cuh"
#include "triangular/host_levels.hpp"

namespace Trigon::core {
namespace {

/// The two ends of a row's work, which the host and the GPU share.
template <int B, class T>
struct RowEnds {
  Sweep<T> sweep;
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

template <int B, class T, class Stored>
struct SweepJob {
  static constexpr int mostThreads = B * sizeof(T) <= 8 ? 1024 : 512;

  RowEnds<B, T> rows;
  StreamedTriangle<B, Stored> triangle;
};

/// Neighbouring warps take the same slices for different vectors.
template <int B, class T, class Stored>
__global__ void __launch_bounds__((SweepJob<B, T, Stored>::mostThreads), 1)
    sweepKernel(const __grid_constant__ SweepJob<B, T, Stored> job) {
  const int columns = job.rows.sweep.b.columns;
  const int warp = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x) / warpLanes;
  const int teams = static_cast<int>(gridDim.x * blockDim.x) / warpLanes / columns;
  const int column = warp % columns;
  if (warp / columns >= teams) return;
  job.triangle.forEachSlice(
      warp / columns, teams, [](int) {},
      [&](const auto& part) {
        const int node = part.leads ? job.rows.order[part.row] : 0;
        const auto start = part.leads ? job.rows.start(part.row, node, column) : Segment<T, B>{};
        Segment<T, B> sum{};
        job.triangle.gather(
            part, job.rows.work(column), [](T value) { return !isPending(value); }, [](int) { return 0; },
            [&](const auto& slot, const Segment<T, B>& w, int) { sum.addProduct(slot.factor().template as<T>(), w); });
        sum.sumOver(part.lanes);
        if (part.leads) job.rows.finish(part.row, node, column, start - sum);
      });
}

template <int B, class T, class Stored>
void sweepOnHost(const Schedule& schedule, const Stored* values, const RowEnds<B, T>& rows) {
  const SlicedTriangle& triangle = schedule.triangle(rows.sweep.direction);
  const int* offsets = triangle.offsets.data();
  const int* columns = triangle.columns.data();
  forEachRowOnHost(schedule, rows.sweep.direction, [&](int row) {
    for (int column = 0; column < rows.sweep.b.columns; ++column) {
      Segment<T, B> sum{};
      for (int slot = offsets[row]; slot < offsets[row + 1]; ++slot) {
        sum.addProduct(Block<Stored, B>::at(values, slot).template as<T>(),
                       Segment<T, B>::at(rows.work(column), columns[slot]));
      }
      rows.finish(row, rows.order[row], column, rows.start(row, rows.order[row], column) - sum);
    }
  });
}

}  // namespace

template <class T, class Stored>
void run(const Schedule& schedule, const Stored* values, const Sweep<T>& sweep) {
  withBlockSize(schedule.pattern.blockSize, [&](auto size) {
    constexpr int B = decltype(size)::value;
    using Job = SweepJob<B, T, Stored>;
    const RowEnds<B, T> rows{sweep, schedule.order.data()};
    if (!schedule.executor.onGpu()) return sweepOnHost(schedule, values, rows);
    const Job job{rows, {schedule, sweep.direction, values, nullptr, sweep.b.columns, Job::mostThreads}};
    launchResident(schedule.executor, sweepKernel<B, T, Stored>, job.triangle.shape(), job);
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
