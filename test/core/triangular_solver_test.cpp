// Triangular solves, checked by their residuals.
#include "Trigon/core/triangular_solver.hpp"

#include "iterative_support.hpp"

namespace Trigon::test {
namespace {

template <class C>
class Triangular : public OnDevice<C> {
 protected:
  static TriangularSolver<typename C::Scalar> makeSolver(Triangle triangle, Diagonal diagonal = Diagonal::stored) {
    TriangularSolver<typename C::Scalar> solver(triangle, diagonal, {{"Device", std::string(OnDevice<C>::device)}});
    EXPECT_EQ(solver.device(), C::memory);
    return solver;
  }
};
TYPED_TEST_SUITE(Triangular, AllCases, CaseNames);

/// The matrix that a solve in this mode should invert.
Entries operatorOf(const Entries& entries, Triangle triangle, Diagonal diagonal, Mode mode) {
  Entries result;
  for (auto [at, value] : entries) {
    const auto [i, j] = at;
    if (triangle == Triangle::lower ? j > i : j < i) continue;
    if (i == j && diagonal == Diagonal::unit) value = 1;
    result[mode == Mode::plain ? std::pair(i, j) : std::pair(j, i)] =
        mode == Mode::conjugateTranspose ? std::conj(value) : value;
  }
  return result;
}

/// Neither the values nor the pattern are symmetric.
Entries unsymmetric(int n, double scale) {
  Entries entries;
  for (const auto& [at, value] : randomGraph(n, 6 * n, 7)) {
    if (at.first == at.second)
      entries[at] = Exact(2, 1) * scale;
    else if ((at.first + 2 * at.second) % 5 != 0)
      entries[at] = value * (at.first < at.second ? 0.1 : 0.2);
  }
  return entries;
}

TYPED_TEST(Triangular, SolvesEveryFormAndTakesNewValues) {
  using Scalar = typename TypeParam::Scalar;
  constexpr int n = 250;
  constexpr int columns = 11;
  const auto b = randomVector<Scalar>(std::size_t{n} * columns);
  for (const Triangle triangle : {Triangle::lower, Triangle::upper}) {
    for (const Diagonal diagonal : {Diagonal::stored, Diagonal::unit}) {
      auto solver = this->makeSolver(triangle, diagonal);
      solver.setMatrix(Matrix<Scalar>(n, unsymmetric(n, 1)).view());
      for (const double scale : {1, 3}) {
        const Entries entries = unsymmetric(n, scale);
        if (scale != 1) solver.setValues(Matrix<Scalar>(n, entries).values.data());
        for (const Mode mode : {Mode::plain, Mode::transpose, Mode::conjugateTranspose}) {
          std::vector<Scalar> x(b.size());
          solver.solve({b.data(), n, columns}, {x.data(), n, columns}, mode);
          const Matrix<Scalar> expected(n, operatorOf(entries, triangle, diagonal, mode));
          for (std::size_t at = 0; at < b.size(); at += n)
            ASSERT_LE(backwardError(expected, &x[at], &b[at]), errorBound<Scalar>);
        }
      }
    }
  }
}

TYPED_TEST(Triangular, SolvesInPlaceAndWithOverlapAndConfinesNan) {
  using Scalar = typename TypeParam::Scalar;
  constexpr int n = 120;
  constexpr Memory memory = TypeParam::memory;
  const Executor executor(this->device);
  const Matrix<Scalar> a(n, operatorOf(tridiagonal(n), Triangle::lower, Diagonal::stored, Mode::plain));
  auto b = randomVector<Scalar>(2 * n + 5);
  std::fill_n(reinterpret_cast<unsigned char*>(&b[3]), sizeof(Scalar), 0xff);
  auto solver = this->makeSolver(Triangle::lower);
  solver.setMatrix(a.view());
  EXPECT_EQ(solver.levels(), n);
  for (const int shift : {0, 5}) {
    Array<Scalar> both(executor, b);
    solver.solve({both.data(), n, 2, n, memory}, {both.data() + shift, n, 2, n, memory});
    const auto x = both.toVector();
    EXPECT_TRUE(std::isnan(std::real(x[n - 1 + shift])));
    EXPECT_LE(backwardError(a, &x[n + shift], &b[n]), errorBound<Scalar>);
  }
}

TYPED_TEST(Triangular, NamesTheRowOfBadValuesInItsTriangleOnly) {
  using Scalar = typename TypeParam::Scalar;
  Entries entries = tridiagonal(6);
  entries.erase({4, 4});
  entries[{1, 2}] = NAN;
  const Matrix<Scalar> a(6, entries);
  std::vector<Scalar> x(6);
  auto lower = this->makeSolver(Triangle::lower);
  EXPECT_THROW(lower.setValues(a.values.data()), InvalidState);
  EXPECT_EQ(rowOfError<Singular>([&] { lower.setMatrix(a.view()); }), 4);
  EXPECT_THROW(lower.solve({x.data(), 6}, {x.data(), 6}), InvalidState);
  EXPECT_EQ(rowOfError<NotFinite>([&] { this->makeSolver(Triangle::upper, Diagonal::unit).setMatrix(a.view()); }), 1);
  EXPECT_NO_THROW(this->makeSolver(Triangle::lower, Diagonal::unit).setMatrix(a.view()));
  lower.setMatrix(Matrix<Scalar>(0, {}).view());
  EXPECT_EQ(lower.levels(), 0);
}

}  // namespace
}  // namespace Trigon::test
