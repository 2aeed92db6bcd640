// A pattern with some of its rows set apart, for a Schur complement on them.
#pragma once

#include <vector>

#include "Trigon/core/options.hpp"
#include "sparse/input_pattern.hpp"

namespace Trigon::core {

/// The row "Schur rows" of the direct solvers.
OptionSpec schurOption();

struct Partition {
  /// Throws InvalidArgument unless the rows exist and differ.
  Partition(const Pattern& whole, const std::vector<int>& rows);

  /// It keeps the numbering, and only the diagonal of the Schur rows. Their other entries in its columns are its
  /// margin.
  InputPattern interior;
  Array<int> rows;
  Array<int> places;                  ///< of each row among those, or -1
  Array<int> sources, marginSources;  ///< positions in the whole pattern
};

}  // namespace Trigon::core
