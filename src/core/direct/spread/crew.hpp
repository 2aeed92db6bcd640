// How rank 0 directs the others, and how all agree on a failure.
#pragma once

#include <functional>
#include <vector>

#include "Trigon/core/ranks.hpp"
#include "direct/spread/portions.hpp"
#include "sparse/matrix.hpp"

namespace Trigon::core {

struct Command {
  enum class Kind { dismiss, report, plan, factor, solve };

  Kind kind = Kind::dismiss;
  bool onGpu = false;
  /// For a report, what the factor may need. For a plan, the most that the rank may take.
  std::int64_t bytes = 0;

  // A plan.
  bool complex = false, single = false;
  Form form = Form::definite;
  Resources resources = {};
  int fronts = 0;
  std::int64_t updateRows = 0;

  double leastPivot = 0;
  int columns = 0, forwardSide = 0;  ///< of a solve
};

/// What a rank has to offer.
struct Report {
  bool able = false;
  std::size_t device = 0;  ///< the same for ranks that share their memory
  std::int64_t freeBytes = 0;

  static Report of(const Executor& executor, std::int64_t wantedBytes);
};

/// Its messages are in host memory, and block.
class Crew {
 public:
  /// Without ranks this one is alone.
  explicit Crew(Ranks* ranks) : ranks_(ranks) {}

  Ranks* ranks() const { return ranks_; }
  int rank() const { return ranks_ != nullptr ? ranks_->rank() : 0; }
  int size() const { return ranks_ != nullptr ? ranks_->size() : 1; }
  bool leads() const { return rank() == 0; }

  template <class Item>
  void send(int to, const Item* items, std::size_t count = 1) const {
    ranks_->send(to, items, count * sizeof(Item))->wait();
  }
  template <class Item>
  void receive(int from, Item* items, std::size_t count = 1) const {
    ranks_->receive(from, items, count * sizeof(Item))->wait();
  }

  // All ranks make the next three calls together.

  /// From rank 0 to the others.
  template <class Item>
  void tell(Item* items, std::size_t count = 1) const {
    if (!leads()) return receive(0, items, count);
    for (int to = 1; to < size(); ++to) send(to, items, count);
  }
  /// Gives rank 0 each rank's item.
  template <class Item>
  std::vector<Item> collect(const Item& own) const {
    std::vector<Item> all(leads() ? size() : 1, own);
    if (!leads()) send(0, &own);
    for (int from = 1; leads() && from < size(); ++from) receive(from, &all[from]);
    return all;
  }
  /// If the step throws anywhere, all throw the lowest such rank's failure.
  void together(const std::function<void()>& step) const;

 private:
  Ranks* ranks_;
};

}  // namespace Trigon::core
