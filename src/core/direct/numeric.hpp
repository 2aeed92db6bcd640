// What the host and GPU back ends of the factorization and the solve are given.
#pragma once

#include "direct/plan/plan.hpp"
#include "runtime/type_map.hpp"

namespace Trigon::core {

/// A task builds a tile from A and the children's update matrices, subtracts the products of the factor's tiles to its
/// left, eliminates, and writes the tile once. Tasks wait on one another through counters that start at zero.
template <class T>
struct FactorArguments {
  const Front* fronts;
  const int* segmentStart;
  const ChildSegment* segments;
  const int* entryStart;
  const TileEntry* entries;
  const T* values;
  const T* borderEnd;  ///< one past the value after the border's last

  T* arena;
  RealOf<T>* pivots;
  RealOf<T>* inverseSizes;  ///< the largest magnitude in each column of the inverses of L11
  int* progress;            ///< for each block row, how many of its tiles with pivots are finished
  int* updatedTiles;        ///< for each front, how many tiles of its update matrix are finished
  int* tickets;             ///< for each launch, how many tasks have been taken

  TRIGON_HOST_DEVICE T valueOf(int source) const { return (source >= 0 ? values : borderEnd)[source]; }
};

/// Tasks wait on the values themselves (waiting.cuh). The work vectors keep a row's values together.
template <class T>
struct SolveArguments {
  const ChildSegment* segments;
  const int* updateRows;
  const int* order;
  const T* factor;

  const T* b;
  T* x;
  std::int64_t bStride, xStride;
  int count;  ///< of right-hand sides
  int width;  ///< of the work vectors, at least `count`

  T* forward;        ///< L^-1 b
  T* backward;       ///< the permuted solution
  T* contributions;  ///< for each update row, what it adds to the parent's right-hand side
  int* tickets;      ///< for each launch, the last task taken, which starts at -1

  /// Where the forward solve puts row `row` of a front.
  TRIGON_HOST_DEVICE T* forwardRow(const Front& front, int row) const {
    return row < front.pivots ? forward + std::int64_t{front.firstColumn + row} * width
                              : contributions + std::int64_t{front.firstUpdateRow + row - front.pivots} * width;
  }

  /// The number in the permuted matrix of row `row` of a front, or -1 from the border on.
  TRIGON_HOST_DEVICE int permutedRow(const Front& front, int row) const {
    if (row < front.pivots) return front.firstColumn + row;
    return row < front.size - 1 ? updateRows[front.firstUpdateRow + row - front.pivots] : -1;
  }
};

/// Right-hand sides that share one pass over the factor. The GPU's registers set the limit.
template <class T>
inline constexpr int solveWidth = sizeof(T) == 16 ? 8 : 16;

template <class T>
struct HostCholesky {
  static void factor(const Executor& executor, const CholeskyPlan& plan, const FactorArguments<T>& arguments);
  static void solve(const Executor& executor, const CholeskyPlan& plan, const SolveArguments<T>& arguments);
};

template <class T>
struct GpuCholesky {
  /// The width of the work vectors for so many right-hand sides.
  static int workWidth(int count) { return count == 1 ? 1 : roundUp(count, 8); }
  static void factor(const Executor& executor, const CholeskyPlan& plan, const FactorArguments<T>& arguments);
  static void solve(const Executor& executor, const CholeskyPlan& plan, const SolveArguments<T>& arguments);
};

}  // namespace Trigon::core
