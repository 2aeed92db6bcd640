// The symbolic factorization: an elimination order, its fronts and the rows of each.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "Trigon/core/analysis.hpp"
#include "runtime/buffer.hpp"
#include "sparse/pattern.hpp"

namespace Trigon::core {

/// Front f eliminates columns [firstColumn[f], firstColumn[f + 1]) of the permuted matrix, and hands an update matrix
/// on `rows` to its parent. Fronts are in postorder. A front's rows are all among its parent's columns and rows.
struct AssemblyTree {
  std::vector<int> order;  ///< entry i is the row of A that is eliminated i-th
  std::vector<int> firstColumn;
  std::vector<int> parent;  ///< -1 for a root
  std::vector<std::int64_t> rowStart;
  Buffer<int> rows;  ///< for each front, its rows below its own columns: permuted numbers, ascending

  std::string ordering;            ///< the method that gave the order
  std::int64_t factorEntries = 0;  ///< of L, without the zeros that merging fronts adds
  double factorFlops = 0;          ///< the sum of L's squared column counts, likewise

  int fronts() const { return static_cast<int>(parent.size()); }
  int pivots(int front) const { return firstColumn[front + 1] - firstColumn[front]; }
  int updateRows(int front) const { return static_cast<int>(rowStart[front + 1] - rowStart[front]); }
  const AssemblyTree& reportTo(Statistics& statistics) const {
    statistics.ordering = ordering;
    statistics.factorEntries = factorEntries;
    statistics.factorFlops = factorFlops;
    return *this;
  }
};

/// The options of buildAssemblyTree, for the tables of the solvers that call it.
std::vector<OptionSpec> assemblyTreeOptions();

/// If `bordered`, the matrix is taken to have one more row, which is dense and is never eliminated. It is then the last
/// row of every front, roots included, and the counts leave it out. Fronts are merged as suits so many `copies` side by
/// side.
AssemblyTree buildAssemblyTree(const Pattern& pattern, const Options& options, bool bordered = false, int copies = 1);

}  // namespace Trigon::core
