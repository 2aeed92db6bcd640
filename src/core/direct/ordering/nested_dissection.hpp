// Multilevel nested dissection.
#pragma once

#include "direct/ordering/graph.hpp"

namespace Trigon::core {

/// The vertices in the order of their elimination, whatever the executor and the number of threads.
/// `graph` is the host's copy of `packed`. If `mayDecline`, the order is empty for a graph without small separators.
Buffer<int> nestedDissection(const PackedGraph& packed, const Graph& graph, bool mayDecline);

}  // namespace Trigon::core
