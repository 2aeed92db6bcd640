#include "ordering/ordering.hpp"

#include <numeric>

#include "Trigon/core/errors.hpp"
#include "ordering/library_orders.hpp"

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

}  // namespace

std::vector<OptionSpec> orderingOptions() {
  return {{"Ordering",
           std::string("auto"),
           {"auto", "minimum degree", "metis", "natural"},
           "The method that orders the rows to keep the factor sparse"},
          {"Permutation",
           std::vector<int>(),
           {},
           "An order to use instead: entry i is the row, counted from 0, that is eliminated i-th"}};
}

Ordering fillReducingOrder(const Pattern& pattern, const Options& options) {
  const auto& given = std::get<std::vector<int>>(options.at("Permutation"));
  if (!given.empty()) {
    checkPermutation(given, pattern.rows);
    return {given, "given"};
  }
  std::string method = std::get<std::string>(options.at("Ordering"));
  if (method == "auto") method = hasMetis() ? "metis" : "minimum degree";
  if (method == "metis") return {metisOrder(graphOf(pattern)), method};
  if (method == "minimum degree") return {amdOrder(graphOf(pattern)), method};
  std::vector<int> order(pattern.rows);
  std::iota(order.begin(), order.end(), 0);
  return {order, method};
}

}  // namespace Trigon::core
