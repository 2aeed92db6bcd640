// A rank's ties to the others: its coupling to their unknowns, and the collective steps of an iteration.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "Trigon/core/halo.hpp"
#include "algebra/matrices.hpp"

namespace Trigon::core {

/// The same halo for kernel scalars.
template <class T, class Scalar>
Halo<T> asKernelHalo(Halo<Scalar> halo) {
  Halo<T> result{halo.ghosts,          std::move(halo.sentRows), {}, std::move(halo.sum), halo.rank, halo.ranks,
                 std::move(halo.move), halo.exchangesOnDevice};
  if (halo.exchange) {
    result.exchange = [exchange = std::move(halo.exchange)](const T* sent, T* received) {
      exchange(reinterpret_cast<const Scalar*>(sent), reinterpret_cast<Scalar*>(received));
    };
  }
  return result;
}

/// Runs a step that makes no collective call. If it throws an Error on any rank, all throw one of that kind. `sum` is
/// that of a Halo, and empty if the rank is alone.
void agreeOnFailure(const std::function<void(double*, int)>& sum, const std::function<void()>& step);

/// Until it is connected, the rank is alone. Arrays are in the executor's memory, and collective calls wait for it.
template <class T>
class Ties {
 public:
  Ties(const Executor& executor, int rows) : executor_(executor), rows_(rows) {}

  /// Throws InvalidArgument unless the coupling fits the rows and the halo.
  void connect(const PatternView& coupling, const void* values, Halo<T> halo);
  bool distributed() const { return static_cast<bool>(halo_.sum); }
  bool canGather() const { return !distributed() || (halo_.move && halo_.rank >= 0 && halo_.rank < halo_.ranks); }
  int rank() const { return distributed() ? halo_.rank : 0; }
  int ghosts() const { return halo_.ghosts; }
  /// It has no rows if the rank is alone.
  const SparseRows<T>& coupling() const { return coupling_.view(); }
  /// Changes with the coupling's pattern.
  int version() const { return version_; }

  void together(const std::function<void()>& step) const { agreeOnFailure(halo_.sum, step); }
  /// On the host.
  void sum(double* values, int count) const;
  /// Returns the ghosts of x, or null if the rank is alone. Row i is at x[stride places[i]], or at x[stride i].
  const T* exchange(const T* x, const int* places = nullptr, int stride = 1);

  /// Of an array to which this rank brings `count` items. The root is the rank that brings the most.
  Shares shares(std::int64_t count) const;
  /// From each rank's share to the root's whole array, or else back.
  template <class Item>
  void move(const Shares& shares, bool toRoot, const Item* from, Item* to) {
    moveBytes(shares, sizeof(Item), toRoot, from, to);
  }

 private:
  void moveBytes(const Shares& shares, std::size_t bytesEach, bool toRoot, const void* from, void* to);

  const Executor& executor_;
  const int rows_;
  Halo<T> halo_;
  StagedRows<T> coupling_;
  std::vector<char> pattern_;  ///< the bytes of the coupling's
  int version_ = 0;
  Array<int> sentRows_;
  std::shared_ptr<void> messages_;  ///< the values that are sent, and then the ghosts
  std::vector<T> messagesOnHost_;
  std::vector<char> ownShare_, allShares_;
};

}  // namespace Trigon::core
