// The kernel that runs whole CG iterations.
//
// With M = (I + U)^H D (I + U) and A = E^H + C + E for a block diagonal C, an iteration is two sweeps, and each takes
// the triangle of A that has its own pattern along:
//
//   backward   s = D^-1 y + beta s,   p = s + q - U (p - q),   u = C p + E p,   p^H A p = Re p^H (C p + 2 E p)
//   forward    d += alpha p,   r -= alpha (u + E^H p),   y = r - U^H y,   rho = y^H D^-1 y
//
// So there is no separate product or vector update, and each index is read once. q is the part of p that comes from a
// coarse level, if there is one.
#pragma once

#include <cooperative_groups.h>

#include "algebra/reduce.cuh"
#include "gpu/waiting.cuh"
#include "iterative/cg/iteration.hpp"
#include "iterative/triangular/gather.cuh"

namespace Trigon::core {

/// What one launch runs. A coarse level needs a stop after each iteration, and other ranks one after each sweep.
enum class Stretch { toGoal, iteration, backward, forward };

/// The columns that go through the sweeps together.
template <class T>
inline constexpr int fusedColumns = sizeof(T) == 16 ? 2 : 4;

/// Places among the totals, for what a launch leaves unfinished and for what it takes up.
struct FusedTotal {
  static constexpr int sums = 0;  ///< rho and the residual's square, for each column
  static constexpr int curvature = 8;
  static constexpr int ownSums = 9;
  static constexpr int ownCurvature = 17;
};

/// The recurrences of some columns, and their goals.
template <int W>
struct Goals {
  IterationGoal of[W];

  TRIGON_HOST_DEVICE bool reached(const Recurrence* recurrences) const {
    bool all = true;
    for (int c = 0; c < W; ++c) {
      if (recurrences[c].fault != Recurrence::Fault::none) return true;
      all &= recurrences[c].reached(of[c]);
    }
    return all;
  }

  /// Takes up rho and the residual's square of each column.
  TRIGON_HOST_DEVICE void advance(Recurrence* recurrences, const double* sums, bool starting) const {
    if (!starting && reached(recurrences)) return;
#pragma unroll
    for (int c = 0; c < W; ++c) {
      if (starting) {
        recurrences[c] = {sums[2 * c], 0, sums[2 * c + 1]};
      } else if (!recurrences[c].reached(of[c])) {
        recurrences[c].advance(sums[2 * c], sums[2 * c + 1]);
      }
    }
  }

  TRIGON_HOST_DEVICE double beta(const Recurrence* recurrences, int c) const {
    return recurrences[c].reached(of[c]) ? 0 : recurrences[c].beta;
  }
};

/// All vectors are in the schedule's numbering, with W columns side by side. u and y share an array, with the tags 0
/// and 1. The tag of p is the parity of the iteration.
template <int B, int W, class T, class Stored>
struct FusedJob {
  using Real = RealOf<T>;
  using Vector = Block<T, B, W>;
  using Square = Block<T, B>;
  using Factors = Block<Real, 1, W>;
  using Triangle = StreamedTriangle<B, Stored, T>;
  static constexpr int columns = W;

  /// As many as leave each the registers that it needs.
  static constexpr int mostThreads = W > 1 ? (B == 1 ? 384 : 256) : B == 1 && sizeof(T) <= 8 ? 768 : 512;

  Triangle lower, upper;
  const T* matrixDiagonal;
  const T* inverseDiagonal;
  Unknowns<T, B, W> d, r, s, p, uy, q;  ///< q may be null
  double* partialSums;                  ///< three for each block and column
  double* totals;
  Recurrence* recurrences;
  Goals<W> goals;
  Stretch stretch;
  bool starting;  ///< r is new and the other vectors are zero

  template <class Body>
  __device__ __forceinline__ void sweep(const Triangle& triangle, const Body& body) const {
    const int warp = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x) / warpLanes;
    triangle.forEachSlice(warp, static_cast<int>(gridDim.x * blockDim.x) / warpLanes, body);
  }

  static __device__ __forceinline__ Vector times(const Vector& x, const Factors& factors) {
    return Vector::from([&](int k) { return x.values[k] * factors.values[k % W]; });
  }

  /// Stores the tagged values for rows that may be waiting, and returns them.
  static __device__ __forceinline__ Vector announce(const Vector& x, int tag, const Unknowns<T, B, W>& to, int row) {
    const auto result = Vector::from([&](int k) { return tagged(x.values[k], tag); });
    to.storeVisibly(row, result);
    return result;
  }

  /// Adds the real part of each column's x^H y to one of its Count / W sums.
  template <int Count>
  static __device__ __forceinline__ void addDots(Sums<Count>& sums, int which, const Vector& x, const Vector& y) {
#pragma unroll
    for (int k = 0; k < B * W; ++k) sums.values[k % W * (Count / W) + which] += realDot(x.values[k], y.values[k]);
  }

  __device__ __forceinline__ Vector coarsePart(int row) const { return q.data != nullptr ? q.load(row) : Vector{}; }

  // Both sweeps read a row's own values before the gather and use them after it, so that the latencies overlap.

  /// Returns this thread's part of p^H A p.
  __device__ __forceinline__ Sums<W> backward(const Factors& beta, int tag) const {
    Sums<W> sums{};
    sweep(upper, [&](const typename Triangle::Part& part) {
      Vector y{}, sOld{}, qOwn{};
      Square scale{}, diagonal{};
      if (part.leads) {
        y = uy.load(part.row);
        sOld = s.load(part.row);
        qOwn = coarsePart(part.row);
        scale = Square::at(inverseDiagonal, part.row);
        if (B == 1) diagonal = Square::at(matrixDiagonal, part.row);
      }
      Vector byFactor{}, byMatrix{};
      upper.gather(
          part, p, [&](T value) { return hasTag(value, tag); }, [&](int column) { return coarsePart(column); },
          [&](const typename Triangle::Slot& slot, const Vector& pColumn, const Vector& qColumn) {
            byFactor.addProduct(slot.factor().template as<T>(), pColumn - qColumn);
            byMatrix.addProduct(slot.matrix(), pColumn);
          });
      const Vector sNew = scale * y + times(sOld, beta);
      // A whole block has no registers to wait in through the gather.
      if (B > 1 && part.leads) diagonal = Square::at(matrixDiagonal, part.row);
      byFactor.sumOver(part.lanes);
      const Vector pNew = part.leads ? announce(sNew + qOwn - byFactor, tag, p, part.row) : Vector{};
      byMatrix.sumOver(part.lanes);
      if (!part.leads) return;
      const Vector u = announce(diagonal * pNew + byMatrix, 0, uy, part.row);
      s.store(part.row, sNew);
      addDots(sums, 0, pNew, u + byMatrix);
    });
    return sums;
  }

  /// Returns this thread's parts of rho and of the residual's square.
  __device__ __forceinline__ Sums<2 * W> forward(const Factors& alpha) const {
    Sums<2 * W> sums{};
    sweep(lower, [&](const typename Triangle::Part& part) {
      Vector rOld{}, u{}, dOld{}, pOwn{};
      Square scale{};
      if (part.leads) {
        rOld = r.load(part.row);
        u = uy.load(part.row);
        dOld = d.load(part.row);
        pOwn = p.load(part.row);
        scale = Square::at(inverseDiagonal, part.row);
      }
      Vector byFactor{}, byMatrix{};
      lower.gather(
          part, uy, [](T value) { return hasTag(value, 1); }, [&](int column) { return p.load(column); },
          [&](const typename Triangle::Slot& slot, const Vector& yColumn, const Vector& pColumn) {
            byFactor.addProduct(slot.factor().template as<T>(), yColumn);
            byMatrix.addProduct(slot.matrix(), pColumn);
          });
      // y is on the critical path and needs only one sum over the lanes; r follows from a second.
      byFactor = byFactor + times(byMatrix, alpha);
      byFactor.sumOver(part.lanes);
      rOld = rOld - times(u, alpha);
      const Vector y = part.leads ? announce(rOld - byFactor, 1, uy, part.row) : Vector{};
      byMatrix.sumOver(part.lanes);
      if (!part.leads) return;
      const Vector rNew = rOld - times(byMatrix, alpha);
      r.store(part.row, rNew);
      d.store(part.row, dOld + times(pOwn, alpha));
      addDots(sums, 0, y, scale * y);
      addDots(sums, 1, rNew, rNew);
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
  using Factors = typename Job::Factors;
  constexpr int W = Job::columns;
  // In shared memory, to leave the registers to the sweeps. The barriers of each sum part its reads from its writes.
  __shared__ alignas(Recurrence) char storage[W * sizeof(Recurrence)];
  auto* recurrences = reinterpret_cast<Recurrence*>(storage);
  const auto update = [&](const auto& change) {
    if (threadIdx.x == 0) change();
    __syncthreads();
  };
  const auto leave = [&](const auto& sums, int place) {
    if (blockIdx.x == 0 && threadIdx.x == 0) sums.storeAt(job.totals + place, 0);
  };
  update([&] {
    for (int c = 0; c < W; ++c) recurrences[c] = job.starting ? Recurrence{} : job.recurrences[c];
  });
  if (!job.starting && job.goals.reached(recurrences)) return;
  for (bool starting = job.starting; starting || !job.goals.reached(recurrences); starting = false) {
    Factors alpha{};
    if (!starting) {
      int done = 0;
      for (int c = 0; c < W; ++c) done = max(done, recurrences[c].iterations);
      const Factors beta = Factors::from([&](int c) { return job.goals.beta(recurrences, c); });
      const Sums<W> curvature = job.stretch == Stretch::forward
                                    ? Sums<W>::at(job.totals + FusedTotal::curvature, 0)
                                    : sumOverGrid(job.backward(beta, ~done & 1), job.partialSums);
      if (job.stretch == Stretch::backward) return leave(curvature, FusedTotal::ownCurvature);
      const auto live = [&](int c) { return !recurrences[c].reached(job.goals.of[c]); };
      const auto fault = [&](int c) {
        return live(c) ? recurrences[c].judge(curvature.values[c]) : Recurrence::Fault::none;
      };
      bool failed = false;
#pragma unroll
      for (int c = 0; c < W; ++c) failed |= fault(c) != Recurrence::Fault::none;
      if (failed) {
        __syncthreads();
        update([&] {
#pragma unroll
          for (int c = 0; c < W; ++c) recurrences[c].fault = fault(c);
        });
        break;
      }
      alpha = Factors::from([&](int c) { return live(c) ? recurrences[c].rho / curvature.values[c] : 0; });
    }
    const Sums<2 * W> sums = sumOverGrid(job.forward(alpha), job.partialSums + W * gridDim.x);
    if (job.stretch != Stretch::toGoal) return leave(sums, FusedTotal::ownSums);
    update([&] { job.goals.advance(recurrences, sums.values, starting); });
  }
  if (blockIdx.x == 0 && threadIdx.x < W) job.recurrences[threadIdx.x] = recurrences[threadIdx.x];
}

}  // namespace Trigon::core
