// The order of the tasks. Every task comes after all that it waits for, so workers that take tasks in this order
// cannot deadlock, however few of them run at once.
#pragma once

#include <cstdint>
#include <vector>

#include "direct/plan/phases.hpp"

namespace Trigon::core {

struct FactorSchedule {
  std::vector<TileTask> tasks;
  std::vector<Phase> phases;
  std::int64_t arenaSize = 0, workspace = 0;  ///< as in ArenaPlan
};

struct SolveSchedule {
  std::vector<SolveTask> tasks;
  std::vector<Launch> launches;
};

/// Also places each front in the arena, as planArena() does.
FactorSchedule scheduleFactorization(std::vector<Front>& fronts, const std::vector<int>& parent, const Machine& machine,
                                     bool withRoots = true);

SolveSchedule scheduleSolve(const std::vector<Front>& fronts, const std::vector<int>& parent,
                            const std::vector<int>& segmentStart, const Machine& machine);

/// The launches of the forward or the backward solve. There is one forward task for each block row.
std::vector<Launch> halfOf(const std::vector<Launch>& launches, int blockRows, bool backward);

}  // namespace Trigon::core
