// Which ranks work on which fronts.
//
// Subtrees go to single ranks. Above them, each front has a group of ranks, which its children divide among them.
#pragma once

#include <vector>

#include "direct/plan/front.hpp"
#include "runtime/memory.hpp"

namespace Trigon::core {

/// What there is to work with. Sizes are in scalars of one side.
struct Resources {
  Machine machine;
  int ranks = 1;
  std::int64_t window = unlimitedBytes;  ///< that every rank's arena may have
  std::int64_t matrixSize = 0;           ///< that rank 0 holds besides
  int scalarBytes = sizeof(double);      ///< of all sides together
  double weight = 1;  ///< the time of an operation, over that of a real one on one side and one thread

  double secondsFor(double flops, double entries) const {
    return weight * (flops * machine.secondsPerFlop + entries * machine.secondsPerEntry);
  }
  double secondsFor(const Front& front) const {
    return secondsFor(front.flops(), 0.5 * front.size * front.size + tileArea / 4.0);
  }
  double secondsFor(const std::vector<Front>& fronts) const;
};

/// Consecutive fronts for one rank, or one front that is dealt over a group in bands of columns.
struct Portion {
  int firstFront, endFront;
  int firstRank = 0, ranks = 1;
  int band = 0;  ///< the columns in one, or 0 if the fronts stay whole
  bool top = false;
  double seconds = 0;
  std::int64_t size = 0;  ///< of all that whole fronts read and write
};

/// In the order in which they run. No subtree takes more than `mostSeconds`.
std::vector<Portion> dealOut(const std::vector<Front>& fronts, const std::vector<int>& parent,
                             const Resources& resources, double mostSeconds);

}  // namespace Trigon::core
