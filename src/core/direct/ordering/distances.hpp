// Breadth-first search from several vertices at once.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "direct/ordering/graph.hpp"

namespace Trigon::core {

/// For each vertex, the number of edges between it and a source, or `farthest` if that is less.
using Distances = Buffer<std::uint16_t>;
inline constexpr int farthest = std::numeric_limits<std::uint16_t>::max();

/// `graph` is the host's copy of `packed`. Large graphs are searched on the GPU if that is where `packed` lies.
std::vector<Distances> distancesFrom(const PackedGraph& packed, const Graph& graph, const std::vector<int>& sources);

}  // namespace Trigon::core
