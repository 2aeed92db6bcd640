#include "direct/symbolic/assembly_tree.hpp"

#include <algorithm>
#include <iterator>

#include "direct/ordering/library_orders.hpp"
#include "direct/ordering/ordering.hpp"
#include "direct/plan/buckets.hpp"
#include "direct/symbolic/fronts.hpp"
#include "direct/symbolic/tuning.hpp"
#include "runtime/tasks.hpp"

namespace Trigon::core {
namespace {

constexpr int none = -1;

/// Calls body(f) for each of `count` fronts, as tasks.
template <class Body>
void forEachFront(int count, const Body& body) {
  forEachPiece(count, tuning::leastFrontsPerTask + count / tuning::mostFrontTasks, [&](int begin, int end) {
    for (int f = begin; f < end; ++f) body(f);
  });
}

/// The fronts as a tree under one more node, whose number is that of the fronts.
class Forest {
 public:
  explicit Forest(Fronts& fronts) : fronts_(fronts), count_(static_cast<int>(fronts.list.size())), parent_(count_) {
    Buffer<int> frontOf(fronts.weights.size());
    forEachFront(count_, [&](int f) { forEachPlace(f, [&](int place) { frontOf[place] = f; }); });
    forEachFront(count_, [&](int f) {
      const Buffer<int>& rows = fronts.list[f].rows;
      parent_[f] = rows.empty() ? count_ : frontOf[rows.front()];
    });
  }

  /// Merges small children of one parent with each other.
  void mergeSiblings() {
    Buffer<int> firstChild(count_ + 1, none);
    Buffer<int> nextSibling(count_);
    for (int f = count_ - 1; f >= 0; --f) nextSibling[f] = std::exchange(firstChild[parent_[f]], f);
    mergedInto_.assign(count_ + 1, none);
    forEachFront(count_ + 1, [&](int parent) {
      int open = firstChild[parent];
      for (int f = open == none ? none : nextSibling[open]; f != none; f = nextSibling[f]) {
        if (mergeIfCheaper(fronts_.list[open], fronts_.list[f])) mergedInto_[open] = f;
        if (mergedInto_[open] == f || fronts_.list[f].pivots <= fronts_.list[open].pivots) open = f;
      }
    });
    for (int f = count_ - 1; f >= 0; --f) {
      if (mergedInto_[f] != none && mergedInto_[mergedInto_[f]] != none) mergedInto_[f] = mergedInto_[mergedInto_[f]];
      if (mergedInto_[parent_[f]] != none) parent_[f] = mergedInto_[parent_[f]];
    }
  }

  /// A front gathers its children one after the other. So where there are many, some hand their update matrices to a
  /// sibling, in as many rounds as it takes.
  void relayChildren() {
    Buckets<int> children(count_ + 1, [&](const auto& emit) {
      for (int f = 0; f < count_; ++f) {
        if (mergedInto_[f] == none) emit(parent_[f], f);
      }
    });
    for (int parent = 0; parent < count_; ++parent) {
      int* first = children.items.data() + children.start[parent];
      int* last = children.items.data() + children.start[parent + 1];
      for (const int* before = nullptr; last - first > tuning::mostChildren && last != before;) {
        before = std::exchange(last, first);
        for (const int* next = first; next != before; ++last) {
          next = relayToLast(next, next + std::min<std::ptrdiff_t>(before - next, tuning::relayedChildren));
          *last = next[-1];
        }
      }
    }
  }

  /// Numbers the fronts in postorder, and their places' rows as the tree's columns.
  void write(const Ordering& ordering, bool bordered, AssemblyTree& tree) {
    const Buffer<int> listed = postorder(tree);
    tree.firstColumn.assign(listed.size() + 1, 0);
    tree.rowStart.assign(listed.size() + 1, 0);
    for (int i = 0; i < tree.fronts(); ++i) {
      tree.firstColumn[i + 1] = tree.firstColumn[i] + fronts_.list[listed[i]].pivots;
      tree.rowStart[i + 1] = tree.rowStart[i] + fronts_.list[listed[i]].updateRows + (bordered ? 1 : 0);
    }
    tree.order.resize(tree.firstColumn.back());
    tree.rows.resize(tree.rowStart.back());

    const Buffer<int>& weights = fronts_.weights;
    Buffer<int> columnOf(weights.size());
    forEachFront(tree.fronts(), [&](int i) {
      int column = tree.firstColumn[i];
      forEachPlace(listed[i], [&](int place) {
        columnOf[place] = column;
        for (int k = 0; k < weights[place]; ++k) tree.order[column++] = ordering.row(ordering.order[place], k);
      });
    });
    forEachFront(tree.fronts(), [&](int i) {
      Buffer<int> places = std::move(fronts_.list[listed[i]].rows);
      // The rows of one front lie on one path of the elimination tree, and keep their order. Those of two may not.
      const auto before = [&](int a, int b) { return columnOf[a] < columnOf[b]; };
      if (!std::is_sorted(places.begin(), places.end(), before)) std::sort(places.begin(), places.end(), before);
      int* rows = tree.rows.data() + tree.rowStart[i];
      for (const int place : places) {
        *rows++ = columnOf[place];
        for (int k = 1; k < weights[place]; ++k) *rows++ = columnOf[place] + k;
      }
      if (bordered) *rows = tree.firstColumn.back();
    });
  }

 private:
  template <class Visit>
  void forEachPlace(int f, const Visit& visit) const {
    for (int place = fronts_.list[f].firstPlace; place != none; place = fronts_.nextPlace[place]) visit(place);
  }

  static Buffer<int> unionOf(const Buffer<int>& a, const Buffer<int>& b) {
    Buffer<int> rows(a.size() + b.size());
    rows.erase(std::set_union(a.begin(), a.end(), b.begin(), b.end(), rows.begin()), rows.end());
    return rows;
  }

  int weightOf(const Buffer<int>& places) const {
    int weight = 0;
    for (const int place : places) weight += fronts_.weights[place];
    return weight;
  }

  /// Takes siblings from `begin` on for as long as the last needs no more tiles to carry the rows of all. Makes it
  /// their parent, and returns the end of those taken.
  const int* relayToLast(const int* begin, const int* end) {
    Buffer<int> rows = fronts_.list[*begin].rows;
    const int* next = begin + 1;
    for (; next != end; ++next) {
      const SymbolicFront& front = fronts_.list[*next];
      Buffer<int> more = unionOf(rows, front.rows);
      if (FrontCost::tiles(front.pivots, weightOf(more)) > FrontCost::tiles(front.pivots, front.updateRows)) break;
      rows = std::move(more);
    }
    std::for_each(begin, next - 1, [&](int f) { parent_[f] = next[-1]; });
    fronts_.list[next[-1]].updateRows = weightOf(rows);
    fronts_.list[next[-1]].rows = std::move(rows);
    return next;
  }

  bool mergeIfCheaper(const SymbolicFront& from, SymbolicFront& into) {
    const auto pays = [&](int updateRows) {
      return Fronts::zerosOfMerged(from, into, updateRows) <
             fronts_.cost.overhead(from.pivots, from.updateRows) + fronts_.cost.overhead(into.pivots, into.updateRows) -
                 fronts_.cost.overhead(from.pivots + into.pivots, updateRows);
    };
    if (!pays(std::max(from.updateRows, into.updateRows))) return false;
    Buffer<int> rows = unionOf(from.rows, into.rows);
    const int updateRows = weightOf(rows);
    if (!pays(updateRows)) return false;
    fronts_.merge(from, into, updateRows);
    into.rows = std::move(rows);
    return true;
  }

  /// Fills in the tree's parents, and returns the front that each of its numbers stands for.
  Buffer<int> postorder(AssemblyTree& tree) const {
    Buffer<int> descendants(count_ + 1, 0);
    for (int f = 0; f < count_; ++f) {
      if (mergedInto_[f] == none) descendants[parent_[f]] += descendants[f] + 1;
    }
    Buffer<int> listed(descendants[count_]);
    tree.parent.resize(listed.size());
    Buffer<int> number(count_ + 1, none);
    Buffer<int> freeBelow(count_ + 1);  // a front's next child takes the number before this
    freeBelow[count_] = descendants[count_];
    for (int f = count_ - 1; f >= 0; --f) {
      if (mergedInto_[f] != none) continue;
      number[f] = freeBelow[f] = freeBelow[parent_[f]] - 1;
      freeBelow[parent_[f]] -= descendants[f] + 1;
      listed[number[f]] = f;
      tree.parent[number[f]] = number[parent_[f]];
    }
    return listed;
  }

  Fronts& fronts_;
  int count_;
  Buffer<int> parent_;
  Buffer<int> mergedInto_;
};

/// On a mesh the largest front holds a fair share of the flops, and minimum degree has no chance. It has one on thin
/// graphs, where the share is small, and on graphs without small separators, where one front holds nearly all.
bool minimumDegreeMayWin(const Fronts& dissected) {
  const double longest = dissected.size.longestColumn;
  const double cubes = dissected.size.flops / (longest * longest * longest);
  const bool thin = cubes > tuning::mostMeshCubes;
  return cubes < tuning::fewestMeshCubes ||
         (thin && static_cast<int>(dissected.weights.size()) <= tuning::largestThinGraph);
}

bool minimumDegreeWins(const Fronts& greedy, const Fronts& dissected, bool onGpu) {
  const int freeLevels = onGpu ? tuning::freeLevelsOnGpu : tuning::freeLevelsOnHost;
  const double saved = dissected.size.flops - greedy.size.flops;
  return saved > tuning::leastSaving * dissected.size.flops &&
         greedy.height - dissected.height < freeLevels + saved / tuning::flopsPerLevel;
}

}  // namespace

std::vector<OptionSpec> assemblyTreeOptions() { return orderingOptions(); }

AssemblyTree buildAssemblyTree(const Pattern& pattern, const Options& options, bool bordered, int copies) {
  Ordering ordering = fillReducingOrder(pattern, options);
  Fronts fronts =
      eliminate(ordering.graph, ordering.order, FrontCost::of(pattern.rows * copies, pattern.executor->onGpu()));
  if (leftToChoose(options) && ordering.method == "nested dissection" && minimumDegreeMayWin(fronts)) {
    Buffer<int> order = amdOrder(ordering.graph);
    Fronts greedy = eliminate(ordering.graph, order, fronts.cost);
    if (minimumDegreeWins(greedy, fronts, pattern.executor->onGpu())) {
      fronts = std::move(greedy);
      ordering.order = std::move(order);
      ordering.method = "minimum degree";
    }
  }

  AssemblyTree tree;
  tree.ordering = ordering.method;
  tree.factorEntries = fronts.size.entries;
  tree.factorFlops = fronts.size.flops;
  Team().run(ordering.graph.vertices() > tuning::largestSerialTree, [&] {
    Forest forest(fronts);
    forest.mergeSiblings();
    forest.relayChildren();
    forest.write(ordering, bordered, tree);
  });
  return tree;
}

}  // namespace Trigon::core
