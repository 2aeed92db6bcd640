// Fill-reducing orders.
#pragma once

#include <string>
#include <vector>

#include "Trigon/core/options.hpp"
#include "direct/ordering/graph.hpp"
#include "sparse/pattern.hpp"

namespace Trigon::core {

/// A matrix's graph, in which rows of equal pattern may share a vertex, and an order of its vertices.
struct Ordering {
  Graph graph;
  Buffer<int> firstRow;  ///< where each vertex's rows start in `rows`
  Buffer<int> rows;      ///< empty if vertex v is row v
  Buffer<int> order;     ///< entry i is the vertex that is eliminated i-th
  std::string method;    ///< a choice of "Ordering" other than "auto", or "given"

  /// The k-th of a vertex's rows, which are as many as its weight.
  int row(int vertex, int k) const { return rows.empty() ? vertex : rows[firstRow[vertex] + k]; }
};

/// The rows "Ordering" and "Permutation", for the tables of the solvers that call fillReducingOrder.
std::vector<OptionSpec> orderingOptions();

/// Whether the options name neither a method nor a permutation.
bool leftToChoose(const Options& options);

/// `options` are resolved, and "auto" means nested dissection if the graph has small separators.
/// Throws InvalidArgument if "Permutation" is given and is no permutation of the rows.
Ordering fillReducingOrder(const Pattern& pattern, const Options& options);

}  // namespace Trigon::core
