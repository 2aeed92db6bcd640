// The verdict on singular matrices, the condition estimate, and the way through semidefinite systems.
#include "lapack.hpp"
#include "models.hpp"

namespace Trigon::test {
namespace {

template <class C>
class Singularity : public OnDevice<C> {};
TYPED_TEST_SUITE(Singularity, AllCases, CaseNames);

const Options fixing{{"Null pivots", std::string("fix")}};

Entries withMass(Entries entries, double share) {
  for (auto& [at, value] : entries) value *= at.first == at.second ? 1 + share : 1;
  return entries;
}

TYPED_TEST(Singularity, IsFoundInEveryFamilyWhateverWasFactoredBefore) {
  using Scalar = typename TypeParam::Scalar;
  for (int seed = 0; seed < randomCases(250) && !this->HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const Model model = Models(4 * seed + sizeof(Scalar) / 8 + isComplex<Scalar>).singular<Scalar>(400);
    const Matrix<Scalar> a(model.rows, model.entries);
    auto solver = this->make("Trigon_Cholesky", {{"Ordering", std::string(seed % 3 == 0 ? "natural" : "auto")}});
    refusal<Singular>(solver, a);
    // A refactorization has only the probe to go by.
    solver.factor(Matrix<Scalar>(model.rows, withMass(model.entries, 0.1)).view());
    refusal<Singular>(solver, a);
  }
}

TYPED_TEST(Singularity, IsFoundAwayFromTheEigenvectorThatTheProbeFollows) {
  using Scalar = typename TypeParam::Scalar;
  const Model steady{900, withMass(freeGrid(30), 1e-3)};
  for (const double ratio : {0.5, 2.0}) {
    const Model chain = Models::gradedChain(sizeof(RealOf<Scalar>) == 4 ? 60 : 130, ratio);
    this->forEachDirectSolver(
        [&](auto& solver) {
          const Model before = Models::beside(steady, {chain.rows, withMass(chain.entries, 1)});
          solver.factor(Matrix<Scalar>(before.rows, before.entries).view());
          const Matrix<Scalar> after(before.rows, Models::beside(steady, chain).entries);
          EXPECT_GE(refusal<Singular>(solver, after).row, steady.rows);
        },
        {{"Ordering", std::string("natural")}});
  }
}

TYPED_TEST(Singularity, EndsAFewEpsilonsFromZero) {
  using Scalar = typename TypeParam::Scalar;
  constexpr double eps = std::numeric_limits<RealOf<Scalar>>::epsilon();
  // On a ring every diagonal entry is 2, so the least eigenvalue is exactly the mass.
  constexpr int n = 40;
  Entries ring;
  for (int i = 0; i < n; ++i) {
    ring[{i, i}] = 2;
    couple(ring, i, (i + 1) % n, -1);
  }
  this->forEachDirectSolver([&](auto& solver) {
    const Matrix<Scalar> barely(n, withMass(ring, 2 * eps));
    solver.factor(barely.view());
    EXPECT_NEAR(solver.statistics().conditionEstimate * 2 * eps, 1, takesIndefinite(solver) ? 0.25 : 0.01);
    EXPECT_LE(solveError(solver, barely), errorBound<Scalar>);
    for (const double mass : {eps, 0.0}) refusal<Singular>(solver, Matrix<Scalar>(n, withMass(ring, mass)));
    if (takesIndefinite(solver)) return;
    refusal<Singular>(solver, Matrix<Scalar>(n, withMass(ring, -10 * eps)));
    EXPECT_EQ(refusal<MatrixError>(solver, Matrix<Scalar>(n, withMass(ring, -1e4 * eps))).kind,
              Failure::Kind::notPositiveDefinite);
  });
}

TYPED_TEST(Singularity, HasAnEstimateThatFollowsNewValues) {
  using Scalar = typename TypeParam::Scalar;
  Models models(1);
  const Model plate = models.inUnits<Scalar>(models.plate(10, 8, 2, 10), 2);
  this->forEachDirectSolver([&](auto& solver) {
    for (const double mass : {1e-2, 1e-2, 5e-3, 2e-3, 1e-4, 1e-4, 1.0, 3e-5}) {
      const Matrix<Scalar> a(plate.rows, withMass(plate.entries, mass));
      solver.factor(a.view());
      EXPECT_NEAR(std::log2(solver.statistics().conditionEstimate * eigenvaluesOf(a).front()), 0, 1.5) << mass;
      EXPECT_EQ(solver.statistics().rank, a.rows);
    }
  });
}

/// Checks the rank, the basis and a consistent solve.
template <class Scalar>
void expectFixed(Factorization<Scalar>& solver, const Model& model) {
  const Matrix<Scalar> a(model.rows, model.entries);
  const int n = a.rows;
  solver.factor(a.view());
  ASSERT_EQ(solver.statistics().rank, n - model.nullity);
  // A held row's residual is the sum of the others'.
  const double bound = errorBound<Scalar> * std::sqrt(n);
  const std::vector<Scalar> zero(n);
  std::vector<Scalar> basis(static_cast<std::size_t>(n) * model.nullity);
  solver.nullSpace({basis.data(), n, model.nullity});
  for (int c = 0; c < model.nullity; ++c) {
    const Scalar* vector = &basis[c * n];
    EXPECT_LE(scaledBackwardError(a, vector, zero.data()), bound);
    const bool hasUnit =
        std::any_of(vector, vector + n, [](Scalar entry) { return std::abs(Exact(entry) - 1.0) < 1e-6; });
    EXPECT_TRUE(hasUnit);
  }
  auto b = randomVector<Scalar>(n);
  for (int i = 0; i < n; ++i)
    b[i] /= std::sqrt(std::abs(model.entries.count({i, i}) > 0 ? model.entries.at({i, i}) : 1.0));
  b = product(a, b);
  EXPECT_LE(scaledBackwardError(a, solutionOf(solver, b).data(), b.data()), bound);
}

TYPED_TEST(Singularity, IsFixedWhenAskedWithTheRankAndABasis) {
  using Scalar = typename TypeParam::Scalar;
  for (int seed = 0; seed < randomCases(60) && !this->HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Models models(seed);
    auto solver = this->make("Trigon_Cholesky", fixing);
    const Model first = models.singular<Scalar>(100);
    expectFixed(solver, seed % 2 == 0 ? first : Models::beside(first, models.singular<Scalar>(50)));
  }
}

TYPED_TEST(Singularity, IsFixedForManyFloatingPartsAndRowsOfZeros) {
  using Scalar = typename TypeParam::Scalar;
  Models models(2);
  Model all{0, {}, 0};
  for (int part = 0; part < 40; ++part)
    all = Models::beside(std::move(all), part % 10 == 0 ? Model{1, {}, 1} : models.plate(3, 4, 1 + part % 2));
  this->forEachDirectSolver([&](auto& solver) { expectFixed(solver, all); }, fixing);
  // With pivoting, the order decides which null vector is met first.
  this->forEachEngine([&](auto& solver) {
    const std::int64_t row = refusal<Singular>(solver, Matrix<Scalar>(all.rows, all.entries)).row;
    EXPECT_TRUE(takesIndefinite(solver) ? row >= 0 && row < all.rows : row == 0) << row;
  });
}

TYPED_TEST(Singularity, LeavesAnInconsistentSystemUnsolvedAndSaysSo) {
  using Scalar = typename TypeParam::Scalar;
  const Matrix<Scalar> a(400, freeGrid(20));
  std::vector<Scalar> b(400);
  b[7] = 1;
  auto x = b;
  auto solver = this->make("Trigon_Cholesky", fixing);
  solver.factor(a.view());
  EXPECT_THROW(solver.solve({x.data(), 400}, {x.data(), 400}), Singular);
  EXPECT_EQ(x, b);

  auto reporting = this->make("Trigon_Cholesky", {*fixing.begin(), {"Inaccurate solves", std::string("report")}});
  reporting.factor(a.view());
  EXPECT_FALSE(reporting.solve({b.data(), 400}, {x.data(), 400}));
  b[300] = -1;
  EXPECT_TRUE(reporting.solve({b.data(), 400}, {x.data(), 400}));
  const Matrix<Scalar> definite(400, withMass(freeGrid(20), 0.1));
  reporting.factor(definite.view());
  EXPECT_EQ(reporting.statistics().rank, 400);
  EXPECT_LE(solveError(reporting, definite), errorBound<Scalar>);
}

// A D A^T late in an interior-point method: fewer large entries in D than A has rows, and no gap in the spectrum.
TYPED_TEST(Singularity, IsFixedInDegenerateNormalEquations) {
  using Scalar = typename TypeParam::Scalar;
  constexpr int n = 300;
  const double decades = sizeof(RealOf<Scalar>) == 4 ? 5 : 11;
  for (int seed = 0; seed < 5; ++seed) {
    Models models(seed);
    Entries entries;
    for (int column = 0; column < 3 * n; ++column) {
      const double weight = std::pow(10.0, (models.between(0, 3) == 0 ? 1 : -1) * models.uniform(0.7, 1) * decades);
      const std::map<int, double> values{{column % n, 1},
                                         {models.between(0, n - 1), models.uniform(-1, 1)},
                                         {models.between(0, n - 1), models.uniform(-1, 1)}};
      for (const auto& [i, u] : values) {
        for (const auto& [j, v] : values) entries[{i, j}] += weight * (u * v);
      }
    }
    const Matrix<Scalar> a(n, entries);
    auto solver = this->make("Trigon_Cholesky", fixing);
    solver.factor(a.view());
    EXPECT_LT(solver.statistics().rank, n);
    const auto b = product(a, randomVector<Scalar>(n));
    EXPECT_LE(scaledBackwardError(a, solutionOf(solver, b).data(), b.data()), errorBound<Scalar> * std::sqrt(n))
        << seed;
  }
}

}  // namespace
}  // namespace Trigon::test
