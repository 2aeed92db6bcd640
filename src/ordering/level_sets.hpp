// Separators made of the vertices at one distance from a landmark.
//
// On stencil grids these are the diagonal planes, which hold fewer vertices than the planes that local search finds.
#pragma once

#include <cstdint>
#include <vector>

#include "ordering/separator.hpp"

namespace Trigon::core {

/// For each vertex, the number of edges between it and a landmark, up to a limit.
using Distances = Buffer<std::uint16_t>;

/// Whether most vertices have few neighbors and lie in no triangle. Other graphs have thick level sets.
bool looksLikeGrid(const Graph& graph);

/// The distances from each of a few vertices of the lowest degree, which on a grid are its corners.
std::vector<Distances> landmarkDistances(const Graph& graph);

/// The cheapest level set of `part`, whose vertex i is the vertex original[i] of the graph that `fields` cover.
Separation bestLevelSet(const std::vector<Distances>& fields, const Graph& part, const Buffer<int>& original);

}  // namespace Trigon::core
