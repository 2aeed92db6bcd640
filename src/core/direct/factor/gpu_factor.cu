// The factorization on the GPU: one kernel, in which each thread block takes a ticket and finishes one tile.
#include "direct/factor/tile_assembly.cuh"
#include "direct/factor/tile_elimination.cuh"
#include "direct/factor/tile_product.cuh"
#include "runtime/cuda_check.hpp"

namespace Trigon::core {
namespace {

/// Writes the finished panels of a tile: pivot columns to the factor, and the others to the update matrix.
template <class T>
struct StorePanel {
  const FactorArguments<T>& a;
  const Front& front;
  int row, column;

  __device__ __forceinline__ void operator()(int panel, const Fragment<T>& values) const {
    const StripOrigin origin;
    const int first = column * tileSize + panel * panelWidth + origin.column;
    storeColumn(origin.row, first, -values.upper.first, -values.lower.first);
    storeColumn(origin.row, first + 1, -values.upper.second, -values.lower.second);
  }

  __device__ __forceinline__ void storeColumn(int r, int c, T upper, T lower) const {
    if (c < front.pivots) {
      if (row == column) return;
      const int stride = front.stride(row);
      T* target = a.arena + front.blockRowOffset(row) + (c * stride + r);
      if (r < stride) target[0] = upper;
      if (r + 8 < stride) target[8] = lower;
    } else {
      r += row * tileSize;
      T* target = a.arena + front.updateColumn(c - front.pivots) + (r - front.pivots);
      if (r >= c && r < front.size) target[0] = upper;
      if (r + 8 >= c && r + 8 < front.size) target[8] = lower;
    }
  }
};

/// Dividing the identity gives M^-H. Its conjugate transpose is what the factor keeps of a diagonal tile.
template <class T>
__device__ __forceinline__ void storeInverse(const FactorArguments<T>& a, const Front& front, int block,
                                             FactoredTile<T> factored) {
  const int pivots = front.pivotsIn(block);
  if (tileWarp() * stripRows >= pivots) return;
  const StripOrigin origin;
  Strip<T> identity;
#pragma unroll
  for (int p = 0; p < tilePanels; ++p) {
    const int offset = origin.row - p * panelWidth - origin.column;
    const auto entry = [&](int diagonalAt) { return T(offset == diagonalAt ? 1 : 0); };
    identity.panel[p] = {{entry(0), entry(1)}, {entry(-8), entry(-7)}};
  }
  const int stride = front.stride(block);
  T* target = a.arena + front.tileOffset(block, block) + origin.row * stride + origin.column;
  RealOf<T> largest[2] = {};
  eliminate<false>(identity, factored, pivots, front.rowsIn(block), [&](int panel, const Fragment<T>& values) {
    const int column = panel * panelWidth + origin.column;
    const auto store = [&](int half, const Pair<T>& pair) {
      if (column >= stride || origin.row + 8 * half >= pivots) return;
      pairAt(target + 8 * half * stride + panel * panelWidth) = conjugate(pair);
      if (column < pivots) largest[half] = max(largest[half], magnitude(pair.first));
      if (column + 1 < pivots) largest[half] = max(largest[half], magnitude(pair.second));
    };
    store(0, values.upper);
    store(1, values.lower);
  });
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    RealOf<T> size = max(largest[half], __shfl_xor_sync(wholeWarp, largest[half], 1));
    size = max(size, __shfl_xor_sync(wholeWarp, size, 2));
    const int row = origin.row + 8 * half;
    if (Lane().member == 0 && row < pivots) a.inverseSizes[front.firstColumn + block * tileSize + row] = size;
  }
}

/// Factors a diagonal tile, or divides another by its column's, and publishes the result.
template <class T>
__device__ __forceinline__ void finishTile(Strip<T>& strip, const FactorArguments<T>& a, const Front& front,
                                           TileTask task, void* shared) {
  const int column = task.column;
  const int pivots = front.pivotsIn(column);
  const int columns = front.rowsIn(column);
  const bool factoring = pivots > 0 && task.row == column;
  const StorePanel<T> store{a, front, task.row, column};
  const FactoredTile<T> factored{static_cast<Pair<T>*>(shared)};
  auto* sharedWords = static_cast<int4*>(shared);
  auto* savedWords = reinterpret_cast<int4*>(a.arena + front.diagonals + std::int64_t{column} * tileArea);
  const int words = FactoredTile<T>::size(ceilDiv(pivots, panelWidth)) * sizeof(T) / sizeof(int4);
  const bool awaited = pivots > 0 && column + 1 < front.blockRows();
  int* progress = a.progress + front.firstBlockRow;

  if (factoring) {
    __syncthreads();
    eliminate<true>(strip, factored, pivots, columns, store, a.pivots + front.firstColumn + column * tileSize);
    if (awaited) {
      for (int k = threadIdx.x; k < words; k += tileThreads) savedWords[k] = sharedWords[k];
    }
  } else {
    if (pivots > 0) {
      if (threadIdx.x == 0) waitFor(progress[column], column + 1);
      __syncthreads();
      for (int k = threadIdx.x; k < words; k += tileThreads) copyAsync(sharedWords + k, savedWords + k);
      commitCopies();
      waitForCopies<0>();
      __syncthreads();
    }
    if (tileWarp() * stripRows < front.rowsIn(task.row)) eliminate<false>(strip, factored, pivots, columns, store);
  }

  __syncthreads();
  // Releasing waits for the stores to land. The last warps do it, side by side, since they have least of the inverse.
  if (threadIdx.x == tileThreads - 1 - warpLanes && awaited) countOne(progress[task.row]);
  if (threadIdx.x == tileThreads - 1 && pivots < tileSize) countOne(a.updatedTiles[task.front]);
  if (factoring) storeInverse(a, front, column, factored);
}

/// The registers that a strip needs decide how many blocks fit on a multiprocessor.
template <class T>
constexpr int residentBlocks = sizeof(T) == 16 ? 2
                               : isComplex<T>  ? 3
                                               : 4;

template <class T>
__global__ void __launch_bounds__(tileThreads, residentBlocks<T>)
    factorTiles(const __grid_constant__ FactorArguments<T> a, const TileTask* tasks, int* tickets) {
  extern __shared__ int4 shared[];
  __shared__ TileTask taken;
  __shared__ Front front;
  // Blocks need not start in the order of their index, but tickets are taken in order.
  if (threadIdx.x == 0) {
    const TileTask task = tasks[atomicAdd(tickets, 1)];
    taken = task;
    front = a.fronts[task.front];
  }
  __syncthreads();
  const TileTask task = taken;

  // The many small products are summed before they meet the large entries of A, whose rounding would swallow them.
  // On the critical path the last tile column comes after the assembly, which then hides in the wait for that column.
  const int length = front.pivotsBefore(task.column);
  const bool critical = task.column < front.pivotBlocks() || length <= tileSize;
  const int early = critical ? max(ceilDiv(length, tileSize) - 1, 0) * tileSize : length;
  Strip<T> strip{};
#pragma unroll 1
  for (int pass = early > 0 ? 0 : 1; pass < 2; ++pass) {
    if (pass == 1) assembleTile(strip, a, front, task.row, task.column, shared);
    TileProduct<T>(a, front, task, shared).subtractFrom(strip, pass == 0 ? 0 : early, pass == 0 ? early : length);
  }
  finishTile(strip, a, front, task, shared);
}

}  // namespace

template <class T>
void GpuCholesky<T>::factor(const Executor& executor, const CholeskyPlan& plan, const FactorArguments<T>& arguments) {
  constexpr int sharedBytes = TileProduct<T>::sharedBytes;
  static_assert(sharedBytes >= FactoredTile<T>::size(tilePanels) * sizeof(T) && sharedBytes >= tileArea * sizeof(int));
  check(cudaFuncSetAttribute(factorTiles<T>, cudaFuncAttributeMaxDynamicSharedMemorySize, sharedBytes),
        "preparing the factorization");
  int* tickets = arguments.tickets;
  for (const Phase& phase : plan.phases) {
    for (const Launch& range : phase.launches) {
      factorTiles<T><<<range.end - range.begin, tileThreads, sharedBytes, executor.stream()>>>(
          arguments, plan.factorTasks.data() + range.begin, tickets++);
      checkLaunch("launching the factorization");
    }
  }
}

#define INSTANTIATE(T) \
  template void GpuCholesky<T>::factor(const Executor&, const CholeskyPlan&, const FactorArguments<T>&);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
