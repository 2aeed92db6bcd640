// A rank's rows, split into the square block of its own columns and the coupling to other ranks.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "Trigon/core/conjugate_gradient.hpp"
#include "mpi/completed_rows.hpp"
#include "mpi/exchange.hpp"
#include "mpi/host_matrix.hpp"

namespace Trigon::mpi {

template <class Scalar>
class SplitMatrix {
 public:
  /// With `oneTriangle`, the entries that the stored ones imply are added. Collective.
  SplitMatrix(std::shared_ptr<const Layout> layout, const HostPattern& local, bool oneTriangle);

  /// Writes the block's values to `block`. The core sees only those, so the coupling gets the same checks here: a
  /// verdict must not depend on where the rows are cut. Collective.
  void load(const Scalar* values, Scalar* block);

  /// Column k of the block is local row k.
  const HostPattern& block() const { return block_; }
  /// Its columns count the ghosts.
  core::CsrView<Scalar> coupling() const { return coupling_.view(); }
  /// Collective.
  core::Halo<Scalar> halo() const;

 private:
  /// An entry of the coupling, with what the owner of its mirror image has to know.
  struct Report {
    Scalar value;
    std::int64_t row;  ///< a position
    double diagonal;
    bool boundaryRow;
  };

  void split(const HostPattern& local, const Positions& columns);
  void checkCoupling(const Scalar* block);
  bool isAloneInBlock(int row, const Scalar* block) const;
  Report reportOnRow(int row, const Scalar* block) const;
  void checkMirror(const Report& entry, const Report& mirror) const;
  void checkColumnsOf(const std::vector<bool>& rows, const Scalar* block) const;
  Scalar couplingAt(int row, std::int64_t position) const;

  std::shared_ptr<const Layout> layout_;
  std::optional<CompletedRows<Scalar>> completed_;
  HostPattern block_;
  HostMatrix<Scalar> coupling_;       ///< sorted, without repeats
  std::vector<std::int64_t> ghosts_;  ///< positions, ascending
  std::vector<std::int64_t> blockSources_;
  std::vector<std::pair<std::int64_t, std::int64_t>> couplingSources_;  ///< the caller's entry, and ours
  std::optional<Exchange<Report>> reports_;
};

}  // namespace Trigon::mpi
