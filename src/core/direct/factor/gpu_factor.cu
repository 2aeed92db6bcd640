// The factorization on the GPU: one kernel, in which each thread block takes a ticket and finishes one tile.
#include "direct/factor/finish_cholesky.cuh"
#include "direct/factor/finish_pivoted.cuh"
#include "direct/factor/tile_assembly.cuh"
#include "direct/factor/tile_product.cuh"
#include "runtime/cuda_check.hpp"

namespace Trigon::core {
namespace {

/// The registers that a strip needs decide how many blocks fit on a multiprocessor.
template <class T>
constexpr int residentBlocks = sizeof(T) == 16 ? 2
                               : isComplex<T>  ? 3
                                               : 4;

template <class T, Method method>
__global__ void __launch_bounds__(tileThreads, residentBlocks<T>)
    factorTiles(const __grid_constant__ BothSides<T> sides, const TileTask* tasks, int* tickets) {
  constexpr bool twoSided = method == Method::lu;
  int4* shared = dynamicShared();
  __shared__ TileTask taken;
  __shared__ Front front;
  __shared__ int side;
  // Blocks need not start in the order of their index, but tickets are taken in order.
  if (threadIdx.x == 0) {
    const int ticket = atomicAdd(tickets, 1);
    const TileTask task = tasks[twoSided ? sides.taskOf(ticket) : ticket];
    taken = task;
    front = sides.side[0].fronts[task.front];
    if (twoSided) side = sides.sideOf(ticket);
  }
  __syncthreads();
  const TileTask task = taken;
  const FactorArguments<T>& a = sides.side[twoSided ? side : 0];

  // The many small products are summed before they meet the large entries of A, whose rounding would swallow them.
  // On the critical path the last tile column comes after the assembly, which then hides in the wait for that column.
  const int length = front.pivotsBefore(task.column);
  const bool critical = task.column < front.pivotBlocks() || length <= tileSize;
  const int early = critical ? max(ceilDiv(length, tileSize) - 1, 0) * tileSize : length;
  Strip<T> strip{};
#pragma unroll 1
  for (int pass = early > 0 ? 0 : 1; pass < 2; ++pass) {
    // The gathers need all registers, so each side has its own copy, with constant arguments.
    if (pass == 1 && twoSided && side == 1) {
      assembleTile(strip, sides.side[1], front, task.row, task.column, shared);
    } else if (pass == 1) {
      assembleTile(strip, sides.side[0], front, task.row, task.column, shared);
    }
    TileProduct<T, method>(a, front, task, shared)
        .subtractFrom(strip, pass == 0 ? 0 : early, pass == 0 ? early : length);
  }
  if constexpr (method != Method::cholesky) {
    finishPivoted<twoSided>(strip, a, sides.side[0], front, task, shared);
  } else {
    finishCholesky(strip, a, front, task, shared);
  }
}

}  // namespace

template <class T>
void GpuTasks<T>::factor(const Executor& executor, const FactorPlan& plan, const BothSides<T>& arguments, Launch launch,
                         int number) {
  constexpr std::size_t productBytes = TileProduct<T>::sharedBytes;
  static_assert(productBytes >= FactoredTile<T>::size(tilePanels) * sizeof(T) &&
                productBytes >= tileArea * sizeof(int));
  const bool pivoted = arguments.side[0].form != Form::definite;
  const auto kernel = !pivoted                 ? factorTiles<T, Method::cholesky>
                      : arguments.count() == 1 ? factorTiles<T, Method::ldl>
                                               : factorTiles<T, Method::lu>;
  const auto sharedBytes = static_cast<int>(std::max(productBytes, pivoted ? sizeof(SweepStorage<T>) : 0));
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, sharedBytes),
        "preparing the factorization");
  kernel<<<(launch.end - launch.begin) * arguments.count(), tileThreads, sharedBytes, executor.stream()>>>(
      arguments, plan.factorTasks.data() + launch.begin, arguments.side[0].tickets + number);
  checkLaunch("launching the factorization");
}

#define INSTANTIATE(T) \
  template void GpuTasks<T>::factor(const Executor&, const FactorPlan&, const BothSides<T>&, Launch, int);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
