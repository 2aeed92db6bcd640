// The kernel that runs whole CG iterations.
//
// With M = (I + U)^H D (I + U) and A = E^H + C + E for a block diagonal C, an iteration is two sweeps, and each takes
// the triangle of A that has its own pattern along:
//
//   backward   s = D^-1 y + beta s,   p = s - U p,   u = C p + E p,   p^H A p = Re p^H (C p + 2 E p)
//   forward    d += alpha p,   r -= alpha (u + E^H p),   y = r - U^H y,   rho = y^H D^-1 y
//
// So there is no separate product or vector update, and each index is read once.
#pragma once

#include <cooperative_groups.h>

#include "algebra/reduce.cuh"
#include "krylov/iteration.hpp"
#include "triangular/gather.cuh"

namespace Trigon::core {

// The last bit of a number tells a waiting row whether it is the new one, which saves clearing two vectors in each
// iteration. Changing that bit is a rounding error like any other.

template <class T>
__device__ __forceinline__ T tagged(T value, int tag) {
  if constexpr (isComplex<T>) {
    return {tagged(value.real(), tag), tagged(value.imag(), tag)};
  } else {
    using Bits = std::conditional_t<sizeof(T) == 4, int, long long>;
    return cuda::std::bit_cast<T>((cuda::std::bit_cast<Bits>(value) & ~Bits{1}) | tag);
  }
}

template <class T>
__device__ __forceinline__ bool hasTag(T value, int tag) {
  if constexpr (isComplex<T>) {
    return hasTag(value.real(), tag) && hasTag(value.imag(), tag);
  } else {
    using Bits = std::conditional_t<sizeof(T) == 4, int, long long>;
    return static_cast<int>(cuda::std::bit_cast<Bits>(value) & 1) == tag;
  }
}

/// Stores the tagged segment for rows that may be waiting, and returns it.
template <class T, int B>
__device__ __forceinline__ Segment<T, B> announce(const Segment<T, B>& segment, int tag, T* array, int row) {
  const auto result = Segment<T, B>::from([&](int i) { return tagged(segment.values[i], tag); });
#pragma unroll
  for (int i = 0; i < B; ++i) storeVisibly(array + row * B + i, result.values[i]);
  return result;
}

template <class T, int B>
__device__ __forceinline__ double realDot(const Segment<T, B>& x, const Segment<T, B>& y) {
  double sum = 0;
#pragma unroll
  for (int i = 0; i < B; ++i) sum += realDot(x.values[i], y.values[i]);
  return sum;
}

template <class T, class Stored>
struct FusedTriangle {
  TriangleView pattern;
  const T* matrix;
  const Stored* factor;
};

/// All vectors are in the schedule's numbering. u and y share an array, with the tags 0 and 1. The tag of p is the
/// parity of the iteration.
template <int B, class T, class Stored>
struct FusedJob {
  using Vector = Segment<T, B>;
  using Square = Block<T, B>;
  using Real = RealOf<T>;

  static constexpr int blockThreads = 512;
  static constexpr int blocksEach = B == 1 && sizeof(T) <= 8 ? 2 : 1;

  FusedTriangle<T, Stored> lower, upper;
  const T* matrixDiagonal;
  const T* inverseDiagonal;
  T *d, *r, *s, *p, *uy;
  double* partialSums;  ///< three for each block
  Recurrence* recurrence;
  IterationGoal goal;
  bool starting;  ///< r is new and the other vectors are zero
  int interleave;

  struct Entry {
    Square matrix;
    Block<Stored, B> factor;
    Vector p;
  };

  template <class Announce, class Body>
  __device__ __forceinline__ void sweep(const FusedTriangle<T, Stored>& triangle, const Announce& prefetchVectors,
                                        const Body& body) const {
    const int warp = interleave ? threadIdx.x / warpLanes * gridDim.x + blockIdx.x
                                : static_cast<int>(blockIdx.x * blockThreads + threadIdx.x) / warpLanes;
    const auto prefetchSlice = [&](const Slice& slice) {
      prefetchSlots<B>(triangle.matrix, slice);
      prefetchSlots<B>(triangle.factor, slice);
      if (triangle.pattern.prefetch == 2) return;
      prefetchRows<B * B>(inverseDiagonal, slice);
      prefetchRows<B>(uy, slice);
      prefetchVectors(slice);
    };
    forEachSlice(triangle.pattern, warp, static_cast<int>(gridDim.x) * (blockThreads / warpLanes), prefetchSlice, body);
  }

  /// Returns this thread's part of p^H A p.
  __device__ __forceinline__ Sums<1> backward(Real beta, int tag) const {
    Sums<1> sums{};
    const auto prefetchVectors = [&](const Slice& slice) {
      prefetchRows<B * B>(matrixDiagonal, slice);
      prefetchRows<B>(s, slice);
    };
    sweep(upper, prefetchVectors, [&](const SliceLane& part) {
      Vector y{}, sOld{};
      Square scale{}, diagonal{};
      if (part.leads) {
        y = Vector::at(uy, part.row);
        sOld = Vector::at(s, part.row);
        scale = Square::at(inverseDiagonal, part.row);
        if (B == 1) diagonal = Square::at(matrixDiagonal, part.row);
      }
      Vector sNew;
      if (B > 1) sNew = scale * y + sOld * beta;
      Vector byFactor{}, byMatrix{};
      gather<B>(
          upper.pattern, part, p, [&](T value) { return hasTag(value, tag); },
          [&](int slot, int) {
            return Entry{readSlot<B>(upper.matrix, slot), readSlot<B>(upper.factor, slot), {}};
          },
          [&](const Entry& entry, const Vector& pColumn) {
            byFactor.addProduct(entry.factor.template as<T>(), pColumn);
            byMatrix.addProduct(entry.matrix, pColumn);
          });
      if (B == 1) sNew = scale * y + sOld * beta;
      byFactor.sumOver(part.lanes);
      Vector pNew{};
      if (part.leads) {
        pNew = announce(sNew - byFactor, tag, p, part.row);
        if (B > 1) diagonal = Square::at(matrixDiagonal, part.row);
      }
      byMatrix.sumOver(part.lanes);
      if (!part.leads) return;
      const Vector u = announce(diagonal * pNew + byMatrix, 0, uy, part.row);
      sNew.storeAt(s, part.row);
      sums.values[0] += realDot(pNew, u + byMatrix);
    });
    return sums;
  }

  /// Returns this thread's parts of rho and of the residual's square.
  __device__ __forceinline__ Sums<2> forward(Real alpha) const {
    Sums<2> sums{};
    const auto prefetchVectors = [&](const Slice& slice) {
      prefetchRows<B>(r, slice);
      prefetchRows<B>(d, slice);
      prefetchRows<B>(p, slice);
    };
    sweep(lower, prefetchVectors, [&](const SliceLane& part) {
      Vector rNew{};
      Square scale{};
      if (part.leads) {
        rNew = Vector::at(r, part.row) - Vector::at(uy, part.row) * alpha;
        const Vector dNew = Vector::at(d, part.row) + Vector::at(p, part.row) * alpha;
        if (B == 1) scale = Square::at(inverseDiagonal, part.row);
        dNew.storeAt(d, part.row);
      }
      Vector byFactor{}, byMatrix{};
      gather<B>(
          lower.pattern, part, uy, [](T value) { return hasTag(value, 1); },
          [&](int slot, int column) {
            return Entry{readSlot<B>(lower.matrix, slot), readSlot<B>(lower.factor, slot), Vector::at(p, column)};
          },
          [&](const Entry& entry, const Vector& yColumn) {
            byFactor.addProduct(entry.factor.template as<T>(), yColumn);
            byMatrix.addProduct(entry.matrix, entry.p);
          });
      byFactor.sumOver(part.lanes);
      byMatrix.sumOver(part.lanes);
      if (!part.leads) return;
      rNew = rNew - byMatrix * alpha;
      const Vector y = announce(rNew - byFactor, 1, uy, part.row);
      rNew.storeAt(r, part.row);
      if (B > 1) scale = Square::at(inverseDiagonal, part.row);
      sums.values[0] += realDot(y, scale * y);
      sums.values[1] += realDot(rNew, rNew);
    });
    return sums;
  }
};

/// The sum over the grid, with the same bits in every thread. It also parts one sweep from the next.
template <int Count>
__device__ __forceinline__ Sums<Count> sumOverGrid(Sums<Count> sums, double* partialSums) {
  sums = sumOverBlock(sums);
  if (threadIdx.x == 0) sums.storeAt(partialSums, blockIdx.x);
  cooperative_groups::this_grid().sync();
  return sumPartials<Count>(partialSums);
}

template <class Job>
__global__ void __launch_bounds__(Job::blockThreads, Job::blocksEach) fusedKernel(const __grid_constant__ Job job) {
  using Real = typename Job::Real;
  bool starting = job.starting;
  Recurrence recurrence = starting ? Recurrence{} : *job.recurrence;
  if (!starting && recurrence.reached(job.goal)) return;
  do {
    Real alpha = 0;
    if (!starting) {
      const Sums<1> part = job.backward(static_cast<Real>(recurrence.beta), (recurrence.iterations + 1) % 2);
      const double curvature = sumOverGrid(part, job.partialSums).values[0];
      recurrence.fault = recurrence.judge(curvature);
      if (recurrence.fault != Recurrence::Fault::none) break;
      alpha = static_cast<Real>(recurrence.rho / curvature);
    }
    const Sums<2> sums = sumOverGrid(job.forward(alpha), job.partialSums + gridDim.x);
    if (starting) {
      recurrence = {sums.values[0], 0, sums.values[1]};
    } else {
      recurrence.advance(sums.values[0], sums.values[1]);
    }
    starting = false;
  } while (!recurrence.reached(job.goal));
  if (blockIdx.x == 0 && threadIdx.x == 0) *job.recurrence = recurrence;
}

}  // namespace Trigon::core
