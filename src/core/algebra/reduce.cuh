// The one kernel behind dot products, norms and matrix products. Sums are taken in an order that only the sizes decide.
#pragma once

#include <algorithm>

#include "algebra/totals.hpp"
#include "gpu/blocks.cuh"
#include "runtime/cuda_check.hpp"

namespace Trigon::core {

template <int Count>
using Sums = Segment<double, Count>;

/// The sum over the thread block, in every thread. All its threads call this together.
template <int Count>
__device__ __forceinline__ Sums<Count> sumOverBlock(Sums<Count> sums) {
  __shared__ Sums<Count> ofWarps[warpLanes];
  const Lanes warp = Lanes::ofThisThread(logWarpLanes);
  sums.sumOver(warp);
  __syncthreads();
  if (warp.index == 0) ofWarps[threadIdx.x / warpLanes] = sums;
  __syncthreads();
  sums = warp.index < blockDim.x / warpLanes ? ofWarps[warp.index] : Sums<Count>{};
  sums.sumOver(warp);
  return sums;
}

/// The sum of what each block of the grid has left in `partialSums`.
template <int Count>
__device__ __forceinline__ Sums<Count> sumPartials(const double* partialSums) {
  Sums<Count> sums{};
  for (unsigned block = threadIdx.x; block < gridDim.x; block += blockDim.x) {
    sums = sums + Sums<Count>::from([&](int k) { return __ldcg(partialSums + block * Count + k); });
  }
  return sumOverBlock(sums);
}

template <int Count, class Gather, class Finish>
__global__ void reduceKernel(std::int64_t items, int logLanes, Gather gather, Finish finish, double* partialSums,
                             unsigned* finishedBlocks, double* results) {
  const int lane = static_cast<int>(threadIdx.x) % warpLanes;
  const Lanes lanes{lane & ((1 << logLanes) - 1), 1 << logLanes};
  Sums<Count> sums{};
  for (std::int64_t first = blockIdx.x * blockDim.x + threadIdx.x - lane; first < items << logLanes;
       first += gridDim.x * blockDim.x) {
    const std::int64_t item = (first + lane) >> logLanes;
    const auto value = lanes.sum(item < items ? gather(item, lanes) : decltype(gather(item, lanes))(0));
    if (item < items && lanes.index == 0) finish(item, value, sums);
  }
  sums = sumOverBlock(sums);
  bool last = false;
  if (threadIdx.x == 0) {
    sums.storeAt(partialSums, blockIdx.x);
    __threadfence();
    last = atomicInc(finishedBlocks, gridDim.x - 1) == gridDim.x - 1;
    __threadfence();
  }
  if (__syncthreads_or(last) == 0) return;
  sums = sumPartials<Count>(partialSums);
  if (threadIdx.x == 0) sums.storeAt(results, 0);
}

/// For each item, 2^logLanes lanes call gather(item, lanes), and one of them finish(item, their sum, sums). The totals
/// of the `Count` sums go to totals.results() + `firstResult`. Does not wait for the device.
template <int Count, class Gather, class Finish>
void gatherAndReduce(Totals& totals, std::int64_t items, int logLanes, const Gather& gather, const Finish& finish,
                     int firstResult = 0) {
  static_assert(Count <= Totals::mostTotals);
  const Executor& executor = totals.executor();
  double* results = totals.results() + firstResult;
  if (executor.onGpu()) {
    constexpr int blockThreads = 256;
    const auto blocks = std::clamp<std::int64_t>(ceilDiv(items << logLanes, blockThreads), 1, Totals::mostBlocks);
    reduceKernel<Count><<<static_cast<unsigned>(blocks), blockThreads, 0, executor.stream()>>>(
        items, logLanes, gather, finish, totals.partialSums(), totals.finishedBlocks(), results);
    checkLaunch("launching a reduction");
    return;
  }
  const auto pieces = static_cast<int>(std::clamp<std::int64_t>(items / tuning::hostGrain, 1, Totals::mostBlocks));
  double* partialSums = totals.partialSums();
#pragma omp parallel for schedule(static) if (pieces > 1)
  for (int piece = 0; piece < pieces; ++piece) {
    Sums<Count> sums{};
    const std::int64_t end = items * (piece + 1) / pieces;
    for (std::int64_t item = items * piece / pieces; item < end; ++item) finish(item, gather(item, Lanes{}), sums);
    sums.storeAt(partialSums, piece);
  }
  Sums<Count> sums{};
  for (int piece = 0; piece < pieces; ++piece) sums = sums + Sums<Count>::at(partialSums, piece);
  sums.storeAt(results, 0);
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
template <int Count, class Body>
void reduce(Totals& totals, std::int64_t items, const Body& body, int firstResult = 0) {
  gatherAndReduce<Count>(totals, items, 0, NothingToGather{}, WithoutGathered<Body>{body}, firstResult);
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

}  // namespace Trigon::core
