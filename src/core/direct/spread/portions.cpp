#include "direct/spread/portions.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "direct/plan/arena.hpp"
#include "direct/spread/tuning.hpp"

namespace Trigon::core {
namespace {

class Dealer {
 public:
  Dealer(const std::vector<Front>& fronts, const std::vector<int>& parent, const Resources& resources,
         double mostSeconds)
      : fronts_(fronts),
        parent_(parent),
        resources_(resources),
        count_(static_cast<int>(fronts.size())),
        mostSeconds_(mostSeconds),
        mostSize_(static_cast<std::int64_t>(tuning::jobShare * static_cast<double>(resources.window))),
        top_(count_),
        busy_(resources.ranks) {}

  std::vector<Portion> run() {
    cutSubtrees();
    balanceSubtrees();
    dealTop();
    // Several ranks finish all subtrees first, so that none holds up a group. One rank keeps few update matrices alive.
    if (resources_.ranks == 1)
      std::sort(portions_.begin(), portions_.end(),
                [](const Portion& a, const Portion& b) { return a.firstFront < b.firstFront; });
    return std::move(portions_);
  }

 private:
  int parentOf(int f) const { return parent_[f] >= 0 ? parent_[f] : count_; }
  bool fits(double seconds, std::int64_t size) const { return seconds <= mostSeconds_ && size <= mostSize_; }

  Portion portionOf(int f) const {
    const Front& front = fronts_[f];
    return {f,
            f + 1,
            0,
            1,
            0,
            false,
            resources_.secondsFor(front),
            factorRoom(front) + updateRoom(front) + diagonalsRoom(front)};
  }

  static void join(Portion& portion, const Portion& other) {
    portion.firstFront = std::min(portion.firstFront, other.firstFront);
    portion.endFront = std::max(portion.endFront, other.endFront);
    portion.seconds += other.seconds;
    portion.size += other.size;
  }

  bool joinsLast(const Portion& next) {
    if (portions_.empty()) return false;
    Portion& last = portions_.back();
    const bool joins = last.endFront == next.firstFront && last.top == next.top && last.band == 0 &&
                       last.firstRank >= next.firstRank && last.firstRank < next.firstRank + next.ranks &&
                       fits(last.seconds + next.seconds, last.size + next.size);
    if (joins) join(last, next);
    return joins;
  }

  void cutSubtrees() {
    std::vector<Portion> subtrees(count_);
    for (int f = 0; f < count_; ++f) subtrees[f] = portionOf(f);
    for (int f = 0; f < count_; ++f) {
      top_[f] = !fits(subtrees[f].seconds, subtrees[f].size);
      if (parent_[f] >= 0) join(subtrees[parent_[f]], subtrees[f]);
    }
    for (int f = 0; f < count_; ++f) {
      if (!top_[f] && (parent_[f] < 0 || top_[parent_[f]]) && !joinsLast(subtrees[f])) portions_.push_back(subtrees[f]);
    }
  }

  void giveToIdlest(Portion& portion, int firstRank, int ranks) {
    const auto idlest = std::min_element(busy_.begin() + firstRank, busy_.begin() + firstRank + ranks);
    *idlest += portion.seconds;
    portion.firstRank = static_cast<int>(idlest - busy_.begin());
    portion.ranks = 1;
  }

  /// The longest first. Rank 0 starts with as much as would take the matrix's memory.
  void balanceSubtrees() {
    std::stable_sort(portions_.begin(), portions_.end(),
                     [](const Portion& a, const Portion& b) { return a.seconds > b.seconds; });
    double seconds = 0;
    double size = 1;
    for (int f = 0; f < count_; ++f) {
      seconds += top_[f] ? 0 : resources_.secondsFor(fronts_[f]);
      size += top_[f] ? 0 : static_cast<double>(factorRoom(fronts_[f]));
    }
    busy_[0] = seconds * static_cast<double>(resources_.matrixSize) / size;
    const bool heavy = static_cast<double>(resources_.matrixSize) > tuning::heavyMatrixShare * size;
    firstWorker_ = heavy && resources_.ranks >= tuning::ranksThatSpareOne ? 1 : 0;
    for (Portion& portion : portions_) giveToIdlest(portion, firstWorker_, resources_.ranks - firstWorker_);
  }

  /// For each top front, its first rank and their number.
  std::vector<std::pair<int, int>> formGroups() const {
    std::vector<double> below(count_ + 1);
    const auto work = [&](int f) { return below[f] + resources_.secondsFor(fronts_[f]); };
    for (int f = 0; f < count_; ++f) below[parentOf(f)] += top_[f] ? work(f) : 0;
    std::vector<std::pair<int, int>> groups(count_ + 1, {firstWorker_, resources_.ranks - firstWorker_});
    std::vector<double> given(count_ + 1);
    for (int f = count_ - 1; f >= 0; --f) {
      if (!top_[f]) continue;
      const int p = parentOf(f);
      const int ranks = groups[p].second;
      const auto cut = [&] { return static_cast<int>(std::lround(ranks * given[p] / below[p])); };
      const int begin = std::min(cut(), ranks - 1);
      given[p] += work(f);
      groups[f] = {groups[p].first + begin, std::max(cut() - begin, 1)};
    }
    return groups;
  }

  /// A job has a panel, a band, and the columns of the children that fall into it.
  int bandFor(const Front& front, int ranks, std::int64_t childRows) const {
    const Machine& machine = resources_.machine;
    const int even = roundUp(ceilDiv(front.size, tuning::bandsPerRank * ranks), tileSize);
    const int wanted =
        ranks > 1 ? std::clamp(even, machine.narrowestBand, machine.widestBand) : roundUp(front.size, tileSize);
    const std::int64_t fitting = 2 * mostSize_ / (3 * std::int64_t{front.size} + childRows) / tileSize * tileSize;
    return static_cast<int>(std::clamp<std::int64_t>(fitting, tileSize, wanted));
  }

  void dealTop() {
    const auto groups = formGroups();
    std::vector<std::int64_t> inputs(count_ + 1);
    std::vector<std::int64_t> childRows(count_ + 1);
    for (int f = 0; f < count_; ++f) {
      inputs[parentOf(f)] += updateRoom(fronts_[f]);
      childRows[parentOf(f)] += fronts_[f].updateRows();
      if (!top_[f]) continue;
      Portion portion = portionOf(f);
      std::tie(portion.firstRank, portion.ranks) = groups[f];
      portion.top = true;
      portion.size += inputs[f];
      if (portion.size > mostSize_ || (portion.ranks > 1 && fronts_[f].size > 2 * resources_.machine.narrowestBand)) {
        portion.band = bandFor(fronts_[f], portion.ranks, childRows[f]);
      } else if (joinsLast(portion)) {
        busy_[portions_.back().firstRank] += portion.seconds;
        continue;
      } else {
        giveToIdlest(portion, portion.firstRank, portion.ranks);
      }
      portions_.push_back(portion);
    }
  }

  const std::vector<Front>& fronts_;
  const std::vector<int>& parent_;
  const Resources& resources_;
  const int count_;
  const double mostSeconds_;
  const std::int64_t mostSize_;
  int firstWorker_ = 0;
  std::vector<bool> top_;
  std::vector<double> busy_;
  std::vector<Portion> portions_;
};

}  // namespace

double Resources::secondsFor(const std::vector<Front>& fronts) const {
  return std::accumulate(fronts.begin(), fronts.end(), 0.0,
                         [&](double sum, const Front& front) { return sum + secondsFor(front); });
}

std::vector<Portion> dealOut(const std::vector<Front>& fronts, const std::vector<int>& parent,
                             const Resources& resources, double mostSeconds) {
  return Dealer(fronts, parent, resources, mostSeconds).run();
}

}  // namespace Trigon::core
