#include "Trigon/core/batch.hpp"

#include "models.hpp"

namespace Trigon::test {
namespace {

template <class C>
class Batches : public OnDevice<C> {};
TYPED_TEST_SUITE(Batches, AllCases, CaseNames);

/// Each member's right-hand side has a size of its own, and the first one's second column a NaN.
template <class Scalar>
void checkMembers(Batch<Scalar>& batch, const std::vector<Matrix<Scalar>>& members,
                  const std::map<int, Failure::Kind>& bad) {
  std::vector<Scalar> values;
  for (const auto& member : members) values.insert(values.end(), member.values.begin(), member.values.end());
  std::map<int, Failure::Kind> kinds;
  for (const auto& [member, failure] : batch.factor(values.data())) {
    kinds[member] = failure.kind;
    EXPECT_TRUE(failure.row >= 0 && failure.row < members[member].rows);
  }
  EXPECT_EQ(kinds, bad);
  const int rows = batch.statistics().rows;
  std::vector<Scalar> b;
  for (int k = 0; k < 2 * static_cast<int>(members.size()); ++k) {
    for (const Scalar value : randomVector<Scalar>(members[k % members.size()].rows, k))
      b.push_back(value * std::pow(RealOf<Scalar>(1e-4), RealOf<Scalar>(k % 5)));
  }
  b[rows] = NAN;
  std::vector<Scalar> x(b.size());
  EXPECT_EQ(batch.solve({b.data(), rows, 2}, {x.data(), rows, 2}).size(), bad.size());
  for (int k = 0, first = 0; first < 2 * rows; first += members[k++ % members.size()].rows) {
    const int member = k % static_cast<int>(members.size());
    const double error = backwardError(members[member], x.data() + first, b.data() + first);
    EXPECT_TRUE(bad.count(member) > 0 || first == rows ? std::isinf(error) : error <= errorBound<Scalar>)
        << "member " << member << ": " << error;
  }
}

template <class Scalar>
Matrix<Scalar> shifted(int rows, Entries entries, double shift) {
  for (auto& [at, value] : entries) value += at.first == at.second ? shift : 0;
  return {rows, entries};
}

TYPED_TEST(Batches, OnePatternKeepsItsMembersApart) {
  using Scalar = typename TypeParam::Scalar;
  std::vector<Matrix<Scalar>> members;
  for (int k = 0; k < 23; ++k) members.push_back(shifted<Scalar>(7 * 8 * 9, grid(7, 8, 9), 0.1 * k));
  Batch<Scalar> batch("Trigon_Cholesky", {{"Device", std::string(this->device)}});
  batch.analyze(members.front().view().pattern, 23);
  EXPECT_EQ(batch.statistics().device, TypeParam::memory);
  checkMembers(batch, members, {});
  const auto good = members;
  members[4].values[9] = NAN;
  members[11] = shifted<Scalar>(members[11].rows, grid(7, 8, 9), -1.5);
  members[22].values[1] += 1;
  checkMembers(
      batch, members,
      {{4, Failure::Kind::notFinite}, {11, Failure::Kind::notPositiveDefinite}, {22, Failure::Kind::notHermitian}});
  checkMembers(batch, good, {});

  Batch<Scalar> any("Trigon_Direct", {{"Device", std::string(this->device)}});
  any.analyze(members.front().view().pattern, 23);
  checkMembers(any, members, {{4, Failure::Kind::notFinite}});
  EXPECT_EQ(any.statistics().method, "LU");
}

TYPED_TEST(Batches, MayStoreOneTriangle) {
  using Scalar = typename TypeParam::Scalar;
  Batch<Scalar> batch("Trigon_Cholesky", {{"Device", std::string(this->device)}, {"One triangle", true}});
  const Matrix<Scalar> lower(2, {{{0, 0}, 2}, {{1, 0}, 1}, {{1, 1}, 1}});
  batch.analyze(lower.view().pattern, 2);
  const std::vector<Scalar> values{2, 1, 1, 4, 2, 2};
  std::vector<Scalar> x{3, 2, 6, 4};
  EXPECT_TRUE(batch.factor(values.data()).empty() && batch.solve({x.data(), 4}, {x.data(), 4}).empty());
  for (const Scalar value : x) EXPECT_LE(std::abs(value - Scalar(1)), errorBound<Scalar>);
}

TYPED_TEST(Batches, PatternsMayDiffer) {
  using Scalar = typename TypeParam::Scalar;
  std::vector<Matrix<Scalar>> members;
  for (int k = 0; k < 30; ++k) members.push_back(shifted<Scalar>(1 + 5 * k, randomGraph(1 + 5 * k, 9 * k, k), 0));
  for (const bool definite : {true, false}) {
    if (!definite) members[7] = shifted<Scalar>(50, tridiagonal(50), -3.3);
    members[13] = Matrix<Scalar>(36, freeGrid(6));
    std::vector<PatternView> patterns;
    for (const auto& member : members) patterns.push_back(member.view().pattern);
    Batch<Scalar> batch("Trigon_Direct", {{"Device", std::string(this->device)}});
    batch.analyze(patterns);
    checkMembers(batch, members, {{13, Failure::Kind::singular}});
    EXPECT_EQ(batch.statistics().method, definite ? "Cholesky" : "LDL");
    patterns[3].rows -= 1;
    EXPECT_THROW(batch.analyze(patterns), InvalidArgument);
    EXPECT_THROW(batch.factor(members[0].values.data()), InvalidState);
  }
}

TYPED_TEST(Batches, AnInconsistentMemberFailsAlone) {
  using Scalar = typename TypeParam::Scalar;
  const Matrix<Scalar> floating(16, freeGrid(4));
  std::vector<Scalar> values = shifted<Scalar>(16, freeGrid(4), 1).values;
  values.insert(values.end(), floating.values.begin(), floating.values.end());
  Batch<Scalar> batch("Trigon_Direct", {{"Device", std::string(this->device)}, {nullPivotsKey, std::string("fix")}});
  batch.analyze(floating.view().pattern, 2);
  EXPECT_TRUE(batch.factor(values.data()).empty());
  std::vector<Scalar> x(32, 1);
  const BatchFailures failures = batch.solve({x.data(), 32}, {x.data(), 32});
  EXPECT_TRUE(failures.size() == 1 && failures.count(1) == 1);
  EXPECT_LE(std::abs(x[5] - Scalar(1)), 10 * errorBound<Scalar>);
  EXPECT_THROW(Batch<Scalar>("Trigon_IC0"), InvalidArgument);
}

}  // namespace
}  // namespace Trigon::test
