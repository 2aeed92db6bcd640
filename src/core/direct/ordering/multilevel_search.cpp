#include "direct/ordering/multilevel_search.hpp"

#include <omp.h>

#include <algorithm>
#include <cmath>

#include "direct/ordering/subdomain.hpp"
#include "runtime/hash.hpp"
#include "runtime/tasks.hpp"

namespace Trigon::core {
namespace {

/// The coarse levels of a mesh are meshes. Where edges lead anywhere, they survive while the vertices dwindle.
bool lacksSmallSeparators(const Graph& graph, const std::vector<CoarseLevel>& levels) {
  return std::any_of(levels.begin(), levels.end(), [&](const CoarseLevel& level) {
    return level.graph.vertices() < graph.vertices() / tuning::expanderShrinkage &&
           level.graph.edges() > tuning::expanderEdgeShare * graph.edges() &&
           level.graph.edges() / level.graph.vertices() > tuning::expanderDegree;
  });
}

}  // namespace

MultilevelSearch::MultilevelSearch(const Graph& whole) : whole_(whole), workspaces_(omp_get_max_threads()) {}

SeparatorRefiner& MultilevelSearch::refiner() { return workspaces_[omp_get_thread_num()].refiner; }

bool MultilevelSearch::start(const PackedGraph& packed, Part& whole) {
  whole.coarse = coarsen(packed);
  return !lacksSmallSeparators(whole_, whole.coarse);
}

// Fewer and fewer trials stay in the race. The first separators decide most of the flops, so the effort falls with the
// part's size.
void MultilevelSearch::separate(Part& part) {
  const Hierarchy hierarchy{graphOf(part), part.coarse};
  const double effort = std::sqrt(part.share);
  const auto finalists = static_cast<std::size_t>(std::max(1.0, std::round(tuning::finalists * effort)));
  const float patience = std::max(tuning::leastPatience, tuning::mostPatience * static_cast<float>(std::sqrt(effort)));
  std::vector<Separation> trials(static_cast<std::size_t>(std::max(2.0, tuning::trials * effort)));
  const std::uint32_t seed = scramble(part.first) + part.original.size();
  for (int level = hierarchy.coarsest(); level >= 0; --level) {
    const Graph& graph = hierarchy.graph(level);
    forEachTask(part.share > tuning::parallelTrialShare, static_cast<int>(trials.size()), [&](int i) {
      trials[i] = level == hierarchy.coarsest()
                      ? growSeparation(graph, static_cast<int>(hashBelow(scramble(seed + i), graph.vertices())))
                      : projectSeparation(trials[i], part.coarse[level].image);
      refiner().refine(graph, trials[i], patience);
    });
    const std::size_t kept = std::max(finalists, trials.size() / 2);
    const auto cheaper = [](const Separation& a, const Separation& b) { return costOf(a.weight) < costOf(b.weight); };
    const auto alike = [&](const Separation& a, const Separation& b) { return !cheaper(a, b); };
    std::stable_sort(trials.begin(), trials.end(), cheaper);
    trials.erase(std::unique(trials.begin(), trials.end(), alike), trials.end());
    trials.resize(std::min(kept, trials.size()));
  }
  part.separation = std::move(trials.front());
}

void MultilevelSearch::descend(const Part& parent, const Buffer<int>& vertices, Part& side) {
  forEachTask(parent.share > tuning::parallelTrialShare, 2, [&](int job) {
    if (job == 0) side.graph = subgraph(graphOf(parent), vertices);
    if (job == 1) side.coarse = sublevels({graphOf(parent), parent.coarse}, vertices);
  });
}

void MultilevelSearch::prepare(Part& part) const {
  part.graph = subgraph(whole_, part.original);
  part.coarse = coarsen(pack(Executor::host(), part.graph));
}

void MultilevelSearch::refine(const Part& part, Separation& separation) {
  refiner().refine(graphOf(part), separation, tuning::leastPatience);
}

}  // namespace Trigon::core
