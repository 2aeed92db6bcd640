#include "iterative/triangular/sweep.hpp"

#include <algorithm>

#include "gpu/waiting.cuh"
#include "iterative/triangular/gather.cuh"
#include "iterative/triangular/host_levels.hpp"
#include "iterative/triangular/packs.hpp"
#include "runtime/staging.hpp"

namespace Trigon::core {
namespace {

using tuning::columnsPerSweep;

/// The two ends of a row's work in a sweep over columns, which the host and the GPU share.
template <int B, class T>
struct ColumnEnds {
  using Vector = Unknowns<T, B>;
  /// As many as leave each the registers that it needs.
  static constexpr int mostThreads = B * sizeof(T) <= 8 ? 1024 : 512;

  const int* order;
  DenseView<const T> b;
  bool bByNode;    ///< b is in the pattern's numbering, not the schedule's
  T* work;         ///< w without gaps, in the schedule's numbering; pending on a GPU
  DenseView<T> x;  ///< w in the pattern's numbering, unless its data is null

  TRIGON_HOST_DEVICE int vectors() const { return b.columns; }
  TRIGON_HOST_DEVICE int node(int row) const { return order[row]; }
  TRIGON_HOST_DEVICE Vector unknowns(int column) const { return {work + static_cast<std::size_t>(column) * b.rows}; }

  __device__ __forceinline__ bool arrived(T value) const { return !isPending(value); }
  __device__ __forceinline__ Segment<T, B> plain(const Segment<T, B>& w) const { return w; }

  TRIGON_HOST_DEVICE Segment<T, B> start(int row, int node, int column) const {
    return Segment<T, B>::at(b.data + column * b.stride, bByNode ? node : row);
  }

  TRIGON_HOST_DEVICE void finish(int row, int node, int column, const Segment<T, B>& w) const {
    w.publishAt(unknowns(column).data, row);
    if (x.data != nullptr) w.storeAt(x.data + column * x.stride, node);
  }
};

/// The same for packs, which are in the schedule's numbering and are overwritten in place.
template <int B, class T>
struct PackEnds {
  using Vector = Unknowns<T, B, packColumns<T>>;
  using Value = typename Vector::Value;
  static constexpr int mostThreads = B == 1 ? 640 : 512;

  Packs<T> packs;
  int tag;  ///< of the new values; the old ones have the other

  TRIGON_HOST_DEVICE int vectors() const { return packs.count; }
  __device__ __forceinline__ int node(int /*row*/) const { return 0; }
  __device__ __forceinline__ Vector unknowns(int pack) const { return {packs.at(pack)}; }

  __device__ __forceinline__ bool arrived(T value) const { return hasTag(value, tag); }
  /// Without its tag, a zero is a zero again.
  __device__ __forceinline__ Value plain(const Value& w) const { return withTag(w, 0); }

  __device__ __forceinline__ Value start(int row, int /*node*/, int pack) const {
    return plain(unknowns(pack).load(row));
  }

  __device__ __forceinline__ void finish(int row, int /*node*/, int pack, const Value& w) const {
    unknowns(pack).storeVisibly(row, withTag(w, tag));
  }

  static __device__ __forceinline__ Value withTag(const Value& w, int tag) {
    return Value::from([&](int k) { return tagged(w.values[k], tag); });
  }
};

template <int B, class T, class Value>
TRIGON_HOST_DEVICE Value scaled(const T* diagonal, int row, const Value& b) {
  return diagonal != nullptr ? Block<T, B>::at(diagonal, row) * b : b;
}

template <int B, class T, class Stored, class Ends>
struct SweepJob {
  Ends ends;
  const T* diagonal;
  StreamedTriangle<B, Stored> triangle;
};

/// Neighbouring warps take the same slices for different vectors.
template <int B, class T, class Stored, class Ends>
__global__ void __launch_bounds__(Ends::mostThreads, 1)
    sweepKernel(const __grid_constant__ SweepJob<B, T, Stored, Ends> job) {
  using Value = typename Ends::Vector::Value;
  const Ends& ends = job.ends;
  const int warp = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x) / warpLanes;
  const int teams = static_cast<int>(gridDim.x * blockDim.x) / warpLanes / ends.vectors();
  const int vector = warp % ends.vectors();
  if (warp / ends.vectors() >= teams) return;
  job.triangle.forEachSlice(warp / ends.vectors(), teams, [&](const auto& part) {
    const int node = part.leads ? ends.node(part.row) : 0;
    const Value start = part.leads ? scaled<B>(job.diagonal, part.row, ends.start(part.row, node, vector)) : Value{};
    Value sum{};
    job.triangle.gather(
        part, ends.unknowns(vector), [&](T value) { return ends.arrived(value); }, [](int) { return 0; },
        [&](const auto& slot, const Value& w, int) { sum.addProduct(slot.factor().template as<T>(), ends.plain(w)); });
    sum.sumOver(part.lanes);
    if (part.leads) ends.finish(part.row, node, vector, start - sum);
  });
}

template <int B, class T, class Stored, class Ends>
void sweepOnGpu(const Schedule& schedule, const Sweep<T, Stored>& sweep, const Ends& ends) {
  const SweepJob<B, T, Stored, Ends> job{
      ends, sweep.diagonal, {schedule, sweep.direction, sweep.values, nullptr, ends.vectors(), Ends::mostThreads}};
  launchResident(schedule.executor, sweepKernel<B, T, Stored, Ends>, job.triangle.shape(), job);
}

template <int B, class T, class Stored>
void sweepOnHost(const Schedule& schedule, const Sweep<T, Stored>& sweep, const ColumnEnds<B, T>& ends) {
  const SlicedTriangle& triangle = schedule.triangle(sweep.direction);
  const int* offsets = triangle.offsets.data();
  const int* columns = triangle.columns.data();
  forEachRowOnHost(schedule, sweep.direction, [&](int row) {
    const int node = ends.node(row);
    for (int column = 0; column < ends.vectors(); ++column) {
      Segment<T, B> sum{};
      for (int slot = offsets[row]; slot < offsets[row + 1]; ++slot) {
        sum.addProduct(Block<Stored, B>::at(sweep.values, slot).template as<T>(),
                       ends.unknowns(column).load(columns[slot]));
      }
      ends.finish(row, node, column, scaled<B>(sweep.diagonal, row, ends.start(row, node, column)) - sum);
    }
  });
}

/// The first sweep reads b where it lies, and the last writes x.
template <int B, class T, class Stored>
void substituteColumns(const Schedule& schedule, std::initializer_list<Sweep<T, Stored>> sweeps, DenseView<const T> b,
                       DenseView<T> x, Array<T>& buffer) {
  const Executor& executor = schedule.executor;
  const std::size_t size = static_cast<std::size_t>(b.rows) * b.columns;
  T* work = buffer.reserve(executor, sweeps.size() * size);
  if (executor.onGpu()) executor.fillBytes(work, pendingByte, sweeps.size() * size * sizeof(T));
  for (const Sweep<T, Stored>& sweep : sweeps) {
    ColumnEnds<B, T> ends{schedule.order.data(), b, &sweep == sweeps.begin(), work, x};
    if (&sweep + 1 != sweeps.end()) ends.x.data = nullptr;
    executor.onGpu() ? sweepOnGpu<B>(schedule, sweep, ends) : sweepOnHost(schedule, sweep, ends);
    b = {work, b.rows, b.columns};
    work += size;
  }
}

/// A level's rows lie far apart in the caller's columns. One such column stays in the cache, but several do not.
template <int B, class T, class Stored>
void substitutePacks(const Schedule& schedule, std::initializer_list<Sweep<T, Stored>> sweeps, DenseView<const T> b,
                     DenseView<T> x, Array<T>& buffer) {
  const int count = ceilDiv(b.columns, packColumns<T>);
  const std::size_t size = static_cast<std::size_t>(b.rows) * packColumns<T>;
  const Packs<T> packs{buffer.reserve(schedule.executor, count * size), count, size};
  pack(schedule, b, packs);
  int tag = 0;
  for (const Sweep<T, Stored>& sweep : sweeps) sweepOnGpu<B>(schedule, sweep, PackEnds<B, T>{packs, tag ^= 1});
  unpack(schedule, packs, x);
}

bool packsPay(const Schedule& schedule, int columns) {
  const int least = tuning::leastSlicesForPacks * schedule.executor.properties().multiprocessors;
  return schedule.executor.onGpu() && columns > 1 && schedule.slices() / schedule.depth >= least / columns;
}

}  // namespace

template <class T, class Stored>
void substitute(const Schedule& schedule, std::initializer_list<Sweep<T, Stored>> sweeps, DenseView<const T> b,
                DenseView<T> x, Array<T>& work) {
  withBlockSize(schedule.pattern.blockSize, [&](auto size) {
    constexpr int B = decltype(size)::value;
    for (int first = 0; first < b.columns; first += columnsPerSweep) {
      const DenseView<const T> part = someColumns(b, first, columnsPerSweep);
      const auto method =
          packsPay(schedule, part.columns) ? substitutePacks<B, T, Stored> : substituteColumns<B, T, Stored>;
      method(schedule, sweeps, part, someColumns(x, first, columnsPerSweep), work);
    }
  });
}

#define INSTANTIATE(T, Stored)                                                                                         \
  template void substitute(const Schedule&, std::initializer_list<Sweep<T, Stored>>, DenseView<const T>, DenseView<T>, \
                           Array<T>&);
TRIGON_FOR_STORED_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
