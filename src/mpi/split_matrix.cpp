#include "mpi/split_matrix.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "Trigon/core/tolerances.hpp"
#include "mpi/instantiate.hpp"

namespace Trigon::mpi {

template <class Scalar>
SplitMatrix<Scalar>::SplitMatrix(std::shared_ptr<const Layout> layout, const HostPattern& local, bool oneTriangle)
    : layout_(std::move(layout)) {
  if (oneTriangle) completed_.emplace(*layout_, local);
  std::vector<std::int64_t> mirrorRows;
  layout_->comm.together([&] {
    split(completed_ ? completed_->pattern() : local, completed_ ? completed_->columns() : layout_->columns);
    for (const int ghost : coupling_.pattern.columns) mirrorRows.push_back(ghosts_[ghost]);
  });
  reports_.emplace(layout_->comm, layout_->starts, Positions(std::move(mirrorRows)));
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
  checkCoupling(block);
}

template <class Scalar>
bool SplitMatrix<Scalar>::isAloneInBlock(int row, const Scalar* block) const {
  for (std::int64_t k = block_.offsets[row]; k < block_.offsets[row + 1]; ++k) {
    if (block_.columns[k] != row && block[k] != Scalar(0)) return false;
  }
  return true;
}

template <class Scalar>
typename SplitMatrix<Scalar>::Report SplitMatrix<Scalar>::reportOnRow(int row, const Scalar* block) const {
  Report report{Scalar(0), layout_->first() + row, 0, isAloneInBlock(row, block)};
  for (std::int64_t k = block_.offsets[row]; k < block_.offsets[row + 1]; ++k) {
    if (block_.columns[k] == row) report.diagonal += std::real(block[k]);
  }
  for (std::int64_t k = coupling_.pattern.offsets[row]; k < coupling_.pattern.offsets[row + 1]; ++k) {
    if (coupling_.values[k] != Scalar(0)) report.boundaryRow = false;
  }
  return report;
}

template <class Scalar>
void SplitMatrix<Scalar>::checkMirror(const Report& entry, const Report& mirror) const {
  const double gap =
      std::hypot(std::real(entry.value) - std::real(mirror.value), std::imag(entry.value) + std::imag(mirror.value));
  const double scale = std::sqrt(std::abs(entry.diagonal)) * std::sqrt(std::abs(mirror.diagonal));
  if (entry.boundaryRow || mirror.boundaryRow) return;
  // Values that are not finite are refused as such elsewhere.
  if (!(gap > core::asymmetryTolerance<decltype(std::real(entry.value))> * scale)) return;
  const std::string property = std::is_floating_point_v<Scalar> ? "symmetric" : "Hermitian";
  Failure{Failure::Kind::notHermitian,
          "The matrix is not " + property + ": entry ({row}, {column}) does not mirror entry ({column}, {row}).",
          entry.row, mirror.row}
      .raise();
}

// The core takes a row that is alone in its block for a boundary row, and accepts anything in its column.
template <class Scalar>
void SplitMatrix<Scalar>::checkColumnsOf(const std::vector<bool>& rows, const Scalar* block) const {
  for (int row = 0; row < block_.rows(); ++row) {
    for (std::int64_t k = block_.offsets[row]; k < block_.offsets[row + 1]; ++k) {
      const int column = block_.columns[k];
      if (!rows[column] || column == row || block[k] == Scalar(0)) continue;
      Report entry = reportOnRow(row, block);
      entry.value = block[k];
      checkMirror(entry, reportOnRow(column, block));
    }
  }
}

template <class Scalar>
Scalar SplitMatrix<Scalar>::couplingAt(int row, std::int64_t position) const {
  const auto& [offsets, columns] = coupling_.pattern;
  const auto last = columns.begin() + offsets[row + 1];
  const auto found =
      std::partition_point(columns.begin() + offsets[row], last, [&](int ghost) { return ghosts_[ghost] < position; });
  return found != last && ghosts_[*found] == position ? coupling_.values[found - columns.begin()] : Scalar(0);
}

template <class Scalar>
void SplitMatrix<Scalar>::checkCoupling(const Scalar* block) {
  const HostPattern& pattern = coupling_.pattern;
  std::vector<Report> sent;
  std::vector<Report> arrived;
  layout_->together(0, [&] {
    arrived.resize(reports_->rows().size());
    std::vector<bool> seemBoundary;
    for (int row = 0; row < pattern.rows(); ++row) {
      if (pattern.offsets[row] == pattern.offsets[row + 1]) continue;
      Report report = reportOnRow(row, block);
      if (!report.boundaryRow && isAloneInBlock(row, block)) {
        seemBoundary.resize(pattern.rows());
        seemBoundary[row] = true;
      }
      for (std::int64_t k = pattern.offsets[row]; k < pattern.offsets[row + 1]; ++k) {
        report.value = coupling_.values[k];
        if (!std::isfinite(std::real(report.value)) || !std::isfinite(std::imag(report.value))) {
          Failure{Failure::Kind::notFinite, "The matrix is not finite in entry ({row}, {column}).", report.row,
                  ghosts_[pattern.columns[k]]}
              .raise();
        }
        sent.push_back(report);
      }
    }
    if (!seemBoundary.empty()) checkColumnsOf(seemBoundary, block);
  });

  reports_->toOwners(sent.data(), arrived.data());
  layout_->together(0, [&] {
    std::unordered_map<int, Report> known;
    for (std::size_t k = 0; k < arrived.size(); ++k) {
      const Report& theirs = arrived[k];
      const int row = reports_->rows()[k];
      const Scalar mirror = couplingAt(row, theirs.row);
      if (std::real(theirs.value) == std::real(mirror) && std::imag(theirs.value) == -std::imag(mirror)) continue;
      if (known.count(row) == 0) known.emplace(row, reportOnRow(row, block));
      Report& ours = known.at(row);
      ours.value = mirror;
      checkMirror(theirs, ours);
    }
  });
}

template <class Scalar>
core::Halo<Scalar> SplitMatrix<Scalar>::halo() const {
  const auto exchange = std::make_shared<Exchange<Scalar>>(layout_->comm, layout_->starts, Positions(ghosts_));
  return {static_cast<int>(ghosts_.size()), exchange->rows(),
          [exchange](const Scalar* sent, Scalar* received) { exchange->fromOwners(sent, received); },
          [comm = layout_->comm](double* values, int count) { comm.sum(values, count); }};
}

TRIGON_INSTANTIATE_CLASS(SplitMatrix);

}  // namespace Trigon::mpi
