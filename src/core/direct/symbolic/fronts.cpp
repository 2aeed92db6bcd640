#include "direct/symbolic/fronts.hpp"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "direct/symbolic/row_set.hpp"
#include "direct/symbolic/tuning.hpp"
#include "runtime/tasks.hpp"

namespace Trigon::core {
namespace {

constexpr int none = -1;

struct Range {
  int begin;
  int end;
};

/// Ranges of at most `longest` of the ascending `places` that do not depend on the others: whole subtrees of the
/// elimination tree, if the order is a postorder. `firstNeighbor` gives each place's earliest neighbor, or itself.
std::vector<Range> independentRanges(const Buffer<int>& places, const Buffer<int>& firstNeighbor, int longest) {
  const auto placeBefore = [&](int index) { return index > 0 ? places[index - 1] : none; };
  std::vector<Range> ranges;
  for (int end = static_cast<int>(places.size()); end > 0;) {
    // Looks back for the earliest start that serves. A place that reaches too far belongs to no range.
    const int tooFar = placeBefore(end - longest);
    int begin = end;
    int reach = places[end - 1];
    int i = end - 1;
    for (; i >= 0 && firstNeighbor[places[i]] > tooFar; --i) {
      reach = std::min(reach, firstNeighbor[places[i]]);
      begin = reach > placeBefore(i) ? i : begin;
    }
    if (begin < end) ranges.push_back({begin, end});
    // In an order without subtrees, such as a band, looking again from the next place would take quadratic time.
    end = begin < end ? begin : std::min(end - 1, end - (end - i) / 2);
  }
  std::reverse(ranges.begin(), ranges.end());
  return ranges;
}

/// What all eliminators share. Each touches only the elements of its own places.
struct Problem {
  const Graph& graph;
  const Buffer<int>& order;
  Buffer<int> position;
  Buffer<int> waiting;  ///< for each place, the first of the fronts that wait for it
  Fronts& fronts;
};

struct Outcome {
  std::vector<SymbolicFront> finished;
  std::vector<SymbolicFront> handedUp;  ///< those whose parent is a later place
  FactorSize size;
};

/// Eliminates places in ascending order. The latest front stays open, with its rows in a set, for as long as each place
/// is the parent of the one before: a separator costs its edges and its children's rows, not its entries of L.
class Eliminator {
 public:
  explicit Eliminator(Problem& problem) : problem_(problem), set_(problem.graph.vertices()) {}

  /// Eliminates the ascending places in [begin, end), for which the `children` wait.
  Outcome eliminate(const int* begin, const int* end, std::vector<SymbolicFront> children) {
    lastPlace_ = end[-1];
    for (SymbolicFront& child : children) {
      const int index = takeSlot();
      pool_[index].front = std::move(child);
      enqueue(index);
    }
    std::for_each(begin, end, [&](int place) { eliminate(place); });
    close();
    return std::exchange(outcome_, {});
  }

 private:
  struct Slot {
    SymbolicFront front;
    int nextWaiting = none;
  };

  void eliminate(int place) {
    const int weight = problem_.fronts.weights[place];
    if (open_ != none && !set_.contains(place)) close();
    const int previous = open_;
    int updateRows = 0;
    if (previous != none) {
      set_.erase(place);
      --setSize_;
      updateRows = pool_[previous].front.updateRows - weight;
    }
    const int added = gatherRows(place);
    for (int i = 0; i < added; ++i) updateRows += problem_.fronts.weights[added_[i]];
    FactorSize& size = outcome_.size;
    for (int count = updateRows + 1; count <= updateRows + weight; ++count) {
      size.entries += count;
      size.flops += static_cast<double>(count) * count;
    }
    size.longestColumn = std::max(size.longestColumn, updateRows + weight);

    open_ = takeSlot();
    SymbolicFront& front = pool_[open_].front;
    front = {place, place, weight, updateRows, FrontCost::tileColumns(weight), 0, std::move(front.rows)};
    problem_.fronts.nextPlace[place] = none;
    if (previous != none) children_.push_back(previous);
    mergeChildren(front);
    for (const int child : children_) {
      if (child == previous) recoverRows(pool_[child].front.rows, place, added);
      outcome_.finished.push_back(pool_[child].front);
      free_.push_back(child);
    }
    setSize_ += added;
  }

  /// Ends the open front.
  void close() {
    if (open_ == none) return;
    Buffer<int>& rows = pool_[open_].front.rows;
    rows.clear();
    rows.resize(setSize_);
    set_.drain(rows.data());
    setSize_ = 0;
    if (!rows.empty() && rows.front() <= lastPlace_) {
      enqueue(open_);
    } else {
      (rows.empty() ? outcome_.finished : outcome_.handedUp).push_back(pool_[open_].front);
      free_.push_back(open_);
    }
    open_ = none;
  }

  int takeSlot() {
    if (free_.empty()) {
      pool_.emplace_back();
      return static_cast<int>(pool_.size()) - 1;
    }
    const int index = free_.back();
    free_.pop_back();
    return index;
  }

  void enqueue(int index) {
    pool_[index].nextWaiting = std::exchange(problem_.waiting[pool_[index].front.rows.front()], index);
  }

  /// Adds the rows of the place's vertex and of its waiting children to the set. Lists those children in children_ and
  /// the new rows in added_, and returns how many rows are new.
  int gatherRows(int place) {
    const int vertex = problem_.order[place];
    std::size_t most = problem_.graph.degree(vertex);
    children_.clear();
    for (int child = problem_.waiting[place]; child != none; child = pool_[child].nextWaiting) {
      children_.push_back(child);
      most += pool_[child].front.rows.size();
    }
    int* rows = atLeast(added_, most + 1);
    int later = 0;
    for (const int neighbor : problem_.graph.adjacent(vertex)) {
      rows[later] = problem_.position[neighbor];
      later += rows[later] > place ? 1 : 0;
    }
    int added = 0;
    const auto add = [&](int row) {
      rows[added] = row;
      added += set_.insert(row) ? 1 : 0;
    };
    std::for_each(rows, rows + later, add);
    for (const int child : children_) {
      const Buffer<int>& childRows = pool_[child].front.rows;
      std::for_each(childRows.begin() + 1, childRows.end(), add);
    }
    return added;
  }

  /// Merges children into `front`, those that add the fewest zeros first, and leaves the others in children_.
  void mergeChildren(SymbolicFront& front) {
    int tallest = problem_.fronts.cost.criticalHeight;
    for (const int child : children_) tallest = std::max(tallest, pool_[child].front.height);
    const auto key = [&](int child) {
      const SymbolicFront& own = pool_[child].front;
      return std::pair(std::int64_t{own.pivots} * (front.pivots + front.updateRows - own.updateRows), own.lastPlace);
    };
    if (children_.size() > 1)
      std::sort(children_.begin(), children_.end(), [&](int a, int b) { return key(a) < key(b); });

    std::size_t kept = 0;
    int below = 0;
    for (const int index : children_) {
      const SymbolicFront& child = pool_[index].front;
      const bool savesLevel =
          child.height == tallest && FrontCost::tileColumns(child.pivots + front.pivots) <
                                         FrontCost::tileColumns(child.pivots) + FrontCost::tileColumns(front.pivots);
      if (key(index).first == 0 || Fronts::zerosOfMerged(child, front, front.updateRows) <
                                       problem_.fronts.cost.overhead(child.pivots, child.updateRows) +
                                           (savesLevel ? problem_.fronts.cost.perLevel : 0)) {
        problem_.fronts.merge(child, front, front.updateRows);
        free_.push_back(index);
      } else {
        below = std::max(below, child.height);
        children_[kept++] = index;
      }
    }
    children_.resize(kept);
    front.height = std::max(front.height, below + FrontCost::tileColumns(front.pivots));
  }

  /// The rows that the open front had before `place` changed the set.
  void recoverRows(Buffer<int>& rows, int place, int added) {
    for (int i = 0; i < added; ++i) set_.erase(added_[i]);
    rows.clear();
    rows.resize(setSize_ + 1);
    rows[0] = place;
    set_.drain(rows.data() + 1);
    for (int i = 1; i <= setSize_; ++i) set_.insert(rows[i]);
    for (int i = 0; i < added; ++i) set_.insert(added_[i]);
  }

  Problem& problem_;
  Outcome outcome_;
  int lastPlace_ = 0;
  RowSet set_;
  int setSize_ = 0;
  int open_ = none;
  std::vector<Slot> pool_;
  std::vector<int> free_;
  std::vector<int> children_;
  Buffer<int> added_;
};

/// Fills in what follows from the order alone, and returns each place's earliest neighbor.
Buffer<int> prepare(Problem& problem, Buffer<int>& places) {
  const int n = problem.graph.vertices();
  forEachIndex(n, [&](int place) {
    problem.position[problem.order[place]] = place;
    problem.fronts.weights[place] = problem.graph.weights[problem.order[place]];
    problem.waiting[place] = none;
    places[place] = place;
  });
  Buffer<int> firstNeighbor(n);
  forEachPiece(n, problem.graph.verticesPerTask(), [&](int begin, int end) {
    for (int place = begin; place < end; ++place) {
      firstNeighbor[place] = problem.graph.firstPosition(problem.order[place], problem.position);
    }
  });
  return firstNeighbor;
}

/// Eliminates the ranges side by side, adds what comes of them to `outcomes`, and takes them out of `places`.
/// `waiting` holds the fronts whose parents are among the places, before and after.
void eliminateRanges(Problem& problem, const std::vector<Range>& ranges, Buffer<int>& places,
                     std::vector<SymbolicFront>& waiting, std::vector<Outcome>& outcomes) {
  const auto count = static_cast<int>(ranges.size());
  std::vector<std::vector<SymbolicFront>> children(count + 1);
  for (SymbolicFront& front : waiting) {
    const int parent = front.rows.front();
    const auto range =
        std::partition_point(ranges.begin(), ranges.end(), [&](Range r) { return places[r.end - 1] < parent; });
    const bool inside = range != ranges.end() && places[range->begin] <= parent;
    children[inside ? range - ranges.begin() : count].push_back(std::move(front));
  }
  const std::size_t first = outcomes.size();
  outcomes.resize(first + count);
  forEachPiece(count, 1 + count / tuning::mostRangeTasks, [&](int begin, int end) {
    Eliminator eliminator(problem);
    for (int r = begin; r < end; ++r) {
      outcomes[first + r] =
          eliminator.eliminate(places.data() + ranges[r].begin, places.data() + ranges[r].end, std::move(children[r]));
    }
  });

  waiting = std::move(children[count]);
  auto kept = places.begin() + (count == 0 ? places.size() : ranges[0].begin);
  for (int r = 0; r < count; ++r) {
    std::vector<SymbolicFront> handedUp = std::move(outcomes[first + r].handedUp);
    std::move(handedUp.begin(), handedUp.end(), std::back_inserter(waiting));
    kept = std::copy(places.begin() + ranges[r].end,
                     r + 1 < count ? places.begin() + ranges[r + 1].begin : places.end(), kept);
  }
  places.erase(kept, places.end());
}

}  // namespace

double Fronts::zerosOfMerged(const SymbolicFront& from, const SymbolicFront& into, int updateRows) {
  return from.zeros + into.zeros + static_cast<double>(from.pivots) * (into.pivots + updateRows - from.updateRows) +
         static_cast<double>(into.pivots) * (updateRows - into.updateRows);
}

void Fronts::merge(const SymbolicFront& from, SymbolicFront& into, int updateRows) {
  const int below =
      std::max(from.height - FrontCost::tileColumns(from.pivots), into.height - FrontCost::tileColumns(into.pivots));
  nextPlace[from.lastPlace] = into.firstPlace;
  into.firstPlace = from.firstPlace;
  into.zeros = static_cast<float>(zerosOfMerged(from, into, updateRows));
  into.pivots += from.pivots;
  into.updateRows = updateRows;
  into.height = below + FrontCost::tileColumns(into.pivots);
}

Fronts eliminate(const Graph& graph, const Buffer<int>& order, const FrontCost& cost) {
  const int n = graph.vertices();
  Fronts fronts{cost, {}, Buffer<int>(n), Buffer<int>(n)};
  Problem problem{graph, order, Buffer<int>(n), Buffer<int>(n), fronts};

  std::vector<Outcome> outcomes;
  Team().run(n > 2 * tuning::shortestRange, [&] {
    Buffer<int> places(n);
    const Buffer<int> firstNeighbor = prepare(problem, places);
    std::vector<SymbolicFront> waiting;
    for (const int parts : tuning::partsByRound) {
      const int longest = std::max(tuning::shortestRange, ceilDiv(static_cast<int>(places.size()), parts));
      eliminateRanges(problem, independentRanges(places, firstNeighbor, longest), places, waiting, outcomes);
    }
  });

  std::size_t total = 0;
  for (const Outcome& outcome : outcomes) total += outcome.finished.size();
  fronts.list.reserve(total);
  for (Outcome& outcome : outcomes) {
    for (SymbolicFront& front : outcome.finished) {
      fronts.height = std::max(fronts.height, front.height);
      fronts.list.push_back(std::move(front));
    }
    fronts.size.entries += outcome.size.entries;
    fronts.size.flops += outcome.size.flops;
    fronts.size.longestColumn = std::max(fronts.size.longestColumn, outcome.size.longestColumn);
  }
  return fronts;
}

}  // namespace Trigon::core
