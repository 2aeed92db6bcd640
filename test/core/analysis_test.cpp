// Analyses as values that factorizations share.
#include <future>

#include "support.hpp"

namespace Trigon::test {
namespace {

template <class C>
class Sharing : public OnDevice<C> {
 protected:
  static Options options() { return {{"Device", std::string(OnDevice<C>::device)}}; }
};
TYPED_TEST_SUITE(Sharing, DoubleCases, CaseNames);

template <class Scalar>
void expectAsFresh(const Analysis& analysis, const Options& options, int variant) {
  Entries entries = grid(30, 30);
  for (int i = 0; i < 900; ++i) entries[{i, i}] += variant;
  const Matrix<Scalar> a(900, entries);
  Factorization<Scalar> shared(analysis);
  Factorization<Scalar> fresh(analysis.statistics().solver, options);
  EXPECT_TRUE(shared.analyzed());
  shared.refactor(a.values.data());
  fresh.factor(a.view());
  EXPECT_EQ(solutionOf(shared, randomVector<Scalar>(900)), solutionOf(fresh, randomVector<Scalar>(900)));
  EXPECT_EQ(shared.statistics().peakBytes, fresh.statistics().peakBytes);
  EXPECT_EQ(analysis.permutation(), fresh.permutation());
}

TYPED_TEST(Sharing, OneAnalysisServesThreadsAndScalarsAndOutlivesItsMaker) {
  for (const char* name : {"Trigon_Cholesky", "Trigon_IC0"}) {
    const Analysis analysis = [&] {
      auto maker = this->make(name);
      maker.analyze(Matrix<double>(900, grid(30, 30)).view().pattern);
      return maker.analysis();
    }();
    EXPECT_EQ(analysis.statistics().device, TypeParam::memory);
    auto first = std::async(std::launch::async, expectAsFresh<double>, analysis, this->options(), 1);
    auto second = std::async(std::launch::async, expectAsFresh<double>, analysis, this->options(), 2);
    expectAsFresh<std::complex<float>>(analysis, this->options(), 3);
    first.get();
    second.get();
    Factorization<double> other(analysis);
    EXPECT_THROW(other.factor(Matrix<double>(900, tridiagonal(900)).view()), PatternChanged);
  }
}

TYPED_TEST(Sharing, TheCacheGivesOnlyWhatMatchesAndKeepsToItsSize) {
  const Matrix<double> a(600, grid(30, 20));
  const Matrix<double> sameSizes(600, grid(20, 30));
  const auto identity = [](const Analysis& analysis) { return &analysis.statistics(); };
  const Analysis alone("Trigon_Cholesky", a.view().pattern, this->options());
  AnalysisCache cache(alone.bytes() * 5 / 2);
  const auto get = [&](const Matrix<double>& matrix, Options more = {}) {
    more.merge(this->options());
    return cache.get("Trigon_Cholesky", matrix.view().pattern, more);
  };
  const Analysis first = get(a);
  const Analysis second = get(sameSizes);
  EXPECT_NE(identity(second), identity(first));
  EXPECT_EQ(identity(get(a)), identity(first));
  EXPECT_NE(identity(get(a, {{"Refinement steps", 1}})), identity(first));
  EXPECT_EQ(identity(get(a)), identity(first));
  EXPECT_NE(identity(get(sameSizes)), identity(second)) << "the one used longest ago goes";
  cache.clear();
  EXPECT_NE(identity(get(a)), identity(first));
}

}  // namespace
}  // namespace Trigon::test
