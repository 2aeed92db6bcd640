// The solve on the GPU: teams of warps take the tasks of the forward and the backward solve by ticket.
#include "cholesky/solve_team.cuh"
#include "device/cuda_check.hpp"

namespace Trigon::core {
namespace {

constexpr int blockWarps = 4;

/// The registers that a slice and the sums need decide how many blocks fit on a multiprocessor.
template <class T, int width>
constexpr int residentBlocks = sizeof(T) == 16  ? 2
                               : sizeof(T) == 4 ? 4
                               : width == 16    ? 2
                                                : 3;

template <class T, int warps, int width>
__global__ void __launch_bounds__(blockWarps* warpLanes, residentBlocks<T, width>)
    solveTasks(const __grid_constant__ SolveArguments<T> a, const SolveTask* tasks, int count, int* tickets) {
  using Team = SolveTeam<T, warps, width>;
  constexpr int teams = blockWarps / warps;
  constexpr int words = sizeof(SolveTask) / sizeof(int4);
  __shared__ alignas(16) RealOf<T> sums[teams][Team::sharedScalars * (isComplex<T> ? 2 : 1)];
  __shared__ SolveTask taken[teams];
  __shared__ int firstTask;
  if (threadIdx.x < warpLanes) {
    const int first = teams * __shfl_sync(allLanes, threadIdx.x == 0 ? atomicAdd(tickets, 1) + 1 : 0, 0);
    if (threadIdx.x == 0) firstTask = first;
    if (threadIdx.x < words * min(teams, count - first)) {
      reinterpret_cast<int4*>(taken)[threadIdx.x] = reinterpret_cast<const int4*>(tasks + first)[threadIdx.x];
    }
  }
  __syncthreads();
  const int team = threadIdx.x / (warps * warpLanes);
  if (teams > 1 && firstTask + team >= count) return;
  const SolveTask task = taken[team];
  Team solver(a, task, reinterpret_cast<T*>(sums[team]));
  task.backward != 0 ? solver.backward() : solver.forward();
}

template <class T, int warps, int width>
void launch(const CholeskyPlan& plan, const SolveArguments<T>& arguments, std::size_t number) {
  const Launch& range = plan.solveLaunches[number];
  const int count = range.end - range.begin;
  solveTasks<T, warps, width>
      <<<ceilDiv(count, blockWarps / warps), blockWarps * warpLanes, 0, plan.executor->stream()>>>(
          arguments, plan.solveTasks.data() + range.begin, count, arguments.tickets + number);
  checkLaunch("launching the solve");
}

template <class T, int width>
void launchAll(const CholeskyPlan& plan, const SolveArguments<T>& arguments) {
  for (std::size_t number = 0; number < plan.solveLaunches.size(); ++number) {
    (plan.solveLaunches[number].upper ? launch<T, blockWarps, width> : launch<T, 1, width>)(plan, arguments, number);
  }
}

}  // namespace

template <class T>
void GpuCholesky<T>::solve(const CholeskyPlan& plan, const SolveArguments<T>& arguments) {
  (arguments.count == 1 ? launchAll<T, 1> : launchAll<T, solveWidth<T>>)(plan, arguments);
}

#define INSTANTIATE(T) template void GpuCholesky<T>::solve(const CholeskyPlan&, const SolveArguments<T>&);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
