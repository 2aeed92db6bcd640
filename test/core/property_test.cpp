// Random patterns, orderings and sequences of calls, against dense LAPACK.
//
// TRIGON_RANDOM_CASES sets the number of cases for each scalar and device. A failure names its seed.
#include "support.hpp"

extern "C" void zgesv(const int*, const int*, std::complex<double>*, const int*, int*, std::complex<double>*,
                      const int*, int*) asm("zgesv_");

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

template <class Scalar>
std::vector<Exact> denseSolution(int n, const Entries& entries, const std::vector<Scalar>& b) {
  const int columns = static_cast<int>(b.size()) / n;
  std::vector<Exact> a(static_cast<std::size_t>(n) * n);
  for (const auto& [at, value] : entries) a[at.first + at.second * n] = rounded<Scalar>(value);
  std::vector<Exact> x(b.begin(), b.end());
  std::vector<int> swaps(n);
  int info = 0;
  zgesv(&n, &columns, a.data(), &n, swaps.data(), x.data(), &n, &info);
  EXPECT_EQ(info, 0);
  return x;
}

TYPED_TEST(Random, SystemsAgreeWithDenseLapack) {
  using Scalar = typename TypeParam::Scalar;
  const char* asked = std::getenv("TRIGON_RANDOM_CASES");
  const int cases = asked != nullptr ? std::stoi(asked) : 60;
  for (int seed = 0; seed < cases && !this->HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Draw draw(4 * seed + sizeof(Scalar) / 8 + isComplex<Scalar>);
    const int n = 1 + draw.upTo(draw.upTo(1) == 0 ? 30 : 220);
    const Entries pattern = draw.pattern(n);
    auto solver = this->make("Trigon_Cholesky", draw.options(n));
    for (int round = draw.upTo(1); round < 2; ++round) {
      Entries entries = draw.values(n, pattern);
      if (draw.upTo(3) == 0) {
        Entries bad = entries;
        const int row = draw.upTo(n - 1);
        bad[{row, row}] = draw.upTo(1) == 0 ? -1 : NAN;
        EXPECT_EQ(refusal<MatrixError>(solver, Matrix<Scalar>(n, bad)).row, row);
      }
      const Matrix<Scalar> a(n, entries);
      if (draw.upTo(3) == 0) solver.analyze(a.view().pattern);
      solver.factor(a.view());

      const int columns = 1 + draw.upTo(1) * draw.upTo(20);
      const auto mode = static_cast<Mode>(draw.upTo(2));
      if (mode != Mode::plain) entries = transposed(entries, mode == Mode::conjugateTranspose);
      auto x = randomVector<Scalar>(static_cast<std::size_t>(n) * columns, seed);
      const auto expected = denseSolution(n, entries, x);
      solver.solve({x.data(), n, columns}, {x.data(), n, columns}, mode);
      int wrong = 0;
      for (std::size_t k = 0; k < x.size(); ++k) wrong += !(std::abs(Exact(x[k]) - expected[k]) <= errorBound<Scalar>);
      EXPECT_EQ(wrong, 0);
    }
  }
}

}  // namespace
}  // namespace Trigon::test
