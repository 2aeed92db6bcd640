// One task of the solve, worked by a team of one or four warps.
//
// The factor is read in slices of 16 columns (forward) or 16 rows (backward) of a tile. Each warp multiplies whole
// slices into its own sums of all 64 results, so it streams without barriers. The team adds the sums up at the end.
#pragma once

#include "cholesky/numeric.hpp"
#include "device/async_copy.cuh"
#include "device/self_signalling.cuh"
#include "device/warp_product.cuh"

namespace Trigon::core {

/// `width` is the most right-hand sides: 1, 8 or 16.
template <class T, int warps, int width>
class SolveTeam {
  static constexpr int sliceDepth = 16;
  static constexpr int strips = tileSize / 16;
  static constexpr int groups = ceilDiv(width, 8);  // of right-hand sides, each one fragment wide
  static constexpr int threads = warps * warpLanes;
  static constexpr int sumStride = width == 1 ? 1 : width + 1;
  static constexpr int prefetchDistance = 3;  // in slices of one warp

  // A lane holds results 16 s + 2 g and the next, and multiplies operands 8 h + 2 t and the next. So it reads the
  // factor in blocks of 2 by 2, as two aligned pairs in either direction.
  struct Slice {
    Fragment<T> part[2][strips];
  };
  struct Operands {
    Pair<T> part[2][groups];
  };

 public:
  static constexpr int sharedScalars = warps * tileSize * sumStride;

  __device__ __forceinline__ SolveTeam(const SolveArguments<T>& arguments, const SolveTask& task, T* shared)
      : a_(arguments), task_(task), front_(task.front), shared_(shared) {}

  /// y = M^-1 (b + the children's contributions - L y). The sums hold the negated result.
  __device__ __forceinline__ void forward() {
    const int length = front_.pivotsBefore(block());
    const int stride = front_.stride(block());
    const T* blockRow = a_.factor + front_.blockRowOffset(block());
    const auto prefetchColumns = [&](int k) {
      prefetchRange(blockRow + k * stride, min(sliceDepth, length + pivots() - k) * stride);
    };
    for (int d = 0; d < prefetchDistance * (warps == 1 ? 2 : 1); ++d) prefetchColumns(firstSlice() + d * sliceStep());
    gatherRightHandSide();

    for (int k = firstSlice(); k < length; k += sliceStep()) {
      const Slice slice = loadSlice<false>(blockRow + k * stride, stride, stride, length - k);
      prefetchColumns(k + prefetchDistance * (warps == 1 ? 2 : 1) * sliceStep());
      const T* solved = a_.forwardRow(front_, k);
      multiply<false>(slice, awaitOperands(length - k, [&](int i) { return solved + i * count(); }), rows());
    }

    const T* inverse = blockRow + length * stride;
    finishWithInverse<false>(
        pivots(), [&](int k) { return loadSlice<false>(inverse + k * stride, stride, stride, pivots() - k, k); },
        [&](int /*k*/) { return Operands{}; });
    forEachResult(rows(), [&](int row, int c, T sum) { publish(a_.forwardRow(front_, firstRow() + row) + c, -sum); });
  }

  /// x = M^-H (y - L^H x). The sums hold the negated and conjugated result.
  __device__ __forceinline__ void backward() {
    const auto sliceAt = [&](int row) {
      return a_.factor + front_.tileOffset(row / tileSize, block()) + row % tileSize;
    };
    const auto prefetchRows = [&](int row) {
      if (row < firstRow()) return;
      for (int c = lane(); c < pivots(); c += warpLanes) prefetch(sliceAt(row) + c * front_.stride(row / tileSize));
    };
    // From the bottom up, since the rows just below the diagonal are solved last.
    const int last = (front_.size - 1) / sliceDepth * sliceDepth - firstSlice();
    for (int d = 0; d < prefetchDistance * (warps == 1 ? 2 : 1); ++d) prefetchRows(last - d * sliceStep());
    subtractRows<true>([&](int row) { return row < pivots() ? a_.forwardRow(front_, firstRow() + row) : nullptr; });

    const auto solutions = [&](int row, int firstWanted) {
      return awaitOperands(front_.size - row,
                           [&](int i) { return i < firstWanted ? nullptr : a_.backwardRow(front_, row + i); });
    };
    for (int row = last; row >= firstRow() + tileSize; row -= sliceStep()) {
      const Slice slice = loadSlice<true>(sliceAt(row), front_.stride(row / tileSize), pivots(), front_.size - row);
      prefetchRows(row - prefetchDistance * (warps == 1 ? 2 : 1) * sliceStep());
      multiply<true>(slice, solutions(row, 0), pivots());
    }

    finishWithInverse<true>(
        rows(),
        [&](int k) {
          return loadSlice<true>(sliceAt(firstRow() + k), front_.stride(block()), min(pivots(), k + sliceDepth),
                                 rows() - k);
        },
        [&](int k) { return k + sliceDepth > pivots() ? solutions(firstRow() + k, pivots() - k) : Operands{}; });
    forEachResult(pivots(), [&](int row, int c, T sum) {
      const int column = front_.firstColumn + firstRow() + row;
      publish(a_.backward + std::int64_t{column} * count() + c, -conjugate(sum));
      a_.x[c * a_.xStride + a_.order[column]] = -conjugate(sum);
    });
  }

 private:
  __device__ __forceinline__ static int lane() { return threadIdx.x % warpLanes; }
  __device__ __forceinline__ static int warp() { return threadIdx.x / warpLanes % warps; }
  __device__ __forceinline__ static int firstSlice() { return warp() * sliceDepth; }
  __device__ __forceinline__ static constexpr int sliceStep() { return warps * sliceDepth; }
  __device__ __forceinline__ static void synchronize() { warps == 1 ? __syncwarp() : __syncthreads(); }
  __device__ __forceinline__ int count() const { return width == 1 ? 1 : a_.count; }
  __device__ __forceinline__ int block() const { return task_.block; }
  __device__ __forceinline__ int firstRow() const { return block() * tileSize; }
  __device__ __forceinline__ int rows() const { return front_.rowsIn(block()); }
  __device__ __forceinline__ int pivots() const { return front_.pivotsIn(block()); }

  __device__ __forceinline__ static void prefetchRange(const T* begin, int size) {
    constexpr int line = 128 / sizeof(T);
    for (int k = lane() * line; k < size; k += warpLanes * line) prefetch(begin + k);
  }

  /// Calls visit(row, right-hand side, sum) on this lane's sums: all, or those of the strips that its warp starts.
  template <bool own, class Visit>
  __device__ __forceinline__ void forEachSum(const Visit& visit) {
    const Lane lane;
#pragma unroll
    for (int s = 0; s < strips; ++s) {
      if (own && s % warps != warp()) continue;
#pragma unroll
      for (int n = 0; n < groups; ++n) {
        const int row = 16 * s + 2 * lane.group;
        const int c = 8 * n + 2 * lane.member;
        visit(row, c, sums_[s][n].upper.first);
        visit(row + 1, c, sums_[s][n].lower.first);
        if (width == 1) continue;
        visit(row, c + 1, sums_[s][n].upper.second);
        visit(row + 1, c + 1, sums_[s][n].lower.second);
      }
    }
  }

  /// Subtracts the values at source(row), where that is not null, from the sums. All are asked for at once.
  template <bool conjugated, class Source>
  __device__ __forceinline__ void subtractRows(const Source& source) {
    constexpr int perStrip = width == 1 ? 2 : 4 * groups;
    const Lane lane;
    const auto rowOf = [&](int k) { return 16 * (warps == 1 ? k / perStrip : warp()) + 2 * lane.group + k % 2; };
    const auto columnOf = [&](int k) { return k % perStrip / 4 * 8 + 2 * lane.member + k % perStrip / 2 % 2; };
    T values[perStrip * strips / warps];
    awaitAll(values, [&](int k) -> const T* {
      const T* row = columnOf(k) < count() ? source(rowOf(k)) : nullptr;
      return row == nullptr ? nullptr : row + columnOf(k);
    });
    int k = 0;
    forEachSum<false>([&](int /*row*/, int /*c*/, T& sum) {
      const T value = values[k % (perStrip * strips / warps)];
      if (k++ / perStrip % warps == warp()) sum -= conjugated ? conjugate(value) : value;
    });
  }

  /// values[k] = the value at address(k), or zero if that is null. Only what is still pending is asked for again.
  template <int size, class Address>
  __device__ __forceinline__ static void awaitAll(T (&values)[size], const Address& address) {
    const T* addresses[size];
#pragma unroll
    for (int k = 0; k < size; ++k) addresses[k] = address(k);
#pragma unroll
    for (int k = 0; k < size; ++k) values[k] = addresses[k] != nullptr ? peek(addresses[k]) : T(0);
    while (true) {
      bool pending = false;
#pragma unroll
      for (int k = 0; k < size; ++k) pending |= isPending(values[k]);
      if (!__any_sync(allLanes, pending)) return;
#pragma unroll
      for (int k = 0; k < size; ++k) {
        if (isPending(values[k])) values[k] = peek(addresses[k]);
      }
    }
  }

  __device__ __forceinline__ void gatherRightHandSide() {
    const int* order = a_.order + front_.firstColumn + firstRow();
    forEachSum<true>([&](int row, int c, T& sum) {
      if (row < pivots() && c < count()) sum = -a_.b[c * a_.bStride + order[row]];
    });
    for (int s = task_.segmentBegin; s < task_.segmentEnd; ++s) {
      const Segment segment = a_.segments[s];
      subtractRows<false>([&](int row) {
        return segment.has(row) ? a_.contributions + std::int64_t{segment.source(row)} * count() : nullptr;
      });
    }
  }

  /// The part of a slice that gives results [firstResult, results) from its first `depth` operands. The rest is zero.
  template <bool transposed>
  __device__ __forceinline__ static Slice loadSlice(const T* origin, int stride, int results, int depth,
                                                    int firstResult = 0) {
    const Lane lane;
    Slice slice;
#pragma unroll
    for (int h = 0; h < 2; ++h) {
#pragma unroll
      for (int s = 0; s < strips; ++s) {
        const int result = 16 * s + 2 * lane.group;
        const int operand = 8 * h + 2 * lane.member;
        const auto load = [&](int r, int k) {
          const T* address = origin + (transposed ? r * stride + k : k * stride + r);
          return r < results && k < depth && 16 * s >= firstResult ? *reinterpret_cast<const Pair<T>*>(address)
                                                                   : Pair<T>{};
        };
        const Pair<T> one = load(result, operand);
        const Pair<T> two = transposed ? load(result + 1, operand) : load(result, operand + 1);
        slice.part[h][s] =
            transposed ? Fragment<T>{one, two} : Fragment<T>{{one.first, two.first}, {one.second, two.second}};
      }
    }
    return slice;
  }

  /// Calls visit(k, operand number, right-hand side, operand) on this lane's operands.
  template <class Visit>
  __device__ __forceinline__ static void forEachOperand(Operands& operands, const Visit& visit) {
    const Lane lane;
#pragma unroll
    for (int k = 0; k < 4 * groups; ++k) {
      Pair<T>& pair = operands.part[k / 2 % 2][k / 4];
      visit(k, k / 2 % 2 * 8 + 2 * lane.member + k % 2, k / 4 * 8 + lane.group, k % 2 == 0 ? pair.first : pair.second);
    }
  }

  template <class Row>
  __device__ __forceinline__ Operands awaitOperands(int depth, const Row& rowOf) const {
    Operands operands;
    const T* addresses[4 * groups];
    forEachOperand(operands, [&](int k, int i, int c, T& /*operand*/) {
      const T* row = i < depth && c < count() ? rowOf(i) : nullptr;
      addresses[k] = row == nullptr ? nullptr : row + c;
    });
    T values[4 * groups];
    awaitAll(values, [&](int k) { return addresses[k]; });
    forEachOperand(operands, [&](int k, int /*i*/, int /*c*/, T& operand) { operand = values[k]; });
    return operands;
  }

  /// Forward, sums += slice * operands. Backward, sums += slice^T conj(operands).
  template <bool transposed>
  __device__ __forceinline__ void multiply(const Slice& slice, Operands operands, int results) {
    if (!transposed)
      forEachOperand(operands, [](int /*k*/, int /*i*/, int /*c*/, T& operand) { operand = conjugate(operand); });
#pragma unroll
    for (int s = 0; s < strips; ++s) {
      if (warps == 1 && 16 * s >= results) break;
#pragma unroll
      for (int h = 0; h < 2; ++h) {
#pragma unroll
        for (int n = 0; n < groups; ++n) multiplyAdd(sums_[s][n], slice.part[h][s], operands.part[h][n]);
      }
    }
  }

  __device__ __forceinline__ void shareSums() {
    forEachSum<false>([&](int row, int c, T& sum) {
      if (c < count()) shared_[(warp() * tileSize + row) * sumStride + c] = sum;
    });
    synchronize();
  }

  __device__ __forceinline__ T total(int row, int c) const {
    T sum = shared_[row * sumStride + c];
#pragma unroll
    for (int w = 1; w < warps; ++w) sum += shared_[(w * tileSize + row) * sumStride + c];
    return sum;
  }

  /// Multiplies by the inverted diagonal tile. The operands are the totals of the pivot rows, and `others` beyond them.
  template <bool transposed, class Load, class Others>
  __device__ __forceinline__ void finishWithInverse(int depth, const Load& load, const Others& others) {
    if (pivots() == 0) return;
    Slice slice = load(firstSlice());
    shareSums();
    forEachSum<false>([&](int row, int /*c*/, T& sum) {
      if (row < pivots()) sum = T(0);
    });
    for (int k = firstSlice(); k < depth;) {
      Operands operands = others(k);
      forEachOperand(operands, [&](int /*k*/, int i, int c, T& operand) {
        const bool pivot = k + i < pivots() && c < count();
        operand = !pivot ? -operand : transposed ? conjugate(total(k + i, c)) : total(k + i, c);
      });
      multiply<transposed>(slice, operands, transposed ? pivots() : rows());
      k += sliceStep();
      if (warps * sliceDepth >= tileSize || k >= depth) break;
      slice = load(k);
    }
    synchronize();
  }

  template <class Visit>
  __device__ __forceinline__ void forEachResult(int results, const Visit& visit) {
    shareSums();
    const int c = threadIdx.x % width;
    if (c >= count()) return;
#pragma unroll 4
    for (int row = threadIdx.x % threads / width; row < results; row += threads / width) visit(row, c, total(row, c));
  }

  const SolveArguments<T>& a_;
  const SolveTask& task_;
  const Front& front_;
  T* shared_;
  Fragment<T> sums_[strips][groups] = {};
};

}  // namespace Trigon::core
