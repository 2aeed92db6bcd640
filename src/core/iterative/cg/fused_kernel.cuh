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
#include "gpu/waiting.cuh"
#include "iterative/cg/iteration.hpp"
#include "iterative/triangular/gather.cuh"

namespace Trigon::core {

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

/// All vectors are in the schedule's numbering. u and y share an array, with the tags 0 and 1. The tag of p is the
/// parity of the iteration.
template <int B, class T, class Stored>
struct FusedJob {
  using Vector = Segment<T, B>;
  using Square = Block<T, B>;
  using Real = RealOf<T>;
  using Triangle = StreamedTriangle<B, Stored, T>;

  /// As many as leave each the registers that it needs.
  static constexpr int mostThreads = B == 1 && sizeof(T) <= 8 ? 768 : 512;

  Triangle lower, upper;
  const T* matrixDiagonal;
  const T* inverseDiagonal;
  T *d, *r, *s, *p, *uy;
  double* partialSums;  ///< three for each block
  Recurrence* recurrence;
  IterationGoal goal;
  bool starting;  ///< r is new and the other vectors are zero

  template <class Body>
  __device__ __forceinline__ void sweep(const Triangle& triangle, const Body& body) const {
    const int warp = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x) / warpLanes;
    triangle.forEachSlice(warp, static_cast<int>(gridDim.x * blockDim.x) / warpLanes, body);
  }

  // Both sweeps read a row's own values before the gather and use them after it, so that the latencies overlap.

  /// Returns this thread's part of p^H A p.
  __device__ __forceinline__ Sums<1> backward(Real beta, int tag) const {
    Sums<1> sums{};
    sweep(upper, [&](const typename Triangle::Part& part) {
      Vector y{}, sOld{};
      Square scale{}, diagonal{};
      if (part.leads) {
        y = Vector::at(uy, part.row);
        sOld = Vector::at(s, part.row);
        scale = Square::at(inverseDiagonal, part.row);
        diagonal = Square::at(matrixDiagonal, part.row);
      }
      Vector byFactor{}, byMatrix{};
      upper.gather(
          part, Unknowns<T, B>{p}, [&](T value) { return hasTag(value, tag); }, [](int) { return 0; },
          [&](const typename Triangle::Slot& slot, const Vector& pColumn, int) {
            byFactor.addProduct(slot.factor().template as<T>(), pColumn);
            byMatrix.addProduct(slot.matrix(), pColumn);
          });
      const Vector sNew = scale * y + sOld * beta;
      byFactor.sumOver(part.lanes);
      const Vector pNew = part.leads ? announce(sNew - byFactor, tag, p, part.row) : Vector{};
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
    sweep(lower, [&](const typename Triangle::Part& part) {
      Vector rOld{}, u{}, dOld{}, pOwn{};
      Square scale{};
      if (part.leads) {
        rOld = Vector::at(r, part.row);
        u = Vector::at(uy, part.row);
        dOld = Vector::at(d, part.row);
        pOwn = Vector::at(p, part.row);
        scale = Square::at(inverseDiagonal, part.row);
      }
      Vector byFactor{}, byMatrix{};
      lower.gather(
          part, Unknowns<T, B>{uy}, [](T value) { return hasTag(value, 1); },
          [&](int column) { return Vector::at(p, column); },
          [&](const typename Triangle::Slot& slot, const Vector& yColumn, const Vector& pColumn) {
            byFactor.addProduct(slot.factor().template as<T>(), yColumn);
            byMatrix.addProduct(slot.matrix(), pColumn);
          });
      // y is on the critical path and needs only one sum over the lanes; r follows from a second.
      byFactor = byFactor + byMatrix * alpha;
      byFactor.sumOver(part.lanes);
      rOld = rOld - u * alpha;
      const Vector y = part.leads ? announce(rOld - byFactor, 1, uy, part.row) : Vector{};
      byMatrix.sumOver(part.lanes);
      if (!part.leads) return;
      const Vector rNew = rOld - byMatrix * alpha;
      rNew.storeAt(r, part.row);
      (dOld + pOwn * alpha).storeAt(d, part.row);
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
__global__ void __launch_bounds__(Job::mostThreads, 1) fusedKernel(const __grid_constant__ Job job) {
  using Real = typename Job::Real;
  // In shared memory, to leave the registers to the sweeps. The barriers of each sum part its reads from its writes.
  __shared__ alignas(Recurrence) char storage[sizeof(Recurrence)];
  auto& recurrence = reinterpret_cast<Recurrence&>(storage);
  const auto update = [&](const auto& change) {
    if (threadIdx.x == 0) change();
    __syncthreads();
  };
  update([&] { recurrence = job.starting ? Recurrence{} : *job.recurrence; });
  for (bool starting = job.starting; starting || !recurrence.reached(job.goal); starting = false) {
    Real alpha = 0;
    if (!starting) {
      const Sums<1> part = job.backward(static_cast<Real>(recurrence.beta), ~recurrence.iterations & 1);
      const double curvature = sumOverGrid(part, job.partialSums).values[0];
      if (recurrence.judge(curvature) != Recurrence::Fault::none) {
        update([&] { recurrence.fault = recurrence.judge(curvature); });
        break;
      }
      alpha = static_cast<Real>(recurrence.rho / curvature);
    }
    const Sums<2> sums = sumOverGrid(job.forward(alpha), job.partialSums + gridDim.x);
    update([&] {
      if (starting) {
        recurrence = {sums.values[0], 0, sums.values[1]};
      } else {
        recurrence.advance(sums.values[0], sums.values[1]);
      }
    });
  }
  if (blockIdx.x == 0 && threadIdx.x == 0) *job.recurrence = recurrence;
}

}  // namespace Trigon::core
