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
    pattern_.columns = comm_.send(entries_, columns.data());
    lengths = comm_.send(comm_.routeTo(root, local.rows()), lengths.data());
    comm_.together([&] {
      for (const std::int64_t length : lengths) pattern_.offsets.push_back(pattern_.offsets.back() + length);
    });
  }

  void load(const Scalar* own, Scalar* whole) const { comm_.send(entries_, own, whole); }

  /// Rows and columns are positions. It is empty on all ranks but the root.
  const HostPattern& pattern() const { return pattern_; }

 private:
  Communicator comm_;
  Route entries_;
  HostPattern pattern_;
};

}  // namespace Trigon::distributed
