// How the direct solvers judge indefinite, singular, badly scaled and ill-conditioned matrices.
#include "support.hpp"

namespace Trigon::test {
namespace {

template <class C>
class Pivots : public OnDevice<C> {};
TYPED_TEST_SUITE(Pivots, AllCases, CaseNames);

/// A graph Laplacian on a grid with nothing held, so that constants are in its null space.
Entries neumann(int nx, int ny) {
  Entries entries;
  for (const auto& [at, value] : grid(nx, ny)) {
    if (at.first == at.second) continue;
    const double weight = 0.1 + std::abs(value);
    entries[at] = -weight;
    entries[{at.first, at.first}] += weight;
  }
  return entries;
}

/// D A D, where D runs through powers of ten up to `largest`, times `factor`.
Entries rescaled(Entries entries, int largest, double factor) {
  const auto scale = [&](int i) { return std::pow(10.0, i * 7 % (2 * largest + 1) - largest); };
  for (auto& [at, value] : entries) value *= factor * (scale(at.first) * scale(at.second));
  return entries;
}

TYPED_TEST(Pivots, GiveTheSameVerdictsInAnyUnits) {
  using Scalar = typename TypeParam::Scalar;
  using Kind = Failure::Kind;
  constexpr bool single = sizeof(RealOf<Scalar>) == 4;
  Entries indefinite = tridiagonal(40);
  indefinite[{17, 17}] = 0.1;
  this->forEachDirectSolver([&](auto& solver) {
    for (const auto& [largest, factor] : {std::pair(0, 1.0), {0, single ? 1e-25 : 1e-120}, {single ? 4 : 30, 1.0}}) {
      const Matrix<Scalar> good(40, rescaled(tridiagonal(40), largest, factor));
      solver.analyze(good.view().pattern);
      if (takesIndefinite(solver)) {
        solver.factor(Matrix<Scalar>(40, rescaled(indefinite, largest, factor)).view());
        const auto& inertia = solver.statistics().inertia;
        EXPECT_TRUE(!inertia || inertia->negative == 1);
      } else {
        const Failure failure = refusal<MatrixError>(solver, Matrix<Scalar>(40, rescaled(indefinite, largest, factor)));
        EXPECT_EQ(failure.kind, Kind::notPositiveDefinite);
        EXPECT_NEAR(failure.row, 17, 1);
      }
      EXPECT_EQ(refusal<MatrixError>(solver, Matrix<Scalar>(40, rescaled(neumann(40, 1), largest, factor))).kind,
                Kind::singular);
      solver.factor(good.view());
      EXPECT_LE(solveError(solver, good), errorBound<Scalar>);
    }
  });
}

TYPED_TEST(Pivots, MayBeNearTheLargestNumber) {
  using Scalar = typename TypeParam::Scalar;
  using Real = RealOf<Scalar>;
  constexpr int n = 40;
  const Real scale = std::numeric_limits<Real>::max() / 5;
  const Matrix<Scalar> a(n, tridiagonal(n));
  const Matrix<Scalar> huge(n, rescaled(tridiagonal(n), 0, scale));
  const auto b = randomVector<Scalar>(n);
  auto x = b;
  for (Scalar& value : x) value *= std::sqrt(scale);
  auto solver = this->make("Trigon_Cholesky");
  solver.factor(huge.view());
  solver.solve({x.data(), n}, {x.data(), n});
  for (Scalar& value : x) value *= std::sqrt(scale);
  EXPECT_LE(backwardError(a, x.data(), b.data()), errorBound<Scalar>);
}

// A pivot that is judged against another row's diagonal would fail here. A path has too plain a tree to show that.
TYPED_TEST(Pivots, AreJudgedAgainstTheirOwnRow) {
  using Scalar = typename TypeParam::Scalar;
  const Matrix<Scalar> a(400, rescaled(grid(20, 20), sizeof(RealOf<Scalar>) == 4 ? 4 : 30, 1));
  this->forEachDirectSolver([&](auto& solver) {
    solver.factor(a.view());
    EXPECT_LE(solveError(solver, a), errorBound<Scalar>);
  });
}

TYPED_TEST(Pivots, FindLargeSingularMatricesWhicheverWayTheRoundingGoes) {
  using Scalar = typename TypeParam::Scalar;
  this->forEachDirectSolver([&](auto& solver) {
    for (int side = 90; side < 96; ++side) {
      const Matrix<Scalar> a(side * side, neumann(side, side));
      solver.analyze(a.view().pattern);
      refusal<Singular>(solver, a);
    }
  });
}

TYPED_TEST(Pivots, AcceptATinyPivotThatAPenaltyCauses) {
  using Scalar = typename TypeParam::Scalar;
  constexpr int n = 60 * 60;
  const double penalty = 0.002 / std::numeric_limits<RealOf<Scalar>>::epsilon() * 16;
  Entries entries = grid(60, 60);
  for (const int i : {100, 101}) entries[{i, i}] += penalty;
  couple(entries, 100, 101, entries[{100, 101}] - penalty);
  const Matrix<Scalar> a(n, entries);
  this->forEachDirectSolver([&](auto& solver) {
    solver.factor(a.view());
    EXPECT_LE(solveError(solver, a), errorBound<Scalar>);
  });
}

// L has -1 all over its lower triangle. Its pivots are ordinary, but its inverse grows as 2^n.
TYPED_TEST(Pivots, KeepTheBackwardErrorWhereInversesGrow) {
  using Scalar = typename TypeParam::Scalar;
  const int n = sizeof(RealOf<Scalar>) == 4 ? 10 : 22;
  const auto x = randomVector<Scalar>(n);
  Entries entries;
  std::vector<Scalar> b(n);
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) {
      const double value = 0.37 * (i == j ? i + 1 : std::min(i, j) - 1);
      entries[{i, j}] = value;
      b[i] += rounded<Scalar>(value) * x[j];
    }
  }
  const Matrix<Scalar> a(n, entries);
  auto solver = this->make("Trigon_Cholesky", {{"Ordering", std::string("natural")}});
  solver.factor(a.view());
  auto solution = b;
  solver.solve({solution.data(), n}, {solution.data(), n});
  EXPECT_LE(backwardError(a, solution.data(), b.data()), errorBound<Scalar>);
  if (sizeof(RealOf<Scalar>) == 8) {
    EXPECT_GT(solver.statistics().refinementSteps, 0);
  }
}

// A beam of fourth differences with a dense row: the last pivots are tiny, and the row sums thousands of terms.
TYPED_TEST(Pivots, KeepTheBackwardErrorOfAnIllConditionedArrow) {
  using Scalar = typename TypeParam::Scalar;
  const int n = sizeof(RealOf<Scalar>) == 4 ? 30 : 3000;
  Entries entries{{{n, n}, n}};
  for (int i = 0; i < n; ++i) {
    entries[{i, i}] = 6;
    if (i > 0) couple(entries, i, i - 1, -4);
    if (i > 1) couple(entries, i, i - 2, 1);
    couple(entries, n, i, i % 2 == 0 ? 0.25 : -0.25);
  }
  const Matrix<Scalar> a(n + 1, entries);
  std::vector<Scalar> b(a.rows);
  for (const auto& [at, value] : entries) b[at.first] += rounded<Scalar>(value);
  this->forEachDirectSolver(
      [&](auto& solver) {
        std::vector<Scalar> x(a.rows);
        solver.factor(a.view());
        solver.solve({b.data(), a.rows}, {x.data(), a.rows});
        EXPECT_LE(backwardError(a, x.data(), b.data()), errorBound<Scalar>);
      },
      {{"Ordering", std::string("nested dissection")}});
}

TYPED_TEST(Pivots, RefineOnlyWhenAskedIfTheMatrixIsBenign) {
  using Scalar = typename TypeParam::Scalar;
  const Matrix<Scalar> a(12 * 12 * 12, grid(12, 12, 12));
  for (const int steps : {0, 2}) {
    this->forEachDirectSolver(
        [&](auto& solver) {
          solver.factor(a.view());
          EXPECT_EQ(solver.statistics().refinementSteps, steps);
          const double bound = steps == 0 ? errorBound<Scalar> : std::numeric_limits<RealOf<Scalar>>::epsilon();
          EXPECT_LE(solveError(solver, a, 3), bound);
        },
        {{"Refinement steps", steps}});
  }
}

}  // namespace
}  // namespace Trigon::test
