// The factorization on the GPU: one kernel, in which each thread block takes a ticket and finishes that task's tiles.
#include "cholesky/tile_assembly.cuh"
#include "cholesky/tile_elimination.cuh"
#include "cholesky/tile_product.cuh"
#include "device/cuda_check.hpp"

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
      T* target = a.factor + front.blockRowOffset(row) + (c * stride + r);
      if (r < stride) target[0] = upper;
      if (r + 8 < stride) target[8] = lower;
    } else {
      r += row * tileSize;
      T* target = a.workspace + front.updateColumn(c - front.pivots) + (r - front.pivots);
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
  T* target = a.factor + front.tileOffset(block, block) + origin.row * stride + origin.column;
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

/// Divides the task's tiles by their column's diagonal tile, or factors that, and publishes the results.
template <class T, int height>
__device__ __forceinline__ void finishTiles(Strip<T> (&strips)[height], const FactorArguments<T>& a, const Front& front,
                                            TileTask task, void* shared) {
  const int column = task.column;
  const int pivots = front.pivotsIn(column);
  const int columns = front.rowsIn(column);
  const int tiles = height == 1 ? 1 : 1 + task.paired;
  const bool factoring = pivots > 0 && task.row == column;
  const FactoredTile<T> factored{static_cast<Pair<T>*>(shared)};
  auto* sharedWords = static_cast<int4*>(shared);
  auto* savedWords = reinterpret_cast<int4*>(a.workspace + front.diagonals + std::int64_t{column} * tileArea);
  const int words = FactoredTile<T>::size(ceilDiv(pivots, panelWidth)) * sizeof(T) / sizeof(int4);
  int* progress = a.progress + front.firstBlockRow;

  if (factoring) {
    __syncthreads();
    eliminate<true>(strips[0], factored, pivots, columns, StorePanel<T>{a, front, column, column},
                    a.pivots + front.firstColumn + column * tileSize);
    if (column + 1 < front.blockRows()) {
      for (int k = threadIdx.x; k < words; k += tileThreads) savedWords[k] = sharedWords[k];
      __syncthreads();
      if (threadIdx.x == 0) raise(progress + column, 1);
    }
  } else if (pivots > 0) {
    if (threadIdx.x == 0) waitFor(progress + column, column + 1);
    __syncthreads();
    for (int k = threadIdx.x; k < words; k += tileThreads) copyAsync(sharedWords + k, savedWords + k);
    commitCopies();
    waitForCopies<0>();
    __syncthreads();
  }

  const int first = factoring ? 1 : 0;
#pragma unroll 1
  for (int s = first; s < tiles; ++s) {
    if (s > 0) strips[0] = strips[height - 1];
    if (tileWarp() * stripRows >= front.rowsIn(task.row + s)) continue;
    eliminate<false>(strips[0], factored, pivots, columns, StorePanel<T>{a, front, task.row + s, column});
  }

  __syncthreads();
  // Separate warps wait for the stores to land, so that their fences overlap.
  if (threadIdx.x % warpLanes == 0) {
    const int s = tileWarp();
    if (pivots > 0 && s >= first && s < tiles) raise(progress + task.row + s, 1);
    if (s == tileWarps - 1 && pivots < tileSize) raise(a.updatedTiles + task.front, tiles);
  }
  if (factoring) storeInverse(a, front, column, factored);
}

/// The registers that a strip needs decide how many blocks fit on a multiprocessor.
template <class T, int height>
constexpr int residentBlocks = height * sizeof(T) == 16 ? 2
                               : isComplex<T>           ? 3
                                                        : 4;

template <class T, int height>
__global__ void __launch_bounds__(tileThreads, residentBlocks<T, height>)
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

  Strip<T> strips[height] = {};
  // The many small products are summed before they meet the large entries of A, whose rounding would swallow them.
  // Only the last tile column comes after the assembly, which then hides in the wait for that column.
  const int length = front.pivotsBefore(task.column);
  const bool waits = task.column < front.pivotBlocks() || length <= tileSize;
  const int early = waits ? (ceilDiv(length, tileSize) - 1) * tileSize : length;
#pragma unroll 1
  for (int stage = early > 0 ? 0 : 1; stage < 2; ++stage) {
    if (stage == 1) {
      assembleTile(strips[0], a, front, task.row, task.column, shared);
      if constexpr (height == 2) {
        if (task.paired != 0) assembleTile(strips[1], a, front, task.row + 1, task.column, shared + tileArea / 4);
      }
    }
    TileProduct<T, height>(a, front, task, shared)
        .subtractFrom(strips, stage == 0 ? 0 : max(early, 0), stage == 0 ? early : length);
  }
  finishTiles(strips, a, front, task, shared);
}

template <class T, int height>
void launch(const CholeskyPlan& plan, const FactorArguments<T>& arguments, std::size_t number) {
  constexpr int sharedBytes = TileProduct<T, height>::sharedBytes;
  static_assert(sharedBytes >= FactoredTile<T>::size(tilePanels) * sizeof(T));
  static_assert(sharedBytes >= height * tileArea * sizeof(int));
  const Launch& range = plan.factorLaunches[number];
  check(cudaFuncSetAttribute(factorTiles<T, height>, cudaFuncAttributeMaxDynamicSharedMemorySize, sharedBytes),
        "preparing the factorization");
  factorTiles<T, height><<<range.end - range.begin, tileThreads, sharedBytes, plan.executor->stream()>>>(
      arguments, plan.factorTasks.data() + range.begin, arguments.tickets + number);
  checkLaunch("launching the factorization");
}

// The other scalars do enough arithmetic for each byte on single tiles, or have no registers for two.
template <class T>
constexpr int tallest = std::is_same_v<T, double> ? 2 : 1;

}  // namespace

template <class T>
bool GpuCholesky<T>::pairsTiles(const GpuProperties& gpu) {
  return tallest<T> == 2 && gpu.sharedBytesPerBlock > TileProduct<T, tallest<T>>::sharedBytes;
}

template <class T>
void GpuCholesky<T>::factor(const CholeskyPlan& plan, const FactorArguments<T>& arguments) {
  for (std::size_t number = 0; number < plan.factorLaunches.size(); ++number) {
    (plan.factorLaunches[number].upper ? launch<T, tallest<T>> : launch<T, 1>)(plan, arguments, number);
  }
}

#define INSTANTIATE(T)                                            \
  template bool GpuCholesky<T>::pairsTiles(const GpuProperties&); \
  template void GpuCholesky<T>::factor(const CholeskyPlan&, const FactorArguments<T>&);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
