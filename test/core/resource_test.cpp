// Memory, threads and the state of the process.
#include <csignal>
#include <future>

#include "support.hpp"

namespace Trigon::test {
namespace {

template <class C>
class Resources : public OnDevice<C> {};
TYPED_TEST_SUITE(Resources, DoubleCases, CaseNames);

TYPED_TEST(Resources, SurviveTheFailureOfEachAllocation) {
  Matrix<double> a(50, tridiagonal(50));
  // An unsorted row and a boundary row reach the allocations that a tidy matrix does not need.
  std::swap(a.columns[0], a.columns[1]);
  a.values[1] = std::exchange(a.values[0], 0);
  this->forEachEngine([&](auto& solver) {
    const std::string name = solver.statistics().solver;
    TestAllocator allocator;
    int failures = 0;
    for (bool failed = true; failed; ++failures) {
      Options options;
      if (name == "Trigon_IC0") options["Ordering"] = std::string("natural");
      auto fresh = this->make(name, options, allocator.placement());
      allocator.untilFailure = failures + 1;
      try {
        fresh.factor(a.view());
        solveError(fresh, a, 3);
        failed = false;
      } catch (const OutOfMemory&) {
        fresh.factor(a.view());
      }
      allocator.untilFailure = 0;
      EXPECT_LE(solveError(fresh, a, 3), errorBound<double>) << "after allocation " << failures << " failed";
    }
    EXPECT_GT(failures, 10);
    EXPECT_EQ(allocator.liveBytes, 0);
  });
}

TYPED_TEST(Resources, StayFlatOverManyFactorizationsAndObjects) {
  const Matrix<double> a(15 * 15, grid(15, 15));
  this->forEachEngine([&](const auto& model) {
    TestAllocator allocator;
    auto solver = this->make(model.statistics().solver, {}, allocator.placement());
    solver.factor(a.view());
    const double firstError = solveError(solver, a);
    const std::int64_t before = allocator.liveBytes;
    allocator.untilFailure = 1;
    for (int round = 0; round < 1000; ++round) {
      solver.factor(a.view());
      ASSERT_NEAR(solveError(solver, a), firstError, errorBound<double>);
    }
    allocator.untilFailure = 0;
    // The libraries' handles make their objects slow to create.
    const int objects = solver.statistics().solver.rfind("Trigon_", 0) == 0 ? 200 : 20;
    for (int round = 0; round < objects; ++round)
      this->make(solver.statistics().solver, {}, allocator.placement()).factor(a.view());
    EXPECT_EQ(allocator.liveBytes, before);
  });
}

TYPED_TEST(Resources, PeakAtWhatTheAnalysisSays) {
  const Matrix<double> a(8000, grid(20, 20, 20));
  TestAllocator allocator;
  auto solver = this->make("Trigon_Cholesky", {}, allocator.placement());
  solver.analyze(a.view().pattern);
  const auto promised = static_cast<double>(solver.statistics().peakBytes);
  solver.factor(a.view());
  solveError(solver, a);
  // On a GPU, the host's matrix and vectors are staged besides.
  const double staged = TypeParam::memory == Memory::host ? 0 : 12.0 * (a.offsets.back() + a.rows);
  EXPECT_NEAR(static_cast<double>(allocator.peakBytes) - staged, promised, 0.03 * promised);
}

TYPED_TEST(Resources, RefuseAFactorThatCannotFitBeforeAllocatingIt) {
  // In the order given, a dense first row fills the whole factor.
  constexpr int n = 400000;
  Entries arrow;
  for (int i = 1; i < n; ++i) couple(arrow, i, 0, -1);
  const Matrix<double> a(n, dominated(n, arrow));
  this->forEachDirectSolver(
      [&](auto& solver) {
        const std::string size = solver.statistics().solver != "cuSOLVER_Cholesky" ? "GB free" : "80000200000 entries";
        EXPECT_NE(refusal<OutOfMemory>(solver, a).text.find(size), std::string::npos);
      },
      {{"Ordering", std::string("natural")}});

  auto solver = this->make("Trigon_Cholesky");
  solver.factor(a.view());
  EXPECT_EQ(solver.statistics().factorEntries, 2 * n - 1);
  EXPECT_LE(solveError(solver, a), errorBound<double>);
}

TYPED_TEST(Resources, SeparateObjectsWorkFromSeparateThreads) {
  std::vector<std::future<void>> threads;
  threads.reserve(4);
  for (int t = 0; t < 4; ++t) {
    threads.push_back(std::async(std::launch::async, [this, t] {
      const Matrix<double> line(500 + t, tridiagonal(500 + t));
      const Matrix<double> square(40 * (40 + t), grid(40, 40 + t));
      this->forEachEngine([&](auto& solver) {
        const bool direct = findSolver(solver.statistics().solver)->kind == SolverInfo::Kind::direct;
        for (int round = 0; round < 5; ++round) {
          solver.factor((direct ? square : line).view());
          EXPECT_LE(solveError(solver, direct ? square : line, 2), errorBound<double>);
        }
      });
    }));
  }
  for (auto& thread : threads) thread.get();
}

TYPED_TEST(Resources, LeaveTheProcessAlone) {
  const Matrix<double> a(30 * 30, grid(30, 30));
  // NOLINTBEGIN(cert-msc30-c,cert-msc50-cpp,cert-msc32-c,cert-msc51-cpp,concurrency-mt-unsafe)
  std::srand(5);
  const int expected = std::rand();
  std::srand(5);
  const auto handler = std::signal(SIGTERM, SIG_IGN);
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  this->forEachEngine([&](auto& solver) { solver.factor(a.view()); });
  EXPECT_EQ(testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(std::signal(SIGTERM, handler), SIG_IGN);
  EXPECT_EQ(std::rand(), expected);
  // NOLINTEND(cert-msc30-c,cert-msc50-cpp,cert-msc32-c,cert-msc51-cpp,concurrency-mt-unsafe)
}

}  // namespace
}  // namespace Trigon::test
