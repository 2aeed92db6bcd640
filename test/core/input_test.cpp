// What every engine accepts and refuses.
#include "support.hpp"

namespace Trigon::test {
namespace {

template <class C>
class Input : public OnDevice<C> {};
TYPED_TEST_SUITE(Input, AllCases, CaseNames);

Entries changed(Entries entries, int row, int column, Exact value) {
  entries[{row, column}] = value;
  return entries;
}

TYPED_TEST(Input, NamesTheRowOfBadValuesAndRecovers) {
  using Scalar = typename TypeParam::Scalar;
  using M = Matrix<Scalar>;
  const Entries good = tridiagonal(9);
  this->forEachEngine([&](auto& solver) {
    if (!takesAnyMatrix(solver)) {
      const Failure asymmetry = refusal<NotHermitian>(solver, M(9, changed(good, 5, 4, 2)));
      EXPECT_TRUE(asymmetry.row + 1 == asymmetry.column && (asymmetry.row == 4 || takesIndefinite(solver)));
    }
    EXPECT_EQ(refusal<NotFinite>(solver, M(9, changed(good, 8, 8, NAN))).row, 8);
    EXPECT_EQ(refusal<NotFinite>(solver, M(9, changed(good, 2, 1, INFINITY))).row, 2);
    if (!takesIndefinite(solver)) {
      EXPECT_EQ(refusal<NotPositiveDefinite>(solver, M(9, changed(good, 6, 6, -1))).row, 6);
    }
    if (isComplex<Scalar> && !takesIndefinite(solver)) {
      EXPECT_EQ(refusal<NotHermitian>(solver, M(9, changed(good, 3, 3, {4, 1}))).row, 3);
    }
    const M a(9, good);
    solver.factor(a.view());
    EXPECT_LE(solveError(solver, a), errorBound<Scalar>);
  });
}

TYPED_TEST(Input, NamesAMissingDiagonal) {
  using Scalar = typename TypeParam::Scalar;
  Entries entries = tridiagonal(5);
  entries.erase({2, 2});
  this->forEachEngine([&](auto& solver) {
    if (takesIndefinite(solver)) return;
    EXPECT_EQ(refusal<NotPositiveDefinite>(solver, Matrix<Scalar>(5, entries)).row, 2);
  });
}

TYPED_TEST(Input, AcceptsRoundingNoiseAndUnmatchedZeros) {
  using Scalar = typename TypeParam::Scalar;
  Entries entries = changed(tridiagonal(5), 0, 3, 0);
  entries[{0, 1}] *= 1.0 + std::numeric_limits<RealOf<Scalar>>::epsilon();
  const Matrix<Scalar> a(5, entries);
  this->forEachEngine([&](auto& solver) {
    solver.factor(a.view());
    EXPECT_EQ(solver.statistics().entries, 14);
    if (findSolver(solver.statistics().solver)->kind == SolverInfo::Kind::direct) {
      EXPECT_LE(solveError(solver, a), errorBound<Scalar>);
    }
  });
}

TYPED_TEST(Input, SortsRowsAndSumsRepeats) {
  using Scalar = typename TypeParam::Scalar;
  const Matrix<Scalar> a(30, tridiagonal(30));
  Matrix<Scalar> untidy(30, {});
  for (int i = 0; i < a.rows; ++i) {
    for (const RealOf<Scalar> share : {0.25F, 0.75F}) {
      for (int k = a.offsets[i + 1] - 1; k >= a.offsets[i]; --k) {
        untidy.columns.push_back(a.columns[k]);
        untidy.values.push_back(share * a.values[k]);
      }
    }
    untidy.offsets[i + 1] = static_cast<int>(untidy.columns.size());
  }
  this->forEachEngine([&](auto& solver) {
    solver.factor(untidy.view());
    EXPECT_LE(solveError(solver, a), errorBound<Scalar>);
  });
}

TYPED_TEST(Input, TakesEitherTriangleOnlyIfDeclared) {
  using Scalar = typename TypeParam::Scalar;
  for (const bool lower : {true, false}) {
    Entries whole = tridiagonal(6);
    Entries half;
    for (const auto& [at, value] : whole) {
      if (lower ? at.first >= at.second : at.first <= at.second) half[at] = value;
    }
    this->forEachEngine([&](auto& solver) {
      if (takesAnyMatrix(solver)) {
        solver.factor(Matrix<Scalar>(6, half).view());
        EXPECT_LE(solveError(solver, Matrix<Scalar>(6, half)), errorBound<Scalar>);
        return;
      }
      EXPECT_NE(refusal<NotHermitian>(solver, Matrix<Scalar>(6, half)).text.find("One triangle"), std::string::npos);
    });
    this->forEachEngine(
        [&](auto& solver) {
          for (int round = 0; round < 2; ++round) {
            for (Entries* entries : {&whole, &half}) {
              for (auto& entry : *entries) entry.second *= 3;
            }
            solver.factor(Matrix<Scalar>(6, half).view());
            EXPECT_LE(solveError(solver, Matrix<Scalar>(6, whole)), errorBound<Scalar>);
          }
        },
        {{"One triangle", true}});
  }
}

TYPED_TEST(Input, SolvesWithBoundaryRowsInEveryMode) {
  using Scalar = typename TypeParam::Scalar;
  constexpr int n = 9;
  Entries entries = tridiagonal(n);
  // Two keep their zeros, and are neighbours. One has lost them.
  for (const auto& at : {std::pair(3, 2), {3, 4}, {4, 3}, {4, 5}}) entries[at] = 0;
  entries.erase({0, 1});
  entries[{0, 0}] = 1;
  const auto b = randomVector<Scalar>(std::size_t{2} * n);
  this->forEachEngine([&](auto& solver) {
    for (int round = 0; round < 2; ++round) solver.factor(Matrix<Scalar>(n, entries).view());
    for (const Mode mode : {Mode::plain, Mode::transpose, Mode::conjugateTranspose}) {
      const Matrix<Scalar> a(n, mode == Mode::plain ? entries : transposed(entries, mode == Mode::conjugateTranspose));
      std::vector<Scalar> x(b.size());
      solver.solve({b.data(), n, 2}, {x.data(), n, 2}, mode);
      for (const int at : {0, n}) EXPECT_LE(backwardError(a, &x[at], &b[at]), errorBound<Scalar>);
    }
    if (takesIndefinite(solver)) return;
    EXPECT_EQ(refusal<NotHermitian>(solver, Matrix<Scalar>(n, changed(entries, 7, 6, 2))).row, 6);
  });
}

TYPED_TEST(Input, NoticesAChangedPatternOfEqualSize) {
  using Scalar = typename TypeParam::Scalar;
  const auto swapped = [](int i) { return i == 1 ? 5 : i == 5 ? 1 : i; };
  Entries other;
  for (const auto& [at, value] : tridiagonal(8)) other[{swapped(at.first), swapped(at.second)}] = value;
  const Matrix<Scalar> a(8, tridiagonal(8));
  this->forEachEngine([&](auto& solver) {
    solver.factor(a.view());
    EXPECT_EQ(refusal<PatternChanged>(solver, Matrix<Scalar>(8, other)).row, 0);
    refusal<PatternChanged>(solver, Matrix<Scalar>(9, tridiagonal(9)));
    solver.factor(a.view());
    EXPECT_LE(solveError(solver, a), errorBound<Scalar>);
  });
}

TYPED_TEST(Input, RefusesMalformedRowsAndVectors) {
  using Scalar = typename TypeParam::Scalar;
  const Matrix<Scalar> a(5, tridiagonal(5));
  this->forEachEngine([&](auto& solver) {
    auto broken = a;
    broken.columns[6] = 5;
    EXPECT_EQ(refusal<InvalidArgument>(solver, broken).row, 2);
    broken = a;
    broken.offsets[2] = 1;
    EXPECT_EQ(refusal<InvalidArgument>(solver, broken).row, 1);
    EXPECT_FALSE(solver.analyzed());

    solver.factor(a.view());
    std::vector<Scalar> x(10);
    EXPECT_THROW(solver.solve({x.data(), 4}, {x.data(), 4}), InvalidArgument);
    EXPECT_THROW(solver.solve({x.data(), 5, 2}, {x.data(), 5, 1}), InvalidArgument);
    EXPECT_THROW(solver.solve({x.data(), 5, 2, 4}, {x.data(), 5, 2}), InvalidArgument);
  });
}

TEST(Names, MatchInAnyCaseAndBadOptionsAreExplained) {
  EXPECT_EQ(Factorization<double>("trigon_CHOLESKY", {{"Device", std::string("HOST")}}).describe(),
            "Trigon_Cholesky, not analyzed");
  const auto complaint = [](const char* name, const Options& options) -> std::string {
    try {
      const Factorization<double> solver(name, options);
    } catch (const InvalidArgument& error) {
      return error.what();
    }
    return {};
  };
  EXPECT_NE(complaint("Trigon_QR", {}).find("Trigon_Cholesky"), std::string::npos);
  EXPECT_NE(complaint("Trigon_Cholesky", {{"Devise", 1}}).find("\"Device\""), std::string::npos);
  EXPECT_NE(complaint("Trigon_Cholesky", {{"Device", 1}}).find("takes a string"), std::string::npos);
  EXPECT_NE(complaint("Trigon_Cholesky", {{"Device", std::string("gpu")}}).find("\"cuda\""), std::string::npos);
}

}  // namespace
}  // namespace Trigon::test
