// The graph of a matrix, with one vertex for each set of rows that have the same pattern.
#pragma once

#include "direct/ordering/graph.hpp"
#include "sparse/pattern.hpp"

namespace Trigon::core {

/// Vertex v stands for rows[firstRow[v]] up to rows[firstRow[v + 1]]. If both arrays are empty, it stands for row v.
struct RowGraph {
  PackedGraph graph;
  Array<int> firstRow;
  Array<int> rows;
};

RowGraph rowGraph(const Pattern& pattern, bool mergeEqualRows);

}  // namespace Trigon::core
