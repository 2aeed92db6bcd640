// Multilevel nested dissection.
#pragma once

#include "ordering/graph.hpp"

namespace Trigon::core {

/// The vertices in the order of their elimination, whatever the executor and the number of threads.
/// `graph` is the host's copy of `packed`.
Buffer<int> nestedDissection(const PackedGraph& packed, const Graph& graph);

}  // namespace Trigon::core
