// Factors that are spread over ranks, streamed to host memory, or kept in single precision.
#include "models.hpp"

namespace Trigon::test {
namespace {

template <class C>
class Capacity : public OnDevice<C> {};
TYPED_TEST_SUITE(Capacity, AllCases, CaseNames);

template <class C>
class CapacityInDouble : public OnDevice<C> {};
TYPED_TEST_SUITE(CapacityInDouble, DoubleCases, CaseNames);

const Options never{{"Gather", std::string("never")}};
const Options single{{"Factor precision", std::string("single")}};
const std::array families{std::pair("elast-9", "Cholesky"), std::pair("helm-14", "LDL"), std::pair("stokes-20", "LDL"),
                          std::pair("conv-14", "LU")};

Options limitedTo(double bytes, Options options = {}) {
  options["Device memory"] = bytes / 1e9;
  return options;
}

template <class Scalar>
void expectSolves(Factorization<Scalar>& solver, const Matrix<Scalar>& a) {
  for (const int columns : {1, 5, 19}) EXPECT_LE(solveError(solver, a, columns), errorBound<Scalar>);
}

template <class Scalar>
Entries entriesOf(const Matrix<Scalar>& a) {
  Entries entries;
  for (int i = 0; i < a.rows; ++i) {
    for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) entries[{i, a.columns[k]}] = a.values[k];
  }
  return entries;
}

TYPED_TEST(Capacity, SpreadFactorsAgreeWithGatheredOnesAndRepeatTheirBits) {
  using Scalar = typename TypeParam::Scalar;
  int ranks = 1 + sizeof(Scalar) / 4;
  for (const auto& [name, method] : families) {
    ranks = 2 + ranks % 7;
    SCOPED_TRACE(testing::Message() << name << " on " << ranks);
    const Matrix<Scalar> a = fromGallery<Scalar>(name);
    auto gathered = this->make("Trigon_Direct");
    gathered.factor(a.view());
    const ThreadCrew crew(ranks);
    auto solver = this->make("Trigon_Direct", never, crew.placement());
    solver.factor(a.view());
    EXPECT_EQ(solver.statistics().method, method);
    EXPECT_EQ(solver.statistics().ranks, ranks);
    EXPECT_NE(solver.describe().find("spread over"), std::string::npos);
    EXPECT_NEAR(std::log(solver.statistics().conditionEstimate / gathered.statistics().conditionEstimate), 0, 0.1);
    if (const auto& inertia = gathered.statistics().inertia) {
      EXPECT_EQ(solver.statistics().inertia.value().negative, inertia->negative);
    }
    expectSolves(solver, a);
    EXPECT_TRUE(ranks == 2 || crew.bytesBetweenHelpers() > 0);
    const auto b = randomVector<Scalar>(a.rows);
    const auto x = solutionOf(solver, b, Mode::conjugateTranspose);
    EXPECT_LE(backwardError(Matrix<Scalar>(a.rows, transposed(entriesOf(a), true)), x.data(), b.data()),
              errorBound<Scalar>);

    const ThreadCrew other(ranks, TypeParam::memory == Memory::device);
    auto again = this->make("Trigon_Direct", never, other.placement());
    again.factor(a.view());
    again.factor(a.view());
    EXPECT_EQ(solutionOf(again, b, Mode::conjugateTranspose), x);
    EXPECT_EQ(other.bytesOnDevice() > 0, TypeParam::memory == Memory::device);
  }
}

TYPED_TEST(Capacity, AStreamedFactorKeepsToItsLimit) {
  using Scalar = typename TypeParam::Scalar;
  for (const auto& [name, method] : {std::pair("lap3d-24", "Cholesky"), {"helm-22", "LDL"}, {"conv-22", "LU"}}) {
    const Matrix<Scalar> a = fromGallery<Scalar>(name);
    auto whole = this->make("Trigon_Direct");
    whole.factor(a.view());
    const Statistics& all = whole.statistics();
    const double factorBytes = (all.method == "LU" ? 2.0 : 1.0) * all.factorEntries * sizeof(Scalar);
    for (const double share : {0.6, 1.1}) {
      SCOPED_TRACE(testing::Message() << name << " in " << share);
      const double limit = share * factorBytes + 40.0 * a.values.size();
      auto solver = this->make("Trigon_Direct", limitedTo(limit));
      solver.factor(a.view());
      solver.factor(a.view());
      EXPECT_EQ(solver.statistics().method, method);
      EXPECT_GT(solver.statistics().streamedBytes, 0);
      EXPECT_LE(solver.statistics().peakBytes, limit);
      EXPECT_NE(solver.describe().find("streamed to host memory"), std::string::npos);
      expectSolves(solver, a);
    }
  }
}

// Its one front is several times the limit.
TYPED_TEST(CapacityInDouble, ADenseMatrixStreamsInBands) {
  const Matrix<double> a(3000, randomGraph(3000, 40000, 1));
  TestAllocator allocator;
  auto solver = this->make("Trigon_Cholesky", limitedTo(9e6), allocator.placement());
  solver.analyze(a.view().pattern);
  allocator.peakBytes = 0;
  solver.factor(a.view());
  EXPECT_GT(solver.statistics().factorEntries * 8, 2 * 9e6);
  EXPECT_LE(solveError(solver, a), 1e-14);
  EXPECT_LE(allocator.peakBytes, 9e6 + 8.0 * a.values.size() + 1e6) << "with the staged values";
  auto hopeless = this->make("Trigon_Cholesky", limitedTo(2e6));
  EXPECT_THROW(hopeless.factor(a.view()), OutOfMemory);
}

TYPED_TEST(CapacityInDouble, AutoSpreadsWhatDoesNotFitAndStreamsTheRest) {
  const Matrix<double> a = fromGallery<double>("lap3d-26");
  const Matrix<double> small = fromGallery<double>("lap2d-20");
  const ThreadCrew crew(4);
  auto solver = this->make("Trigon_Direct", limitedTo(7e6), crew.placement());
  solver.factor(small.view());
  EXPECT_EQ(solver.statistics().ranks, 1);
  solver.analyze(a.view().pattern);
  solver.factor(a.view());
  EXPECT_EQ(solver.statistics().ranks, 4);
  EXPECT_GT(solver.statistics().streamedBytes, 0);
  EXPECT_LE(solver.statistics().peakBytes, 7e6);
  expectSolves(solver, a);
}

TYPED_TEST(CapacityInDouble, TreesOfAnyShapeSpread) {
  for (const Entries& entries :
       {tridiagonal(1), tridiagonal(3000), dominated(500, {}), randomGraph(2000, 1100, 3), randomGraph(700, 9000, 4)}) {
    for (const char* ordering : {"auto", "natural"}) {
      const Matrix<double> a(entries.rbegin()->first.first + 1, entries);
      const ThreadCrew crew(5);
      auto solver =
          this->make("Trigon_Direct", {*never.begin(), {"Ordering", std::string(ordering)}}, crew.placement());
      solver.factor(a.view());
      EXPECT_EQ(solver.statistics().ranks, 5);
      expectSolves(solver, a);
    }
  }
}

TYPED_TEST(CapacityInDouble, AHelpersFailureIsThrownAndLeavesAllUsable) {
  const Matrix<double> a = fromGallery<double>("lap3d-9");
  TestAllocator allocator;
  int failures = 0;
  {
    const ThreadCrew crew(3, false, &allocator);
    auto solver = this->make("Trigon_Direct", never, crew.placement());
    for (bool failed = true; failed; failures += failed ? 1 : 0) {
      allocator.untilFailure = failures + 1;
      try {
        solver.analyze(a.view().pattern);
        solver.factor(a.view());
        expectSolves(solver, a);
        failed = false;
      } catch (const OutOfMemory&) {
        solver.factor(a.view());
        expectSolves(solver, a);
      }
    }
    EXPECT_GT(allocator.untilFailure, 0) << "no failure was swallowed";
  }
  EXPECT_GT(failures, 10);
  EXPECT_EQ(allocator.liveBytes, 0);
}

TYPED_TEST(Capacity, ASingleFactorIsRefinedToFullAccuracy) {
  using Scalar = typename TypeParam::Scalar;
  for (const auto& [name, method] : families) {
    SCOPED_TRACE(name);
    const Matrix<Scalar> a = fromGallery<Scalar>(name);
    auto solver = this->make("Trigon_Direct", single);
    solver.factor(a.view());
    expectSolves(solver, a);
    auto b = randomVector<Scalar>(a.rows);
    for (Scalar& value : b) value *= std::sqrt(std::numeric_limits<RealOf<Scalar>>::min());
    const auto x = solutionOf(solver, b, Mode::transpose);
    EXPECT_LE(backwardError(Matrix<Scalar>(a.rows, transposed(entriesOf(a))), x.data(), b.data()), errorBound<Scalar>);
    EXPECT_EQ(solver.statistics().method, method);
    EXPECT_EQ(solver.statistics().singleFactor, sizeof(RealOf<Scalar>) == 8);
  }
}

TYPED_TEST(CapacityInDouble, ASingleFactorAlsoSpreadsAndSavesMemory) {
  const Matrix<double> a = fromGallery<double>("lap3d-30");
  auto full = this->make("Trigon_Cholesky");
  auto half = this->make("Trigon_Cholesky", single);
  for (auto* solver : {&full, &half}) solver->analyze(a.view().pattern);
  EXPECT_LT(half.statistics().peakBytes, 0.62 * full.statistics().peakBytes);
  const ThreadCrew crew(3);
  auto solver = this->make("Trigon_Cholesky", {*single.begin(), *never.begin()}, crew.placement());
  solver.factor(a.view());
  EXPECT_LE(solveError(solver, a), 1e-14);
  EXPECT_TRUE(solver.statistics().singleFactor && solver.statistics().ranks == 3);
}

TYPED_TEST(CapacityInDouble, ASingleFactorGoesBackToDoubleWhereItCannotWork) {
  Models models(1);
  const Model stiff = Models::pinned(models.plate(20, 20, 1, 1e9), 1);
  for (const Model& model : {stiff, models.inUnits<double>(Models::pinned(models.plate(9, 9, 1), 1), 60)}) {
    const Matrix<double> a(model.rows, model.entries);
    auto solver = this->make("Trigon_Direct", single);
    solver.factor(a.view());
    EXPECT_FALSE(solver.statistics().singleFactor);
    EXPECT_LE(solveError(solver, a), 1e-14);
  }
  auto solver = this->make("Trigon_Direct", single);
  refusal<Singular>(solver, Matrix<double>(100, freeGrid(10)));
}

}  // namespace
}  // namespace Trigon::test
