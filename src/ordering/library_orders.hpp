// The orders that other libraries compute.
#pragma once

#include <vector>

#include "ordering/graph.hpp"

namespace Trigon::core {

/// SuiteSparse's approximate minimum degree.
std::vector<int> amdOrder(const Graph& graph);

/// Whether METIS was built in.
bool hasMetis();

/// METIS's nested dissection, one call at a time. Leaves the state of rand() and the signal handlers as they were.
std::vector<int> metisOrder(const Graph& graph);

}  // namespace Trigon::core
