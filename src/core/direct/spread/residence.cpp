#include "direct/spread/residence.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "Trigon/core/errors.hpp"
#include "direct/plan/arena.hpp"
#include "direct/spread/tuning.hpp"

namespace Trigon::core {
namespace {

/// The visits from the first to the last that need a block. One without a first is never needed.
struct Life {
  int first = -1, last = -1;
};

/// Those that last grow from the left, as the factor does in a whole plan. Returns the size that they all need.
std::int64_t pack(const std::vector<Block>& blocks, const std::vector<Life>& lives, std::size_t visits,
                  std::vector<std::int64_t>& offsets) {
  offsets.assign(blocks.size(), -1);
  std::vector<std::int64_t> lastingEnd(visits + 1);
  std::vector<Region> regions;
  for (std::size_t b = 0; b < blocks.size(); ++b) {
    if (lives[b].first < 0) continue;
    if (blocks[b].lasts) lastingEnd[lives[b].first + 1] += blocks[b].size;
    if (!blocks[b].lasts) regions.push_back({lives[b].first, lives[b].last, blocks[b].size});
  }
  std::partial_sum(lastingEnd.begin(), lastingEnd.end(), lastingEnd.begin());
  for (std::size_t b = 0; b < blocks.size(); ++b) {
    if (lives[b].first < 0 || !blocks[b].lasts) continue;
    offsets[b] = lastingEnd[lives[b].first];
    lastingEnd[lives[b].first] += blocks[b].size;
  }
  const std::int64_t size = placeRegions(regions, lastingEnd);
  auto region = regions.begin();
  for (std::size_t b = 0; b < blocks.size(); ++b) {
    if (lives[b].first >= 0 && !blocks[b].lasts) offsets[b] = size - (region++)->depth - blocks[b].size;
  }
  return size;
}

/// A cache whose future is known. A block that will lose its place is stored as soon as it has last been written, so
/// that the copy runs behind the work in between.
class Cache {
 public:
  Cache(const std::vector<Block>& blocks, std::vector<Visit>& visits, const std::vector<Life>& lives,
        std::int64_t window)
      : blocks_(blocks),
        visits_(visits),
        lives_(lives),
        window_(window),
        states_(blocks.size()),
        onHost_(blocks.size()) {}

  Residence run() {
    for (now_ = 0; now_ < static_cast<int>(visits_.size()); ++now_) serve(visits_[now_]);
    Residence residence{window_};
    residence.hostSize = pack(blocks_, onHost_, visits_.size(), residence.onHost);
    for (const State& state : states_) residence.inArena.push_back(state.address);
    return residence;
  }

 private:
  struct State {
    std::int64_t address = -1;
    int written = -1, used = -1;  ///< when last
    bool dirty = false, arriving = false;
  };

  void serve(Visit& visit) {
    if (!admit(visit)) {
      // Its own blocks lie in one another's way.
      while (!residents_.empty()) evict(residents_.begin()->second);
      if (!admit(visit)) throw OutOfMemory("Even one band of a front does not fit the device's memory.");
    }
    for (auto& [block, use] : visit.uses) {
      State& state = states_[block];
      use.address = state.address;
      if (std::exchange(state.arriving, false) && state.written >= 0) visit.loads.push_back({block, state.address});
      state.used = now_;
      if (use.writes) state = {state.address, now_, now_, true};
      if (blocks_[block].lasts || lives_[block].last != now_) continue;
      state.dirty = false;
      evict(block);
    }
  }

  bool admit(const Visit& visit) {
    for (const auto& [block, use] : visit.uses) {
      if (states_[block].address >= 0) continue;
      const std::int64_t size = blocks_[block].size;
      const std::int64_t start = cheapestPlace(size);
      if (start < 0) return false;
      for (auto at = residents_.lower_bound(start); at != residents_.end() && at->first < start + size;)
        evict((at++)->second);
      residents_[states_[block].address = start] = block;
      states_[block].arriving = true;
    }
    return true;
  }

  /// The oldest parts of the factor go first, since their copies have finished.
  double costOfEvicting(int block) const {
    if (visits_[now_].uses.count(block) > 0) return HUGE_VAL;
    const double recency = (states_[block].used + 1.0) / (now_ + 1);
    const bool finished = lives_[block].last < now_;
    return static_cast<double>(blocks_[block].size) * (finished ? tuning::lastingCost * recency : 1);
  }

  /// Tries the arena's start and each block's end. Returns -1 if the present visit's blocks leave no room.
  std::int64_t cheapestPlace(std::int64_t size) const {
    std::int64_t best = -1;
    double least = HUGE_VAL;
    std::int64_t start = 0;
    for (auto next = residents_.begin(); start + size <= window_ && least > 0; ++next) {
      double cost = 0;
      for (auto at = next; at != residents_.end() && at->first < start + size && cost < least; ++at)
        cost += costOfEvicting(at->second);
      if (cost < least) best = start;
      least = std::min(least, cost);
      if (next == residents_.end()) break;
      start = next->first + blocks_[next->second].size;
    }
    return best;
  }

  void evict(int block) {
    State& state = states_[block];
    if (std::exchange(state.dirty, false)) {
      visits_[state.written].stores.push_back({block, state.address});
      if (onHost_[block].first < 0) onHost_[block] = {state.written, lives_[block].last};
    }
    residents_.erase(std::exchange(state.address, -1));
  }

  const std::vector<Block>& blocks_;
  std::vector<Visit>& visits_;
  const std::vector<Life>& lives_;
  const std::int64_t window_;
  std::vector<State> states_;
  std::vector<Life> onHost_;
  std::map<std::int64_t, int> residents_;  ///< by address
  int now_ = 0;
};

}  // namespace

Residence placeBlocks(const std::vector<Block>& blocks, std::vector<Visit>& visits, std::int64_t window) {
  const int count = static_cast<int>(visits.size());
  std::vector<Life> lives(blocks.size());
  for (int v = 0; v < count; ++v) {
    for (const auto& [block, use] : visits[v].uses) lives[block] = {lives[block].first < 0 ? v : lives[block].first, v};
  }
  std::vector<int> busyUntil(count);
  for (int v = count - 1; v >= 0; --v)
    busyUntil[v] = visits[v].message && v + 1 < count && visits[v + 1].message ? busyUntil[v + 1] : v;
  std::vector<Life> longer = lives;
  for (Life& life : longer) life.last = life.last < 0 ? -1 : busyUntil[life.last];

  Residence residence;
  residence.arenaSize = pack(blocks, longer, count, residence.inArena);
  if (residence.arenaSize > window) return Cache(blocks, visits, lives, window).run();
  for (Visit& visit : visits) {
    for (auto& [block, use] : visit.uses) use.address = residence.inArena[block];
  }
  return residence;
}

}  // namespace Trigon::core
