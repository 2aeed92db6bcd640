// A rank's rows, split into the square block of its own columns and the coupling to other ranks.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "Trigon/core/conjugate_gradient.hpp"
#include "distributed/exchange.hpp"
#include "distributed/host_matrix.hpp"

namespace Trigon::distributed {

template <class Scalar>
class SplitMatrix {
 public:
  /// Collective.
  SplitMatrix(std::shared_ptr<const Layout> layout, const HostPattern& local);

  void load(const Scalar* values);

  /// The core sees only the block, so the coupling gets the same checks here: a verdict must not depend on where the
  /// rows are cut. Collective.
  void checkCoupling(bool expectMirrorImages);

  /// Column k of the block is local row k.
  core::CsrView<Scalar> block() const { return block_.view(); }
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

  void split(const HostPattern& local);
  Report reportOnRow(int row) const;
  Scalar couplingAt(int row, std::int64_t position) const;

  std::shared_ptr<const Layout> layout_;
  HostMatrix<Scalar> block_;
  HostMatrix<Scalar> coupling_;       ///< sorted, without repeats
  std::vector<std::int64_t> ghosts_;  ///< positions, ascending
  std::vector<std::int64_t> blockSources_;
  std::vector<std::pair<std::int64_t, std::int64_t>> couplingSources_;  ///< the caller's entry, and ours
  std::optional<Exchange<Report>> reports_;
};

}  // namespace Trigon::distributed
