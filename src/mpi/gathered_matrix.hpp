// The whole matrix on one rank, for a direct solver.
#pragma once

#include <numeric>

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
      sortRows(local.offsets, columns);
      pattern_.offsets.resize(rows.arriving() + 1);
      pattern_.columns.resize(entries_.arriving());
    });
    comm_.send(rows, ends.data(), pattern_.offsets.data() + 1);
    comm_.send(entries_, columns.data(), pattern_.columns.data());
  }

  void load(const Scalar* own, Scalar* whole) {
    for (std::size_t k = 0; k < sorted_.size(); ++k) sorted_[k] = own[sources_[k]];
    comm_.send(entries_, sorted_.empty() ? own : sorted_.data(), whole);
  }
  std::vector<Scalar> deal(const Scalar* whole) {
    std::vector<Scalar> own = comm_.send(entries_.reversed(), whole);
    for (std::size_t k = 0; k < sorted_.size(); ++k) sorted_[sources_[k]] = own[k];
    if (!sorted_.empty()) own.swap(sorted_);
    return own;
  }
  /// For a root that has analyzed it, and needs only values from now on.
  void forgetPattern() { pattern_ = {}; }

  /// Rows and columns are positions. It is empty on all ranks but the root.
  const HostPattern& pattern() const { return pattern_; }

 private:
  /// Here all ranks share that work, and the root can read the values where they arrive.
  void sortRows(const std::vector<std::int64_t>& offsets, std::vector<int>& columns) {
    const auto before = [&](std::int64_t a, std::int64_t b) {
      return std::pair(columns[a], a) < std::pair(columns[b], b);
    };
    for (std::size_t row = 0; row + 1 < offsets.size(); ++row) {
      if (std::is_sorted(columns.begin() + offsets[row], columns.begin() + offsets[row + 1])) continue;
      if (sources_.empty()) {
        sources_.resize(columns.size());
        std::iota(sources_.begin(), sources_.end(), 0);
      }
      std::sort(sources_.begin() + offsets[row], sources_.begin() + offsets[row + 1], before);
      std::sort(columns.begin() + offsets[row], columns.begin() + offsets[row + 1]);
    }
    sorted_.resize(sources_.size());
  }

  Communicator comm_;
  Route entries_;
  HostPattern pattern_;
  std::vector<std::uint32_t> sources_;  ///< empty if the rows were sorted
  std::vector<Scalar> sorted_;
};

}  // namespace Trigon::mpi
