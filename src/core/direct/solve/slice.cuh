// What one warp does with a tile in the solve for one right-hand side.
#pragma once

#include "direct/plan/front.hpp"
#include "gpu/copies.cuh"
#include "gpu/warp_product.cuh"

namespace Trigon::core {

inline constexpr int sliceWidth = 8;

__device__ __forceinline__ int ownLane() { return threadIdx.x % warpLanes; }

/// Eight columns of a tile, two rows to a lane.
template <class T>
struct TileSlice {
  Pair<T> column[sliceWidth];

  /// What lies beyond `stride` rows or `columns` columns is zero.
  __device__ __forceinline__ static TileSlice load(const T* origin, int stride, int columns) {
    if (2 * ownLane() >= stride) columns = 0;
    origin += 2 * ownLane();
    TileSlice slice;
#pragma unroll
    for (int c = 0; c < sliceWidth; ++c) slice.column[c] = pairOrZero(origin + c * stride, c < columns);
    return slice;
  }

  /// This lane's rows of the product. Lane c holds the operand for column c.
  __device__ __forceinline__ Pair<T> times(T operands) const {
    Pair<T> sum{};
#pragma unroll
    for (int c = 0; c < sliceWidth; ++c) {
      const T operand = fromLane(operands, c);
      sum += {column[c].first * operand, column[c].second * operand};
    }
    return sum;
  }
};

/// Products with the adjoints of slices. Each lane sums over its own rows until the total is needed.
template <class T>
struct AdjointSums {
  T sums[sliceWidth] = {};

  __device__ __forceinline__ void add(const TileSlice<T>& slice, Pair<T> x) {
#pragma unroll
    for (int c = 0; c < sliceWidth; ++c) {
      sums[c] += conjugate(slice.column[c].first) * x.first;
      sums[c] += conjugate(slice.column[c].second) * x.second;
    }
  }

  /// Lanes 4c to 4c + 3 get the warp's total of column c. Each exchange halves what a lane is still responsible for.
  __device__ __forceinline__ T total() {
#pragma unroll
    for (int half = sliceWidth / 2; half > 0; half /= 2) {
      const bool upper = (ownLane() & 4 * half) != 0;
#pragma unroll
      for (int c = 0; c < half; ++c) {
        const T kept = upper ? sums[c + half] : sums[c];
        sums[c] = kept + fromLane(upper ? sums[c] : sums[c + half], ownLane() ^ 4 * half);
      }
    }
    const T sum = sums[0] + fromLane(sums[0], ownLane() ^ 2);
    return sum + fromLane(sum, ownLane() ^ 1);
  }
};

/// The one or eight warps that share a task, and take a tile's slices in turn.
template <int Warps>
struct SliceTeam {
  static constexpr int threads = Warps * warpLanes;
  static constexpr int step = Warps * sliceWidth;  ///< from one of a warp's slices to its next
  static constexpr bool full = step == tileSize;

  __device__ __forceinline__ static int thread() { return threadIdx.x % threads; }
  __device__ __forceinline__ static int warp() { return thread() / warpLanes; }
  __device__ __forceinline__ static int firstColumn() { return warp() * sliceWidth; }
  __device__ __forceinline__ static void synchronize() { Warps == 1 ? __syncwarp() : __syncthreads(); }
};

/// The slices of an inverted diagonal tile. It is on the critical path, so a full team has it ready in shared memory.
/// One warp has no room for that. It is lower triangular unless `pivoted`.
template <class T, int Warps, bool pivoted = false>
class InverseSlices {
  using Team = SliceTeam<Warps>;

 public:
  using Storage = Pair<T>[!Team::full ? 1 : pivoted ? tileArea / 2 : (tileSize + sliceWidth) * tileSize / 4];

  __device__ __forceinline__ InverseSlices(const T* tile, int stride, int pivots, Storage& storage)
      : tile_(tile), stride_(stride), pivots_(pivots), storage_(storage) {}

  /// Starts to fetch the tile.
  __device__ __forceinline__ void fetch() const {
    if constexpr (Team::full) {
      const int k = Team::firstColumn();
      if (k >= pivots_ || !reaches(k)) return;
      const int columns = 2 * ownLane() < stride_ ? columnsFrom(k) : 0;
      const int2 place = stagingPlace();
#pragma unroll
      for (int c = 0; c < sliceWidth; ++c) {
        const auto* source = reinterpret_cast<const Pair<T>*>(tile_ + (k + c) * stride_) + ownLane();
        copyAsync(&storage_[place.x + c * place.y], source, c < columns);
      }
      commitCopies();
    } else {
      prefetch(tile_, pivots_ * stride_, ownLane(), warpLanes);
    }
  }

  __device__ __forceinline__ TileSlice<T> first() const { return sliceAt(Team::firstColumn()); }

  /// Calls use(first column) with `slice` holding each of this warp's slices in turn. It holds the first already.
  template <class Use>
  __device__ __forceinline__ void forEach(TileSlice<T>& slice, const Use& use) const {
#pragma unroll 1
    for (int k = Team::firstColumn(); k < pivots_;) {
      use(k);
      k += Team::step;
      if (Team::full || k >= pivots_) return;
      slice = sliceAt(k);
    }
  }

 private:
  /// Of the columns from k on, how many are not zero in this lane's rows.
  __device__ __forceinline__ int columnsFrom(int k) const {
    return (pivoted ? pivots_ : min(pivots_, 2 * ownLane() + 2)) - k;
  }
  __device__ __forceinline__ static bool reaches(int k) { return pivoted || 2 * ownLane() >= k; }

  /// This lane's first place in shared memory, and the distance to its next. Lanes above the diagonal have none.
  __device__ __forceinline__ static int2 stagingPlace() {
    if (pivoted) return {Team::firstColumn() * warpLanes + ownLane(), warpLanes};
    const int skipped = Team::firstColumn() / 2;
    return {Team::firstColumn() * (2 * warpLanes + sliceWidth / 2 - skipped) / 2 + ownLane() - skipped,
            warpLanes - skipped};
  }

  __device__ __forceinline__ TileSlice<T> sliceAt(int k) const {
    if constexpr (Team::full) {
      waitForCopies<0>();
      const int2 place = stagingPlace();
      TileSlice<T> slice;
#pragma unroll
      for (int c = 0; c < sliceWidth; ++c) {
        slice.column[c] = k < pivots_ && reaches(k) ? storage_[place.x + c * place.y] : Pair<T>{};
      }
      return slice;
    } else {
      return TileSlice<T>::load(tile_ + k * stride_, stride_, columnsFrom(k));
    }
  }

  const T* tile_;
  const int stride_, pivots_;
  Storage& storage_;
};

}  // namespace Trigon::core
