// A tile, or its transpose, times up to 16 right-hand sides, on the tensor cores.
//
// Each of four warps owns 16 results of all right-hand sides. A lane holds results 16 w + 2 g and the next, and in step
// h multiplies operands 8 h + 2 t and the next. So it reads a tile in blocks of 2 by 2, as two aligned pairs in either
// direction, and straight into fragments. The operands, which all four warps need, come from shared memory.
#pragma once

#include "direct/plan/front.hpp"
#include "gpu/copies.cuh"
#include "gpu/warp_product.cuh"

namespace Trigon::core {

inline constexpr int productWarps = 4;
inline constexpr int productSteps = tileSize / 8;

__device__ __forceinline__ int productWarp() { return threadIdx.x / warpLanes; }
__device__ __forceinline__ int ownResult() { return 16 * productWarp() + 2 * Lane().group; }

/// Padded, so that a warp reads from different banks.
template <class T, int width>
using BlockOperands = T[tileSize][width + 2];

/// A lane's share of a tile, for `results` results from `depth` operands.
template <class T, bool transposed>
struct TileShare {
  Pair<T> pairs[productSteps][2];

  /// Calls visit(step, 0 or 1, address, whether it exists) for each pair.
  template <class Visit>
  __device__ __forceinline__ static void forEachPair(const T* tile, int stride, int results, int depth,
                                                     const Visit& visit) {
    const int operand = 2 * Lane().member;
    tile += transposed ? ownResult() * stride + operand : operand * stride + ownResult();
    const int limits[2] = {ownResult() < results ? depth - operand : 0,
                           transposed ? (ownResult() + 1 < results ? depth - operand : 0)
                                      : (ownResult() < results ? depth - operand - 1 : 0)};
#pragma unroll
    for (int h = 0; h < productSteps; ++h) {
#pragma unroll
      for (int i = 0; i < 2; ++i)
        visit(h, i, tile + (transposed ? 8 * h + i * stride : (8 * h + i) * stride), 8 * h < limits[i]);
    }
  }

  __device__ __forceinline__ static TileShare load(const T* tile, int stride, int results, int depth) {
    TileShare share;
    forEachPair(tile, stride, results, depth, [&](int h, int i, const T* address, bool present) {
      share.pairs[h][i] = pairOrZero(address, present);
    });
    return share;
  }
};

/// A lane's share of the results. `width` is 8 or 16. The products take the conjugates of the operands.
template <class T, int width>
struct BlockSums {
  static constexpr int groups = width / 8;  ///< of right-hand sides, each one fragment wide

  Fragment<T> fragments[groups] = {};

  /// Calls visit(row, first right-hand side, pair of sums).
  template <class Visit>
  __device__ __forceinline__ void forEach(const Visit& visit) {
#pragma unroll
    for (int n = 0; n < groups; ++n) {
      visit(ownResult(), 8 * n + 2 * Lane().member, fragments[n].upper);
      visit(ownResult() + 1, 8 * n + 2 * Lane().member, fragments[n].lower);
    }
  }

  template <bool transposed>
  __device__ __forceinline__ void addStep(int h, Pair<T> one, Pair<T> two, const BlockOperands<T, width>& operands) {
    const Lane lane;
    const Fragment<T> tile =
        transposed ? Fragment<T>{one, two} : Fragment<T>{{one.first, two.first}, {one.second, two.second}};
#pragma unroll
    for (int n = 0; n < groups; ++n) {
      const int k = 8 * h + 2 * lane.member;
      multiplyAdd(fragments[n], tile, {operands[k][8 * n + lane.group], operands[k + 1][8 * n + lane.group]});
    }
  }

  template <bool transposed>
  __device__ __forceinline__ void addProduct(const TileShare<T, transposed>& tile, int results, int depth,
                                             const BlockOperands<T, width>& operands) {
    if (16 * productWarp() >= results) return;
#pragma unroll
    for (int h = 0; h < productSteps; ++h) {
      if (h % 4 == 0 && 8 * h >= depth) break;
      addStep<transposed>(h, tile.pairs[h][0], tile.pairs[h][1], operands);
    }
  }
};

/// The lanes' shares of a triangle, or of a whole tile.
template <class T, bool pivoted = false>
using InverseStorage = Pair<T>[2 * (pivoted ? productSteps : productWarps + 1) * productWarps][warpLanes];

/// An inverted diagonal tile, which waits in shared memory because it is on the critical path. It is lower triangular
/// unless `pivoted`.
template <class T, bool transposed, bool pivoted = false>
struct StagedInverse {
  InverseStorage<T, pivoted>& storage;
  int rows, pivots;

  /// Starts the copies. Each lane reads only what it has copied, after waitForCopies().
  __device__ __forceinline__ void fetch(const T* tile, int stride) const {
    if (pivots == 0) return;
    TileShare<T, transposed>::forEachPair(tile, stride, transposed ? pivots : rows, transposed ? rows : pivots,
                                          [&](int h, int i, const T* address, bool present) {
                                            if (has(h))
                                              copyAsync(&at(h, i), reinterpret_cast<const Pair<T>*>(address), present);
                                          });
    commitCopies();
  }

  template <int width>
  __device__ __forceinline__ void addProductTo(BlockSums<T, width>& sums,
                                               const BlockOperands<T, width>& operands) const {
#pragma unroll 2
    for (int h = transposed && !pivoted ? 2 * productWarp() : 0; has(h); ++h)
      sums.template addStep<transposed>(h, at(h, 0), at(h, 1), operands);
  }

 private:
  /// Whether step h has anything for this warp.
  __device__ __forceinline__ bool has(int h) const {
    const int warp = productWarp();
    return transposed ? 16 * warp < pivots && (pivoted || h >= 2 * warp) && 8 * h < rows
                      : 16 * warp < rows && (pivoted || h < 2 * warp + 2) && 8 * h < pivots;
  }

  __device__ __forceinline__ Pair<T>& at(int h, int i) const {
    const int warp = productWarp();
    const int before = pivoted      ? warp * productSteps
                       : transposed ? warp * (productSteps - 1 - warp)
                                    : warp * (warp + 1);
    return storage[2 * (before + h) + i][threadIdx.x % warpLanes];
  }
};

}  // namespace Trigon::core
