// The solve on the GPU: teams of warps take the tasks of the forward and the backward solve by ticket.
#include "direct/solve/solve_block.cuh"
#include "direct/solve/solve_single.cuh"
#include "runtime/cuda_check.hpp"

namespace Trigon::core {
namespace {

template <class Team>
constexpr int teamsPerBlock = Team::blockWarps / Team::warps;

template <class Team, class T>
__global__ void __launch_bounds__(Team::blockWarps* warpLanes, Team::residentBlocks)
    solveTasks(const __grid_constant__ SolveArguments<T> a, const SolveTask* tasks, int count, int* tickets) {
  constexpr int teams = teamsPerBlock<Team>;
  constexpr int words = sizeof(SolveTask) / sizeof(int4);
  static_assert(teams * words <= warpLanes);
  __shared__ SolveTask taken[teams];
  __shared__ int firstTask;
  if (threadIdx.x < warpLanes) {
    const int first = teams * __shfl_sync(wholeWarp, threadIdx.x == 0 ? atomicAdd(tickets, 1) + 1 : 0, 0);
    if (threadIdx.x == 0) firstTask = first;
    if (static_cast<int>(threadIdx.x) < words * min(teams, count - first)) {
      reinterpret_cast<int4*>(taken)[threadIdx.x] = reinterpret_cast<const int4*>(tasks + first)[threadIdx.x];
    }
  }
  __syncthreads();
  const int team = teams == 1 ? 0 : threadIdx.x / (Team::warps * warpLanes);
  if (firstTask + team >= count) return;
  Team solver(a, taken[team], reinterpret_cast<typename Team::Shared*>(dynamicShared())[team]);
  taken[team].backward != 0 ? solver.backward() : solver.forward();
}

template <class Team, class T>
void launch(const Executor& executor, const FactorPlan& plan, const SolveArguments<T>& arguments, int begin, int end,
            int* tickets) {
  constexpr int sharedBytes = teamsPerBlock<Team> * sizeof(typename Team::Shared);
  constexpr int grantedUnasked = 47 * 1024;  // 48 KiB, less the kernel's static shared memory
  if (sharedBytes > grantedUnasked) {
    check(cudaFuncSetAttribute(solveTasks<Team, T>, cudaFuncAttributeMaxDynamicSharedMemorySize, sharedBytes),
          "preparing the solve");
  }
  const int blocks = ceilDiv(end - begin, teamsPerBlock<Team>);
  solveTasks<Team><<<blocks, Team::blockWarps * warpLanes, sharedBytes, executor.stream()>>>(
      arguments, plan.solveTasks.data() + begin, end - begin, tickets);
  checkLaunch("launching the solve");
}

template <class T, bool pivoted>
auto launcherFor(int width, bool light) {
  if (width > 1)
    return width == 8 ? launch<BlockSolve<T, 8, pivoted>, T> : launch<BlockSolve<T, solveWidth<T>, pivoted>, T>;
  return light ? launch<SingleSolve<T, 1, pivoted>, T> : launch<SingleSolve<T, 8, pivoted>, T>;
}

}  // namespace

template <class T>
void GpuTasks<T>::solve(const Executor& executor, const FactorPlan& plan, const SolveArguments<T>& arguments,
                        Launch launch, int number) {
  const auto choose = arguments.form == Form::definite ? launcherFor<T, false> : launcherFor<T, true>;
  choose(arguments.width, launch.light)(executor, plan, arguments, launch.begin, launch.end,
                                        arguments.tickets + number);
}

#define INSTANTIATE(T) \
  template void GpuTasks<T>::solve(const Executor&, const FactorPlan&, const SolveArguments<T>&, Launch, int);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
