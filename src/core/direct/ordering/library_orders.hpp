// The orders that other libraries compute.
#pragma once

#include "direct/ordering/graph.hpp"

namespace Trigon::core {

/// SuiteSparse's approximate minimum degree.
Buffer<int> amdOrder(const Graph& graph);

/// Whether METIS was built in.
bool hasMetis();

/// METIS's nested dissection, one call at a time. Leaves the state of rand() and the signal handlers as they were.
Buffer<int> metisOrder(const Graph& graph);

}  // namespace Trigon::core
