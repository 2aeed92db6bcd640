// One task of the solve for one right-hand side, worked by a team of one or eight warps.
//
// Each warp streams its slices of the factor into sums of its own, without barriers, and the team combines them for the
// product with the inverted diagonal tile.
#pragma once

#include "direct/numeric.hpp"
#include "direct/solve/slice.cuh"
#include "gpu/warp_waiting.cuh"

namespace Trigon::core {

template <class T, int teamWarps, bool pivoted>
class SingleSolve {
  using Team = SliceTeam<teamWarps>;
  using Slice = TileSlice<T>;

 public:
  static constexpr int warps = teamWarps;
  static constexpr int blockWarps = 8;
  static constexpr int residentBlocks = sizeof(T) == 16 ? 2 : sizeof(T) == 8 ? 3 : 4;

  struct Shared {
    T sums[2][warps][tileSize];
    typename InverseSlices<T, warps, pivoted>::Storage inverse;
  };

  __device__ __forceinline__ SingleSolve(const SolveArguments<T>& arguments, const SolveTask& task, Shared& shared)
      : a_(arguments),
        task_(task),
        front_(task.front),
        shared_(shared),
        pivots_(front_.pivotsIn(task.block)),
        stride_(front_.stride(task.block)),
        inverse_(a_.factors[pivoted ? task.backward : 0] + front_.tileOffset(task.block, task.block), stride_, pivots_,
                 shared.inverse) {}

  /// y = M^-1 (b + the children's contributions - L y)
  __device__ __forceinline__ void forward() {
    const int length = front_.pivotsBefore(task_.block);
    const T* blockRow = a_.factors[0] + front_.blockRowOffset(task_.block);
    prefetch(blockRow, (Team::full ? min(length, tileSize) : length) * stride_, Team::thread(), Team::threads);
    inverse_.fetch();
    Pair<T> sum = gatherRightHandSide();
    const T* solved = a_.forward + front_.firstColumn + ownLane() % sliceWidth;
#pragma unroll 1
    for (int k = Team::firstColumn(); k < length; k += Team::step) {
      const Slice slice = Slice::load(blockRow + k * stride_, stride_, length - k);
      T y[1];
      awaitAll(y, {{solved + k, k + ownLane() % sliceWidth < length}}, task_.soonAfter(k / tileSize));
      sum -= slice.times(y[0]);
    }

    if (pivots_ > 0) {
      Slice slice = inverse_.first();
      share(0, sum);
      if (2 * ownLane() < pivots_) sum.first = T(0);
      if (2 * ownLane() + 1 < pivots_) sum.second = T(0);
      inverse_.forEach(slice, [&](int k) {
        const int column = k + ownLane() % sliceWidth;
        sum += slice.times(column < pivots_ ? total(0, column) : T(0));
      });
    }
    share(1, sum);
    for (int row = Team::thread(); row < front_.rowsIn(task_.block); row += Team::threads) {
      publish(a_.forwardRow(front_, firstRow() + row), total(1, row));
    }
  }

  /// x = M^-H (y - L^H x)
  __device__ __forceinline__ void backward() {
    inverse_.fetch();
    const int2 ownRows = permutedRows(task_.block, pivots_);
    const int firstColumn = front_.firstColumn + firstRow();
    const int resultColumn = ownLane() / 4;
    const std::uint64_t signs = pivoted ? a_.signsOf(task_) : 0;
    T* right = shared_.sums[0][0];
    if (const int row = Team::thread(); row < pivots_) prefetch(a_.order + firstColumn + row);

#pragma unroll 1
    for (int k = Team::firstColumn(); k < (Team::full ? tileSize : pivots_); k += Team::step) {
      const Awaited<T> y[1] = {{a_.forward + firstColumn + k + resultColumn, k + resultColumn < pivots_}};
      T known[1];
      awaitAll(known, y, task_.soonAfter(front_.blockRows()));
      if (pivoted) known[0] = a_.between(known[0], signs, k + resultColumn);
      // From the bottom up, since the rows just below the diagonal are solved last.
      if (int block = front_.blockRows() - 1; block > task_.block) {
        AdjointSums<T> sums;
        int2 rows = permutedRows(block);
#pragma unroll 1
        for (; block > task_.block; --block) {
          const int stride = front_.stride(block);
          const Slice slice =
              Slice::load(a_.factors[1] + front_.tileOffset(block, task_.block) + k * stride, stride, pivots_ - k);
          const int2 current = rows;
          rows = permutedRows(block - 1);
          sums.add(slice, awaitSolution(block, current));
        }
        known[0] -= sums.total();
      }
      if (ownLane() % 4 == 0) right[k + resultColumn] = known[0];
    }

    Slice slice = inverse_.first();
    Pair<T> operand = awaitSolution(task_.block, ownRows);
    if (!Team::full) Team::synchronize();
    if (2 * ownLane() < pivots_) operand.first = right[2 * ownLane()];
    if (2 * ownLane() + 1 < pivots_) operand.second = right[2 * ownLane() + 1];
    inverse_.forEach(slice, [&](int k) {
      AdjointSums<T> sums;
      sums.add(slice, operand);
      const T x = sums.total();
      if (ownLane() % 4 != 0 || k + resultColumn >= pivots_) return;
      publish(a_.backward + firstColumn + k + resultColumn, x);
      a_.x[a_.order[firstColumn + k + resultColumn]] = x;
    });
  }

 private:
  __device__ __forceinline__ int firstRow() const { return task_.block * tileSize; }

  /// The warps take a child each, so that they wait side by side.
  __device__ __forceinline__ Pair<T> gatherRightHandSide() const {
    const int row = 2 * ownLane();
    Pair<T> sum{};
    if (Team::warp() == warps - 1) {
      const int* order = a_.order + front_.firstColumn + firstRow();
      if (row < pivots_) sum.first = a_.b[order[row]];
      if (row + 1 < pivots_) sum.second = a_.b[order[row + 1]];
    }
#pragma unroll 1
    for (int s = task_.segmentBegin + Team::warp(); s < task_.segmentEnd; s += warps) {
      const ChildSegment segment = a_.segments[s];
      const T* source = a_.contributions + segment.source(row);
      T values[2];
      awaitAll(values, {{source, segment.has(row)}, {source + segment.has(row), segment.has(row + 1)}},
               task_.soonAfter(-1));
      sum += {values[0], values[1]};
    }
    return sum;
  }

  __device__ __forceinline__ void share(int round, Pair<T> sum) {
    pairAt(&shared_.sums[round][Team::warp()][2 * ownLane()]) = sum;
    Team::synchronize();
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
    if (Team::full && ownLane() / 4 != Team::warp()) first = tileSize;
    const auto permuted = [&](int row) { return row < first ? -1 : a_.permutedRow(front_, block * tileSize + row); };
    return {permuted(2 * ownLane()), permuted(2 * ownLane() + 1)};
  }

  /// The solution in this lane's two rows of a block row. For a full team this is a barrier.
  __device__ __forceinline__ Pair<T> awaitSolution(int block, int2 rows) const {
    T x[2];
    awaitAll(x, {{a_.backward + rows.x, rows.x >= 0}, {a_.backward + rows.y, rows.y >= 0}}, task_.soonAfter(block));
    if constexpr (Team::full) {
      Pair<T>& shared = pairAt(&shared_.sums[1][block % 2][2 * ownLane()]);
      if (ownLane() / 4 == Team::warp()) shared = {x[0], x[1]};
      Team::synchronize();
      return shared;
    } else {
      return {x[0], x[1]};
    }
  }

  const SolveArguments<T>& a_;
  const SolveTask& task_;
  const Front& front_;
  Shared& shared_;
  const int pivots_, stride_;
  const InverseSlices<T, warps, pivoted> inverse_;
};

}  // namespace Trigon::core
