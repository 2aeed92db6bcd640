// What the host and GPU back ends of the factorization and the solve are given.
//
// Cholesky is A = L L^H. LDL is A = L S L^H with signs S, or A = L L^T if A is complex symmetric. LU is A = L V^H, in
// two sides of one layout: side 0 makes L from the lower triangle of A, and side 1 makes V from that of A^H. With
// pivoting, the diagonal tiles of L and V are full.
#pragma once

#include <functional>

#include "direct/plan/plan.hpp"
#include "gpu/waiting.cuh"

namespace Trigon::core {

/// One bit for each pivot of a diagonal tile.
struct alignas(16) PivotMasks {
  std::uint64_t negative, replaced;
};

/// Where a pivot was found, and what it did to the rows that could not compete with it.
struct PivotRecord {
  /// For each side, the largest entry of its column if that is large, as a float above the entry's row in the front; or
  /// zero.
  std::uint64_t largest[2];
  float found;               ///< its magnitude, before any replacement
  std::uint8_t row, column;  ///< in its tile
  std::uint8_t step;         ///< how many of the tile's pivots came before it

  TRIGON_HOST_DEVICE float size(int side) const {
    return bitCast<float>(static_cast<std::uint32_t>(largest[side] >> 32));
  }
  TRIGON_HOST_DEVICE int partner(int side) const { return static_cast<int>(largest[side] & 0xffffffff); }
  TRIGON_HOST_DEVICE static std::uint64_t keyOf(double size, int row) {
    return std::uint64_t{bitCast<std::uint32_t>(static_cast<float>(size))} << 32 | static_cast<std::uint32_t>(row);
  }
  TRIGON_HOST_DEVICE void note(int side, double size, int row) {
    AtomicRef<std::uint64_t>(largest[side]).fetch_max(keyOf(size, row), cuda::memory_order_relaxed);
  }
};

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

  // Only with pivoting. Unless the form is general, the other side is this one.
  Form form = Form::definite;
  int side = 0;
  T* otherArena = nullptr;
  int* otherProgress = nullptr;
  int* otherUpdatedTiles = nullptr;
  int* parked = nullptr;        ///< for each block row, whether side 1 has left its half of the diagonal tile to side 0
  PivotMasks* masks = nullptr;  ///< for each diagonal tile, from its front's first column on
  PivotRecord* records = nullptr;
  T* determinants = nullptr;  ///< of each pivot; the second step of a 2 by 2 one has 1
  RealOf<T> leastPivot = 0;   ///< those up to this size are replaced by one

  TRIGON_HOST_DEVICE T valueOf(int source) const { return (source >= 0 ? values : borderEnd)[source]; }
  /// An entry's mirror image.
  TRIGON_HOST_DEVICE T mirrored(T value) const { return form == Form::symmetric ? value : conjugate(value); }
  TRIGON_HOST_DEVICE T onDiagonal(T value) const { return form == Form::hermitian ? T(realPart(value)) : value; }
};

template <class T>
struct BothSides {
  FactorArguments<T> side[2];

  TRIGON_HOST_DEVICE int count() const { return sidesOf(side[0].form); }
  /// In LU each task of the plan runs twice, first for side 1.
  TRIGON_HOST_DEVICE int taskOf(int ticket) const { return ticket >> (count() - 1); }
  TRIGON_HOST_DEVICE int sideOf(int ticket) const { return ~ticket & (count() - 1); }
};

/// Tasks wait on the values themselves (waiting.cuh). The work vectors keep a row's values together.
template <class T>
struct SolveArguments {
  const ChildSegment* segments;
  const int* updateRows;
  const int* order;
  const T* factors[2];  ///< for the forward and the backward solve

  const T* b;
  T* x;
  std::int64_t bStride, xStride;
  int count;  ///< of right-hand sides
  int width;  ///< of the work vectors, at least `count`

  T* forward;        ///< L^-1 b
  T* backward;       ///< the permuted solution
  T* contributions;  ///< for each update row, what it adds to the parent's right-hand side
  int* tickets;      ///< for each launch, the last task taken, which starts at -1

  Form form = Form::definite;
  const PivotMasks* masks = nullptr;

  TRIGON_HOST_DEVICE std::uint64_t signsOf(const SolveTask& task) const {
    return masks[task.front.firstColumn + task.block].negative;
  }
  /// With pivoting, what the backward solve takes for row `row` of a tile's forward result. For L L^T it then finds the
  /// conjugate of the solution.
  TRIGON_HOST_DEVICE T between(T y, std::uint64_t signs, int row) const {
    if (form == Form::symmetric) return conjugate(y);
    return (signs >> row & 1) != 0 ? -y : y;
  }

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

/// The back ends run one launch. Its `number` picks its ticket counter.
template <class T>
struct HostTasks {
  /// The calling thread calls `meanwhile`, if given, between its tasks.
  static void factor(const FactorPlan& plan, const BothSides<T>& arguments, Launch launch,
                     const std::function<void()>& meanwhile);
  static void solve(const FactorPlan& plan, const SolveArguments<T>& arguments, Launch launch);
};

template <class T>
struct GpuTasks {
  static void factor(const Executor& executor, const FactorPlan& plan, const BothSides<T>& arguments, Launch launch,
                     int number);
  static void solve(const Executor& executor, const FactorPlan& plan, const SolveArguments<T>& arguments, Launch launch,
                    int number);
};

}  // namespace Trigon::core
