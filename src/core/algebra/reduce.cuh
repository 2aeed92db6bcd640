// The one kernel behind dot products, norms and matrix products. Sums are taken in an order that only the sizes decide.
#pragma once

#include <algorithm>

#include "algebra/matrices.hpp"
#include "algebra/vectors.hpp"
#include "gpu/blocks.cuh"
#include "runtime/cuda_check.hpp"

namespace Trigon::core {

template <int Count>
using Sums = Segment<double, Count>;

/// A number that is not negative, whose "sum" is the maximum. NaN wins.
struct Largest {
  double value;

  Largest() = default;
  TRIGON_HOST_DEVICE Largest(double number) : value(number) {}  // NOLINT(google-explicit-constructor)
  TRIGON_HOST_DEVICE Largest operator+(Largest other) const {
    return value >= other.value || value != value ? *this : other;
  }
  TRIGON_HOST_DEVICE void operator+=(Largest other) { *this = *this + other; }
};

template <int Count>
using Maxima = Segment<Largest, Count>;

/// The sum over the thread block, in every thread. All its threads call this together.
template <class Total, int Count>
__device__ __forceinline__ Segment<Total, Count> sumOverBlock(Segment<Total, Count> sums) {
  __shared__ Segment<Total, Count> ofWarps[warpLanes];
  const Lanes warp = Lanes::ofThisThread(logWarpLanes);
  sums.sumOver(warp);
  __syncthreads();
  if (warp.index == 0) ofWarps[threadIdx.x / warpLanes] = sums;
  __syncthreads();
  sums = warp.index < blockDim.x / warpLanes ? ofWarps[warp.index] : Segment<Total, Count>{};
  sums.sumOver(warp);
  return sums;
}

/// The sum of what each block of the grid has left in `partialSums`.
template <int Count, class Total = double>
__device__ __forceinline__ Segment<Total, Count> sumPartials(const double* partialSums) {
  Segment<Total, Count> sums{};
  for (unsigned block = threadIdx.x; block < gridDim.x; block += blockDim.x) {
    sums = sums + Segment<Total, Count>::from([&](int k) { return __ldcg(partialSums + block * Count + k); });
  }
  return sumOverBlock(sums);
}

/// Each item is gathered by 2^logLanes lanes. The batches have separate totals, and item i of batch b has the number
/// b 2^32 + i.
struct Items {
  std::int64_t count;
  int logLanes = 0;
  int batches = 1;
  LongRows longRows;
};

inline constexpr int reduceThreads = 256;

/// The first blocks take the long rows, and the others the rest.
template <int Count, class Total, class Gather, class Finish>
__global__ void reduceKernel(Items items, unsigned longBlocks, Gather gather, Finish finish, Total* partialSums,
                             unsigned* finishedBlocks, Total* results) {
  using Value = decltype(gather(0, Lanes{}));
  const int lane = static_cast<int>(threadIdx.x) % warpLanes;
  const std::int64_t batch = std::int64_t{blockIdx.y} << 32;
  Segment<Total, Count> sums{};
  if (blockIdx.x < longBlocks) {
    __shared__ alignas(Value) char bytes[sizeof(Value) * reduceThreads / warpLanes];
    auto* ofWarps = reinterpret_cast<Value*>(bytes);
    for (int k = blockIdx.x; k < items.longRows.count; k += longBlocks) {
      const std::int64_t item = batch + items.longRows.rows[k];
      Value value = Lanes{lane, warpLanes}.sum(gather(item, Lanes{static_cast<int>(threadIdx.x), reduceThreads}));
      if (lane == 0) ofWarps[threadIdx.x / warpLanes] = value;
      __syncthreads();
      for (int warp = 1; threadIdx.x == 0 && warp < reduceThreads / warpLanes; ++warp) value += ofWarps[warp];
      if (threadIdx.x == 0) finish(item, value, sums);
      __syncthreads();
    }
  } else {
    const Lanes lanes{lane & ((1 << items.logLanes) - 1), 1 << items.logLanes};
    for (std::int64_t first = (blockIdx.x - longBlocks) * reduceThreads + threadIdx.x - lane;
         first < items.count << items.logLanes; first += (gridDim.x - longBlocks) * reduceThreads) {
      const std::int64_t item = (first + lane) >> items.logLanes;
      const bool own = item < items.count && !items.longRows.has(item);
      const Value value = lanes.sum(own ? gather(batch + item, lanes) : Value{});
      if (own && lanes.index == 0) finish(batch + item, value, sums);
    }
  }
  sums = sumOverBlock(sums);
  if (gridDim.x > 1) {
    partialSums += blockIdx.y * gridDim.x * Count;
    bool last = false;
    if (threadIdx.x == 0) {
      sums.storeAt(partialSums, blockIdx.x);
      __threadfence();
      last = atomicInc(finishedBlocks + blockIdx.y, gridDim.x - 1) == gridDim.x - 1;
      __threadfence();
    }
    if (__syncthreads_or(last) == 0) return;
    sums = sumPartials<Count, Total>(reinterpret_cast<const double*>(partialSums));
  }
  if (threadIdx.x == 0) sums.storeAt(results, blockIdx.y);
}

/// For each item, some lanes call gather(item, lanes), and one of them finish(item, their sum, sums). The totals of the
/// `Count` sums go to totals.results() + `firstResult`, batch after batch. Total is double or Largest. Does not wait
/// for the device.
template <int Count, class Total = double, class Gather, class Finish>
void gatherAndReduce(Totals& totals, const Items& items, const Gather& gather, const Finish& finish,
                     int firstResult = 0) {
  static_assert(Count <= Totals::mostTotals && sizeof(Total) == sizeof(double));
  const Executor& executor = totals.executor();
  auto* results = reinterpret_cast<Total*>(totals.results() + firstResult);
  auto* partialSums = reinterpret_cast<Total*>(totals.partialSums());
  if (executor.onGpu()) {
    const int most = std::min(Totals::mostBlocks, Totals::mostBlocks * Totals::mostTotals / Count / items.batches);
    const int longBlocks = std::min(items.longRows.count, most / 2);
    const auto blocks =
        std::clamp<std::int64_t>(ceilDiv(items.count << items.logLanes, reduceThreads), 1, most - longBlocks);
    reduceKernel<Count><<<dim3(longBlocks + blocks, items.batches), reduceThreads, 0, executor.stream()>>>(
        items, longBlocks, gather, finish, partialSums, totals.finishedBlocks(), results);
    checkLaunch("launching a reduction");
    return;
  }
  const auto pieces =
      static_cast<int>(std::clamp<std::int64_t>(items.count / tuning::hostGrain, 1, Totals::mostBlocks));
  for (std::int64_t batch = 0; batch < items.batches; ++batch) {
#pragma omp parallel for schedule(static) if (pieces > 1)
    for (int piece = 0; piece < pieces; ++piece) {
      Segment<Total, Count> sums{};
      const std::int64_t end = (batch << 32) + items.count * (piece + 1) / pieces;
      for (std::int64_t item = (batch << 32) + items.count * piece / pieces; item < end; ++item)
        finish(item, gather(item, Lanes{}), sums);
      sums.storeAt(partialSums, piece);
    }
    Segment<Total, Count> sums{};
    for (int piece = 0; piece < pieces; ++piece) sums = sums + Segment<Total, Count>::at(partialSums, piece);
    sums.storeAt(results, batch);
  }
}

struct NothingToGather {
  TRIGON_HOST_DEVICE float operator()(std::int64_t, const Lanes&) const { return 0; }
};

template <class Body>
struct WithoutGathered {
  Body body;
  template <class Sums>
  TRIGON_HOST_DEVICE void operator()(std::int64_t item, float, Sums& sums) const {
    body(item, sums);
  }
};

/// Calls body(item, sums) for each item.
template <int Count, class Total = double, class Body>
void reduce(Totals& totals, std::int64_t items, const Body& body, int firstResult = 0) {
  gatherAndReduce<Count, Total>(totals, {items}, NothingToGather{}, WithoutGathered<Body>{body}, firstResult);
}

/// The real part of conj(x) y, in double precision.
template <class T>
TRIGON_HOST_DEVICE double realDot(T x, T y) {
  const double real = double{realPart(x)} * realPart(y);
  if constexpr (isComplex<T>) {
    return real + double{x.imag()} * y.imag();
  } else {
    return real;
  }
}

/// Adds to the three sums from `first` on, which are the parts of a SumOfSquares.
template <int Count>
TRIGON_HOST_DEVICE void addSquare(Sums<Count>& sums, int first, double value) {
  constexpr double rescale = SumOfSquares::rescale;
  const double size = cuda::std::fabs(value);
  if (size < SumOfSquares::tinyBelow) {
    sums.values[first] += (value * rescale) * (value * rescale);
  } else if (size > SumOfSquares::hugeAbove) {
    sums.values[first + 2] += (value / rescale) * (value / rescale);
  } else {
    sums.values[first + 1] += value * value;
  }
}

template <int Count, class T>
TRIGON_HOST_DEVICE void addSquares(Sums<Count>& sums, int first, T value, double weight = 1) {
  addSquare(sums, first, realPart(value) * weight);
  if constexpr (isComplex<T>) addSquare(sums, first, imaginaryPart(value) * weight);
}

}  // namespace Trigon::core
