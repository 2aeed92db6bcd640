// Separators for stencil grids, where level sets compete with those of the multilevel search.
#pragma once

#include <memory>

#include "direct/ordering/separator_search.hpp"

namespace Trigon::core {

/// Null unless the graph looks like a grid. `graph` is the host's copy of `packed`.
std::unique_ptr<SeparatorSearch> makeGridSearch(const PackedGraph& packed, const Graph& graph);

}  // namespace Trigon::core
