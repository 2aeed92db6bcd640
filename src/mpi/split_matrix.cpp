#include "mpi/split_matrix.hpp"

#include <algorithm>
#include <utility>

#include "mpi/instantiate.hpp"

namespace Trigon::mpi {

template <class Scalar>
SplitMatrix<Scalar>::SplitMatrix(std::shared_ptr<const Layout> layout, const HostPattern& local, bool oneTriangle)
    : layout_(std::move(layout)) {
  if (oneTriangle) completed_.emplace(*layout_, local);
  layout_->comm.together([&] {
    split(completed_ ? completed_->pattern() : local, completed_ ? completed_->columns() : layout_->columns);
  });
}

template <class Scalar>
void SplitMatrix<Scalar>::split(const HostPattern& local, const Positions& columns) {
  const std::int64_t first = layout_->first();
  const auto isOwn = [&](std::int64_t position) { return position >= first && position < first + local.rows(); };
  for (int k = 0; k < columns.size(); ++k) {
    if (!isOwn(columns[k])) ghosts_.push_back(columns[k]);
  }
  std::sort(ghosts_.begin(), ghosts_.end());
  ghosts_.erase(std::unique(ghosts_.begin(), ghosts_.end()), ghosts_.end());

  block_.columns.reserve(local.entries());
  blockSources_.reserve(local.entries());
  block_.offsets.reserve(local.offsets.size());
  coupling_.pattern.offsets.reserve(local.offsets.size());
  std::vector<std::pair<int, std::int64_t>> coupled;
  for (int row = 0; row < local.rows(); ++row) {
    coupled.clear();
    for (std::int64_t k = local.offsets[row]; k < local.offsets[row + 1]; ++k) {
      const std::int64_t position = columns[local.columns[k]];
      if (isOwn(position)) {
        block_.columns.push_back(static_cast<int>(position - first));
        blockSources_.push_back(k);
      } else {
        coupled.emplace_back(std::lower_bound(ghosts_.begin(), ghosts_.end(), position) - ghosts_.begin(), k);
      }
    }
    std::sort(coupled.begin(), coupled.end());
    int previous = -1;
    for (const auto& [ghost, source] : coupled) {
      if (std::exchange(previous, ghost) != ghost) coupling_.pattern.columns.push_back(ghost);
      couplingSources_.emplace_back(source, coupling_.pattern.entries() - 1);
    }
    block_.endRow();
    coupling_.pattern.endRow();
  }
  coupling_.values.resize(coupling_.pattern.entries());
}

template <class Scalar>
void SplitMatrix<Scalar>::load(const Scalar* values, Scalar* block) {
  if (completed_) values = completed_->load(values);
  std::transform(blockSources_.begin(), blockSources_.end(), block, [&](auto k) { return values[k]; });
  std::fill(coupling_.values.begin(), coupling_.values.end(), Scalar(0));
  for (const auto& [source, target] : couplingSources_) coupling_.values[target] += values[source];
}

template <class Scalar>
core::Halo<Scalar> SplitMatrix<Scalar>::halo() const {
  const Communicator& comm = layout_->comm;
  const auto exchange = std::make_shared<Exchange<Scalar>>(comm, layout_->starts, Positions(ghosts_));
  return {static_cast<int>(ghosts_.size()), exchange->rows(),
          [exchange](const Scalar* sent, Scalar* received) { exchange->fromOwners(sent, received); },
          [comm](double* values, int count) { comm.sum(values, count); }, comm.rank(), comm.size(),
          [comm](const core::Shares& shares, std::size_t bytesEach, bool toRoot, const void* from, void* to) {
            const Route route = comm.routeTo(shares.root, shares.starts);
            comm.sendBytes(toRoot ? route : route.reversed(), from, to, static_cast<std::int64_t>(bytesEach));
          },
          // The ghosts are in the order of their owners, so the exchange is nothing but MPI's.
          takesDeviceMemory()};
}

TRIGON_INSTANTIATE_CLASS(SplitMatrix);

}  // namespace Trigon::mpi
