// The core sees only a rank's block. This applies its rules to the rest, so that no verdict depends on where the rows
// are cut.
#pragma once

#include "mpi/split_matrix.hpp"

namespace Trigon::mpi {

/// Both calls are collective.
template <class Scalar>
class SplitChecks {
 public:
  SplitChecks(std::shared_ptr<const Layout> layout, const SplitMatrix<Scalar>& matrix);

  /// `block` holds the values of the matrix's block.
  void run(const SplitMatrix<Scalar>& matrix, const Scalar* block);

  /// An entry, with what the owner of its mirror image has to know of its row.
  struct Entry {
    Scalar value;
    Scalar diagonal;
    std::int64_t row;  ///< a position
    bool boundaryRow;
  };

 private:
  std::shared_ptr<const Layout> layout_;
  Exchange<Entry> toMirrors_;
};

}  // namespace Trigon::mpi
