#include "direct/ordering/ordering.hpp"

#include <numeric>

#include "Trigon/core/errors.hpp"
#include "direct/ordering/library_orders.hpp"
#include "direct/ordering/nested_dissection.hpp"
#include "direct/ordering/row_graph.hpp"

namespace Trigon::core {
namespace {

void checkPermutation(const std::vector<int>& order, int rows) {
  using std::to_string;
  if (order.size() != static_cast<std::size_t>(rows)) {
    throw InvalidArgument("Permutation has " + to_string(order.size()) + " entries, but the matrix has " +
                          to_string(rows) + " rows");
  }
  std::vector<bool> seen(rows);
  for (int i = 0; i < rows; ++i) {
    const int row = order[i];
    const bool inRange = row >= 0 && row < rows;
    if (!inRange || seen[row]) {
      throw InvalidArgument("entry " + to_string(i) + " of Permutation is " + to_string(row) + ", which " +
                            (inRange ? "it has already named" : "is outside 0 to " + to_string(rows - 1)));
    }
    seen[row] = true;
  }
}

Ordering onHost(const RowGraph& rows, const std::string& method) {
  return {toHost(rows.graph), rows.firstRow.toVector<Buffer<int>>(), rows.rows.toVector<Buffer<int>>(), {}, method};
}

/// Follows an order of the rows. Equal rows share a vertex if the order keeps them all together.
Ordering following(const Pattern& pattern, const std::vector<int>& rowOrder, const std::string& method) {
  Ordering result = onHost(rowGraph(pattern, true), method);
  if (!result.rows.empty()) {
    Buffer<int> vertexOf(pattern.rows);
    for (int v = 0; v < result.graph.vertices(); ++v) {
      for (int k = 0; k < result.graph.weights[v]; ++k) vertexOf[result.row(v, k)] = v;
    }
    for (int i = 0; i < pattern.rows; ++i) {
      const int v = vertexOf[rowOrder[i]];
      if (i > 0 && v == result.order.back()) continue;
      result.order.push_back(v);
      result.firstRow[v] = i;
    }
    result.rows.assign(rowOrder.begin(), rowOrder.end());
    if (result.order.size() == result.graph.weights.size()) return result;
    result = onHost(rowGraph(pattern, false), method);
  }
  result.order.assign(rowOrder.begin(), rowOrder.end());
  return result;
}

}  // namespace

std::vector<OptionSpec> orderingOptions() {
  return {{"Ordering",
           std::string("auto"),
           {"auto", "nested dissection", "minimum degree", "metis", "natural"},
           "The method that orders the rows to keep the factor sparse"},
          {"Permutation",
           std::vector<int>(),
           {},
           "An order to use instead: entry i is the row, counted from 0, that is eliminated i-th"}};
}

bool leftToChoose(const Options& options) {
  return std::get<std::vector<int>>(options.at("Permutation")).empty() &&
         std::get<std::string>(options.at("Ordering")) == "auto";
}

Ordering fillReducingOrder(const Pattern& pattern, const Options& options) {
  const auto& given = std::get<std::vector<int>>(options.at("Permutation"));
  if (!given.empty()) {
    checkPermutation(given, pattern.rows);
    return following(pattern, given, "given");
  }
  const auto& method = std::get<std::string>(options.at("Ordering"));
  if (method == "natural") {
    std::vector<int> order(pattern.rows);
    std::iota(order.begin(), order.end(), 0);
    return following(pattern, order, method);
  }
  if (method == "metis" || method == "minimum degree") {
    // Both libraries find equal rows themselves.
    Ordering result = onHost(rowGraph(pattern, false), method);
    result.order = method == "metis" ? metisOrder(result.graph) : amdOrder(result.graph);
    return result;
  }
  const RowGraph rows = rowGraph(pattern, true);
  Ordering result = onHost(rows, "nested dissection");
  result.order = nestedDissection(rows.graph, result.graph, method == "auto");
  if (result.order.empty()) {
    result.order = amdOrder(result.graph);
    result.method = "minimum degree";
  }
  return result;
}

}  // namespace Trigon::core
