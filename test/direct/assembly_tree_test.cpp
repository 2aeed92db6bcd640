// The fronts, against a symbolic factorization by the definition.
#include <numeric>

#include "direct/ordering/library_orders.hpp"
#include "direct/symbolic/front_cost.hpp"
#include "support.hpp"

namespace Trigon::test {
namespace {

template <class C>
using Tree = OnDevice<C>;
TYPED_TEST_SUITE(Tree, DoubleCases, CaseNames);

double storedOverNeeded(const AssemblyTree& tree) {
  double stored = 0;
  for (int f = 0; f < tree.fronts(); ++f) stored += tree.pivots(f) * ((tree.pivots(f) + 1.0) / 2 + tree.updateRows(f));
  return stored / static_cast<double>(tree.factorEntries);
}

TYPED_TEST(Tree, IsRightForEveryMethod) {
  for (const char* name : {"lap2d-30", "lap3d-9", "elast-4", "tri-1"}) {
    const auto a = gallery::make(name);
    for (const std::string ordering : {"nested dissection", "minimum degree", "metis", "natural"}) {
      if (ordering == "metis" && !hasMetis()) continue;
      SCOPED_TRACE(name + (" " + ordering));
      const AssemblyTree tree = treeOf(a, method(ordering), this->device);
      EXPECT_EQ(tree.ordering, ordering);
      expectTreeOf(a, tree);
    }
  }
}

TYPED_TEST(Tree, IsRightForHardShapes) {
  for (const std::string& name : gallery::shapeNames()) {
    for (const int rows : {1, 2, 11, 257, 3000}) {
      SCOPED_TRACE(name + "-" + std::to_string(rows));
      const auto a = gallery::shape(name, rows);
      expectTreeOf(a, treeOf(a, {}, this->device));
      const auto b = gallery::shuffled(a, rows);
      expectTreeOf(b, treeOf(b, method("nested dissection"), this->device));
    }
  }
}

TYPED_TEST(Tree, IsRightForRandomGraphsFromSparseToNearlyFull) {
  for (const int couplings : {100, 300, 1000, 10000, 24000, 200000}) {
    SCOPED_TRACE(couplings);
    const auto a = matrixOf(330, randomGraph(330, couplings, couplings));
    expectTreeOf(a, treeOf(a, method("nested dissection"), this->device));
  }
}

TEST(Fronts, KeepTheFillOfAnOrderThatIsNoPostorder) {
  for (const char* name : {"blocks", "components", "powerlaw"}) {
    const auto a = gallery::shape(name, 700);
    std::vector<int> order(a.rows);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), std::mt19937(1));
    std::int64_t entries = a.rows;
    for (const auto& column : columnsOfFactor(a, order)) entries += static_cast<std::int64_t>(column.size());
    const AssemblyTree tree = treeOf(a, {{"Permutation", order}});
    expectTreeOf(a, tree);
    EXPECT_EQ(tree.factorEntries, entries);
  }
}

TEST(Fronts, AreNotTiny) {
  for (const char* name : {"path", "star", "diagonal", "components"}) {
    for (const char* ordering : {"auto", "natural"}) {
      const AssemblyTree tree = treeOf(gallery::shape(name, 20000), method(ordering));
      EXPECT_LT(tree.fronts(), 20000 / 8) << name << " " << ordering;
    }
  }
}

TEST(Fronts, GatherFewChildrenEach) {
  const AssemblyTree tree = treeOf(gallery::shape("star", 100000));
  std::vector<int> children(tree.fronts());
  for (const int parent : tree.parent) children[std::max(parent, 0)] += parent >= 0 ? 1 : 0;
  EXPECT_GT(tree.fronts(), 1000);
  EXPECT_LE(*std::max_element(children.begin(), children.end()), 25);
}

TEST(Fronts, StoreFewZeros) {
  EXPECT_LT(storedOverNeeded(treeOf(gallery::make("elast-12"))), 1.15);
  EXPECT_LT(storedOverNeeded(treeOf(gallery::make("lap2d-200"), method("natural"))), 1.5);
}

}  // namespace
}  // namespace Trigon::test
