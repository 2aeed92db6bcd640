#include "direct/ordering/grid_search.hpp"

#include <cmath>
#include <limits>
#include <utility>

#include "direct/ordering/level_sets.hpp"
#include "direct/ordering/multilevel_search.hpp"

namespace Trigon::core {
namespace {

/// A part's budget is above zero if a level set made it. Up to that cost another is taken unchallenged, and the part
/// needs no graph of its own. separate() replaces the budget by that of the sides.
class GridSearch final : public SeparatorSearch {
 public:
  GridSearch(LevelSets levelSets, const Graph& graph) : levelSets_(std::move(levelSets)), multilevel_(graph) {}

  bool start(const PackedGraph& packed, Part& whole) override {
    if (!levelSets_.box()) return multilevel_.start(packed, whole);
    whole.budget = std::numeric_limits<float>::max();
    return true;
  }

  void separate(Part& part) override {
    Separation levelSet = levelSets_.best(part.original);
    const float cost = costOf(levelSet.weight);
    const float nextBudget = levelSets_.box() ? part.budget : tuning::levelSetGrowth * cost;
    if (cost <= part.budget) {
      part.separation = std::move(levelSet);
      part.budget = nextBudget;
      return;
    }
    if (std::exchange(part.budget, 0) > 0) multilevel_.prepare(part);
    multilevel_.separate(part);
    const float rival = costOf(part.separation.weight);
    if (cost > tuning::hopelessLevelSet * rival || std::isinf(cost)) return;
    multilevel_.refine(part, levelSet);
    const float refined = costOf(levelSet.weight);
    if (refined < tuning::levelSetBonus * rival) part.separation = std::move(levelSet);
    const bool unbeaten = cost < tuning::levelSetBonus * std::min(rival, refined);
    if (unbeaten && part.share < tuning::unchallengedShare) part.budget = nextBudget;
  }

  void descend(const Part& parent, const Buffer<int>& vertices, Part& side) override {
    side.budget = parent.budget;
    if (side.budget == 0) multilevel_.descend(parent, vertices, side);
  }

 private:
  LevelSets levelSets_;
  MultilevelSearch multilevel_;
};

}  // namespace

std::unique_ptr<SeparatorSearch> makeGridSearch(const PackedGraph& packed, const Graph& graph) {
  LevelSets levelSets(packed, graph);
  return levelSets.empty() ? nullptr : std::make_unique<GridSearch>(std::move(levelSets), graph);
}

}  // namespace Trigon::core
