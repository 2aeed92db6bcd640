// Inputs on which other solvers are reported to fail, through every factorization and through Trigon_CG alike.
#include <optional>

#include "Trigon/core/conjugate_gradient.hpp"
#include "iterative_support.hpp"

namespace Trigon::test {
namespace {

using Scalar = std::complex<double>;
using M = Matrix<Scalar>;

/// A factorization in the given order, or Trigon_CG over a preconditioner.
class Method {
 public:
  Method(const SolverInfo& info, bool inCg, Options options) {
    for (const OptionSpec& spec : info.options) {
      if (spec.name == "Ordering" && info.kind != SolverInfo::Kind::direct) options[spec.name] = std::string("natural");
    }
    if (inCg) {
      cg_.emplace(info.name, options);
    } else {
      factorization_.emplace(info.name, options);
    }
    exact = inCg || info.kind == SolverInfo::Kind::direct;
  }

  void set(const M& a) {
    if (cg_) return cg_->setMatrix(a.view());
    factorization_->analyze(a.view().pattern);
    factorization_->factor(a.view());
  }
  void update(const M& a) { cg_ ? cg_->setMatrix(a.view()) : factorization_->factor(a.view()); }

  /// The solution for fixed right-hand sides, in columns with gaps between them.
  std::vector<Scalar> solution(int rows, int columns = 1) {
    const auto b = rightHandSides(rows, columns);
    std::vector<Scalar> x(b.size());
    const DenseView<const Scalar> bView{b.data(), rows, columns, rows + gap};
    const DenseView<Scalar> xView{x.data(), rows, columns, rows + gap};
    if (cg_) {
      cg_->solve(bView, xView, {1e-14});
    } else {
      factorization_->solve(bView, xView);
    }
    return x;
  }

  double error(const M& a, int columns = 1) {
    const auto b = rightHandSides(a.rows, columns);
    const auto x = solution(a.rows, columns);
    double worst = 0;
    for (std::size_t at = 0; at < b.size(); at += a.rows + gap) {
      worst = std::max({worst, backwardError(a, &x[at], &b[at]), std::abs(x[at + a.rows])});
    }
    return worst;
  }

  const Statistics& statistics() const { return cg_ ? cg_->statistics() : factorization_->statistics(); }

  bool exact;  ///< whether it solves any matrix, and not only those on which IC0 drops nothing

 private:
  static constexpr int gap = 3;
  static std::vector<Scalar> rightHandSides(int rows, int columns) {
    return randomVector<Scalar>(static_cast<std::size_t>(rows + gap) * columns);
  }

  std::optional<Factorization<Scalar>> factorization_;
  std::optional<ConjugateGradient<Scalar>> cg_;
};

constexpr double bound = 1e-13;

template <class C>
class ReportedFaults : public OnDevice<C> {
 protected:
  /// Calls test(method, a function that makes another like it).
  template <class Test>
  static void forEachMethod(const Test& test, Options options = {}) {
    options["Device"] = std::string(OnDevice<C>::device);
    for (const bool inCg : {false, true}) {
      for (const SolverInfo& info : inCg ? cgPreconditioners() : solvers()) {
        if (C::memory == Memory::host && info.name.rfind("cu", 0) == 0) continue;
        // Alone, a coarse level inverts nothing exactly. On these matrices auto is IC0.
        if (info.coarseLevel && (!inCg || info.name == "auto")) continue;
        SCOPED_TRACE((inCg ? "Trigon_CG with " : "") + info.name);
        const auto fresh = [&] { return Method(info, inCg, options); };
        Method method = fresh();
        test(method, fresh);
        EXPECT_EQ(method.statistics().solver, info.name);
        EXPECT_EQ(method.statistics().device, C::memory);
      }
    }
  }
};
using ComplexCases = ::testing::Types<Case<Scalar, Memory::host>, Case<Scalar, Memory::device>>;
TYPED_TEST_SUITE(ReportedFaults, ComplexCases, CaseNames);

TYPED_TEST(ReportedFaults, BadValuesAreNamedAndForgotten) {
  const M good(5, tridiagonal(5));
  const auto with = [](const Entries& changes) {
    Entries entries = changes;
    entries.merge(tridiagonal(5));
    return M(5, entries);
  };
  Entries noDiagonal = tridiagonal(5);
  noDiagonal.erase({2, 2});
  Entries emptyRow = noDiagonal;
  for (const int other : {1, 3}) {
    emptyRow.erase({2, other});
    emptyRow.erase({other, 2});
  }
  this->forEachMethod([&](Method& method, const auto& /*fresh*/) {
    const bool pivots = takesIndefinite(method);
    EXPECT_TRUE(pivots || rowOfError<NotPositiveDefinite>([&] { method.set(M(5, noDiagonal)); }) == 2);
    EXPECT_EQ(rowOfError<NotPositiveDefinite>([&] { method.set(M(5, emptyRow)); }), 2);
    method.set(good);
    EXPECT_TRUE(pivots || rowOfError<NotHermitian>([&] { method.update(with({{{3, 2}, 2}})); }) == 2);
    EXPECT_EQ(rowOfError<NotFinite>([&] { method.update(with({{{4, 4}, NAN}})); }), 4);
    EXPECT_EQ(rowOfError<NotFinite>([&] { method.update(with({{{1, 0}, NAN}, {{0, 1}, NAN}})); }), 0);
    EXPECT_EQ(rowOfError<NotFinite>([&] { method.update(with({{{0, 0}, INFINITY}})); }), 0);
    EXPECT_THROW(method.solution(5), InvalidState);
    method.update(good);
    EXPECT_LE(method.error(good), bound);
  });
}

TYPED_TEST(ReportedFaults, NoiseStoredZerosAndBareBoundaryRowsAreAccepted) {
  Entries noisy = tridiagonal(5);
  noisy[{0, 3}] = 0;
  noisy[{0, 1}] *= 1 + std::numeric_limits<double>::epsilon();
  Entries held = tridiagonal(5);
  held.erase({0, 1});
  held.erase({4, 3});
  this->forEachMethod([&](Method& method, const auto& /*fresh*/) {
    for (const M& a : {M(5, noisy), M(5, held)}) {
      method.set(a);
      EXPECT_LE(method.error(a), bound);
    }
  });
}

TYPED_TEST(ReportedFaults, EitherTriangleRefactors) {
  for (const bool lower : {true, false}) {
    const auto matrix = [&](double scale, bool half) {
      Entries entries;
      for (const auto& [at, value] : tridiagonal(6)) {
        if (!half || (lower ? at.first >= at.second : at.first <= at.second)) entries[at] = scale * value;
      }
      return M(6, entries);
    };
    this->forEachMethod([&](Method& method, const auto& /*fresh*/) {
      if (takesAnyMatrix(method)) return;
      EXPECT_THROW(method.set(matrix(1, true)), NotHermitian);
    });
    this->forEachMethod(
        [&](Method& method, const auto& /*fresh*/) {
          method.set(matrix(1, true));
          method.update(matrix(3, true));
          EXPECT_LE(method.error(matrix(3, false)), bound);
        },
        {{"One triangle", true}});
  }
}

TYPED_TEST(ReportedFaults, ADenseComplexMatrixFactorsEveryTime) {
  constexpr int n = 300;
  constexpr int rank = 8;
  const auto b = randomVector<Scalar>(std::size_t{n} * rank);
  Entries entries;
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j <= i; ++j) {
      Exact sum = i == j ? 1 : 0;
      for (int k = 0; k < rank; ++k) sum += b[i * rank + k] * std::conj(b[j * rank + k]);
      couple(entries, i, j, i == j ? sum.real() : sum);
    }
  }
  const M a(n, entries);
  this->forEachMethod([&](Method& method, const auto& /*fresh*/) {
    method.set(a);
    for (int round = 0; round < (TypeParam::memory == Memory::host ? 2 : 20); ++round) {
      method.update(a);
      ASSERT_LE(method.error(a), bound);
    }
  });
}

TYPED_TEST(ReportedFaults, NewValuesAndUnsortedRowsGiveWhatAFreshObjectGives) {
  const M first(16, grid(4, 4));
  M sorted = first;
  for (int i = 0; i < 16; ++i) {
    for (int k = sorted.offsets[i]; k < sorted.offsets[i + 1]; ++k) sorted.values[k] += sorted.columns[k] == i ? i : 0;
  }
  M reversed = sorted;
  for (int i = 0; i < 16; ++i) {
    std::reverse(&reversed.columns[0] + reversed.offsets[i], &reversed.columns[0] + reversed.offsets[i + 1]);
    std::reverse(&reversed.values[0] + reversed.offsets[i], &reversed.values[0] + reversed.offsets[i + 1]);
  }
  const M untouched = reversed;
  this->forEachMethod([&](Method& method, const auto& fresh) {
    method.set(first);
    method.update(sorted);
    Method other = fresh();
    other.set(reversed);
    EXPECT_LE(relativeDistance(method.solution(16), other.solution(16)), 1e-15);
    EXPECT_TRUE(reversed.columns == untouched.columns && reversed.values == untouched.values);
  });
}

TYPED_TEST(ReportedFaults, AnyNumberOfColumnsFollowsAnyOther) {
  const M a(40, tridiagonal(40));
  this->forEachMethod([&](Method& method, const auto& /*fresh*/) {
    method.set(a);
    for (const int columns : {1, 33, 100, 1}) EXPECT_LE(method.error(a, columns), bound) << columns << " columns";
  });
}

TYPED_TEST(ReportedFaults, EverySmallSizeSolvesFromDiagonalToDense) {
  std::vector<M> matrices;
  for (int n = 1; n <= 40; ++n) {
    for (const int band : {0, 1, n}) {
      Entries entries;
      for (int i = 0; i < n; ++i) {
        for (int j = std::max(i - band, 0); j <= i; ++j) couple(entries, i, j, i == j ? n + 1 : 1);
      }
      matrices.emplace_back(n, entries);
    }
  }
  this->forEachMethod([&](Method& method, const auto& /*fresh*/) {
    for (const M& a : matrices) {
      method.set(a);
      EXPECT_LE(method.error(a), bound) << a.rows << " rows, " << a.values.size() << " entries";
    }
  });
}

TYPED_TEST(ReportedFaults, KershawsMatrixIsNeverCalledIndefinite) {
  const M a(4, kershaw());
  this->forEachMethod([&](Method& method, const auto& /*fresh*/) {
    method.set(a);
    EXPECT_EQ(method.statistics().shift > 0.15, method.statistics().solver.find("IC0") != std::string::npos ||
                                                    method.statistics().solver == "Trigon_TwoLevel");
    EXPECT_LE(method.error(a), method.exact ? bound : 1);
  });
}

}  // namespace
}  // namespace Trigon::test
