// Trigon_Cholesky on fronts and trees of every shape.
#include <omp.h>

#include "support.hpp"
#include "tools/gallery/gallery.hpp"

namespace Trigon::test {
namespace {

template <class C>
class Cholesky : public OnDevice<C> {
 protected:
  using Scalar = typename C::Scalar;

  static void expectSolves(const Matrix<Scalar>& a, const Options& options = {}) {
    auto solver = OnDevice<C>::make("Trigon_Cholesky", options);
    solver.factor(a.view());
    EXPECT_LE(solveError(solver, a), errorBound<Scalar>) << a.rows << " rows";
    EXPECT_LE(solveError(solver, a, 19), errorBound<Scalar>) << a.rows << " rows";
  }

  static Matrix<Scalar> fromGallery(const std::string& name) {
    auto made = gallery::make<Scalar>(name);
    Matrix<Scalar> a(made.rows, {});
    a.offsets = std::move(made.offsets);
    a.columns = std::move(made.columns);
    a.values = std::move(made.values);
    return a;
  }
};
TYPED_TEST_SUITE(Cholesky, AllCases, CaseNames);

/// Two dense blocks of `pivots` rows, coupled only through a third of `shared` rows.
Entries twoBlocks(int pivots, int shared) {
  const int n = 2 * pivots + shared;
  const auto values = randomVector<Exact>(static_cast<std::size_t>(n) * n);
  Entries entries;
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < i; ++j) {
      if (i >= 2 * pivots || i / pivots == j / pivots) couple(entries, i, j, values[i * n + j]);
    }
  }
  return dominated(n, entries);
}

const Options natural{{"Ordering", std::string("natural")}};

TYPED_TEST(Cholesky, SolvesFrontsThatEndAnywhereInATile) {
  for (const int pivots : {1, 7, 8, 33, 63, 64, 65, 128, 139}) {
    for (const int shared : {0, 1, 31, 64, 70}) {
      SCOPED_TRACE(std::to_string(pivots) + " pivots");
      this->expectSolves({2 * pivots + shared, twoBlocks(pivots, shared)}, natural);
    }
  }
}

TYPED_TEST(Cholesky, SolvesGridsAndIrregularGraphs) {
  this->expectSolves({60 * 50, grid(60, 50)});
  this->expectSolves({15 * 14 * 13, grid(15, 14, 13)});
  this->expectSolves({1500, randomGraph(1500, 4000, 1)});
  this->expectSolves({1500, randomGraph(1500, 700, 2)}, {{"Ordering", std::string("minimum degree")}});
  this->expectSolves({30 * 20, grid(30, 20)}, natural);
}

TYPED_TEST(Cholesky, SolvesAStarAndADiagonal) {
  constexpr int n = 3000;
  Entries star;
  for (int i = 1; i < n; ++i) couple(star, i, 0, {1, 0.5});
  this->expectSolves({n, dominated(n, star)});
  this->expectSolves({n, dominated(n, {})});
}

// On a GPU these reach the kernel for light fronts and the wide bands, and reuse workspace between launches.
TYPED_TEST(Cholesky, SolvesLargeProblems) {
  this->expectSolves(this->fromGallery("lap2d-300"));
  this->expectSolves(this->fromGallery(TypeParam::memory == Memory::device ? "lap3d-50" : "lap3d-24"));
}

TYPED_TEST(Cholesky, CountsEntriesAndFlopsBeforePadding) {
  constexpr int n = 100;
  auto solver = this->make("Trigon_Cholesky", natural);
  solver.analyze(Matrix<typename TypeParam::Scalar>(n, tridiagonal(n)).view().pattern);
  EXPECT_EQ(solver.statistics().factorEntries, 2 * n - 1);
  EXPECT_EQ(solver.statistics().factorFlops, 4 * (n - 1) + 1);
  EXPECT_GT(solver.statistics().peakBytes, 0);
}

TYPED_TEST(Cholesky, GivesTheSameBitsEveryTime) {
  using Scalar = typename TypeParam::Scalar;
  const Matrix<Scalar> a(16 * 16 * 16, grid(16, 16, 16));
  const auto b = randomVector<Scalar>(a.rows);
  const int threads = omp_get_max_threads();
  auto solver = this->make("Trigon_Cholesky");
  std::vector<Scalar> first;
  for (int run = 0; run < 20; ++run) {
    omp_set_num_threads(1 + run % 3);
    std::vector<Scalar> x(a.rows);
    if (run % 5 == 0) solver.analyze(a.view().pattern);
    solver.factor(a.view());
    solver.solve({b.data(), a.rows}, {x.data(), a.rows});
    if (run == 0) first = x;
    EXPECT_TRUE(x == first) << "run " << run;
  }
  omp_set_num_threads(threads);
}

}  // namespace
}  // namespace Trigon::test
