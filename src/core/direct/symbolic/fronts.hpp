// The fronts of an elimination before they are numbered. Vertices go by their place in the given order.
#pragma once

#include <cstdint>

#include "direct/ordering/graph.hpp"
#include "direct/symbolic/front_cost.hpp"

namespace Trigon::core {

struct SymbolicFront {
  int firstPlace = 0;  ///< the ends of a list linked by Fronts::nextPlace
  int lastPlace = 0;
  int pivots = 0;      ///< counted in rows of the matrix, as is the next
  int updateRows = 0;  ///< the weight of `rows`
  int height = 0;      ///< the tile columns on the longest path from a leaf up to here
  float zeros = 0;     ///< stored entries that L does not have
  Buffer<int> rows;    ///< places, ascending. The first belongs to the parent.
};

/// What the columns of L add up to.
struct FactorSize {
  std::int64_t entries = 0;
  double flops = 0;
  int longestColumn = 0;
};

struct Fronts {
  FrontCost cost;
  Buffer<SymbolicFront> list;  ///< children come before their parents
  Buffer<int> nextPlace;       ///< the next place of the same front, or -1
  Buffer<int> weights;         ///< of each place's vertex
  FactorSize size;
  int height = 0;

  /// Puts `from`'s places before those of `into`. The caller sees to the rows.
  void merge(const SymbolicFront& from, SymbolicFront& into, int updateRows);
  /// The zeros that merging would leave in the front.
  static double zerosOfMerged(const SymbolicFront& from, const SymbolicFront& into, int updateRows);
};

/// Eliminates the vertices in `order`, and merges fronts into their parents where the cost model favors it.
/// Independent ranges of the order run on separate threads; the result does not depend on how many there are.
Fronts eliminate(const Graph& graph, const Buffer<int>& order, const FrontCost& cost = {});

}  // namespace Trigon::core
