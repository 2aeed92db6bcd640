#include "direct/inversion/selected_inverse.hpp"
#include "runtime/for_each.cuh"
#include "runtime/memory.hpp"

namespace Trigon::core {
namespace {

/// The forward solve has a task for each block row, which knows its children's rows.
Array<int> indicesInParents(const Executor& executor, const FactorPlan& plan) {
  Array<int> result(executor, plan.updateRows.size());
  int* indices = result.data();
  const SolveTask* tasks = plan.solveTasks.data();
  const ChildSegment* segments = plan.segments.data();
  forEach(
      executor, std::int64_t{plan.blockRows} * tileSize, TRIGON_LAMBDA(std::int64_t k) {
        const SolveTask& task = tasks[k / tileSize];
        const auto row = static_cast<int>(k % tileSize);
        const int index = InverseFront{0, 0, task.front.pivots}.indexOf(task.block * tileSize + row);
        for (int s = task.segmentBegin; s < task.segmentEnd; ++s) {
          if (segments[s].has(row)) indices[segments[s].source(row)] = index;
        }
      });
  return result;
}

/// Undoes the scaling, the permutation of the rows and the boundary rows' stand-ins. The inverse's rows go with the
/// matrix's columns.
template <class T>
struct Restore {
  const T* prepared;
  const int *preparedMirror, *sources;
  const int *columns, *mirror;
  const RealOf<T>*rowPowers, *columnPowers;
  const char* boundary;
  const T* given;
  T* inverse;

  TRIGON_HOST_DEVICE void operator()(int k) const {
    if (sources != nullptr && sources[k] < 0) return;
    const int target = sources != nullptr ? mirror[sources[k]] : k;
    const int i = columns[mirror[target]];
    const int j = columns[target];
    const T value = prepared[sources != nullptr ? preparedMirror[k] : k];
    inverse[target] = i == j && boundary != nullptr && boundary[i] != 0 ? T(1) / given[target]
                      : rowPowers != nullptr ? timesWide(value, double{columnPowers[i]} * rowPowers[j])
                                             : value;
  }
};

}  // namespace

template <class T>
Array<T> selectedInverse(FactorArrays<T>& factor, const InversePlan& plan, const PreparedMatrix<T>& matrix) {
  const Executor& executor = factor.executor();
  const Pattern& pattern = matrix.pattern();
  const int last = factor.sides() - 1;
  requireFreeMemory(executor, (factor.sides() * plan.workspace + pattern.entries()) * std::int64_t{sizeof(T)},
                    "The inversion");
  Array<T> prepared(executor, pattern.entries());
  Array<T> squares(executor, factor.sides() * plan.workspace);
  Array<int> counters(executor, factor.sides() * plan.counters + plan.launches.size());
  counters.fillBytes(0);
  const Array<int> indices = indicesInParents(executor, factor.plan());
  const InverseArguments<T> arguments{plan.fronts.data(),
                                      plan.tasks.data(),
                                      indices.data(),
                                      factor.plan().entryStart.data(),
                                      factor.plan().entries.data(),
                                      pattern.mirror.data(),
                                      factor.masks(),
                                      {factor.arena(0), factor.arena(1)},
                                      {squares.data(), squares.data() + last * plan.workspace},
                                      {counters.data(), counters.data() + last * plan.counters},
                                      prepared.data(),
                                      factor.form()};
  int* tickets = counters.data() + factor.sides() * plan.counters;
  for (const Launch& launch : plan.launches) {
    if (launch.begin == launch.end) continue;
    executor.onGpu() ? invertOnGpu(executor, arguments, launch, tickets++)
                     : invertOnHost(arguments, launch, factor.plan().factorSize);
  }
  if (matrix.powers(0) == nullptr && matrix.boundary() == nullptr) return prepared;

  const Pattern& given = matrix.given().pattern();
  Array<T> inverse(executor, given.entries());
  forEach(executor, pattern.entries(),
          Restore<T>{prepared.data(), pattern.mirror.data(),
                     matrix.permutation() != nullptr ? matrix.permutation()->sources() : nullptr, given.columns.data(),
                     given.mirror.data(), matrix.powers(0), matrix.powers(1),
                     matrix.boundary() != nullptr ? matrix.boundary()->marks() : nullptr, matrix.given().values(),
                     inverse.data()});
  return inverse;
}

template <class T>
void spreadOverSources(const InputPattern& input, const T* canonical, T* given) {
  const int* start = input.sourceStart.data();
  const int* sources = input.sources.data();
  forEach(
      *input.pattern.executor, input.pattern.entries(), TRIGON_LAMBDA(int k) {
        for (int s = start[k]; s < start[k + 1] && sources[s] >= 0; ++s) given[sources[s]] = canonical[k];
      });
}

#define INSTANTIATE(T)                                                                               \
  template Array<T> selectedInverse(FactorArrays<T>&, const InversePlan&, const PreparedMatrix<T>&); \
  template void spreadOverSources(const InputPattern&, const T*, T*);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
