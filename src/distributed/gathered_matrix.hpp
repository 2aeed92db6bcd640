// The whole matrix on one rank, for a direct solver.
#pragma once

#include "distributed/host_matrix.hpp"
#include "distributed/layout.hpp"

namespace Trigon::distributed {

/// The pattern travels once, in the constructor. Both calls are collective.
template <class Scalar>
class GatheredMatrix {
 public:
  GatheredMatrix(const Layout& layout, const HostPattern& local, int root) : comm_(layout.comm) {
    std::vector<std::int64_t> lengths;
    std::vector<int> columns;
    comm_.together([&] {
      for (int row = 0; row < local.rows(); ++row) lengths.push_back(local.offsets[row + 1] - local.offsets[row]);
      columns.reserve(local.entries());
      for (const int column : local.columns) columns.push_back(static_cast<int>(layout.columns[column]));
    });
    entries_ = comm_.routeTo(root, local.entries());
    whole_.pattern.columns = comm_.send(entries_, columns.data());
    lengths = comm_.send(comm_.routeTo(root, local.rows()), lengths.data());
    comm_.together([&] {
      for (const std::int64_t length : lengths)
        whole_.pattern.offsets.push_back(whole_.pattern.offsets.back() + length);
      whole_.values.resize(entries_.arriving());
    });
  }

  void load(const Scalar* values) { comm_.send(entries_, values, whole_.values.data()); }

  /// Rows and columns are positions. It is empty on all ranks but the root.
  core::CsrView<Scalar> view() const { return whole_.view(); }

 private:
  Communicator comm_;
  Route entries_;
  HostMatrix<Scalar> whole_;
};

}  // namespace Trigon::distributed
