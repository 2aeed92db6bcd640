#include "Trigon/core/analysis.hpp"

#include <algorithm>

#include "runtime/profiling.hpp"
#include "solver/analyzed_pattern.hpp"
#include "solver/late_start.hpp"
#include "solver/single_factor.hpp"

namespace Trigon::core {
namespace {

/// A move would lose the near null space of a coarse level, and part ranks that have to agree.
bool shouldWaitForGpu(const Choice& choice, const PatternView& view, const Placement& placement) {
  const bool direct = choice.method.info.kind == SolverInfo::Kind::direct;
  return deviceForSize(choice.device, view, placement) == "auto" && memoryOfVectors(view, placement) == Memory::host &&
         !view.part && choice.method.coarse != CoarseUse::always && view.entries <= tuning::mostEntriesForLateStart &&
         hostHasTimeFor(direct ? 0 : secondsToIterate(view.rows, view.entries));
}

PatternView repeated(PatternView view, int copies) {
  if (copies <= 1) return view;
  view.rows *= copies;
  view.entries *= copies;
  return view;
}

}  // namespace

AnalyzedPattern::Arrays::Arrays(const Executor& executor, const PatternView& view, const Choice& choice, Usage usage)
    : statistics{
          choice.method.info.name, executor.memory(), {}, view.rows * usage.copies, view.entries * usage.copies} {
  const ProfilerRange range("Trigon analyze");
  input = readPattern(executor, view);
  usage.rowsWillMove = rowsWillMove = choice.method.takes(Form::general) &&
                                      !isSetTo(choice.options, triangleOption().name, true) && view.rows > 0 &&
                                      input.pattern.entries() - view.rows > 3 * view.entries / 2;
  if (asksForSingleFactor(choice.options)) usage.scalarBytes = sizeof(float);
  if (const auto rows = choice.options.find(schurRowsKey);
      rows != choice.options.end() && !std::get<std::vector<int>>(rows->second).empty()) {
    partition.emplace(input.pattern, std::get<std::vector<int>>(rows->second));
    usage.rowsWillMove = rowsWillMove = false;
  }
  if (view.rows > 0 && choice.method.plan != nullptr)
    plan = choice.method.plan((partition ? partition->interior : input).pattern, choice.options, usage, statistics);
  if (usage.copies > 1 && view.rows > 0) repeatPattern(input, usage.copies);
}

AnalyzedPattern::AnalyzedPattern(const Choice& choice, const PatternView& view, Placement placement, int scalarBytes,
                                 bool ownVectors, int copies)
    : choice(choice),
      vectors(ownVectors ? Memory::device : memoryOfVectors(view, placement)),
      part(view.part),
      waitsForGpu(copies == 0 && shouldWaitForGpu(choice, view, placement)),
      arrays(waitsForGpu ? "host" : deviceForSize(choice.device, repeated(view, copies), placement), placement, view,
             choice, Usage{scalarBytes, vectors, false, std::max(copies, 1)}) {
  const WorkScope scope(arrays.executor());
  arrays.executor().finish();
}

Analysis::Analysis(std::string_view name, const PatternView& pattern, const Options& options, Placement placement)
    : shared_(std::make_shared<AnalyzedPattern>(Choice(requireFactorization(name), options), pattern, placement,
                                                sizeof(float))) {}

const Statistics& Analysis::statistics() const { return shared_->arrays->statistics; }

std::vector<int> Analysis::permutation() const {
  const auto& arrays = shared_->arrays;
  const WorkScope scope(arrays.executor());
  return arrays->plan ? arrays->plan->permutation() : std::vector<int>();
}

std::int64_t Analysis::bytes() const {
  const auto& arrays = shared_->arrays;
  return arrays->input.bytes() + (arrays->partition ? arrays->partition->interior.bytes() : 0) +
         (arrays->plan ? arrays->plan->bytes() : 0);
}

bool Analysis::matches(std::string_view name, const PatternView& pattern, const Options& options,
                       Placement placement) const {
  const AnalyzedPattern& own = *shared_;
  const Choice choice(requireFactorization(name), options);
  if (&choice.method != &own.choice.method || choice.options != own.choice.options ||
      pattern.rows != statistics().rows || pattern.entries != statistics().entries || pattern.part != own.part ||
      memoryOfVectors(pattern, placement) != own.vectors) {
    return false;
  }
  const Executor executor(
      shouldWaitForGpu(choice, pattern, placement) ? "host" : deviceForSize(choice.device, pattern, placement),
      placement);
  const Executor& ours = own.arrays.executor();
  if (executor.name() != ours.name() || placement.allocator != ours.placement().allocator) return false;
  const WorkScope scope(executor);
  FirstFault fault(executor);
  PatternComparison comparison;
  comparison.start(own.arrays->input.lendTo(executor), pattern, fault.reporter());
  return !fault.take();
}

Analysis AnalysisCache::get(std::string_view name, const PatternView& pattern, const Options& options,
                            Placement placement) {
  // Other threads do not wait for a comparison or an analysis.
  std::unique_lock lock(mutex_);
  const std::list<Analysis> candidates = kept_;
  lock.unlock();
  const auto found = std::find_if(candidates.begin(), candidates.end(),
                                  [&](const Analysis& old) { return old.matches(name, pattern, options, placement); });
  if (found == candidates.end()) ++misses_;
  Analysis analysis = found != candidates.end() ? *found : Analysis(name, pattern, options, placement);
  if (analysis.bytes() > mostBytes_) return analysis;

  constexpr int mostKept = 16;  // each is compared with the next pattern of its size
  lock.lock();
  kept_.remove_if([&](const Analysis& old) { return &old.statistics() == &analysis.statistics(); });
  kept_.push_front(analysis);
  std::int64_t bytes = 0;
  int count = 0;
  const auto beyond = [&](const Analysis& old) { return (bytes += old.bytes()) > mostBytes_ || ++count > mostKept; };
  kept_.erase(std::find_if(kept_.begin(), kept_.end(), beyond), kept_.end());
  return analysis;
}

void AnalysisCache::clear() {
  const std::lock_guard lock(mutex_);
  kept_.clear();
}

}  // namespace Trigon::core
