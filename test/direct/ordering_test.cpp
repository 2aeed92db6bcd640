// The orders: their quality, their repeatability, and the options that choose them.
#include <omp.h>

#include <csignal>
#include <cstdlib>

#include "direct/ordering/library_orders.hpp"
#include "support.hpp"
#include "tools/io/assemble.hpp"

namespace Trigon::test {
namespace {

template <class C>
using Dissection = OnDevice<C>;
TYPED_TEST_SUITE(Dissection, DoubleCases, CaseNames);

AssemblyTree withThreads(int threads, const io::Matrix<double>& a, const char* device) {
  const int before = omp_get_max_threads();
  omp_set_num_threads(threads);
  AssemblyTree tree = treeOf(a, method("nested dissection"), device);
  omp_set_num_threads(before);
  return tree;
}

/// The devices merge other fronts, and so number the same elimination differently.
void expectSameFill(const AssemblyTree& tree, const AssemblyTree& expected) {
  EXPECT_EQ(tree.factorEntries, expected.factorEntries) << tree.order.size() << " rows";
  EXPECT_EQ(tree.factorFlops, expected.factorFlops);
}

int heightInPivots(const AssemblyTree& tree) {
  std::vector<int> depth(tree.fronts());
  for (int f = tree.fronts() - 1; f >= 0; --f)
    depth[f] = tree.pivots(f) + (tree.parent[f] < 0 ? 0 : depth[tree.parent[f]]);
  return *std::max_element(depth.begin(), depth.end());
}

TYPED_TEST(Dissection, IsThatOfOneHostThreadWhateverRunsIt) {
  for (const auto& a :
       {gallery::make("lap3d-24"), gallery::make("tet-8"), gallery::make("elast-10"), gallery::shape("powerlaw", 9000),
        gallery::shape("sponge", 20000), gallery::shape("arrow", 9000), gallery::shape("components", 9000)}) {
    const AssemblyTree expected = withThreads(1, a, this->device);
    expectSameFill(expected, withThreads(1, a, "host"));
    for (const int threads : {2, 5}) {
      const AssemblyTree tree = withThreads(threads, a, this->device);
      EXPECT_TRUE(tree.order == expected.order) << a.rows << " rows, " << threads << " threads";
      EXPECT_TRUE(tree.firstColumn == expected.firstColumn && tree.rows == expected.rows);
    }
  }
}

TYPED_TEST(Dissection, IsThatOfTheHostOnGridsLargeEnoughToSearchOnTheGpu) {
  const int rows = tuning::fewestSearchedOnGpu + 8000;
  for (const auto& a : {gallery::make("lap3d-47"), gallery::shape("sponge", rows), gallery::shape("beam", rows)}) {
    ASSERT_GE(a.rows, tuning::fewestSearchedOnGpu);
    expectSameFill(withThreads(2, a, this->device), withThreads(1, a, "host"));
  }
}

TEST(NestedDissection, NeedsNoMoreFlopsThanMetis) {
  if (!hasMetis()) GTEST_SKIP() << "built without METIS";
  for (const auto& [name, bound] :
       {std::pair{"lap2d-100", 0.8}, {"lap3d-24", 0.7}, {"elast-12", 1.1}, {"tri-20", 1.15}, {"tet-10", 1.15}}) {
    const auto a = gallery::make(name);
    const double metis = treeOf(a, method("metis")).factorFlops;
    EXPECT_LT(treeOf(a).factorFlops, bound * metis) << name;
    EXPECT_LT(treeOf(gallery::shuffled(a, 1)).factorFlops, bound * metis) << name << ", shuffled";
  }
}

TEST(NestedDissection, PutsDenseRowsLast) {
  const AssemblyTree tree = treeOf(gallery::shape("arrow", 5000), method("nested dissection"));
  for (int i = 4990; i < 5000; ++i) EXPECT_GE(tree.order[i], 4990);
}

TEST(NestedDissection, KeepsComponentsApart) {
  const auto a = gallery::shuffled(gallery::shape("components", 20000), 1);
  EXPECT_EQ(treeOf(a, method("nested dissection")).factorEntries, treeOf(a, method("minimum degree")).factorEntries);
}

TYPED_TEST(Dissection, GivesWayToAChainOfFewerFlopsOnlyOnTheHost) {
  EXPECT_EQ(treeOf(gallery::shape("path", 5000), {}, this->device).ordering,
            TypeParam::memory == Memory::host ? "minimum degree" : "nested dissection");
}

TEST(Auto, DissectsMeshes) {
  for (const char* name : {"lap2d-60", "tet-5"}) EXPECT_EQ(treeOf(gallery::make(name)).ordering, "nested dissection");
}

TEST(Auto, DoesAsWellAsMinimumDegreeWithoutSmallSeparators) {
  const auto a = gallery::shape("powerlaw", 20000);
  EXPECT_LT(treeOf(a).factorFlops, 1.06 * treeOf(a, method("minimum degree")).factorFlops);
}

TEST(Auto, KnowsAPowerLawByItsDegrees) {
  std::vector<io::Entry<double>> entries;
  std::mt19937 random(1);
  for (int i = 1; i < 60000; ++i) {
    const auto j = static_cast<int>(i * std::pow(std::uniform_real_distribution<double>()(random), 4));
    entries.insert(entries.end(), {{i, j, -1}, {j, i, -1}, {i, i, 2}, {j, j, 2}});
  }
  const AssemblyTree tree = treeOf(io::assemble(60000, entries));
  EXPECT_EQ(tree.ordering, "minimum degree");
  EXPECT_LT(tree.factorEntries, 1.02 * 2 * 60000);  // a tree needs no fill
}

TEST(Auto, DoesNotEliminateALongPathFromItsEnds) {
  EXPECT_LT(heightInPivots(treeOf(gallery::shape("path", 40000))), 1000);
}

TEST(Permutation, ReadBackGivesTheSameFactor) {
  for (const char* name : {"elast-8", "tri-5"}) {
    const auto a = gallery::make(name);
    const AssemblyTree ours = treeOf(a);
    const AssemblyTree given = treeOf(a, {{"Permutation", ours.order}});
    EXPECT_EQ(given.ordering, "given");
    EXPECT_EQ(given.factorFlops, ours.factorFlops);
    EXPECT_NEAR(given.fronts(), ours.fronts(), 0.1 * ours.fronts());
    expectTreeOf(a, given);
  }
}

TEST(Permutation, IsChecked) {
  const auto a = gallery::shape("path", 3);
  for (const auto& [order, words] : {std::pair{std::vector{0, 1}, "2 entries"},
                                     {{0, 3, 1}, "outside"},
                                     {{0, -1, 1}, "outside"},
                                     {{2, 0, 2}, "already"}}) {
    try {
      treeOf(a, {{"Permutation", order}});
      ADD_FAILURE() << "no error about \"" << words << "\"";
    } catch (const InvalidArgument& error) {
      EXPECT_NE(std::string(error.what()).find(words), std::string::npos) << error.what();
    }
  }
}

TEST(Metis, LeavesRandAndSignalHandlersAlone) {
  if (!hasMetis()) GTEST_SKIP() << "built without METIS";
  const auto a = gallery::make("lap2d-20");
  // NOLINTBEGIN(cert-*,concurrency-mt-unsafe): rand() is what is being tested
  std::srand(7);
  const int expected = std::rand();
  struct sigaction own {};
  struct sigaction before {};
  struct sigaction after {};
  own.sa_sigaction = [](int, siginfo_t*, void*) {};
  own.sa_flags = SA_SIGINFO;
  sigaction(SIGTERM, &own, &before);
  std::srand(7);
  treeOf(a, method("metis"));
  EXPECT_EQ(std::rand(), expected);
  // NOLINTEND(cert-*,concurrency-mt-unsafe)
  sigaction(SIGTERM, &before, &after);
  EXPECT_EQ(after.sa_sigaction, own.sa_sigaction);
  EXPECT_NE(after.sa_flags & SA_SIGINFO, 0);
}

}  // namespace
}  // namespace Trigon::test
