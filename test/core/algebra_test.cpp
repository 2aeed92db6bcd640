// The building blocks against std::complex<double> arithmetic.
#include "Trigon/core/algebra.hpp"

#include <set>

#include "Trigon/core/fingerprint.hpp"

#include <functional>

#include "iterative_support.hpp"

namespace Trigon::test {
namespace {

template <class C>
class Blocks : public OnDevice<C> {};
TYPED_TEST_SUITE(Blocks, AllCases, CaseNames);

TYPED_TEST(Blocks, WorkElementByElementOnStridedColumns) {
  using Scalar = typename TypeParam::Scalar;
  constexpr int n = 3000;
  constexpr std::size_t stride = n + 3;
  constexpr Memory memory = TypeParam::memory;
  const Executor executor(this->device);
  auto xs = randomVector<Scalar>(2 * stride, 1);
  for (Scalar& value : xs) value += Scalar(2);
  const auto ys = randomVector<Scalar>(2 * stride, 2);
  const Array<Scalar> xArray(executor, xs);
  const DenseView<const Scalar> x{xArray.data(), n, 2, stride, memory};
  const DenseView<const Scalar> y{ys.data(), n, 2, stride};
  const auto c = rounded<Scalar>({0.5, -2});
  Algebra<Scalar> algebra;
  // z starts as a copy of y.
  const auto expect = [&](const std::function<void(DenseView<Scalar>)>& call,
                          const std::function<Exact(Exact, Exact)>& formula) {
    Array<Scalar> z(executor, ys);
    call({z.data(), n, 2, stride, memory});
    std::vector<Exact> expected(ys.begin(), ys.end());
    for (std::size_t i = 0; i < expected.size(); ++i) {
      if (i % stride < n) expected[i] = formula(xs[i], ys[i]);
    }
    EXPECT_LE(relativeDistance(z.toVector(), expected), errorBound<Scalar>);
  };
  using Out = DenseView<Scalar>;
  expect([&](Out z) { algebra.axpy(c, x, z); }, [&](Exact a, Exact b) { return Exact(c) * a + b; });
  expect([&](Out z) { algebra.scale(c, z); }, [&](Exact, Exact b) { return Exact(c) * b; });
  expect([&](Out z) { algebra.copy(x, z); }, [](Exact a, Exact) { return a; });
  expect([&](Out z) { algebra.fill(c, z); }, [&](Exact, Exact) { return Exact(c); });
  expect([&](Out z) { algebra.addConstant(c, z); }, [&](Exact, Exact b) { return Exact(c) + b; });
  expect([&](Out z) { algebra.add(x, y, z); }, std::plus<>());
  expect([&](Out z) { algebra.subtract(x, y, z); }, std::minus<>());
  expect([&](Out z) { algebra.multiply(x, z.readOnly(), z); }, std::multiplies<>());
  expect([&](Out z) { algebra.divide(y, x, z); }, [](Exact a, Exact b) { return b / a; });
  expect([&](Out z) { algebra.reciprocal(x, z); }, [](Exact a, Exact) { return 1.0 / a; });
  expect([&](Out z) { algebra.squareRoot(x, z); }, [](Exact a, Exact) { return std::sqrt(a); });
  expect([&](Out z) { algebra.conjugate(x, z); }, [](Exact a, Exact) { return std::conj(a); });
  expect([&](Out z) { algebra.decay(c, x, z); }, [&](Exact a, Exact) { return std::exp(-Exact(c) * a); });

  Array<Scalar> z(executor, ys);
  EXPECT_THROW(algebra.copy(x, {z.data(), n, 1, stride, memory}), InvalidArgument);
  EXPECT_THROW(algebra.copy({nullptr, n}, {z.data(), n, 1, stride, memory}), InvalidArgument);
}

TYPED_TEST(Blocks, ReduceAtEverySizeAndScale) {
  using Scalar = typename TypeParam::Scalar;
  using Real = RealOf<Scalar>;
  const Executor executor(this->device);
  Algebra<Scalar> algebra;
  for (const int n : {0, 1, 257, 300000}) {
    const auto xs = randomVector<Scalar>(n, 1);
    const auto ys = randomVector<Scalar>(n, 2);
    Array<Scalar> xArray(executor, xs);
    const DenseView<Scalar> x{xArray.data(), n, 1, n, TypeParam::memory};
    Exact conjugated;
    Exact plain;
    double squares = 0;
    for (int i = 0; i < n; ++i) {
      conjugated += std::conj(Exact(xs[i])) * Exact(ys[i]);
      plain += Exact(xs[i]) * Exact(ys[i]);
      squares += std::norm(Exact(xs[i]));
    }
    EXPECT_LE(std::abs(Exact(algebra.dot(x.readOnly(), {ys.data(), n})) - conjugated), errorBound<Scalar> * squares);
    EXPECT_LE(std::abs(Exact(algebra.dotUnconjugated(x.readOnly(), {ys.data(), n})) - plain),
              errorBound<Scalar> * squares);
    const Real huge = std::ldexp(Real(1), std::numeric_limits<Real>::max_exponent * 3 / 4);
    double total = 1;
    for (const Real scale : {huge, 1 / huge, 1 / huge}) {
      algebra.scale(scale, x);
      total *= scale;
      EXPECT_NEAR(algebra.norm(x.readOnly()) / total, std::sqrt(squares), 10 * errorBound<Scalar> * std::sqrt(squares));
    }
  }
}

/// 40 by 60, with an empty row.
Entries rectangular() {
  Entries entries;
  for (const auto& [at, value] : randomGraph(60, 900, 9)) {
    if (at.first < 40 && at.first != 7) entries[at] = value;
  }
  return entries;
}

TYPED_TEST(Blocks, MultiplyAndTakeTheDiagonal) {
  using Scalar = typename TypeParam::Scalar;
  constexpr Memory memory = TypeParam::memory;
  const Executor executor(this->device);
  const Entries entries = rectangular();
  const Matrix<Scalar> a(40, entries);
  const auto x = randomVector<Scalar>(120);
  const auto alpha = rounded<Scalar>({2, 1});
  Algebra<Scalar> algebra;
  for (const Scalar beta : {Scalar(0), rounded<Scalar>({-3, 1})}) {
    Array<Scalar> y(executor, std::vector<Scalar>(80, Scalar(beta == Scalar(0) ? NAN : 1)));
    algebra.multiply(alpha, a.view(), {x.data(), 60, 2}, beta, {y.data(), 40, 2, 40, memory});
    std::vector<Exact> expected(80, beta);
    for (const auto& [at, value] : entries) {
      for (const int c : {0, 1})
        expected[at.first + 40 * c] += Exact(alpha * rounded<Scalar>(value) * x[at.second + 60 * c]);
    }
    EXPECT_LE(relativeDistance(y.toVector(), expected), errorBound<Scalar>);
  }
  Array<Scalar> diagonal(executor, 40);
  algebra.diagonal(a.view(), {diagonal.data(), 40, 1, 40, memory});
  EXPECT_EQ(diagonal.read(7), Scalar(0));
  EXPECT_EQ(diagonal.read(39), rounded<Scalar>(entries.at({39, 39})));
}

TYPED_TEST(Blocks, TransposeAndAssemble) {
  using Scalar = typename TypeParam::Scalar;
  const Executor executor(this->device);
  const Entries entries = rectangular();
  const Matrix<Scalar> a(40, entries);
  Array<int> offsets(executor, std::vector<int>(61));
  Array<int> columns(executor, std::vector<int>(2 * entries.size()));
  Array<Scalar> values(executor, std::vector<Scalar>(2 * entries.size()));
  const auto room = [&](int rows) {
    return CsrOutput<Scalar>{rows, offsets.data(), columns.data(), values.data(), TypeParam::memory};
  };
  const auto expect = [&](std::int64_t count, const Matrix<Scalar>& expected) {
    const auto leading = [](auto all, std::size_t size) { return all.resize(size), all; };
    EXPECT_EQ(leading(offsets.toVector(), expected.offsets.size()), expected.offsets);
    EXPECT_EQ(leading(columns.toVector(), count), expected.columns);
    EXPECT_EQ(leading(values.toVector(), count), expected.values);
  };
  Entries transposed;
  Entries adjoint;
  std::vector<int> is;
  std::vector<int> js;
  std::vector<Scalar> halves;
  for (const auto& [at, value] : entries) {
    transposed[{at.second, at.first}] = value;
    adjoint[{at.second, at.first}] = std::conj(value);
    for (const bool front : {true, false}) {
      is.insert(front ? is.begin() : is.end(), at.first);
      js.insert(front ? js.begin() : js.end(), at.second);
      halves.insert(front ? halves.begin() : halves.end(), rounded<Scalar>(value / 2.0));
    }
  }
  const TripletView<Scalar> triplets{static_cast<std::int64_t>(is.size()), is.data(), js.data(), halves.data()};
  Algebra<Scalar> algebra;
  expect(algebra.transpose(a.view(), room(60)), {60, transposed});
  expect(algebra.conjugateTranspose(a.view(), room(60)), {60, adjoint});
  expect(algebra.assemble(triplets, 60, room(40)), a);
  expect(algebra.assemble({}, 60, room(5)), {5, {}});
  EXPECT_THROW(algebra.assemble(triplets, 59, room(40)), InvalidArgument);
  EXPECT_THROW(algebra.transpose(a.view(), room(59)), InvalidArgument);
}

template <class C>
class Fingerprint : public OnDevice<C> {};
TYPED_TEST_SUITE(Fingerprint, DoubleCases, CaseNames);

TYPED_TEST(Fingerprint, ChangesWithEverySignColumnAndSwap) {
  const Executor executor(this->device);
  const auto print = [&](const Matrix<double>& a) {
    const Array<int> offsets(executor, a.offsets);
    const Array<int> columns(executor, a.columns);
    const Array<double> values(executor, a.values);
    return fingerprint({a.rows, a.offsets.back(), offsets.data(), columns.data(), TypeParam::memory}, values.data(),
                       sizeof(double));
  };
  const Matrix<double> a(49, grid(7, 7));
  std::set<std::uint64_t> seen{print(a), print(a)};
  for (std::size_t k = 0; k < a.values.size(); ++k) {
    std::vector<Matrix<double>> others(3, a);
    others[0].values[k] *= -1;
    others[1].columns[k] ^= 1;
    std::swap(others[2].values[k], others[2].values[(k + 1) % a.values.size()]);
    for (const auto& other : others) seen.insert(print(other));
  }
  EXPECT_EQ(seen.size(), 1 + 3 * a.values.size());
}

}  // namespace
}  // namespace Trigon::test
