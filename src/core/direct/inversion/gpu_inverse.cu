// The selected inversion on the GPU: each thread block takes a ticket and finishes one tile in its registers.
#include "direct/factor/tile.cuh"
#include "direct/inversion/tasks.hpp"
#include "gpu/copies.cuh"
#include "runtime/cuda_check.hpp"

namespace Trigon::core {
namespace {

/// Past the L1 cache, since other blocks have written it.
template <class T>
__device__ __forceinline__ T loadFresh(const T* address) {
  if constexpr (isComplex<T>) {
    const auto* parts = reinterpret_cast<const RealOf<T>*>(address);
    return {__ldcg(parts), __ldcg(parts + 1)};
  } else {
    return __ldcg(address);
  }
}

template <class T>
class InverseTask {
  static constexpr int depth = 128 / sizeof(T);
  static constexpr int stages = 3;
  static constexpr int perCopy = streamedBytes / sizeof(T);
  // The paddings keep the lanes of a warp in different banks.
  static constexpr int zStride = tileSize + 32 / sizeof(T);
  static constexpr int factorStride = depth + 4;
  static constexpr int inverseStride = tileSize + (sizeof(T) == 16 ? 1 : 8);
  static constexpr int stageSize = depth * zStride + tileSize * factorStride;

 public:
  static constexpr int sharedBytes = std::max(stages * stageSize, tileSize* inverseStride) * sizeof(T);

  __device__ __forceinline__ InverseTask(const InverseArguments<T>& a, const InverseFront& f, int side, TileTask task)
      : a_(a),
        f_(f),
        side_(side),
        row_(task.row),
        column_(task.column),
        rows_(f.rowsIn(task.row)),
        pivots_(f.front().pivotsIn(task.column)),
        z_(a.squares[side] + f.square + f.indexOf(f.firstRow(task.row))),
        shared_(reinterpret_cast<T*>(dynamicShared())) {}

  __device__ __forceinline__ void gather() const {
    const bool root = f_.parent < 0;
    const InverseFront parent = a_.fronts[max(f_.parent, 0)];
    const int* indices = a_.indices + f_.firstUpdateRow - f_.pivots;
    const int columns = f_.rowsIn(column_);
    int* columnIndices = reinterpret_cast<int*>(shared_);
    if (threadIdx.x < columns) columnIndices[threadIdx.x] = root ? 0 : indices[f_.firstRow(column_) + threadIdx.x];
    if (threadIdx.x >= tileThreads - 2 && !root)
      waitFor(a_.counters[threadIdx.x % 2][parent.finished()], parent.products());
    __syncthreads();
    constexpr int batch = sizeof(T) == 16 ? 8 : 16;
    const int rows = min(f_.rows() - f_.firstRow(row_), InverseFront::gatheredBlocks * tileSize);
    T* target = z_ + f_.indexOf(f_.firstRow(column_)) * f_.stride();
    for (int r = threadIdx.x % warpLanes; r < rows; r += warpLanes) {
      const T* source = a_.squares[side_] + parent.square + (root ? 0 : indices[f_.firstRow(row_) + r]);
      for (int first = tileWarp(); first < columns; first += batch * tileWarps) {
        T values[batch];
#pragma unroll
        for (int b = 0; b < batch; ++b) {
          const int c = first + b * tileWarps;
          values[b] = c < columns && !root ? loadFresh(source + columnIndices[c] * parent.stride()) : T(0);
        }
#pragma unroll
        for (int b = 0; b < batch; ++b) {
          if (const int c = first + b * tileWarps; c < columns) target[c * f_.stride() + r] = values[b];
        }
      }
    }
    __syncthreads();
    if (threadIdx.x == 0) countOne(a_.counters[side_][f_.gathered()]);
  }

  __device__ __forceinline__ void invert() const {
    prefetch(storedInverse(), pivots_ * f_.front().stride(column_), threadIdx.x, tileThreads);
    if (threadIdx.x == 0) a_.awaitUpdateColumns(f_, side_, row_);
    __syncthreads();
    Strip<T> strip{};
    for (int end = ceilDiv(f_.rows(), tileSize); end > column_ + 1;) {
      const int begin = firstReady(end);
      addProducts(strip, begin * tileSize / depth, ceilDiv(min(end * tileSize, f_.rows()), depth));
      end = begin;
    }
    finish(strip);
    __syncthreads();
    int* counters = a_.counters[side_];
    if (threadIdx.x == 0) countOne(counters[f_.finishedTile(row_, column_)]);
    if (threadIdx.x == warpLanes && row_ >= f_.pivotBlocks()) countOne(counters[f_.finishedBelow(column_)]);
    if (threadIdx.x == 2 * warpLanes) countOne(counters[f_.finished()]);
    if (row_ == column_) deliver();
  }

 private:
  __device__ __forceinline__ const T* storedInverse() const {
    return a_.factors[side_] + f_.front().tileOffset(column_, column_);
  }

  /// Waits for the tile of Z before `end`, and returns the first of those up to it that are all there.
  __device__ __forceinline__ int firstReady(int end) const {
    __shared__ int first;
    if (end <= column_ + 1 || column_ + 1 >= f_.pivotBlocks()) return column_ + 1;
    if (tileWarp() == 0) {
      const int top = min(end, f_.pivotBlocks());
      const int block = top - 1 - static_cast<int>(threadIdx.x);
      int count = 0;
      do {
        const bool ready = block > column_ &&
                           AtomicRef<int>(a_.counterOf(f_, side_, row_, block)).load(cuda::memory_order_acquire) > 0;
        count = __clz(__brev(~__ballot_sync(wholeWarp, ready)));
      } while (count == 0 && top == end);
      if (threadIdx.x == 0) first = top - count;
    }
    __syncthreads();
    return first;
  }

  /// Brings `depth` columns of Z and as many rows of L.
  __device__ __forceinline__ void load(int stage, int chunk, bool wanted) const {
    if (wanted) {
      T* to = shared_ + stage * stageSize;
      const int begin = chunk * depth;
      constexpr int down = tileSize / perCopy;
#pragma unroll
      for (int k = threadIdx.x; k < depth * down; k += tileThreads) {
        const int r = k % down * perCopy;
        const int c = begin + k / down;
        copyAsync(reinterpret_cast<int4*>(to + k / down * zStride + r),
                  reinterpret_cast<const int4*>(z_ + f_.indexOf(c) * f_.stride() + r), r < rows_ && c < f_.rows());
      }
      const Front front = f_.front();
      const int stride = front.stride(begin / tileSize);
      const T* from = a_.factors[side_] + front.tileOffset(begin / tileSize, column_) + begin % tileSize;
      constexpr int along = depth / perCopy;
#pragma unroll
      for (int k = threadIdx.x; k < tileSize * along; k += tileThreads) {
        const int r = k % along * perCopy;
        const int c = k / along;
        copyAsync(reinterpret_cast<int4*>(to + depth * zStride + c * factorStride + r),
                  reinterpret_cast<const int4*>(from + c * stride + r), c < pivots_ && begin % tileSize + r < stride);
      }
    }
    commitCopies();
  }

  /// From the last chunk down, so that the order does not depend on what was ready when.
  __device__ __forceinline__ void addProducts(Strip<T>& strip, int begin, int end) const {
    const Lane lane;
#pragma unroll 1
    for (int stage = 0; stage < stages - 1; ++stage) load(stage, end - 1 - stage, end - 1 - stage >= begin);
    int stage = 0;
#pragma unroll 1
    for (int chunk = end - 1; chunk >= begin; --chunk) {
      waitForCopies<stages - 2>();
      __syncthreads();
      load(stage == 0 ? stages - 1 : stage - 1, chunk - (stages - 1), chunk - (stages - 1) >= begin);
      const T* z = shared_ + stage * stageSize + lane.member * zStride + StripOrigin().row;
      const T* factor = shared_ + stage * stageSize + depth * zStride + lane.group * factorStride + lane.member;
      stage = stage == stages - 1 ? 0 : stage + 1;
      if (tileWarp() * stripRows >= rows_) continue;
#pragma unroll
      for (int k = 0; k < depth; k += 8) {
        const Fragment<T> rows{{z[k * zStride], z[(k + 4) * zStride]}, {z[k * zStride + 8], z[(k + 4) * zStride + 8]}};
#pragma unroll
        for (int p = 0; p < tilePanels; ++p) {
          const T* pair = factor + p * panelWidth * factorStride + k;
          multiplyAdd(strip.panel[p], rows, conjugate(Pair<T>{pair[0], pair[4]}));
        }
      }
    }
    __syncthreads();
  }

  __device__ __forceinline__ void finish(Strip<T>& strip) const {
    const Front front = f_.front();
    const int stride = front.stride(column_);
    const int corner = column_ * tileSize;
    const int columns = clampToTile(f_.rows() - corner);
    constexpr int down = tileSize / perCopy;
    const T* inverse = storedInverse();
    for (int k = threadIdx.x; k < roundUp(pivots_, panelWidth) * down; k += tileThreads) {
      const int r = k % down * perCopy;
      const int c = k / down;
      copyAsync(reinterpret_cast<int4*>(shared_ + c * inverseStride + r),
                reinterpret_cast<const int4*>(inverse + c * stride + r), c < pivots_ && r < stride);
    }
    commitCopies();
    forEachEntry(strip, [&](T& entry, int r, int c) {
      const T* source = z_ + f_.indexOf(corner + c) * f_.stride() + r;
      entry = r >= rows_ || c >= columns ? T(0) : c >= pivots_ ? loadFresh(source) : -entry;
    });
    if (row_ == column_) {
      forEachEntry(strip, [&](T& entry, int r, int c) {
        if (r < rows_ && c < pivots_) entry += a_.startOfDiagonal(front, side_, column_, r, c);
      });
    }
    waitForCopies<0>();
    __syncthreads();
    if (tileWarp() * stripRows >= rows_) return;

    const StripOrigin origin;
    T* image = a_.squares[1 - side_] + f_.square + f_.indexOf(f_.firstRow(row_)) * f_.stride() + corner;
#pragma unroll 1
    for (int p = 0; p * panelWidth < pivots_; ++p) {
      const T* from = shared_ + (p * panelWidth + Lane().group) * inverseStride + origin.column;
      Fragment<T> sums[2] = {};  // two chains of products, side by side
#pragma unroll
      for (int h = 0; h < tilePanels; ++h) {
        if (h * panelWidth < columns)
          multiplyAdd(sums[h % 2], strip.panel[h], conjugate(Pair<T>{from[h * panelWidth], from[h * panelWidth + 1]}));
      }
      const auto store = [&](int r, int c, T value) {
        if (r >= rows_ || c >= pivots_) return;
        z_[(corner + c) * f_.stride() + r] = value;
        if (row_ != column_) image[r * f_.stride() + c] = a_.mirrored(value);
      };
      const int c = p * panelWidth + origin.column;
      store(origin.row, c, sums[0].upper.first + sums[1].upper.first);
      store(origin.row, c + 1, sums[0].upper.second + sums[1].upper.second);
      store(origin.row + 8, c, sums[0].lower.first + sums[1].lower.first);
      store(origin.row + 8, c + 1, sums[0].lower.second + sums[1].lower.second);
    }
  }

  /// The entries of the tile column lie in one run, tile after tile.
  __device__ __forceinline__ void deliver() const {
    const Front front = f_.front();
    const int* start = a_.entryStart + front.tileNumber(0, column_);
    const int end = start[front.blockRows()];
    for (int k = start[column_] + threadIdx.x; k < end; k += tileThreads) {
      const TileEntry entry = a_.entries[k];
      const int row = lowerBound(start, column_ + 1, front.blockRows(), k + 1) - 1;
      if (entry.source >= 0) a_.deliver(side_, entry, loadFresh(a_.imageOf(f_, side_, row, column_, entry)));
    }
  }

  const InverseArguments<T>& a_;
  const InverseFront& f_;
  const int side_, row_, column_, rows_, pivots_;
  T* const z_;  ///< this task's rows
  T* const shared_;
};

template <class T>
__global__ void __launch_bounds__(tileThreads, sizeof(T) == 16 ? 2 : 3)
    invertTiles(const __grid_constant__ InverseArguments<T> a, int firstTask, int* tickets) {
  __shared__ TileTask taken;
  __shared__ InverseFront front;
  __shared__ int side;
  if (threadIdx.x == 0) {
    const int ticket = atomicAdd(tickets, 1);
    const TileTask task = a.tasks[firstTask + ticket / sidesOf(a.form)];
    taken = task;
    front = a.fronts[task.front];
    side = ticket % sidesOf(a.form);
  }
  __syncthreads();
  const InverseTask<T> task(a, front, side, taken);
  taken.column >= front.pivotBlocks() ? task.gather() : task.invert();
}

}  // namespace

template <class T>
void invertOnGpu(const Executor& executor, const InverseArguments<T>& arguments, Launch launch, int* tickets) {
  constexpr int sharedBytes = InverseTask<T>::sharedBytes;
  check(cudaFuncSetAttribute(invertTiles<T>, cudaFuncAttributeMaxDynamicSharedMemorySize, sharedBytes),
        "preparing the inversion");
  invertTiles<<<(launch.end - launch.begin) * sidesOf(arguments.form), tileThreads, sharedBytes, executor.stream()>>>(
      arguments, launch.begin, tickets);
  checkLaunch("launching the inversion");
}

#define INSTANTIATE(T) template void invertOnGpu(const Executor&, const InverseArguments<T>&, Launch, int*);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
