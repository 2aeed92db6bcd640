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

  /// Writes the block's values to `block`. Collective.
  void load(const Scalar* values, Scalar* block);

  /// Column k of the block is local row k.
  const HostPattern& block() const { return block_; }
  /// Its columns count the ghosts.
  const HostMatrix<Scalar>& coupling() const { return coupling_; }
  /// Their positions, ascending.
  const std::vector<std::int64_t>& ghosts() const { return ghosts_; }
  /// Collective.
  core::Halo<Scalar> halo() const;

 private:
  void split(const HostPattern& local, const Positions& columns);

  std::shared_ptr<const Layout> layout_;
  std::optional<CompletedRows<Scalar>> completed_;
  HostPattern block_;
  HostMatrix<Scalar> coupling_;  ///< sorted, without repeats
  std::vector<std::int64_t> ghosts_;
  std::vector<std::int64_t> blockSources_;
  std::vector<std::pair<std::int64_t, std::int64_t>> couplingSources_;  ///< the caller's entry, and ours
};

}  // namespace Trigon::mpi
