// The whole matrix on one rank, for a direct solver.
#pragma once

#include "mpi/host_matrix.hpp"
#include "mpi/layout.hpp"

namespace Trigon::mpi {

/// The pattern travels once, in the constructor. Both calls are collective.
template <class Scalar>
class GatheredMatrix {
 public:
  GatheredMatrix(const Layout& layout, const HostPattern& local, int root) : comm_(layout.comm) {
    entries_ = comm_.routeTo(root, local.entries());
    const Route rows = comm_.routeTo(root, local.rows());
    const std::int64_t firstEntry = comm_.startsOf(local.entries())[comm_.rank()];
    std::vector<std::int64_t> ends;
    std::vector<int> columns;
    comm_.together([&] {
      ends.assign(local.offsets.begin() + 1, local.offsets.end());
      for (std::int64_t& end : ends) end += firstEntry;
      columns = local.columns;
      for (int& column : columns) column = static_cast<int>(layout.columns[column]);
      pattern_.offsets.resize(rows.arriving() + 1);
      pattern_.columns.resize(entries_.arriving());
    });
    comm_.send(rows, ends.data(), pattern_.offsets.data() + 1);
    comm_.send(entries_, columns.data(), pattern_.columns.data());
  }

  void load(const Scalar* own, Scalar* whole) const { comm_.send(entries_, own, whole); }

  /// Rows and columns are positions. It is empty on all ranks but the root.
  const HostPattern& pattern() const { return pattern_; }

 private:
  Communicator comm_;
  Route entries_;
  HostPattern pattern_;
};

}  // namespace Trigon::mpi
