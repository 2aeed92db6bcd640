// Determinants, half solves, sparse factors, the inverse's entries and Schur complements, against dense LAPACK.
#include "lapack.hpp"
#include "models.hpp"
#include "square_models.hpp"

namespace Trigon::test {
namespace {

template <class C>
class Queries : public OnDevice<C> {};
TYPED_TEST_SUITE(Queries, AllCases, CaseNames);

template <class C>
class QueriesInDouble : public OnDevice<C> {};
TYPED_TEST_SUITE(QueriesInDouble, DoubleCases, CaseNames);

template <class Scalar>
constexpr double eps = std::numeric_limits<RealOf<Scalar>>::epsilon();

/// Positive definite for one seed in four, and otherwise hard on pivoting. Some have boundary rows.
Model drawModel(unsigned seed) {
  Models models(seed);
  if (seed % 4 < 3) {
    const SquareModel square(seed, static_cast<Symmetry>(seed % 4));
    return {square.rows, square.entries};
  }
  const int rows = models.between(1, 400);
  Model model{rows, randomGraph(rows, models.between(0, 6 * rows), seed)};
  for (int row = 0; seed % 3 == 0 && row < rows; row += 7) makeBoundaryRow(model.entries, row, {-2, 1});
  return model;
}

/// Zero if the matrix is too near to singular for a comparison to say much.
template <class Scalar>
double toleranceFor(const Matrix<Scalar>& a) {
  const std::vector<double> sigma = singularValuesOf(a);
  const double tolerance = 300 * eps<Scalar> * sigma.front() / sigma.back();
  return tolerance < (eps<Scalar> < 1e-10 ? 1e-7 : 0.05) ? tolerance : 0;
}

double largestOf(const std::vector<Exact>& values) {
  double largest = 0;
  for (const Exact value : values) largest = std::max(largest, std::abs(value));
  return largest;
}

template <class Scalar>
std::vector<Exact> denseOf(const typename SparseFactors<Scalar>::Triangle& triangle, std::size_t n) {
  std::vector<Exact> dense(n * n);
  for (std::size_t c = 0; c < n; ++c) {
    for (auto k = triangle.offsets[c]; k < triangle.offsets[c + 1]; ++k) {
      EXPECT_TRUE(k == triangle.offsets[c] ? triangle.indices[k] + std::size_t{1} >= c
                                           : triangle.indices[k] > triangle.indices[k - 1]);
      dense[triangle.indices[k] + c * n] = triangle.values[k];
    }
  }
  return dense;
}

/// L U has the matrix's product with a vector, and the half solves undo L and U.
template <class Scalar>
void checkFactors(Factorization<Scalar>& solver, const Matrix<Scalar>& a, double tolerance) {
  const int n = a.rows;
  const SparseFactors<Scalar> factors = solver.sparseFactors();
  const bool lu = solver.statistics().method == "LU";
  const bool symmetric = solver.statistics().method == "LDL" && factors.signs.empty();
  const std::vector<Exact> lower = denseOf<Scalar>(factors.lower, n);
  const std::vector<Exact> other = lu ? denseOf<Scalar>(factors.adjointUpper, n) : lower;
  const std::vector<Scalar> x = randomVector<Scalar>(n);
  const std::vector<Scalar> b = product(a, x);
  std::vector<Exact> y(n);
  std::vector<Exact> z(n);
  for (int k = 0; k < n * n; ++k) {
    const double sign = factors.signs.empty() ? 1 : factors.signs[k / n];
    y[k / n] += sign * (symmetric ? other[k] : std::conj(other[k])) * Exact(x[factors.columns[k % n]]);
  }
  for (int k = 0; k < n * n; ++k) z[k % n] += lower[k] * y[k / n];
  for (int i = 0; i < n; ++i) ASSERT_LE(std::abs(z[i] - Exact(b[factors.rows[i]])), 2e4 * eps<Scalar> * largestOf(z));

  constexpr int columns = 3;
  std::vector<Scalar> work;
  for (int c = 0; c < columns; ++c) work.insert(work.end(), b.begin(), b.end());
  solver.forwardSolve({work.data(), n, columns}, {work.data(), n, columns});
  for (int k = 0; k < n * columns; ++k) ASSERT_LE(std::abs(Exact(work[k]) - y[k % n]), 10 * tolerance * largestOf(y));
  solver.backwardSolve({work.data(), n}, {work.data(), n});
  for (int i = 0; i < n; ++i) ASSERT_LE(std::abs(work[i] - x[i]), 10 * tolerance);
}

template <class Scalar>
void checkDeterminant(Factorization<Scalar>& solver, const Matrix<Scalar>& a, double tolerance) {
  const Exact expected = denseLogDeterminant(a);
  const LogDeterminant found = solver.logDeterminant();
  EXPECT_NEAR(found.logModulus, expected.real(), tolerance + 10 * eps<Scalar> * (a.rows + std::abs(expected)));
  EXPECT_LE(std::abs(found.phase - std::polar(1.0, expected.imag())), tolerance + 10 * eps<Scalar> * a.rows);
}

template <class Scalar>
void checkInverse(Factorization<Scalar>& solver, const Matrix<Scalar>& a, double tolerance) {
  const std::size_t n = a.rows;
  const std::vector<Exact> inverse = denseInverse(a);
  tolerance *= largestOf(inverse);
  std::vector<Scalar> found(n);
  solver.inverseDiagonal({found.data(), a.rows});
  for (std::size_t i = 0; i < n; ++i) ASSERT_LE(std::abs(Exact(found[i]) - inverse[i + i * n]), tolerance) << i;
  found.resize(a.values.size());
  solver.inverseEntries(found.data());
  for (std::size_t i = 0; i < n; ++i) {
    for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k)
      ASSERT_LE(std::abs(Exact(found[k]) - inverse[i + a.columns[k] * n]), tolerance) << i;
  }
}

TYPED_TEST(Queries, RandomCasesAgreeWithLapack) {
  using Scalar = typename TypeParam::Scalar;
  std::map<std::string, int> methods;
  for (int seed = 0; seed < randomCases(32); ++seed) {
    const Model model = drawModel(seed);
    const Matrix<Scalar> a(model.rows, model.entries);
    const double tolerance = toleranceFor(a);
    if (tolerance == 0) continue;
    auto solver = this->make("Trigon_Direct");
    solver.factor(a.view());
    SCOPED_TRACE(testing::Message() << "seed " << seed << ": " << solver.describe());
    ++methods[solver.statistics().method];
    checkDeterminant(solver, a, tolerance);
    checkInverse(solver, a, tolerance);
    checkFactors(solver, a, tolerance);
    EXPECT_LE(solveError(solver, a), errorBound<Scalar>);
  }
  EXPECT_EQ(methods.size(), 3U);
}

// Fronts of many tiles, for which dense LAPACK would take too long.
TYPED_TEST(Queries, TheInverseOfLargeFrontsAgreesWithSolves) {
  using Scalar = typename TypeParam::Scalar;
  for (const char* name : {"elast-11", "helm-18", "conv-18"}) {
    SCOPED_TRACE(name);
    const Matrix<Scalar> a = fromGallery<Scalar>(name);
    auto solver = this->make("Trigon_Direct");
    solver.factor(a.view());
    std::vector<Scalar> entries(a.values.size());
    std::vector<Scalar> again = entries;
    solver.inverseEntries(entries.data());
    solver.inverseEntries(again.data());
    EXPECT_EQ(entries, again);
    for (int row = 0; row < a.rows; row += a.rows / 11) {
      std::vector<Scalar> x(a.rows);
      x[row] = 1;
      x = solutionOf(solver, x, Mode::transpose);
      const double tolerance =
          300 * eps<Scalar> * solver.statistics().conditionEstimate * largestOf({x.begin(), x.end()});
      for (int k = a.offsets[row]; k < a.offsets[row + 1]; ++k)
        ASSERT_LE(std::abs(entries[k] - x[a.columns[k]]), tolerance);
    }
  }
}

template <class Scalar, class Make>
bool checkSchur(const Model& model, const std::vector<int>& rows, const Make& make) {
  const std::size_t n = model.rows;
  const int m = static_cast<int>(rows.size());
  std::vector<bool> apart(n);
  Entries interior;
  for (const int row : rows) interior[{row, row}] = (apart[row] = true) ? 1 : 0;
  for (const auto& [at, value] : model.entries) {
    if (!apart[at.first] && !apart[at.second]) interior[at] = value;
  }
  const Matrix<Scalar> a(model.rows, model.entries);
  const Matrix<Scalar> a11(model.rows, interior);
  const double tolerance = toleranceFor(a11);
  if (tolerance == 0) return false;
  const std::vector<Exact> dense = denseScaled(a, false).first;
  std::vector<Scalar> a12;
  for (std::size_t k = 0; k < n * m; ++k)
    a12.push_back(apart[k % n] ? Scalar(0) : rounded<Scalar>(dense[k % n + rows[k / n] * n]));
  const std::vector<Exact> solved = denseSolution(a11, a12, false);
  const double size = largestOf(dense) * (1 + largestOf(solved));

  auto solver = make(Options{{schurRowsKey, rows}});
  solver.factor(a.view());
  SCOPED_TRACE(solver.describe());
  const std::vector<Scalar> exact = randomVector<Scalar>(n);
  const std::vector<Scalar> b = product(a, exact);
  std::vector<Scalar> x(n);
  std::vector<Scalar> complement(m * m);
  solver.condense({b.data(), a.rows}, {x.data(), a.rows});
  solver.schurComplement({complement.data(), m, m});
  double worst = 0;
  for (int r = 0; r < m; ++r) {
    Exact condensed = 0;
    for (int c = 0; c < m; ++c) {
      Exact expected = dense[rows[r] + rows[c] * n];
      for (int k = a.offsets[rows[r]]; k < a.offsets[rows[r] + 1]; ++k)
        expected -= Exact(a.values[k]) * solved[a.columns[k] + c * n];
      worst = std::isfinite(std::abs(complement[r + c * m]))
                  ? std::max(worst, std::abs(Exact(complement[r + c * m]) - expected))
                  : HUGE_VAL;
      condensed += expected * Exact(exact[rows[c]]);
    }
    EXPECT_LE(std::abs(Exact(std::exchange(x[rows[r]], exact[rows[r]])) - condensed), m * tolerance * size);
  }
  EXPECT_LE(worst, tolerance * size);
  solver.expand({b.data(), a.rows}, {x.data(), a.rows});
  for (std::size_t i = 0; i < n; ++i) EXPECT_LE(std::abs(x[i] - exact[i]), tolerance * size);
  checkDeterminant(solver, a11, tolerance);
  return true;
}

TYPED_TEST(Queries, RandomSchurComplementsAgreeWithLapack) {
  int checked = 0;
  for (int seed = 0; seed < randomCases(32); ++seed) {
    SCOPED_TRACE(seed);
    const Model model = drawModel(seed);
    std::vector<int> rows(model.rows);
    std::iota(rows.begin(), rows.end(), 0);
    std::shuffle(rows.begin(), rows.end(), std::mt19937(seed));
    rows.resize(Models(seed).between(1, seed % 5 == 0 ? model.rows : model.rows / 8 + 1));
    checked += checkSchur<typename TypeParam::Scalar>(
        model, rows, [&](const Options& options) { return this->make("Trigon_Direct", options); });
  }
  EXPECT_GT(checked, 8);
}

TYPED_TEST(QueriesInDouble, AFloatingSubdomainHasItsComplementHoweverTheFactorIsKept) {
  const Model plate = Models(1).plate(30, 12, 2);
  std::vector<int> edge(60);
  std::iota(edge.begin(), edge.end(), 0);
  const ThreadCrew crew(3);
  for (const Options& more :
       {Options(), Options{{gatherKey, std::string("never")}}, Options{{"Factor precision", std::string("single")}}}) {
    EXPECT_TRUE(checkSchur<double>(plate, edge, [&](Options options) {
      options.insert(more.begin(), more.end());
      return this->make("Trigon_Cholesky", options, crew.placement());
    }));
  }
}

TYPED_TEST(QueriesInDouble, WildUnitsChangeOnlyTheScale) {
  for (const char* name : {"Trigon_Cholesky", "Trigon_LDL", "Trigon_LU"}) {
    const Matrix<double> plain(100, grid(10, 10));
    Matrix<double> a = plain;
    for (double& value : a.values) value = std::ldexp(value, 700);
    auto solver = this->make(name);
    solver.factor(a.view());
    EXPECT_NEAR(solver.logDeterminant().logModulus, denseLogDeterminant(plain).real() + 70000 * std::log(2.0), 1e-9);
    std::vector<double> diagonal(100);
    solver.inverseDiagonal({diagonal.data(), 100});
    EXPECT_NEAR(std::ldexp(diagonal[99], 700), denseInverse(plain).back().real(), 1e-13);
    checkFactors(solver, a, 1e-12);
  }
}

TYPED_TEST(QueriesInDouble, RefusalsNameTheSettingThatHelps) {
  const Matrix<double> a = fromGallery<double>("lap3d-18");
  std::vector<double> x(a.rows);
  const auto expectRefusal = [&](Factorization<double> solver, const char* advice, bool hasDeterminant) {
    solver.factor(a.view());
    try {
      solver.inverseDiagonal({x.data(), a.rows});
      ADD_FAILURE() << solver.describe();
    } catch (const InvalidState& error) {
      EXPECT_NE(std::string(error.what()).find(advice), std::string::npos) << error.what();
    }
    EXPECT_THROW(solver.schurComplement({x.data(), 1, 1}), InvalidState);
    return hasDeterminant ? solver.logDeterminant().logModulus : 0;
  };
  const ThreadCrew crew(2);
  const double spread =
      expectRefusal(this->make("Trigon_LU", {{gatherKey, std::string("never")}}, crew.placement()), "Gather", true);
  EXPECT_NEAR(expectRefusal(this->make("Trigon_Direct", {{"Device memory", 0.004}}), "Device memory", true), spread,
              1e-9);
  expectRefusal(this->make("Trigon_IC0"), "not a direct solver", false);
  auto single = this->make("Trigon_Direct", {{"Factor precision", std::string("single")}});
  EXPECT_THROW(single.logDeterminant(), InvalidState);
  single.factor(a.view());
  EXPECT_NEAR(single.logDeterminant().logModulus, spread, 1e-9);

  auto singular = this->make("Trigon_Direct", {{nullPivotsKey, std::string("fix")}});
  singular.factor(Matrix<double>(25, freeGrid(5)).view());
  EXPECT_EQ(singular.logDeterminant().logModulus, -HUGE_VAL);
  EXPECT_THROW(singular.inverseDiagonal({x.data(), 25}), Singular);
  for (const std::vector<int>& rows : {std::vector{1, 2, 1}, std::vector{-1}, std::vector{a.rows}})
    EXPECT_THROW(this->make("Trigon_Direct", {{schurRowsKey, rows}}).analyze(a.view().pattern), InvalidArgument);
}

}  // namespace
}  // namespace Trigon::test
