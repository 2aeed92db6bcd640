// A rank's rows with the entries that the option "One triangle" implies, of which other ranks may store the images.
#pragma once

#include <algorithm>
#include <complex>
#include <numeric>
#include <optional>
#include <vector>

#include "mpi/exchange.hpp"
#include "mpi/host_matrix.hpp"

namespace Trigon::mpi {

/// The constructor and load() are collective.
template <class Scalar>
class CompletedRows {
 public:
  CompletedRows(const Layout& layout, const HostPattern& stored) {
    std::vector<std::int64_t> columns;
    layout.comm.together([&] {
      for (int row = 0; row < stored.rows(); ++row) {
        for (std::int64_t k = stored.offsets[row]; k < stored.offsets[row + 1]; ++k) {
          columns.push_back(layout.columns[stored.columns[k]]);
          sent_.push_back({layout.first() + row, Scalar(0)});
        }
      }
    });
    images_.emplace(layout.comm, layout.starts, Positions(columns));
    layout.comm.together([&] { arrived_.resize(images_->rows().size()); });
    images_->toOwners(sent_.data(), arrived_.data());
    layout.comm.together([&] { complete(stored, columns); });
  }

  /// Its column indices count the entries of columns().
  const HostPattern& pattern() const { return whole_.pattern; }
  const Positions& columns() const { return columns_; }

  /// From the stored values to those of pattern().
  const Scalar* load(const Scalar* stored) {
    for (std::size_t k = 0; k < sent_.size(); ++k) sent_[k].value = conjugate(stored[k]);
    images_->toOwners(sent_.data(), arrived_.data());
    std::transform(sources_.begin(), sources_.end(), whole_.values.begin(),
                   [&](std::int64_t source) { return source >= 0 ? stored[source] : arrived_[~source].value; });
    return whole_.values.data();
  }

 private:
  struct Image {
    std::int64_t column;  ///< a position
    Scalar value;
  };

  static Scalar conjugate(Scalar value) {
    if constexpr (std::is_floating_point_v<Scalar>)
      return value;
    else
      return std::conj(value);
  }

  void complete(const HostPattern& stored, std::vector<std::int64_t>& storedColumns) {
    std::vector<std::int64_t> byRow(arrived_.size());
    std::iota(byRow.begin(), byRow.end(), 0);
    const std::vector<int>& rowOf = images_->rows();
    std::stable_sort(byRow.begin(), byRow.end(), [&](auto a, auto b) { return rowOf[a] < rowOf[b]; });

    std::vector<std::int64_t> columns;
    const auto add = [&](std::int64_t column, std::int64_t source) {
      whole_.pattern.columns.push_back(static_cast<int>(columns.size()));
      columns.push_back(column);
      sources_.push_back(source);
    };
    auto image = byRow.begin();
    for (int row = 0; row < stored.rows(); ++row) {
      for (std::int64_t k = stored.offsets[row]; k < stored.offsets[row + 1]; ++k) add(storedColumns[k], k);
      const auto begin = storedColumns.begin() + stored.offsets[row];
      const auto end = storedColumns.begin() + stored.offsets[row + 1];
      std::sort(begin, end);
      for (; image != byRow.end() && rowOf[*image] == row; ++image) {
        if (!std::binary_search(begin, end, arrived_[*image].column)) add(arrived_[*image].column, ~*image);
      }
      whole_.pattern.endRow();
    }
    whole_.values.resize(sources_.size());
    columns_ = Positions(std::move(columns));
  }

  std::optional<Exchange<Image>> images_;
  std::vector<Image> sent_, arrived_;
  HostMatrix<Scalar> whole_;
  Positions columns_;
  std::vector<std::int64_t> sources_;  ///< a stored entry, or the complement of a place in arrived_
};

}  // namespace Trigon::mpi
