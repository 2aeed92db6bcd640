// Levels: sets of nodes without links among them, which are eliminated one set after the other.
#pragma once

#include "iterative/triangular/block_pattern.hpp"

namespace Trigon::core {

struct Levels {
  Array<int> ofNode;
  int count = 0;
  int sweepDepth = 0;  ///< no less than the depth of the given order, and close to it
};

inline constexpr int mostCycleColors = 64;

/// The levels of the given order: each node is one above the highest of its earlier neighbours. Waits for the device.
Levels naturalLevels(const Executor& executor, const BlockPattern& pattern);

/// Colours that follow the levels of the given order and start again after `cycle` of them. About one link in `cycle`
/// changes direction, so IC0 loses far less than under a colouring with the fewest colours. A node whose earlier
/// neighbours hold the whole cycle takes a colour beyond it. Waits for the device.
Levels cyclicColors(const Executor& executor, const BlockPattern& pattern, int cycle);

/// Few colours, found in few rounds whatever the given order: nodes take the first free colour in an order of hashes.
/// Leaves sweepDepth 0. Waits for the device.
Levels scatteredColors(const Executor& executor, const BlockPattern& pattern);

}  // namespace Trigon::core
