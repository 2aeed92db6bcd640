// Systems that are solved as given although the engine sees something else: boundary rows, slight asymmetry, extreme
// scales, and inverses that lose digits.
#include "lapack.hpp"
#include "models.hpp"

namespace Trigon::test {
namespace {

template <class C>
class Accuracy : public OnDevice<C> {};
TYPED_TEST_SUITE(Accuracy, AllCases, CaseNames);

template <class C>
class AccuracyInDouble : public OnDevice<C> {};
TYPED_TEST_SUITE(AccuracyInDouble, DoubleCases, CaseNames);

template <class Scalar>
double distanceFromOnes(const std::vector<Scalar>& x) {
  double distance = 0;
  for (const Scalar value : x)
    distance = std::isnan(std::abs(value)) ? HUGE_VAL : std::max(distance, std::abs(Exact(value) - 1.0));
  return distance;
}

TYPED_TEST(Accuracy, BoundaryRowsMayHaveAnyDiagonalEntry) {
  using Scalar = typename TypeParam::Scalar;
  for (const Exact diagonal : {Exact(1e30), Exact(-1), Exact(-1e-25), Exact(3, 4)}) {
    Entries path = tridiagonal(3);
    makeBoundaryRow(path, 0, diagonal);
    Entries cleared = tridiagonal(9);
    couple(cleared, 0, 1, 0);
    cleared[{0, 0}] = diagonal;
    // One coupling of the boundary row's column is rounding error, as beside a right angle.
    Entries noisy = tridiagonal(9);
    noisy[{2, 0}] = 1e-18;
    makeBoundaryRow(noisy, 0, diagonal);
    for (const auto& [n, entries] : {std::pair(3, path), {9, cleared}, {9, noisy}}) {
      const Matrix<Scalar> a(n, entries);
      const auto b = product(a, std::vector<Scalar>(n, 1));
      this->forEachEngine([&](auto& solver) {
        solver.factor(a.view());
        EXPECT_LE(distanceFromOnes(solutionOf(solver, b)), errorBound<Scalar>) << diagonal;
      });
    }
  }
}

TYPED_TEST(Accuracy, AnUndeclaredTriangleIsNoSetOfBoundaryRows) {
  using Scalar = typename TypeParam::Scalar;
  const Entries lower{{{0, 0}, 2}, {{1, 0}, 1}, {{1, 1}, 2}};
  this->forEachEngine([&](auto& solver) {
    if (takesAnyMatrix(solver)) return;
    for (const Entries& triangle : {lower, transposed(lower)}) {
      solver.analyze(Matrix<Scalar>(2, triangle).view().pattern);
      EXPECT_NE(refusal<NotHermitian>(solver, Matrix<Scalar>(2, triangle)).text.find("One triangle"),
                std::string::npos);
    }
    if (takesIndefinite(solver)) return;
    const Matrix<Scalar> negative(2, {{{0, 0}, 1}, {{1, 1}, -1}});
    solver.analyze(negative.view().pattern);
    EXPECT_EQ(refusal<NotPositiveDefinite>(solver, negative).row, 1);
    const Matrix<Scalar> oneInteriorRow(3, {{{0, 0}, 1}, {{1, 0}, -1}, {{1, 1}, 2}, {{1, 2}, -1}, {{2, 2}, 1}});
    solver.analyze(oneInteriorRow.view().pattern);
    solver.factor(oneInteriorRow.view());
    EXPECT_LE(solveError(solver, oneInteriorRow), errorBound<Scalar>);
  });
}

TYPED_TEST(Accuracy, SlightAsymmetryIsSolvedAsGivenInEveryMode) {
  using Scalar = typename TypeParam::Scalar;
  const double eps = std::numeric_limits<RealOf<Scalar>>::epsilon();
  // With the second contrast, the noise is above the least eigenvalues, and plain refinement diverges.
  for (const auto& [noise, contrast] :
       {std::pair(std::sqrt(eps) / 2, 1.0), {100 * eps, 1.0}, {std::sqrt(eps) / 8, 2 / std::sqrt(eps)}}) {
    Models models(3);
    Model plate = Models::pinned(models.plate(8, 8, 2, contrast), 16);
    for (auto& [at, value] : plate.entries) {
      if (at.first >= at.second) continue;
      const Exact skew = value * noise * models.uniform(-1, 1);
      value += skew;
      plate.entries[{at.second, at.first}] -= skew;
    }
    const Matrix<Scalar> a(plate.rows, plate.entries);
    const auto b = randomVector<Scalar>(a.rows);
    this->forEachDirectSolver([&](auto& solver) {
      solver.factor(a.view());
      EXPECT_LE(scaledBackwardError(a, solutionOf(solver, b).data(), b.data()), errorBound<Scalar>);
      const Matrix<Scalar> transpose(a.rows, transposed(plate.entries));
      EXPECT_LE(scaledBackwardError(transpose, solutionOf(solver, b, Mode::transpose).data(), b.data()),
                errorBound<Scalar>);
      EXPECT_LE(solveError(solver, a, 19), errorBound<Scalar>);
    });
    auto preconditioner = this->make("Trigon_IC0");
    EXPECT_NO_THROW(preconditioner.factor(a.view()));
  }
}

TYPED_TEST(Accuracy, NoSolveReadsTheCallersValues) {
  using Scalar = typename TypeParam::Scalar;
  const Executor executor(this->device);
  Entries bounded = tridiagonal(9);
  makeBoundaryRow(bounded, 0, -1);
  Entries skewed = tridiagonal(9);
  skewed[{3, 4}] *= 1 + 1000 * std::numeric_limits<RealOf<Scalar>>::epsilon();
  for (const int steps : {0, 1}) {
    for (const Entries& entries : {tridiagonal(9), bounded, skewed}) {
      const Matrix<Scalar> a(9, entries);
      Array<Scalar> values(executor, a.values);
      auto solver = this->make("Trigon_Cholesky", {{"Refinement steps", steps}});
      solver.analyze(a.view().pattern);
      solver.refactor(values.data(), executor.memory());
      values.fillBytes(0);
      executor.synchronize();
      EXPECT_LE(solveError(solver, a), errorBound<Scalar>);
    }
  }
}

TYPED_TEST(Accuracy, APenaltyHidesNoAsymmetryOfItsRow) {
  using Scalar = typename TypeParam::Scalar;
  Entries entries = tridiagonal(30);
  entries[{10, 10}] = 1e30;
  entries[{10, 11}] = 5;
  const Matrix<Scalar> a(30, entries);
  this->forEachDirectSolver([&](auto& solver) {
    solver.factor(a.view());
    EXPECT_LE(distanceFromOnes(solutionOf(solver, product(a, std::vector<Scalar>(30, 1)))), errorBound<Scalar>);
  });
}

TYPED_TEST(Accuracy, HoldsNearTheSmallestNumbers) {
  using Scalar = typename TypeParam::Scalar;
  Entries entries = grid(20, 20);
  for (auto& [at, value] : entries) value *= 8 * double{std::numeric_limits<RealOf<Scalar>>::min()};
  const Matrix<Scalar> a(400, entries);
  const auto b = product(a, randomVector<Scalar>(400));
  this->forEachDirectSolver([&](auto& solver) {
    solver.factor(a.view());
    EXPECT_LE(scaledBackwardError(a, solutionOf(solver, b).data(), b.data()), errorBound<Scalar>);
  });
}

/// A Gaussian kernel on points of the unit interval, with a nugget, and perhaps a last row that is a penalty.
Matrix<double> gaussianKernel(int points, double width, double nugget, bool penalty) {
  Entries entries;
  for (int i = 0; i < points; ++i) {
    for (int j = 0; j < points; ++j)
      entries[{i, j}] = std::exp(-std::pow((i - j) / (points - 1.0), 2) / width) + (i == j ? nugget : 0);
  }
  if (penalty) entries[{points, points}] = 1e30;
  return {points + (penalty ? 1 : 0), entries};
}

TYPED_TEST(AccuracyInDouble, KernelMatricesAreRefinedAlsoBesideAPenalty) {
  for (const int points : {100, 200, 300}) {
    for (const double width : {0.002, 0.02, 0.2, 1.0}) {
      for (const auto& [nugget, penalty] : {std::pair(1e-10, true), {1e-10, false}, {1e-12, false}}) {
        SCOPED_TRACE(testing::Message() << points << " points, width " << width << ", nugget " << nugget);
        const Matrix<double> a = gaussianKernel(points, width, nugget, penalty);
        const auto b = product(a, std::vector<double>(a.rows, 1));
        auto solver = this->make("Trigon_Cholesky");
        solver.factor(a.view());
        const auto x = solutionOf(solver, b);
        EXPECT_LE(scaledBackwardError(a, x.data(), b.data()), errorBound<double>);
        if (nugget == 1e-10) {
          EXPECT_LE(distanceFromOnes(x), 1e-2);
        }
      }
    }
  }
}

TYPED_TEST(AccuracyInDouble, AnAnswerThatMissesTheBoundIsAnError) {
  // The skew part makes the solves checked, and the solution overflows.
  Entries entries = tridiagonal(20);
  entries[{3, 4}] += 1e-9;
  for (auto& [at, value] : entries) value *= 1e-100;
  const std::vector<double> b(20, 1e300);
  std::vector<double> x(20, 7);
  this->forEachDirectSolver([&](auto& solver) {
    solver.factor(Matrix<double>(20, entries).view());
    EXPECT_THROW(solver.solve({b.data(), 20}, {x.data(), 20}), Inaccurate);
    EXPECT_EQ(x, std::vector<double>(20, 7));
  });
}

}  // namespace
}  // namespace Trigon::test
