// One task of the solve for one right-hand side, worked by a team of one or eight warps.
//
// The factor is read in slices of eight columns of a tile, two rows to a lane. Each warp streams its slices into sums
// of its own, without barriers, and the team combines them for the product with the inverted diagonal tile.
#pragma once

#include "direct/numeric.hpp"
#include "gpu/async_copy.cuh"
#include "gpu/warp_product.cuh"

namespace Trigon::core {

template <class T, int teamWarps>
class SingleSolve {
  static constexpr int sliceWidth = 8;
  static constexpr int sliceStep = teamWarps * sliceWidth;
  // A full team has the inverse ready in shared memory, since it is on the critical path. One warp has no room for it.
  static constexpr bool staged = sliceStep == tileSize;

  struct Slice {
    Pair<T> column[sliceWidth];
  };

 public:
  static constexpr int warps = teamWarps;
  static constexpr int blockWarps = 8;
  static constexpr int residentBlocks = sizeof(T) == 16 ? 2 : sizeof(T) == 8 ? 3 : 4;

  struct Shared {
    T sums[2][warps][tileSize];
    Pair<T>
        inverse[staged ? (tileSize + sliceWidth) * tileSize / 4 : 1];  ///< the slices' parts on and below the diagonal
  };

  __device__ __forceinline__ SingleSolve(const SolveArguments<T>& arguments, const SolveTask& task, Shared& shared)
      : a_(arguments),
        task_(task),
        front_(task.front),
        shared_(shared),
        pivots_(front_.pivotsIn(task.block)),
        stride_(front_.stride(task.block)),
        inverse_(a_.factor + front_.tileOffset(task.block, task.block)) {}

  /// y = M^-1 (b + the children's contributions - L y)
  __device__ __forceinline__ void forward() {
    const int length = front_.pivotsBefore(task_.block);
    const T* blockRow = a_.factor + front_.blockRowOffset(task_.block);
    prefetch(blockRow, (staged ? min(length, tileSize) : length) * stride_, thread(), warps * warpLanes);
    fetchInverse();
    Pair<T> sum = gatherRightHandSide();
    const T* solved = a_.forward + front_.firstColumn + lane() % sliceWidth;
#pragma unroll 1
    for (int k = warp() * sliceWidth; k < length; k += sliceStep) {
      const Slice slice = load(blockRow + k * stride_, stride_, length - k);
      T y[1];
      awaitAll(y, {{solved + k, k + lane() % sliceWidth < length}}, task_.soonAfter(k / tileSize));
      sum -= times(slice, y[0]);
    }

    if (pivots_ > 0) {
      Slice slice = inverseSlice(warp() * sliceWidth);
      share(0, sum);
      if (2 * lane() < pivots_) sum.first = T(0);
      if (2 * lane() + 1 < pivots_) sum.second = T(0);
      forEachInverseSlice(slice, [&](int k) {
        const int column = k + lane() % sliceWidth;
        sum += times(slice, column < pivots_ ? total(0, column) : T(0));
      });
    }
    share(1, sum);
    for (int row = thread(); row < front_.rowsIn(task_.block); row += warps * warpLanes) {
      publish(a_.forwardRow(front_, firstRow() + row), total(1, row));
    }
  }

  /// x = M^-H (y - L^H x)
  __device__ __forceinline__ void backward() {
    fetchInverse();
    const int2 ownRows = permutedRows(task_.block, pivots_);
    const int firstColumn = front_.firstColumn + firstRow();
    const int resultColumn = lane() / 4;
    T* right = shared_.sums[0][0];
    if (const int row = thread(); row < pivots_) prefetch(a_.order + firstColumn + row);

#pragma unroll 1
    for (int k = warp() * sliceWidth; k < (staged ? tileSize : pivots_); k += sliceStep) {
      const Awaited<T> y[1] = {{a_.forward + firstColumn + k + resultColumn, k + resultColumn < pivots_}};
      T known[1];
      awaitAll(known, y, task_.soonAfter(front_.blockRows()));
      // From the bottom up, since the rows just below the diagonal are solved last.
      if (int block = front_.blockRows() - 1; block > task_.block) {
        T sums[sliceWidth] = {};
        int2 rows = permutedRows(block);
#pragma unroll 1
        for (; block > task_.block; --block) {
          const int stride = front_.stride(block);
          const Slice slice = load(a_.factor + front_.tileOffset(block, task_.block) + k * stride, stride, pivots_ - k);
          const int2 current = rows;
          rows = permutedRows(block - 1);
          addTransposed(sums, slice, awaitSolution(block, current));
        }
        known[0] -= sumOverLanes(sums);
      }
      if (lane() % 4 == 0) right[k + resultColumn] = known[0];
    }

    Slice slice = inverseSlice(warp() * sliceWidth);
    Pair<T> operand = awaitSolution(task_.block, ownRows);
    if (!staged) synchronize();
    if (2 * lane() < pivots_) operand.first = right[2 * lane()];
    if (2 * lane() + 1 < pivots_) operand.second = right[2 * lane() + 1];
    forEachInverseSlice(slice, [&](int k) {
      T sums[sliceWidth] = {};
      addTransposed(sums, slice, operand);
      const T x = sumOverLanes(sums);
      if (lane() % 4 != 0 || k + resultColumn >= pivots_) return;
      publish(a_.backward + firstColumn + k + resultColumn, x);
      a_.x[a_.order[firstColumn + k + resultColumn]] = x;
    });
  }

 private:
  __device__ __forceinline__ static int thread() { return threadIdx.x % (warps * warpLanes); }
  __device__ __forceinline__ static int lane() { return threadIdx.x % warpLanes; }
  __device__ __forceinline__ static int warp() { return thread() / warpLanes; }
  __device__ __forceinline__ static void synchronize() { warps == 1 ? __syncwarp() : __syncthreads(); }
  __device__ __forceinline__ int firstRow() const { return task_.block * tileSize; }

  __device__ __forceinline__ static Slice load(const T* origin, int stride, int columns) {
    if (2 * lane() >= stride) columns = 0;
    origin += 2 * lane();
    Slice slice;
#pragma unroll
    for (int c = 0; c < sliceWidth; ++c) slice.column[c] = pairOrZero(origin + c * stride, c < columns);
    return slice;
  }

  /// Of the inverse's columns from k on, how many are not zero in this lane's rows.
  __device__ __forceinline__ int inverseColumns(int k) const { return min(pivots_, 2 * lane() + 2) - k; }

  /// This lane's first place in shared memory, and the distance to its next. Lanes above the diagonal have none.
  __device__ __forceinline__ int2 stagingPlace() const {
    const int skipped = warp() * sliceWidth / 2;
    return {warp() * sliceWidth * (2 * warpLanes + sliceWidth / 2 - skipped) / 2 + lane() - skipped,
            warpLanes - skipped};
  }

  __device__ __forceinline__ void fetchInverse() {
    if constexpr (staged) {
      const int k = warp() * sliceWidth;
      if (k >= pivots_ || 2 * lane() < k) return;
      const int columns = 2 * lane() < stride_ ? inverseColumns(k) : 0;
      const int2 place = stagingPlace();
#pragma unroll
      for (int c = 0; c < sliceWidth; ++c) {
        const auto* source = reinterpret_cast<const Pair<T>*>(inverse_ + (k + c) * stride_) + lane();
        copyValueAsync(&shared_.inverse[place.x + c * place.y], source, c < columns);
      }
      commitCopies();
    } else {
      prefetch(inverse_, pivots_ * stride_, lane(), warpLanes);
    }
  }

  __device__ __forceinline__ Slice inverseSlice(int k) const {
    if constexpr (staged) {
      waitForCopies<0>();
      const int2 place = stagingPlace();
      Slice slice;
#pragma unroll
      for (int c = 0; c < sliceWidth; ++c) {
        slice.column[c] = k < pivots_ && 2 * lane() >= k ? shared_.inverse[place.x + c * place.y] : Pair<T>{};
      }
      return slice;
    } else {
      return load(inverse_ + k * stride_, stride_, inverseColumns(k));
    }
  }

  /// Calls use(first column) with `slice` holding each of this warp's slices in turn. It holds the first already.
  template <class Use>
  __device__ __forceinline__ void forEachInverseSlice(Slice& slice, const Use& use) const {
#pragma unroll 1
    for (int k = warp() * sliceWidth; k < pivots_;) {
      use(k);
      k += sliceStep;
      if (staged || k >= pivots_) return;
      slice = inverseSlice(k);
    }
  }

  /// The warps take a child each, so that they wait side by side.
  __device__ __forceinline__ Pair<T> gatherRightHandSide() const {
    const int row = 2 * lane();
    Pair<T> sum{};
    if (warp() == warps - 1) {
      const int* order = a_.order + front_.firstColumn + firstRow();
      if (row < pivots_) sum.first = a_.b[order[row]];
      if (row + 1 < pivots_) sum.second = a_.b[order[row + 1]];
    }
#pragma unroll 1
    for (int s = task_.segmentBegin + warp(); s < task_.segmentEnd; s += warps) {
      const ChildSegment segment = a_.segments[s];
      const T* source = a_.contributions + segment.source(row);
      T values[2];
      awaitAll(values, {{source, segment.has(row)}, {source + segment.has(row), segment.has(row + 1)}},
               task_.soonAfter(-1));
      sum += {values[0], values[1]};
    }
    return sum;
  }

  /// Lane c holds the operand for column c.
  __device__ __forceinline__ static Pair<T> times(const Slice& slice, T operands) {
    Pair<T> sum{};
#pragma unroll
    for (int c = 0; c < sliceWidth; ++c) {
      const T operand = fromLane(operands, c);
      sum += {slice.column[c].first * operand, slice.column[c].second * operand};
    }
    return sum;
  }

  __device__ __forceinline__ void share(int round, Pair<T> sum) {
    pairAt(&shared_.sums[round][warp()][2 * lane()]) = sum;
    synchronize();
  }

  __device__ __forceinline__ T total(int round, int row) const {
    T sum = shared_.sums[round][0][row];
#pragma unroll
    for (int w = 1; w < warps; ++w) sum += shared_.sums[round][w][row];
    return sum;
  }

  /// The two rows of a block row whose solution this lane fetches, or -1 for none or for those before `first`. A full
  /// team fetches each row once.
  __device__ __forceinline__ int2 permutedRows(int block, int first = 0) const {
    if (staged && lane() / 4 != warp()) first = tileSize;
    const auto permuted = [&](int row) { return row < first ? -1 : a_.permutedRow(front_, block * tileSize + row); };
    return {permuted(2 * lane()), permuted(2 * lane() + 1)};
  }

  /// The solution in this lane's two rows of a block row. For a full team this is a barrier.
  __device__ __forceinline__ Pair<T> awaitSolution(int block, int2 rows) const {
    T x[2];
    awaitAll(x, {{a_.backward + rows.x, rows.x >= 0}, {a_.backward + rows.y, rows.y >= 0}}, task_.soonAfter(block));
    if constexpr (staged) {
      Pair<T>& shared = pairAt(&shared_.sums[1][block % 2][2 * lane()]);
      if (lane() / 4 == warp()) shared = {x[0], x[1]};
      synchronize();
      return shared;
    } else {
      return {x[0], x[1]};
    }
  }

  __device__ __forceinline__ static void addTransposed(T (&sums)[sliceWidth], const Slice& slice, Pair<T> x) {
#pragma unroll
    for (int c = 0; c < sliceWidth; ++c) {
      sums[c] += conjugate(slice.column[c].first) * x.first;
      sums[c] += conjugate(slice.column[c].second) * x.second;
    }
  }

  /// Lanes 4c to 4c + 3 get the warp's total of sums[c]. Each exchange halves what a lane is still responsible for.
  __device__ __forceinline__ static T sumOverLanes(T (&sums)[sliceWidth]) {
#pragma unroll
    for (int half = sliceWidth / 2; half > 0; half /= 2) {
      const bool upper = (lane() & 4 * half) != 0;
#pragma unroll
      for (int c = 0; c < half; ++c) {
        const T kept = upper ? sums[c + half] : sums[c];
        sums[c] = kept + fromLane(upper ? sums[c] : sums[c + half], lane() ^ 4 * half);
      }
    }
    const T sum = sums[0] + fromLane(sums[0], lane() ^ 2);
    return sum + fromLane(sum, lane() ^ 1);
  }

  const SolveArguments<T>& a_;
  const SolveTask& task_;
  const Front& front_;
  Shared& shared_;
  const int pivots_, stride_;
  const T* inverse_;
};

}  // namespace Trigon::core
