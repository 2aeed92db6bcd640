// Trigon_CG with each preconditioner.
#include "Trigon/core/conjugate_gradient.hpp"

#include "iterative_support.hpp"

namespace Trigon::test {
namespace {

template <class Scalar>
constexpr double tolerance = sizeof(RealOf<Scalar>) == 4 ? 1e-4 : 1e-10;

template <class C>
class Cg : public OnDevice<C> {
 protected:
  using Solver = ConjugateGradient<typename C::Scalar>;

  static Solver makeCg(const std::string& preconditioner = "Trigon_IC0", Options options = {}) {
    options["Device"] = std::string(OnDevice<C>::device);
    return Solver(preconditioner, options);
  }

  template <class Test>
  static void forEachPreconditioner(const Test& test) {
    for (const SolverInfo& info : cgPreconditioners()) {
      if (C::memory == Memory::host && info.name == "cuSPARSE_IC0") continue;
      SCOPED_TRACE(info.name);
      Solver solver = makeCg(info.name);
      test(solver);
      const bool coarse = solver.statistics().coarseRows > 0;
      EXPECT_EQ(solver.statistics().solver, info.name != "auto" ? info.name
                                            : coarse            ? "Trigon_TwoLevel"
                                                                : "Trigon_IC0");
      EXPECT_EQ(solver.statistics().device, C::memory);
    }
  }
};
TYPED_TEST_SUITE(Cg, AllCases, CaseNames);

/// Solves from zero, and checks the reported residual against an independent one.
template <class Scalar>
CgResult solveRandom(ConjugateGradient<Scalar>& solver, const Matrix<Scalar>& a,
                     const CgControl& control = {tolerance<Scalar>}, RealOf<Scalar> scale = 1) {
  auto b = randomVector<Scalar>(a.rows);
  for (Scalar& value : b) value *= scale;
  std::vector<Scalar> x(a.rows);
  solver.setMatrix(a.view());
  const CgResult result = solver.solve({b.data(), a.rows}, {x.data(), a.rows}, control).at(0);
  EXPECT_NEAR(relativeResidual(a, x.data(), b.data()), result.residual, 0.1 * tolerance<Scalar>);
  EXPECT_EQ(result.status == CgStatus::converged, result.residual <= control.tolerance);
  return result;
}

TYPED_TEST(Cg, ConvergesWithEveryPreconditionerAsThePatternChanges) {
  using Scalar = typename TypeParam::Scalar;
  this->forEachPreconditioner([](auto& solver) {
    for (const Problem& problem : variedProblems()) {
      EXPECT_EQ(solveRandom(solver, Matrix<Scalar>(problem.rows, problem.entries)).status, CgStatus::converged)
          << problem.name;
    }
    EXPECT_EQ(solveRandom(solver, Matrix<Scalar>(4, kershaw())).status, CgStatus::converged);
    solver.setMatrix(Matrix<Scalar>(0, {}).view());
    EXPECT_EQ(solver.solve({}, {}).at(0).status, CgStatus::converged);
  });
}

TYPED_TEST(Cg, TakesTheIterationsOfItsPreconditioner) {
  using Scalar = typename TypeParam::Scalar;
  auto natural = this->makeCg("Trigon_IC0", {{"Ordering", std::string("natural")}});
  EXPECT_EQ(solveRandom(natural, Matrix<Scalar>(90, tridiagonal(90))).iterations, 1);
  EXPECT_EQ(natural.describe().find("fused") != std::string::npos, TypeParam::memory == Memory::device);
  auto jacobi = this->makeCg("jacobi");
  EXPECT_EQ(solveRandom(jacobi, Matrix<Scalar>(2, {{{0, 0}, 1}, {{1, 1}, 9}})).iterations, 1);

  const Matrix<Scalar> a(900, laplacian(30));
  const int iterations = solveRandom(natural, a).iterations;
  EXPECT_LT(2 * iterations, solveRandom(jacobi, a).iterations);
  auto colored = this->makeCg("Trigon_IC0", {{"Ordering", std::string("multicolor")}});
  EXPECT_LT(solveRandom(colored, a).iterations, 1.4 * iterations);
  ConjugateGradient<Scalar> peer = TypeParam::memory == Memory::device && findSolver("cuSPARSE_IC0") != nullptr
                                       ? this->makeCg("cuSPARSE_IC0")
                                       : this->makeCg();
  EXPECT_NEAR(solveRandom(peer, a).iterations, iterations, 1);
}

TYPED_TEST(Cg, UsesGuessesAndStridesInItsOwnMemory) {
  using Scalar = typename TypeParam::Scalar;
  constexpr int n = 400;
  constexpr std::size_t stride = 403;
  constexpr Memory memory = TypeParam::memory;
  const Executor executor(this->device);
  const Matrix<Scalar> a(n, grid(20, 20));
  auto b = randomVector<Scalar>(3 * stride);
  std::fill_n(b.begin() + stride, n, Scalar(0));
  const Array<Scalar> bArray(executor, b);
  this->forEachPreconditioner([&](auto& solver) {
    Array<Scalar> xArray(executor, std::vector<Scalar>(3 * stride, Scalar(1)));
    solver.setMatrix(a.view());
    for (const bool again : {false, true}) {
      const auto results = solver.solve({bArray.data(), n, 3, stride, memory}, {xArray.data(), n, 3, stride, memory},
                                        {tolerance<Scalar>});
      EXPECT_EQ(results.at(2).iterations == 0, again);
    }
    const auto x = xArray.toVector();
    for (const std::size_t at : {0 * stride, 2 * stride})
      EXPECT_LE(relativeResidual(a, &x[at], &b[at]), 1.1 * tolerance<Scalar>);
    EXPECT_EQ(x[stride], Scalar(0));
    EXPECT_EQ(x[n], Scalar(1));
  });
}

TYPED_TEST(Cg, SolvesWithBoundaryRowsOrFromOneTriangle) {
  using Scalar = typename TypeParam::Scalar;
  constexpr int n = 144;
  this->forEachPreconditioner([](auto& solver) {
    EXPECT_EQ(solveRandom(solver, Matrix<Scalar>(n, withBoundaryRows(grid(12, 12)))).status, CgStatus::converged);
  });
  Entries lower;
  for (const auto& [at, value] : grid(12, 12)) {
    if (at.second <= at.first) lower[at] = value;
  }
  const auto b = randomVector<Scalar>(n);
  for (const char* preconditioner : {"Trigon_IC0", "none"}) {
    auto solver = this->makeCg(preconditioner, {{"One triangle", true}});
    std::vector<Scalar> x(n);
    solver.setMatrix(Matrix<Scalar>(n, lower).view());
    solver.solve({b.data(), n}, {x.data(), n}, {tolerance<Scalar>});
    EXPECT_LE(relativeResidual(Matrix<Scalar>(n, grid(12, 12)), x.data(), b.data()), 1.1 * tolerance<Scalar>);
  }
}

TYPED_TEST(Cg, SolvesColumnsOfUnequalDifficultyTogether) {
  using Scalar = typename TypeParam::Scalar;
  constexpr int columns = 7;
  for (const char* preconditioner : {"Trigon_IC0", "Trigon_TwoLevel"}) {
    auto solver = this->makeCg(preconditioner, {{"Ordering", std::string("multicolor")}});
    for (const Problem& problem : variedProblems()) {
      SCOPED_TRACE(problem.name);
      const int n = problem.rows;
      const Matrix<Scalar> a(n, problem.entries);
      const auto b = randomVector<Scalar>(n * columns);
      std::vector<Scalar> x(b.size());
      solver.setMatrix(a.view());
      const int alone = solver.solve({b.data(), n}, {x.data(), n}, {tolerance<Scalar>}).at(0).iterations;
      solver.solve({&b[n], n}, {&x[n], n}, {1e-2});
      std::fill_n(x.begin(), n, Scalar(0));
      const auto results = solver.solve({b.data(), n, columns}, {x.data(), n, columns}, {tolerance<Scalar>});
      EXPECT_NEAR(results.at(0).iterations, alone, 1);
      EXPECT_LE(results.at(1).iterations, alone);
      for (int c = 0; c < columns; ++c) EXPECT_LE(relativeResidual(a, &x[c * n], &b[c * n]), 1.1 * tolerance<Scalar>);
    }
  }
}

TYPED_TEST(Cg, SaysWhyItStopped) {
  using Scalar = typename TypeParam::Scalar;
  const Matrix<Scalar> a(400, laplacian(20));
  this->forEachPreconditioner([&](auto& solver) {
    const CgResult limited = solveRandom(solver, a, {tolerance<Scalar>, 3});
    EXPECT_EQ(limited.status, CgStatus::iterationLimit);
    EXPECT_EQ(limited.iterations, 3);
    const Matrix<Scalar> indefinite(400, laplacian(20, 2.5));
    try {
      EXPECT_EQ(solveRandom(solver, indefinite).status, CgStatus::indefinite);
    } catch (const NotPositiveDefinite&) {
      EXPECT_EQ(solver.statistics().solver, "Trigon_TwoLevel");  // whose set-up sees it
    }
    EXPECT_EQ(solveRandom(solver, a).status, CgStatus::converged);
  });
}

TYPED_TEST(Cg, DoesNotDependOnTheScaleOfB) {
  using Scalar = typename TypeParam::Scalar;
  const Matrix<Scalar> a(100, grid(10, 10));
  const int exponent = std::numeric_limits<RealOf<Scalar>>::max_exponent * 3 / 4;
  auto solver = this->makeCg();
  const int iterations = solveRandom(solver, a).iterations;
  for (const int sign : {-1, 1}) {
    EXPECT_EQ(solveRandom(solver, a, {tolerance<Scalar>}, std::ldexp(RealOf<Scalar>(1), sign * exponent)).iterations,
              iterations);
  }
}

TYPED_TEST(Cg, RefusesBadInputAndRecovers) {
  using Scalar = typename TypeParam::Scalar;
  const Matrix<Scalar> a(9, tridiagonal(9));
  std::vector<Scalar> b(9, Scalar(1));
  std::vector<Scalar> x(9, Scalar(2));
  EXPECT_THROW(this->makeCg("ILU"), InvalidArgument);
  auto solver = this->makeCg();
  EXPECT_THROW(solver.solve({b.data(), 9}, {x.data(), 9}), InvalidState);
  auto broken = a;
  broken.values[1] = 3;
  EXPECT_THROW(solver.setMatrix(broken.view()), NotHermitian);
  solver.setMatrix(a.view());
  EXPECT_THROW(solver.solve({b.data(), 8}, {x.data(), 9}), InvalidArgument);
  EXPECT_THROW(solver.solve({b.data(), 9}, {x.data(), 9}, {-1}), InvalidArgument);
  b[4] = std::numeric_limits<RealOf<Scalar>>::quiet_NaN();
  EXPECT_THROW(solver.solve({b.data(), 9}, {x.data(), 9}), NotFinite);
  EXPECT_EQ(x, std::vector<Scalar>(9, Scalar(2)));
  EXPECT_EQ(solveRandom(solver, a).status, CgStatus::converged);
}

template <class C>
class CgInDouble : public Cg<C> {};
TYPED_TEST_SUITE(CgInDouble, DoubleCases, CaseNames);

TYPED_TEST(CgInDouble, GivesTheSameBitsEveryTime) {
  const Matrix<double> a(8000, grid(20, 20, 20));
  const auto b = randomVector<double>(a.rows);
  std::vector<double> first;
  for (int run = 0; run < 20; ++run) {
    auto solver = this->makeCg(run < 10 ? "Trigon_IC0" : "Trigon_TwoLevel");
    std::vector<double> x(a.rows);
    solver.setMatrix(a.view());
    solver.solve({b.data(), a.rows}, {x.data(), a.rows});
    if (run % 10 == 0) first = x;
    ASSERT_EQ(x, first);
  }
}

TYPED_TEST(CgInDouble, SurvivesTheFailureOfEachAllocation) {
  const Matrix<double> a(400, withBoundaryRows(grid(20, 20)));
  TestAllocator allocator;
  int failures = 0;
  for (bool failed = true; failed; ++failures) {
    ConjugateGradient<double> solver("Trigon_TwoLevel", {{"Device", std::string(this->device)}}, allocator.placement());
    allocator.untilFailure = failures + 1;
    try {
      solveRandom(solver, a);
      failed = false;
    } catch (const OutOfMemory&) {
      EXPECT_EQ(solveRandom(solver, a).status, CgStatus::converged) << "after allocation " << failures << " failed";
    }
    allocator.untilFailure = 0;
  }
  EXPECT_GT(failures, 10);
  EXPECT_EQ(allocator.liveBytes, 0);
}

TYPED_TEST(CgInDouble, ReportsProgress) {
  std::vector<CgProgress> seen;
  CgControl control{1e-10};
  control.progress = [&](const CgProgress& progress) { seen.push_back(progress); };
  auto solver = this->makeCg("none");
  const CgResult result = solveRandom(solver, Matrix<double>(6400, laplacian(80)), control);
  ASSERT_FALSE(seen.empty());
  EXPECT_LT(seen.back().iterations, result.iterations);
  EXPECT_GT(seen.back().residual, result.residual);
}

}  // namespace
}  // namespace Trigon::test
