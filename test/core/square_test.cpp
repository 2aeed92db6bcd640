// LDL, LU and Trigon_Direct.
#include "lapack.hpp"
#include "models.hpp"
#include "square_models.hpp"

namespace Trigon::test {
namespace {

template <class C>
class Square : public OnDevice<C> {};
TYPED_TEST_SUITE(Square, AllCases, CaseNames);

template <class C>
class SquareInDouble : public OnDevice<C> {};
TYPED_TEST_SUITE(SquareInDouble, DoubleCases, CaseNames);

template <class Scalar>
int negativeEigenvalues(const Matrix<Scalar>& a) {
  const std::vector<double> eigenvalues = eigenvaluesOf(a, false);
  const double noise = 1e-13 * std::max(-eigenvalues.front(), eigenvalues.back());
  return static_cast<int>(std::count_if(eigenvalues.begin(), eigenvalues.end(), [&](double e) { return e < -noise; }));
}

/// The solver gets the model in wild units, which are powers of two, and LAPACK gets it as it is.
template <class Scalar, class Make>
void checkRandomCase(unsigned seed, const Make& make) {
  constexpr double eps = std::numeric_limits<RealOf<Scalar>>::epsilon();
  auto symmetry = static_cast<Symmetry>(seed % 3);
  if (symmetry == Symmetry::symmetric && !isComplex<Scalar>) symmetry = Symmetry::hermitian;
  SquareModel model(seed, symmetry);
  const int n = model.rows;
  const Matrix<Scalar> plain(n, model.entries);
  const std::vector<double> sigma = singularValuesOf(plain);
  const auto above = [&](double share) {
    return std::count_if(sigma.begin(), sigma.end(), [&](double s) { return s > share * sigma[0]; });
  };
  const auto rank = static_cast<int>(above(std::sqrt(eps)));
  const bool regular = above(1000 * eps) == n;
  const bool singular = rank < n && rank == above(4e-16);
  if (!regular && !singular) return;

  const int spread = model.between(0, 2) == 0 ? (sizeof(eps) == sizeof(RealOf<Scalar>) ? 30 : 10) : 0;
  std::vector<double> rowUnits(n);
  std::vector<double> columnUnits(n);
  for (int i = 0; i < n; ++i) {
    rowUnits[i] = std::ldexp(1.0, model.between(-spread, spread));
    columnUnits[i] = symmetry == Symmetry::none ? std::ldexp(1.0, model.between(-spread, spread)) : rowUnits[i];
  }
  Entries scaled = model.entries;
  for (auto& [at, value] : scaled) value *= rowUnits[at.first] * columnUnits[at.second];
  const Matrix<Scalar> a(n, scaled);
  const char* name = model.between(0, 1) == 0     ? "Trigon_Direct"
                     : symmetry == Symmetry::none ? "Trigon_LU"
                                                  : "Trigon_LDL";
  SCOPED_TRACE(testing::Message() << name << ", seed " << seed << ", kind " << model.kind << ", rows " << n << ", rank "
                                  << rank << ", spread " << spread << ", condition " << sigma[0] / sigma.back());

  // Some that LAPACK finds singular only need another scaling, and any answer with a small error is then right.
  // In wild units there is no telling which scaling was meant.
  auto solver = make(name, singular ? Options{{nullPivotsKey, std::string("fix")}} : Options{});
  ASSERT_NO_THROW(solver.factor(a.view()));
  const Statistics& found = solver.statistics();
  EXPECT_GE(found.rank, regular ? n : spread > 0 ? rank - 2 : rank);
  const std::vector<Scalar> exact = randomVector<Scalar>(n, seed);
  for (const Mode mode : {Mode::plain, Mode::transpose, Mode::conjugateTranspose}) {
    const bool turned = mode != Mode::plain;
    const Matrix<Scalar> op(n, turned ? transposed(model.entries, mode == Mode::conjugateTranspose) : model.entries);
    const std::vector<Scalar> b = product(op, exact);
    std::vector<Scalar> x = b;
    for (int i = 0; i < n; ++i) x[i] *= static_cast<RealOf<Scalar>>((turned ? columnUnits : rowUnits)[i]);
    const std::vector<Scalar> given = x;
    ASSERT_NO_THROW(x = solutionOf(solver, x, mode));
    const Matrix<Scalar> scaledOp(n, turned ? transposed(scaled, mode == Mode::conjugateTranspose) : scaled);
    EXPECT_LE(backwardError(scaledOp, x.data(), given.data()), errorBound<Scalar> * (singular ? 100 : 1));
    if (!regular || spread > 0) continue;
    const std::vector<Exact> expected = denseSolution(op, b, false);
    for (int i = 0; i < n; ++i)
      ASSERT_LE(std::abs(Exact(x[i]) - expected[i]), 10 * errorBound<Scalar> * sigma[0] / sigma.back());
  }
  if (symmetry == Symmetry::hermitian && found.rank == (regular ? n : rank) && found.inertia) {
    EXPECT_TRUE(found.inertia->certain || above(std::sqrt(eps)) < found.rank || spread > 0);
    if (found.inertia->certain) {
      EXPECT_EQ(found.inertia->negative, negativeEigenvalues(plain));
    }
  }
}

TYPED_TEST(Square, RandomHardCasesAgreeWithLapack) {
  for (int seed = 0; seed < randomCases(40); ++seed) {
    checkRandomCase<typename TypeParam::Scalar>(
        seed, [&](const char* name, const Options& options) { return this->make(name, options); });
  }
}

// Nearly singular grids in wild units, and singular ones whose root front ends in a short tile.
TYPED_TEST(SquareInDouble, TheHardestRandomCasesAgreeWithLapack) {
  for (const int seed : {47, 1316, 1456, 2460, 2755, 6653, 8180, 8291}) {
    checkRandomCase<typename TypeParam::Scalar>(
        seed, [&](const char* name, const Options& options) { return this->make(name, options); });
  }
}

TYPED_TEST(Square, TheGallerysFamiliesTakeTheirMethodAndGiveTheSameBits) {
  using Scalar = typename TypeParam::Scalar;
  for (const auto& [name, method] : {std::pair("lap3d-12", "Cholesky"),
                                     {"helm-14", "LDL"},
                                     {"stokes-20", "LDL"},
                                     {"kkt-30", "LDL"},
                                     {"conv-14", "LU"}}) {
    SCOPED_TRACE(name);
    const Matrix<Scalar> a = fromGallery<Scalar>(name);
    auto solver = this->make("Trigon_Direct");
    solver.factor(a.view());
    EXPECT_EQ(solver.statistics().method, method);
    for (const int columns : {1, 5, 19}) EXPECT_LE(solveError(solver, a, columns), errorBound<Scalar>);
    const auto b = randomVector<Scalar>(a.rows);
    auto again = this->make("Trigon_Direct");
    again.factor(a.view());
    EXPECT_EQ(solutionOf(solver, b), solutionOf(again, b));
    const int plans = solver.statistics().plans;
    solver.factor(a.view());
    EXPECT_EQ(solver.statistics().plans, plans);
    EXPECT_LE(solveError(solver, a), errorBound<Scalar>);
  }
}

TYPED_TEST(Square, DirectFollowsTheValuesOnOneAnalysis) {
  using Scalar = typename TypeParam::Scalar;
  constexpr int n = 144;
  auto solver = this->make("Trigon_Direct");
  const auto expect = [&](const char* method, Exact shift, double skew) {
    Entries entries = grid(12, 12);
    for (auto& [at, value] : entries)
      value = at.first == at.second ? 4.0 - shift : at.first < at.second ? -1 - skew : -1;
    const Matrix<Scalar> a(n, entries);
    solver.factor(a.view());
    EXPECT_EQ(solver.statistics().method, method);
    EXPECT_NE(solver.describe().find(method), std::string::npos);
    EXPECT_LE(solveError(solver, a), errorBound<Scalar>);
    ASSERT_EQ(solver.statistics().inertia.has_value(), skew == 0 && shift.imag() == 0);
    if (const auto& inertia = solver.statistics().inertia) {
      EXPECT_EQ(inertia->negative, negativeEigenvalues(a));
      EXPECT_EQ(inertia->positive, n - inertia->negative);
    }
  };
  expect("Cholesky", 0, 0);
  expect("LDL", 1.1, 0);
  expect("LDL", 4.3, 0);
  expect("Cholesky", 0.01, 0);
  expect("LU", 0, 0.5);
  expect("LDL", 0.2, 0);
  if (isComplex<Scalar>) expect("LDL", {1, 0.5}, 0);
  expect("Cholesky", 0, 0);
}

TYPED_TEST(Square, RefusalsPointToDirect) {
  using Scalar = typename TypeParam::Scalar;
  const Matrix<Scalar> indefinite(2, {{{0, 0}, 1}, {{0, 1}, 2}, {{1, 0}, 2}, {{1, 1}, 1}});
  const Matrix<Scalar> unsymmetric(2, {{{0, 0}, 1}, {{0, 1}, 2}, {{1, 0}, 3}, {{1, 1}, 1}});
  auto cholesky = this->make("Trigon_Cholesky");
  auto ldl = this->make("Trigon_LDL");
  for (const Failure& failure :
       {refusal<NotPositiveDefinite>(cholesky, indefinite), refusal<NotHermitian>(cholesky, unsymmetric),
        refusal<NotHermitian>(ldl, unsymmetric)}) {
    EXPECT_NE(failure.text.find("Trigon_Direct"), std::string::npos);
  }
}

TYPED_TEST(Square, BoundaryRowsLeaveASaddlePointToLdl) {
  using Scalar = typename TypeParam::Scalar;
  Entries entries = tridiagonal(8);
  couple(entries, 8, 3, 1);
  couple(entries, 8, 5, 2);
  entries.erase({0, 1});
  entries[{0, 0}] = -3;
  const Matrix<Scalar> a(9, entries);
  auto solver = this->make("Trigon_Direct");
  solver.factor(a.view());
  EXPECT_EQ(solver.statistics().method, "LDL");
  EXPECT_EQ(solver.statistics().inertia.value().negative, 2);
  EXPECT_LE(solveError(solver, a), errorBound<Scalar>);
  const auto b = randomVector<Scalar>(9);
  EXPECT_LE(
      backwardError(Matrix<Scalar>(9, transposed(entries)), solutionOf(solver, b, Mode::transpose).data(), b.data()),
      errorBound<Scalar>);
}

TYPED_TEST(Square, SingularMatricesAreRefusedOrGiveTheirNullSpace) {
  using Scalar = typename TypeParam::Scalar;
  for (int seed = 0; seed < 24; ++seed) {
    // Constraints that are sums of others, with rounding; or flow around a closed loop; or a shift, which is nilpotent.
    std::mt19937 random(seed);
    std::uniform_real_distribution<double> uniform(0.5, 2);
    const int n = 40 + 9 * seed;
    const int nullity = seed % 3 == 0 ? 1 + seed / 3 : 1;
    Entries entries;
    for (int i = 0; i < n; ++i) {
      const int unknowns = n - 3 * nullity;
      if (seed % 3 == 0 && i < unknowns) entries[{i, i}] = uniform(random) * (i % 5 == 0 ? -3 : 1);
      if (seed % 3 == 0 && i < 3 * nullity) {
        const double weight = uniform(random);
        couple(entries, unknowns + i / 3 * 3 + i % 3 / 2, 2 * i + 1, weight);
        couple(entries, unknowns + i / 3 * 3 + 2, 2 * i + 1, weight * (i % 3 < 2 ? 0.3 : 0.7));
      }
      for (const int j : {(i + 1) % n, (i + n - 1) % n, (i + 7) % n}) {
        if (seed % 3 == 1) entries[{i, i}] -= entries[{i, j}] = uniform(random);
      }
      if (seed % 3 == 2 && i > 0) entries[{i - 1, i}] = uniform(random);
    }
    SCOPED_TRACE(seed);
    const Matrix<Scalar> a(n, entries);
    auto strict = this->make("Trigon_Direct");
    refusal<Singular>(strict, a);
    auto solver = this->make("Trigon_Direct", {{nullPivotsKey, std::string("fix")}});
    solver.factor(a.view());
    ASSERT_EQ(solver.statistics().rank, n - nullity);
    std::vector<Scalar> basis(n * nullity);
    solver.nullSpace({basis.data(), n, nullity});
    const std::vector<Scalar> zero(n);
    for (int c = 0; c < nullity; ++c) {
      EXPECT_NE(std::vector(basis.begin() + c * n, basis.begin() + (c + 1) * n), zero);
      EXPECT_LE(backwardError(a, basis.data() + c * n, zero.data()), 10 * errorBound<Scalar>);
    }
    const auto b = product(a, randomVector<Scalar>(n));
    EXPECT_LE(backwardError(a, solutionOf(solver, b).data(), b.data()), 10 * errorBound<Scalar>);
    std::vector<Scalar> inconsistent(n, 1);
    inconsistent.back() = 3;
    EXPECT_THROW(solutionOf(solver, inconsistent), Singular);
  }
}

// Flow on the edges of a grid. Which edges end up free is left to chance, so the limit is degenerate in both ways.
TYPED_TEST(SquareInDouble, AnInteriorPointSequenceStaysAccurate) {
  constexpr int side = 40;
  constexpr int edges = 2 * side * (side - 1);
  constexpr int n = edges + side * side - 1;
  const auto ends = randomVector<double>(edges);
  for (const char* name : {"Trigon_LDL", "Trigon_LU"}) {
    auto solver = this->make(name);
    for (int step = 1; step <= 30; ++step) {
      Entries entries;
      for (int e = 0; e < edges; ++e) {
        const int from = e % 2 == 0 ? e / 2 : e / 2 / (side - 1) * side + e / 2 % (side - 1);
        if (from > 0) couple(entries, edges + from - 1, e, 1);
        couple(entries, edges + from + (e % 2 == 0 ? side : 1) - 1, e, -1);
        entries[{e, e}] = std::pow(10.0, 8.0 * step / 30 * std::tanh(10 * ends[e]));
      }
      SCOPED_TRACE(testing::Message() << name << ", step " << step);
      const Matrix<double> a(n, entries);
      solver.factor(a.view());
      EXPECT_LE(solveError(solver, a), 1e-14);
      if (const auto& inertia = solver.statistics().inertia) {
        EXPECT_TRUE(inertia->certain && inertia->negative == n - edges);
      }
    }
  }
}

}  // namespace
}  // namespace Trigon::test
