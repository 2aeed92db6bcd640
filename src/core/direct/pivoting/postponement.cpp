#include "direct/pivoting/postponement.hpp"

#include <algorithm>
#include <numeric>

#include "direct/plan/buckets.hpp"
#include "direct/plan/front.hpp"
#include "runtime/hash.hpp"
#include "runtime/tasks.hpp"

namespace Trigon::core {
namespace {

/// Appends the groups of one front, named by their last members. One that would straddle two tiles waits for the next,
/// and lets smaller ones fill the gap, or else takes a single pivot with it.
void layOutFront(const Buckets<int>& groups, const int* begin, const int* end, std::vector<int>& order) {
  constexpr std::size_t mostWaiting = 16;
  const std::size_t first = order.size();
  const auto size = [&](int group) { return groups.start[group + 1] - groups.start[group]; };
  const auto room = [&] { return tileSize - static_cast<int>((order.size() - first) % tileSize); };
  std::vector<int> waiting;
  std::size_t single = 0;  // one past the latest
  const auto append = [&](int group) {
    order.insert(order.end(), groups.items.begin() + groups.start[group],
                 groups.items.begin() + groups.start[group + 1]);
    if (size(group) == 1) single = order.size();
  };
  const auto release = [&] {
    const bool shifts = room() + 1 == size(waiting.front()) && single + (tileSize - room()) > order.size();
    const std::size_t moved = single;
    append(waiting.front());
    if (shifts) std::rotate(order.begin() + moved - 1, order.begin() + moved, order.end());
    std::for_each(waiting.begin() + 1, waiting.end(), append);
    waiting.clear();
  };
  for (const int* group = begin; group != end; ++group) {
    size(*group) <= room() ? append(*group) : waiting.push_back(*group);
    if (!waiting.empty() && (room() == tileSize || waiting.size() == mostWaiting)) release();
  }
  if (!waiting.empty()) release();
}

/// Adds the entries and flops of the fronts' trapezoids, times `sign`.
void addCounts(const AssemblyTree& fronts, int sign, AssemblyTree& sums) {
  for (int f = 0; f < fronts.fronts(); ++f) {
    const std::int64_t below = fronts.updateRows(f) - 1;
    const std::int64_t all = below + fronts.pivots(f);
    const auto squares = [](double n) { return n * (n + 1) * (2 * n + 1) / 6; };
    sums.factorEntries += sign * (all * (all + 1) - below * (below + 1)) / 2;
    sums.factorFlops += sign * (squares(static_cast<double>(all)) - squares(static_cast<double>(below)));
  }
}

}  // namespace

Postponement::Postponement(AssemblyTree base, const std::vector<int>& sequence)
    : base_(std::move(base)),
      positionOf_(base_.order.size()),
      later_(base_.order.size()),
      members_(later_.size(), 1),
      delayedTo_(later_.size(), -1) {
  for (int f = 0; f < base_.fronts(); ++f) frontOf_.resize(base_.firstColumn[f + 1], f);
  std::iota(later_.begin(), later_.end(), 0);
  const std::vector<int> before = base_.order;
  for (const int k : later_) positionOf_[base_.order[k] = before[sequence.empty() ? k : sequence[k]]] = k;
  if (sequence.empty()) return;
  for (int& row : base_.rows) row = row < static_cast<int>(before.size()) ? positionOf_[before[row]] : row;
}

int Postponement::lastOf(int position) {
  while (later_[position] != position) position = later_[position] = later_[later_[position]];
  return position;
}

bool Postponement::join(int a, int b, int most) {
  const auto [first, last] = std::minmax({lastOf(a), lastOf(b)});
  if (first == last) return true;
  if (members_[first] + members_[last] > most) return false;
  later_[first] = last;
  members_[last] += members_[first];
  if (delayedTo_[first] >= frontOf_[last]) delayedTo_[last] = std::max(delayedTo_[last], delayedTo_[first]);
  return true;
}

void Postponement::delay(int position, int other) {
  const int last = lastOf(position);
  delayedTo_[last] = std::max({delayedTo_[last], frontOf_[last], frontOf_[other]});
}

AssemblyTree Postponement::tree() {
  const int n = static_cast<int>(later_.size());
  const int count = base_.fronts();
  for (int position = n - 1; position >= 0; --position) later_[position] = later_[later_[position]];
  const auto target = [&](int position) { return std::max(frontOf_[later_[position]], delayedTo_[later_[position]]); };
  const Buckets<int> groups(n, [&](const auto& emit) {
    for (int position = 0; position < n; ++position) emit(later_[position], position);
  });
  // For each front its own groups, and then the delayed ones.
  Buckets<int> contents(2 * count, [&](const auto& emit) {
    for (int position = 0; position < n; ++position) {
      if (later_[position] == position) emit(2 * target(position) + (delayedTo_[position] < 0 ? 0 : 1), position);
    }
  });
  // A pivot is one more update row of each front that it passes through.
  const Buckets<int> passing(count, [&](const auto& emit) {
    for (int position = 0; position < n; ++position) {
      for (int f = frontOf_[position]; f != target(position); f = base_.parent[f]) emit(f, position);
    }
  });

  AssemblyTree tree{{}, {0}, {}, {0}};
  tree.order.reserve(n);
  std::vector<int> kept;  // a front without pivots goes, and leaves its children to its parent
  std::vector<int> numberOf(count, -1);
  for (int f = 0; f < count; ++f) {
    const auto bound = [&](int k) { return contents.items.data() + contents.start[2 * f + k]; };
    // Pivots that failed side by side are of no use to one another.
    std::sort(bound(1), bound(2), [](int a, int b) { return scramble(a) < scramble(b); });
    layOutFront(groups, bound(0), bound(2), tree.order);
    if (static_cast<int>(tree.order.size()) == tree.firstColumn.back()) continue;
    numberOf[f] = static_cast<int>(kept.size());
    kept.push_back(f);
    tree.firstColumn.push_back(static_cast<int>(tree.order.size()));
    tree.rowStart.push_back(tree.rowStart.back() + base_.updateRows(f) + passing.start[f + 1] - passing.start[f]);
  }
  for (int f = count - 1; f >= 0; --f) numberOf[f] = numberOf[f] >= 0 ? numberOf[f] : numberOf[base_.parent[f]];
  for (const int f : kept) tree.parent.push_back(base_.parent[f] < 0 ? -1 : numberOf[base_.parent[f]]);

  std::vector<int> moved(n + 1, n);
  for (int position = 0; position < n; ++position) {
    moved[tree.order[position]] = position;
    tree.order[position] = base_.order[tree.order[position]];
  }
  tree.rows.resize(tree.rowStart.back());
  Team().run(tree.fronts() > tuning::fewestSharedFronts, [&] {
    forEachPiece(tree.fronts(), tuning::frontsPerPiece, [&](int begin, int end) {
      const auto renumber = [&](int position) { return moved[position]; };
      for (int i = begin; i < end; ++i) {
        const int f = kept[i];
        int* rows = tree.rows.data() + tree.rowStart[i];
        int* last = std::transform(passing.items.data() + passing.start[f], passing.items.data() + passing.start[f + 1],
                                   rows, renumber);
        last = std::transform(base_.rows.data() + base_.rowStart[f], base_.rows.data() + base_.rowStart[f + 1], last,
                              renumber);
        if (!std::is_sorted(rows, last)) std::sort(rows, last);
      }
    });
  });
  tree.ordering = base_.ordering;
  addCounts(tree, 1, tree);
  addCounts(base_, -1, tree);
  tree.factorEntries = base_.factorEntries + std::max<std::int64_t>(tree.factorEntries, 0);
  tree.factorFlops = base_.factorFlops + std::max(tree.factorFlops, 0.0);
  return tree;
}

}  // namespace Trigon::core
