// IC0 against a dense textbook version, in every ordering, and on breakdown.
#include <numeric>

#include "iterative_support.hpp"

namespace Trigon::test {
namespace {

template <class C>
class Ic0 : public OnDevice<C> {
 protected:
  /// Both engines, in the given order.
  template <class Test>
  static void forEachIc0(Options options, const Test& test) {
    if (C::memory == Memory::device && findSolver("cuSPARSE_IC0") != nullptr) {
      auto vendor = OnDevice<C>::make("cuSPARSE_IC0", options);
      test(vendor);
    }
    options["Ordering"] = std::string("natural");
    auto own = OnDevice<C>::make("Trigon_IC0", options);
    test(own);
  }
};
TYPED_TEST_SUITE(Ic0, AllCases, CaseNames);

/// (L L^H)^-1 b for the IC0 factor of A + shift diag(A), eliminated in `order`.
std::vector<Exact> textbookIc0(const Entries& entries, const std::vector<int>& order, double shift,
                               std::vector<Exact> b) {
  const int n = static_cast<int>(order.size());
  std::vector<int> position(n);
  for (int i = 0; i < n; ++i) position.at(order[i]) = i;
  std::vector<std::map<int, Exact>> l(n);
  for (const auto& [at, value] : entries) {
    const int i = position[at.first];
    const int j = position[at.second];
    if (j <= i) l[i][j] = i == j ? value * (1 + shift) : value;
  }
  for (int i = 0; i < n; ++i) {
    for (auto& [j, value] : l[i]) {
      for (const auto& [k, other] : l[j]) {
        if (k < j && l[i].count(k) > 0) value -= l[i][k] * std::conj(other);
      }
      value = i == j ? std::sqrt(value) : value / l[j][j];
      if (j < i) b[order[i]] -= value * b[order[j]];
    }
    b[order[i]] /= l[i][i];
  }
  for (int i = n - 1; i >= 0; --i) {
    b[order[i]] /= l[i][i];
    for (const auto& [j, value] : l[i]) {
      if (j < i) b[order[j]] -= std::conj(value) * b[order[i]];
    }
  }
  return b;
}

template <class Scalar>
double distanceFromTextbook(Factorization<Scalar>& solver, int n, Entries entries) {
  constexpr int columns = 3;
  solver.factor(Matrix<Scalar>(n, entries).view());
  for (auto& entry : entries) entry.second = rounded<Scalar>(entry.second);
  const auto b = randomVector<Scalar>(static_cast<std::size_t>(n) * columns);
  std::vector<Scalar> x(b.size());
  solver.solve({b.data(), n, columns}, {x.data(), n, columns});
  return relativeDistance(
      std::vector<Exact>(x.end() - n, x.end()),
      textbookIc0(entries, solver.permutation(), solver.statistics().shift, {b.end() - n, b.end()}));
}

TYPED_TEST(Ic0, MatchesTheTextbookInEveryOrderingAndPrecision) {
  using Scalar = typename TypeParam::Scalar;
  for (const Problem& problem : variedProblems()) {
    for (const std::string ordering : {"natural", "multicolor"}) {
      for (const std::string precision : {"full", "single"}) {
        SCOPED_TRACE(::testing::Message() << problem.name << ' ' << ordering << ' ' << precision);
        auto solver = this->make("Trigon_IC0", {{"Ordering", ordering}, {"Factor precision", precision}});
        EXPECT_LE(distanceFromTextbook(solver, problem.rows, problem.entries),
                  10 * (precision == "full" ? errorBound<Scalar> : errorBound<float>));
        EXPECT_EQ(solver.statistics().ordering, ordering);
        EXPECT_EQ(solver.statistics().shift, 0);
      }
    }
  }
}

TYPED_TEST(Ic0, NaturalOrderingIsTheGivenOrderInBothEngines) {
  using Scalar = typename TypeParam::Scalar;
  constexpr int n = 300;
  const Entries entries = randomGraph(n, 2000, 5);
  this->forEachIc0({}, [&](auto& solver) {
    EXPECT_LE(distanceFromTextbook(solver, n, entries), 10 * errorBound<Scalar>);
    std::vector<double> counts(n);
    for (const auto& [at, value] : entries) counts[at.second] += at.first >= at.second ? 1 : 0;
    EXPECT_EQ(solver.statistics().factorEntries, std::accumulate(counts.begin(), counts.end(), 0.0));
    EXPECT_EQ(solver.statistics().factorFlops, std::inner_product(counts.begin(), counts.end(), counts.begin(), 0.0));
    const std::vector<int> order = solver.permutation();
    std::vector<int> position(n);
    for (int i = 0; i < n; ++i) position[order[i]] = i;
    for (const auto& [at, value] : entries) ASSERT_EQ(at.first < at.second, position[at.first] < position[at.second]);
  });
}

TYPED_TEST(Ic0, AutoColoursOnlyDeepGraphsOnAGpu) {
  using Scalar = typename TypeParam::Scalar;
  const auto chosen = [&](int n, const Entries& entries) {
    const Matrix<Scalar> a(n, entries);
    const Executor executor(this->device);
    const Array<int> offsets(executor, a.offsets);
    const Array<int> columns(executor, a.columns);
    auto solver = this->make("Trigon_IC0");
    solver.analyze({n, a.offsets.back(), offsets.data(), columns.data(), TypeParam::memory});
    return solver.statistics().ordering;
  };
  EXPECT_EQ(chosen(27, grid(3, 3, 3)), "natural");
  EXPECT_EQ(chosen(500, tridiagonal(500)), "natural");
  EXPECT_EQ(chosen(3600, grid(60, 60)), TypeParam::memory == Memory::host ? "natural" : "multicolor");
}

TYPED_TEST(Ic0, ShiftsOnBreakdownAndSaysSo) {
  using Scalar = typename TypeParam::Scalar;
  this->forEachIc0({}, [](auto& solver) {
    EXPECT_LE(distanceFromTextbook(solver, 4, kershaw()), 100 * errorBound<Scalar>);
    EXPECT_GT(solver.statistics().shift, 0.15);
    EXPECT_LT(solver.statistics().shift, 0.32);
    Entries easy = kershaw();
    for (int i = 0; i < 4; ++i) easy[{i, i}] = 5;
    // The shift is kept for some factorizations, and then given up.
    for (int again = 1; again <= 16; ++again) {
      solver.factor(Matrix<Scalar>(4, easy).view());
      EXPECT_EQ(solver.statistics().shift > 0, again < 16);
    }
  });
}

TYPED_TEST(Ic0, NamesTheRowOfABreakdownIfItMayNotShift) {
  using Scalar = typename TypeParam::Scalar;
  const Matrix<Scalar> a(4, kershaw());
  this->forEachIc0({{"Shift on breakdown", false}, {"Shift", 0.15}}, [&](auto& solver) {
    EXPECT_EQ(rowOfError<NotPositiveDefinite>([&] { solver.factor(a.view()); }), 3);
  });
  this->forEachIc0({{"Shift on breakdown", false}, {"Shift", 0.16}}, [&](auto& solver) {
    solver.factor(a.view());
    EXPECT_EQ(solver.statistics().shift, 0.16);
  });
}

TYPED_TEST(Ic0, RefusesAPlainlyIndefiniteMatrix) {
  using Scalar = typename TypeParam::Scalar;
  Entries entries = tridiagonal(200);
  couple(entries, 70, 69, 5);
  this->forEachIc0({}, [&](auto& solver) {
    EXPECT_EQ(rowOfError<NotPositiveDefinite>([&] { solver.factor(Matrix<Scalar>(200, entries).view()); }), 70);
  });
}

/// The matrix many times along the diagonal, which widens every level.
template <class Scalar>
Matrix<Scalar> repeated(const Matrix<Scalar>& a, int copies) {
  Matrix<Scalar> result(0, {});
  result.rows = a.rows * copies;
  for (int copy = 0; copy < copies; ++copy) {
    for (int i = 1; i <= a.rows; ++i) result.offsets.push_back(copy * a.offsets.back() + a.offsets[i]);
    for (const int column : a.columns) result.columns.push_back(copy * a.rows + column);
    result.values.insert(result.values.end(), a.values.begin(), a.values.end());
  }
  return result;
}

// On a GPU, levels this wide take the columns in packs.
TYPED_TEST(Ic0, GivesEachOfManyColumnsItsOwnAnswerInWideLevels) {
  using Scalar = typename TypeParam::Scalar;
  constexpr int nodes = 6;
  constexpr int columns = 15;
  for (const int size : {1, 2, 3}) {
    Entries entries = withBlocks(nodes, grid(3, 2), size);
    for (auto& entry : entries) entry.second = rounded<Scalar>(entry.second);
    const auto a = repeated(Matrix<Scalar>(nodes * size, entries), TypeParam::memory == Memory::host ? 2 : 9001);
    const std::size_t n = a.rows;
    const auto pattern = randomVector<Scalar>(101);
    std::vector<Scalar> b(n * columns);
    // The first column stays zero, and the second holds a NaN.
    for (std::size_t k = n; k < b.size(); ++k) b[k] = pattern[k % pattern.size()];
    b[n] = NAN;
    auto solver = this->make("Trigon_IC0", {{"Ordering", std::string("natural")}});
    solver.factor(a.view());
    auto x = b;
    solver.solve({x.data(), a.rows, columns}, {x.data(), a.rows, columns});
    EXPECT_EQ(std::count(x.begin(), x.begin() + n, Scalar(0)), a.rows);
    EXPECT_TRUE(std::isnan(std::real(x[n])));
    std::vector<int> order(static_cast<std::size_t>(nodes) * size);
    std::iota(order.begin(), order.end(), 0);
    for (std::size_t first = 2 * n; first < b.size(); first += n / order.size() / 2 * order.size()) {
      const auto part = [&](const auto& all) { return std::vector<Exact>(&all[first], &all[first] + order.size()); };
      EXPECT_LE(relativeDistance(part(x), textbookIc0(entries, order, 0, part(b))), 10 * errorBound<Scalar>);
    }
  }
}

TYPED_TEST(Ic0, TakesMemoryInProportionToTheEntries) {
  using Scalar = typename TypeParam::Scalar;
  const Matrix<Scalar> piece(100, grid(10, 10));
  this->forEachIc0({}, [&](const auto& model) {
    TestAllocator allocator;
    auto solver = this->make(model.statistics().solver, {}, allocator.placement());
    for (const int copies : {10, 300}) {
      const auto a = repeated(piece, copies);
      solver.analyze(a.view().pattern);
      solver.factor(a.view());
      EXPECT_LE(allocator.liveBytes, a.offsets.back() * static_cast<std::int64_t>(50 + 7 * sizeof(Scalar)));
    }
  });
}

template <class C>
class Ic0InDouble : public OnDevice<C> {};
TYPED_TEST_SUITE(Ic0InDouble, DoubleCases, CaseNames);

TYPED_TEST(Ic0InDouble, KeepsFullPrecisionWhereSingleWouldOverflow) {
  Entries entries = grid(6, 6);
  for (auto& [at, value] : entries) value *= (at.first % 2 == 0 ? 1e60 : 1) * (at.second % 2 == 0 ? 1e60 : 1);
  auto solver = this->make("Trigon_IC0", {{"Ordering", std::string("multicolor")}});
  EXPECT_LE(distanceFromTextbook(solver, 36, entries), 1e-12);
}

}  // namespace
}  // namespace Trigon::test
