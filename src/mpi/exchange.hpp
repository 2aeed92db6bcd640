// A plan that moves items between the ranks that hold them and the ranks that own their positions.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "mpi/layout.hpp"

namespace Trigon::mpi {

/// Item k of this rank belongs to positions[k]. All calls that move items are collective.
template <class Item>
class Exchange {
 public:
  Exchange(Communicator comm, const std::vector<std::int64_t>& starts, const Positions& positions)
      : comm_(std::move(comm)) {
    std::vector<std::int64_t> counts(comm_.size());
    std::vector<int> rows;
    comm_.together([&] {
      std::vector<int> owners(positions.size());
      for (int k = 0; k < positions.size(); ++k) ++counts[owners[k] = ownerOf(starts, positions[k])];
      order_.resize(positions.size());
      std::iota(order_.begin(), order_.end(), 0);
      if (!std::is_sorted(owners.begin(), owners.end())) {
        std::stable_sort(order_.begin(), order_.end(), [&](int a, int b) { return owners[a] < owners[b]; });
      }
      rows.reserve(order_.size());
      for (const int k : order_) rows.push_back(static_cast<int>(positions[k] - starts[owners[k]]));
    });
    outward_ = comm_.route(counts);
    back_ = outward_.reversed();
    rows_ = comm_.send(outward_, rows.data());
    comm_.together([&] {
      if (!countsUp(order_)) held_.resize(order_.size());
      if (!countsUp(rows_)) owned_.resize(rows_.size());
    });
  }

  /// For each item that reaches this rank, the local row that it belongs to.
  const std::vector<int>& rows() const { return rows_; }

  /// arrived[k] is an item for rows()[k].
  void toOwners(const Item* items, Item* arrived) {
    for (std::size_t k = 0; k < held_.size(); ++k) held_[k] = items[order_[k]];
    comm_.send(outward_, held_.empty() ? items : held_.data(), arrived);
  }
  void fromOwners(const Item* sent, Item* items) {
    comm_.send(back_, sent, held_.empty() ? items : held_.data());
    for (std::size_t k = 0; k < held_.size(); ++k) items[order_[k]] = held_[k];
  }

  /// Like toOwners and fromOwners, with the owners' side indexed by row.
  void push(const Item* items, Item* byRow) {
    toOwners(items, owned_.empty() ? byRow : owned_.data());
    for (std::size_t k = 0; k < owned_.size(); ++k) byRow[rows_[k]] = owned_[k];
  }
  void pull(const Item* byRow, Item* items) {
    for (std::size_t k = 0; k < owned_.size(); ++k) owned_[k] = byRow[rows_[k]];
    fromOwners(owned_.empty() ? byRow : owned_.data(), items);
  }

 private:
  static bool countsUp(const std::vector<int>& indices) {
    int expected = 0;
    return std::all_of(indices.begin(), indices.end(), [&](int index) { return index == expected++; });
  }

  Communicator comm_;
  Route outward_, back_;
  std::vector<int> order_;  ///< the items, grouped by owner
  std::vector<int> rows_;
  std::vector<Item> held_, owned_;  ///< for reordering on either side; empty where the order is right as it is
};

}  // namespace Trigon::mpi
