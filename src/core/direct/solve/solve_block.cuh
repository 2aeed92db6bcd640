// One task of the solve for up to 16 right-hand sides.
#pragma once

#include "direct/numeric.hpp"
#include "direct/solve/block_product.cuh"
#include "gpu/warp_waiting.cuh"

namespace Trigon::core {

/// `width` is that of the work vectors: 8 or 16.
template <class T, int width, bool pivoted>
class BlockSolve {
  static constexpr int groups = BlockSums<T, width>::groups;
  static constexpr int pairsPerRow = width / 2;

 public:
  static constexpr int warps = productWarps;
  static constexpr int blockWarps = warps;
  static constexpr int residentBlocks = sizeof(T) == 16 ? 2 : isComplex<T> ? 3 : 4;

  struct Shared {
    BlockOperands<T, width> operands;
    InverseStorage<T, pivoted> inverse;
  };

  __device__ __forceinline__ BlockSolve(const SolveArguments<T>& arguments, const SolveTask& task, Shared& shared)
      : a_(arguments),
        task_(task),
        front_(task.front),
        shared_(shared),
        pivots_(front_.pivotsIn(task.block)),
        rows_(front_.rowsIn(task.block)) {}

  /// y = M^-1 (b + the children's contributions - L y). The sums hold the negated result.
  __device__ __forceinline__ void forward() {
    const int length = front_.pivotsBefore(task_.block);
    const int stride = front_.stride(task_.block);
    const T* blockRow = a_.factors[0] + front_.blockRowOffset(task_.block);
    prefetch(blockRow, min(length, tileSize) * stride, threadIdx.x, threads);
    const auto inverse = fetchInverse<false>();
    gatherRightHandSide();
#pragma unroll 1
    for (int k = 0; k < length; k += tileSize) {
      const auto tile = TileShare<T, false>::load(blockRow + k * stride, stride, rows_, length - k);
      int rows[loads];
#pragma unroll
      for (int i = 0; i < loads; ++i) rows[i] = k + loadedRow(i) < length ? front_.firstColumn + k + loadedRow(i) : -1;
      stageOperands<true>(a_.forward, rows, k / tileSize);
      sums_.addProduct(tile, rows_, length - k, shared_.operands);
    }
    if (pivots_ > 0) {
      stageSums();
      inverse.addProductTo(sums_, shared_.operands);
    }
    sums_.forEach([&](int row, int c, Pair<T>& sum) {
      if (row < rows_) publish(&pairAt(a_.forwardRow(front_, firstRow() + row) + c), {-sum.first, -sum.second});
    });
  }

  /// x = M^-H (y - L^H x). The sums hold the negated and conjugated result.
  __device__ __forceinline__ void backward() {
    const auto inverse = fetchInverse<true>();
    const int firstColumn = front_.firstColumn + firstRow();
    if (const int row = threadIdx.x; row < pivots_) prefetch(a_.order + firstColumn + row);
    int rows[loads];
    const auto findRows = [&](int block) {
#pragma unroll
      for (int i = 0; i < loads; ++i) {
        rows[i] = block == task_.block && loadedRow(i) < pivots_
                      ? -1
                      : a_.permutedRow(front_, block * tileSize + loadedRow(i));
      }
    };
    findRows(front_.blockRows() - 1);
    const std::uint64_t signs = pivoted ? a_.signsOf(task_) : 0;
    subtractRows<true>(a_.forward, task_.soonAfter(front_.blockRows()),
                       [&](int row) { return row < pivots_ ? firstColumn + row : -1; });
    if (pivoted) {
      sums_.forEach([&](int row, int /*c*/, Pair<T>& sum) {
        sum = {a_.between(sum.first, signs, row), a_.between(sum.second, signs, row)};
      });
    }

    // From the bottom up, since the rows just below the diagonal are solved last.
#pragma unroll 1
    for (int block = front_.blockRows() - 1; block > task_.block; --block) {
      const int stride = front_.stride(block);
      const auto tile =
          TileShare<T, true>::load(a_.factors[1] + front_.tileOffset(block, task_.block), stride, pivots_, stride);
      int current[loads];
#pragma unroll
      for (int i = 0; i < loads; ++i) current[i] = rows[i];
      findRows(block - 1);
      stageOperands<false>(a_.backward, current, block);
      sums_.addProduct(tile, pivots_, stride, shared_.operands);
    }
    if (pivots_ < rows_) stageOperands<false, true>(a_.backward, rows, task_.block);
    stageSums();
    inverse.addProductTo(sums_, shared_.operands);
    sums_.forEach([&](int row, int c, Pair<T>& sum) {
      sum = conjugate(Pair<T>{-sum.first, -sum.second});
      if (row < pivots_) publish(&pairAt(a_.backward + std::int64_t{firstColumn + row} * width + c), sum);
    });
    const int2 order = originalRows();
    sums_.forEach([&](int row, int c, Pair<T>& sum) {
      T* x = a_.x + c * a_.xStride + (row % 2 == 0 ? order.x : order.y);
      if (row < pivots_ && c < a_.count) x[0] = sum.first;
      if (row < pivots_ && c + 1 < a_.count) x[a_.xStride] = sum.second;
    });
  }

 private:
  static constexpr int threads = warps * warpLanes;
  static constexpr int loads = tileSize * pairsPerRow / threads;

  __device__ __forceinline__ static int loadedRow(int i) { return (threadIdx.x + i * threads) / pairsPerRow; }
  __device__ __forceinline__ int firstRow() const { return task_.block * tileSize; }

  template <bool transposed>
  __device__ __forceinline__ StagedInverse<T, transposed, pivoted> fetchInverse() const {
    const StagedInverse<T, transposed, pivoted> inverse{shared_.inverse, rows_, pivots_};
    inverse.fetch(a_.factors[transposed ? 1 : 0] + front_.tileOffset(task_.block, task_.block),
                  front_.stride(task_.block));
    return inverse;
  }

  __device__ __forceinline__ int2 originalRows() const {
    const int* order = a_.order + front_.firstColumn + firstRow() + ownResult();
    return {ownResult() < pivots_ ? order[0] : 0, ownResult() + 1 < pivots_ ? order[1] : 0};
  }

  __device__ __forceinline__ static Awaited<Pair<T>> awaited(const T* vectors, int row, int c) {
    return {reinterpret_cast<const Pair<T>*>(vectors + std::int64_t{row} * width + c), row >= 0};
  }

  /// Subtracts row source(r) of the work vectors, where that is not -1, from row r of the sums.
  template <bool conjugated, class Source>
  __device__ __forceinline__ void subtractRows(const T* vectors, bool urgent, const Source& source) {
    const int rows[2] = {source(ownResult()), source(ownResult() + 1)};
    Awaited<Pair<T>> sources[2 * groups];
    int k = 0;
    sums_.forEach([&](int /*row*/, int c, Pair<T>& /*sum*/) {
      sources[k] = awaited(vectors, rows[k % 2], c);
      ++k;
    });
    Pair<T> values[2 * groups];
    awaitAll(values, sources, urgent);
    k = 0;
    sums_.forEach(
        [&](int /*row*/, int /*c*/, Pair<T>& sum) { sum -= conjugated ? conjugate(values[k++]) : values[k++]; });
  }

  __device__ __forceinline__ void gatherRightHandSide() {
    const int2 order = originalRows();
    Fragment<T> b[groups];
    int k = 0;
    sums_.forEach([&](int row, int c, Pair<T>& /*sum*/) {
      const T* source = a_.b + c * a_.bStride + (k % 2 == 0 ? order.x : order.y);
      (k % 2 == 0 ? b[k / 2].upper : b[k / 2].lower) = {row < pivots_ && c < a_.count ? source[0] : T(0),
                                                        row < pivots_ && c + 1 < a_.count ? source[a_.bStride] : T(0)};
      ++k;
    });
    ChildSegment next{};
    if (task_.segmentBegin < task_.segmentEnd) next = a_.segments[task_.segmentBegin];
#pragma unroll 1
    for (int s = task_.segmentBegin; s < task_.segmentEnd; ++s) {
      const ChildSegment segment = next;
      if (s + 1 < task_.segmentEnd) next = a_.segments[s + 1];
      if ((segment.mask >> 16 * productWarp() & 0xffff) == 0) continue;
      subtractRows<false>(a_.contributions, task_.soonAfter(-1),
                          [&](int row) { return segment.has(row) ? segment.source(row) : -1; });
    }
#pragma unroll
    for (int n = 0; n < groups; ++n) {
      sums_.fragments[n].upper -= b[n].upper;
      sums_.fragments[n].lower -= b[n].lower;
    }
  }

  /// Waits for a block row's rows of the work vectors and puts them in shared memory, with zeros for -1.
  /// multiplyAdd conjugates its operands.
  template <bool conjugated, bool negated = false>
  __device__ __forceinline__ void stageOperands(const T* vectors, const int (&rows)[loads], int block) {
    const int c = threadIdx.x % pairsPerRow * 2;
    Awaited<Pair<T>> sources[loads];
#pragma unroll
    for (int i = 0; i < loads; ++i) sources[i] = awaited(vectors, rows[i], c);
    Pair<T> values[loads];
    awaitAll(values, sources, task_.soonAfter(block));
    __syncthreads();
#pragma unroll
    for (int i = 0; i < loads; ++i) {
      const Pair<T> value = conjugated ? conjugate(values[i]) : values[i];
      pairAt(&shared_.operands[loadedRow(i)][c]) = negated ? Pair<T>{-value.first, -value.second} : value;
    }
    if (!negated) __syncthreads();
  }

  /// Moves the sums of the pivot rows to shared memory, as operands for the inverse. Unless the backward solve has put
  /// solutions there, the other rows are cleared.
  __device__ __forceinline__ void stageSums() {
    const bool othersStaged = task_.backward != 0 && pivots_ < rows_;
    __syncthreads();
    sums_.forEach([&](int row, int c, Pair<T>& sum) {
      if (row < pivots_ || !othersStaged)
        pairAt(&shared_.operands[row][c]) = row < pivots_ ? conjugate(sum) : Pair<T>{};
      if (row < pivots_) sum = {};
    });
    waitForCopies<0>();
    __syncthreads();
  }

  const SolveArguments<T>& a_;
  const SolveTask& task_;
  const Front& front_;
  Shared& shared_;
  const int pivots_, rows_;
  BlockSums<T, width> sums_;
};

}  // namespace Trigon::core
