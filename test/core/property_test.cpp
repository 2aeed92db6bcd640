// Random patterns, orderings and sequences of calls, against dense LAPACK.
//
// TRIGON_RANDOM_CASES sets the number of cases for each scalar and device. A failure names its seed.
#include "lapack.hpp"
#include "models.hpp"

namespace Trigon::test {
namespace {

template <class C>
class Random : public OnDevice<C> {};
TYPED_TEST_SUITE(Random, AllCases, CaseNames);

class Draw {
 public:
  explicit Draw(unsigned seed) : random_(seed) {}

  int upTo(int most) { return std::uniform_int_distribution<int>(0, most)(random_); }

  /// A sparse graph, with perhaps a clique and a dense row.
  Entries pattern(int n) {
    Entries entries = randomGraph(n, upTo(4 * n), upTo(1000000));
    const int first = upTo(n - 1);
    for (int i = first, end = first + upTo(std::min(n - first, 90)) * upTo(1); i < end; ++i) {
      for (int j = first; j < i; ++j) couple(entries, i, j, 1);
    }
    for (int i = 0, end = n * upTo(1) * upTo(1); i < end; ++i) couple(entries, i, first, 1);
    return entries;
  }

  /// New values, sometimes with boundary rows. Strong dominance keeps the forward error near the backward one.
  Entries values(int n, Entries entries) {
    std::uniform_real_distribution<double> uniform(-1, 1);
    std::vector<double> sums(n, 1);
    for (auto& [at, value] : entries) {
      if (at.first >= at.second) continue;
      couple(entries, at.first, at.second, {uniform(random_), uniform(random_)});
      for (const int i : {at.first, at.second}) sums[i] += 2 * std::abs(value);
    }
    const int spacing = upTo(2) == 0 ? 2 + upTo(n) : n + 1;
    for (auto& [at, value] : entries) {
      if (at.first == at.second) value = sums[at.first];
      if (at.first != at.second && (at.first + 1) % spacing == 0) value = 0;
    }
    return entries;
  }

  Options options(int n) {
    const std::vector<std::string> orderings{"auto", "nested dissection", "minimum degree", "natural"};
    Options options{{"Ordering", orderings[upTo(3)]}, {"Refinement steps", upTo(3) / 3}};
    if (upTo(4) == 0) {
      std::vector<int> order(n);
      for (int i = 0; i < n; ++i) order[i] = i;
      std::shuffle(order.begin(), order.end(), random_);
      options = {{"Permutation", order}};
    }
    return options;
  }

 private:
  std::mt19937 random_;
};

TYPED_TEST(Random, SystemsAgreeWithDenseLapack) {
  using Scalar = typename TypeParam::Scalar;
  for (int seed = 0; seed < randomCases(60) && !this->HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Draw draw(4 * seed + sizeof(Scalar) / 8 + isComplex<Scalar>);
    const int n = 1 + draw.upTo(draw.upTo(1) == 0 ? 30 : 220);
    const Entries pattern = draw.pattern(n);
    auto solver = this->make("Trigon_Cholesky", draw.options(n));
    for (int round = draw.upTo(1); round < 2; ++round) {
      Entries entries = draw.values(n, pattern);
      const auto hasValues = [&](auto where) {
        return std::any_of(entries.begin(), entries.end(), [&](const auto& entry) {
          return entry.second != 0.0 && where(entry.first.first, entry.first.second);
        });
      };
      if (hasValues(std::less<>()) != hasValues(std::greater<>())) {
        refusal<NotHermitian>(solver, Matrix<Scalar>(n, entries));
        continue;
      }
      if (draw.upTo(3) == 0) {
        Entries bad = entries;
        const int row = draw.upTo(n - 1);
        const bool interior = hasValues([&](int i, int j) { return i == row && j != row; });
        bad[{row, row}] = interior && draw.upTo(1) == 0 ? -1 : NAN;
        EXPECT_EQ(refusal<MatrixError>(solver, Matrix<Scalar>(n, bad)).row, row);
      }
      const Matrix<Scalar> a(n, entries);
      if (draw.upTo(3) == 0) solver.analyze(a.view().pattern);
      solver.factor(a.view());

      const int columns = 1 + draw.upTo(1) * draw.upTo(20);
      const auto mode = static_cast<Mode>(draw.upTo(2));
      if (mode != Mode::plain) entries = transposed(entries, mode == Mode::conjugateTranspose);
      auto x = randomVector<Scalar>(static_cast<std::size_t>(n) * columns, seed);
      const auto expected = denseSolution(Matrix<Scalar>(n, entries), x);
      solver.solve({x.data(), n, columns}, {x.data(), n, columns}, mode);
      int wrong = 0;
      for (std::size_t k = 0; k < x.size(); ++k) wrong += !(std::abs(Exact(x[k]) - expected[k]) <= errorBound<Scalar>);
      EXPECT_EQ(wrong, 0);
    }
  }
}

// A free body, made definite by a mass that may be tiny, and then held by penalties or boundary rows.
TYPED_TEST(Random, HardSystemsMeetTheScaledBoundAndAgreeWithLapack) {
  using Scalar = typename TypeParam::Scalar;
  constexpr double eps = std::numeric_limits<RealOf<Scalar>>::epsilon();
  for (int seed = 0; seed < randomCases(60) && !this->HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Models models(seed);
    Model model = models.singular<Scalar>(100);
    const int n = model.rows;
    const double mass = 8 * eps * std::pow(1e-3 / eps, models.uniform(0, 1));
    for (int i = 0; i < n; ++i) model.entries[{i, i}] *= 1 + mass;
    const double least = eigenvaluesOf(Matrix<Scalar>(n, model.entries)).front();
    const int held = models.between(0, 1) * std::min(n / 4, 3);
    for (int k = 0; k < held; ++k) {
      const int row = models.between(1, n - 2);
      const Exact diagonal = model.entries[{row, row}];
      if (models.between(0, 1) == 0) {
        model.entries[{row, row}] += diagonal * std::pow(1 / eps, models.uniform(0, 1));
      } else {
        makeBoundaryRow(model.entries, row, diagonal * models.uniform(1, 100) * (k % 2 == 0 ? 1.0 : -1.0));
      }
    }
    const Matrix<Scalar> a(n, model.entries);
    auto solver = this->make("Trigon_Cholesky", Draw(seed).options(n));
    solver.factor(a.view());
    const double estimate = solver.statistics().conditionEstimate;
    EXPECT_LE(estimate * least, 2);
    EXPECT_GE(estimate * least, held == 0 ? 0.1 : 0);

    const std::vector<double> scales = denseScaled(a).second;
    for (const bool smallSolution : {false, true}) {
      auto b = randomVector<Scalar>(n, seed);
      for (int i = 0; i < n; ++i) b[i] *= smallSolution ? scales[i] : 1 / scales[i];
      if (smallSolution) b = product(a, b);
      const auto x = solutionOf(solver, b);
      EXPECT_LE(scaledBackwardError(a, x.data(), b.data()), errorBound<Scalar>);
      const auto expected = denseSolution(a, b);
      double distance = 0;
      double size = 0;
      for (int i = 0; i < n; ++i) {
        distance = std::hypot(distance, std::abs(Exact(x[i]) - expected[i]) / scales[i]);
        size = std::hypot(size, std::abs(expected[i]) / scales[i]);
      }
      EXPECT_LE(distance, 50 * eps / least * size);
    }
  }
}

}  // namespace
}  // namespace Trigon::test
