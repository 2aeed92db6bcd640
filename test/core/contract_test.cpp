// What every engine promises about solves and refactorizations.
#include "support.hpp"

namespace Trigon::test {
namespace {

template <class C>
class Contract : public OnDevice<C> {};
TYPED_TEST_SUITE(Contract, AllCases, CaseNames);

TYPED_TEST(Contract, SolvesEverySmallSize) {
  using Scalar = typename TypeParam::Scalar;
  this->forEachEngine([](auto& solver) {
    for (int n = 0; n <= 40; ++n) {
      const Matrix<Scalar> a(n, tridiagonal(n));
      solver.analyze(a.view().pattern);
      solver.factor(a.view());
      EXPECT_LE(solveError(solver, a), errorBound<Scalar>) << n << " rows";
    }
  });
}

TYPED_TEST(Contract, TakesAnyNumberOfRightHandSides) {
  using Scalar = typename TypeParam::Scalar;
  const Matrix<Scalar> a(150, tridiagonal(150));
  this->forEachEngine([&](auto& solver) {
    solver.factor(a.view());
    for (const int columns : {1, 33, 100, 0, 8, 9, 1}) {
      EXPECT_LE(solveError(solver, a, columns), errorBound<Scalar>) << columns << " columns";
    }
  });
}

TYPED_TEST(Contract, UsesNewValuesAfterRefactoring) {
  using Scalar = typename TypeParam::Scalar;
  this->forEachEngine([](auto& solver) {
    Entries entries = tridiagonal(8);
    for (int step = 0; step < 3; ++step) {
      for (int i = 0; i < 8; ++i) entries[{i, i}] += i;
      const Matrix<Scalar> a(8, entries);
      solver.factor(a.view());
      EXPECT_LE(solveError(solver, a), errorBound<Scalar>);
      EXPECT_LE(solveError(solver, a, 3), errorBound<Scalar>);
    }
  });
}

TYPED_TEST(Contract, RefactorsFromValuesAlone) {
  using Scalar = typename TypeParam::Scalar;
  Matrix<Scalar> a(300, tridiagonal(300));
  this->forEachEngine([&](auto& solver) {
    EXPECT_THROW(solver.refactor(a.values.data()), InvalidState);
    solver.factor(a.view());
    for (Scalar& value : a.values) value *= 3;
    Scalar* buffer = solver.valueBuffer();
    std::copy(a.values.begin(), a.values.end(), buffer);
    solver.refactor(buffer);
    EXPECT_LE(solveError(solver, a), errorBound<Scalar>);
    if (takesAnyMatrix(solver)) return;
    buffer[1] = 0;
    buffer[4] = 0;
    EXPECT_THROW(solver.refactor(buffer), NotHermitian);
  });
}

TYPED_TEST(Contract, WorksOnStridedViewsInItsOwnMemoryWithoutStaging) {
  using Scalar = typename TypeParam::Scalar;
  constexpr int n = 700;
  constexpr std::size_t bStride = 705;
  constexpr std::size_t xStride = 711;
  constexpr Memory memory = TypeParam::memory;
  const Executor executor(this->device);
  const Matrix<Scalar> a(n, tridiagonal(n));
  const Array<std::size_t> offsets(executor, {a.offsets.begin(), a.offsets.end()});
  const Array<int> columns(executor, a.columns);
  const Array<Scalar> values(executor, a.values);
  const auto b = randomVector<Scalar>(3 * bStride);
  const Array<Scalar> bArray(executor, b);
  this->forEachEngine([&](auto& solver) {
    Array<Scalar> xArray(executor, std::vector<Scalar>(3 * xStride, Scalar(7)));
    solver.factor({{n, 3 * n - 2, offsets.data(), columns.data(), memory}, values.data()});
    const auto staged = bytesStaged();
    solver.solve({bArray.data(), n, 3, bStride, memory}, {xArray.data(), n, 3, xStride, memory});
    const std::int64_t verdicts = solver.statistics().plans > 0 ? 4096 : 0;  // LDL and LU check each solve
    EXPECT_LE(bytesStaged(), staged + verdicts);
    const auto x = xArray.toVector();
    for (int c = 0; c < 3; ++c) {
      EXPECT_LE(backwardError(a, &x[c * xStride], &b[c * bStride]), errorBound<Scalar>);
      for (std::size_t i = n; i < xStride; ++i) EXPECT_EQ(x[c * xStride + i], Scalar(7));
    }
  });
}

TYPED_TEST(Contract, SolvesInPlaceAndWithOverlap) {
  using Scalar = typename TypeParam::Scalar;
  constexpr int n = 200;
  constexpr Memory memory = TypeParam::memory;
  const Executor executor(this->device);
  const Matrix<Scalar> a(n, tridiagonal(n));
  const auto b = randomVector<Scalar>(2 * n + 5);
  this->forEachEngine([&](auto& solver) {
    solver.factor(a.view());
    for (const int shift : {0, 5}) {
      Array<Scalar> both(executor, b);
      solver.solve({both.data(), n, 2, n, memory}, {both.data() + shift, n, 2, n, memory});
      const auto x = both.toVector();
      for (const int at : {0, n}) EXPECT_LE(backwardError(a, &x[at + shift], &b[at]), errorBound<Scalar>);
    }
  });
}

TYPED_TEST(Contract, HonoursModeAlphaAndBeta) {
  using Scalar = typename TypeParam::Scalar;
  constexpr int n = 6;
  const Matrix<Scalar> a(n, tridiagonal(n));
  const auto b = randomVector<Scalar>(n);
  const auto old = randomVector<Scalar>(n, 3);
  const auto alpha = rounded<Scalar>({2, 1});
  this->forEachEngine([&](auto& solver) {
    solver.factor(a.view());
    auto both = b;
    solver.solve({both.data(), n}, {both.data(), n}, Mode::plain, alpha, Scalar(-3));
    for (int i = 0; i < n; ++i) both[i] = (both[i] + Scalar(3) * b[i]) / alpha;
    EXPECT_LE(backwardError(a, both.data(), b.data()), 10 * errorBound<Scalar>);
    for (const Mode mode : {Mode::plain, Mode::transpose, Mode::conjugateTranspose}) {
      for (const Scalar beta : {Scalar(0), rounded<Scalar>({-0.5, 0.25})}) {
        auto x = old;
        if (beta == Scalar(0)) x.assign(n, std::numeric_limits<RealOf<Scalar>>::quiet_NaN());
        solver.solve({b.data(), n}, {x.data(), n}, mode, alpha, beta);
        for (int i = 0; i < n; ++i) x[i] = (x[i] - beta * old[i]) / alpha;
        EXPECT_LE(backwardError(mode == Mode::transpose ? Matrix<Scalar>(n, transposed(tridiagonal(n))) : a, x.data(),
                                b.data()),
                  errorBound<Scalar>);
      }
    }
  });
}

TYPED_TEST(Contract, KeepsANanInItsOwnColumn) {
  using Scalar = typename TypeParam::Scalar;
  constexpr int n = 300;
  const Matrix<Scalar> a(n, tridiagonal(n));
  auto b = randomVector<Scalar>(std::size_t{2} * n);
  // All ones is the NaN that waiting kernels take for a value still to come.
  std::fill_n(reinterpret_cast<unsigned char*>(&b[7]), sizeof(Scalar), 0xff);
  this->forEachEngine([&](auto& solver) {
    std::vector<Scalar> x(b.size());
    solver.factor(a.view());
    solver.solve({b.data(), n, 2}, {x.data(), n, 2});
    EXPECT_TRUE(std::isnan(std::real(x[7])));
    EXPECT_LE(backwardError(a, &x[n], &b[n]), errorBound<Scalar>);
  });
}

}  // namespace
}  // namespace Trigon::test
