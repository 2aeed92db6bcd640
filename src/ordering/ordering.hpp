// Fill-reducing orders.
#pragma once

#include <string>
#include <vector>

#include "Trigon/core/options.hpp"
#include "sparse/pattern.hpp"

namespace Trigon::core {

struct Ordering {
  std::vector<int> order;  ///< entry i is the row of A that is eliminated i-th
  std::string method;      ///< a choice of "Ordering" other than "auto", or "given"
};

/// The rows "Ordering" and "Permutation", for the tables of the solvers that call fillReducingOrder.
std::vector<OptionSpec> orderingOptions();

/// `options` are resolved. Throws InvalidArgument if "Permutation" is given and is no permutation of the rows.
Ordering fillReducingOrder(const Pattern& pattern, const Options& options);

}  // namespace Trigon::core
