// Where work runs, and on which stream.
#include <future>

#include "Trigon/core/conjugate_gradient.hpp"
#include "Trigon/core/triangular_solver.hpp"
#include "support.hpp"

namespace Trigon::test {
namespace {

template <class C>
class Placing : public OnDevice<C> {};
using GpuCase = ::testing::Types<Case<double, Memory::device>>;
TYPED_TEST_SUITE(Placing, GpuCase, CaseNames);

TYPED_TEST(Placing, AutoKeepsOnlySmallHostProblemsOffTheGpu) {
  Factorization<double> direct("Trigon_Cholesky");
  ConjugateGradient<double> cg;
  TriangularSolver<double> lower(Triangle::lower);
  for (const int n : {100, 1000, 100}) {
    const Matrix<double> a(n, tridiagonal(n));
    const Memory expected = n == 100 ? Memory::host : Memory::device;
    const std::int64_t staged = bytesStaged();
    direct.analyze(a.view().pattern);
    direct.factor(a.view());
    EXPECT_LE(solveError(direct, a), errorBound<double>);
    cg.setMatrix(a.view());
    lower.setMatrix(a.view());
    EXPECT_EQ(direct.statistics().device, expected);
    EXPECT_EQ(cg.statistics().device, expected);
    EXPECT_EQ(lower.device(), expected);
    EXPECT_EQ(bytesStaged() > staged, expected == Memory::device);
  }
  Factorization<double> besideDeviceVectors("Trigon_IC0", {}, {nullptr, -1, 0, true});
  besideDeviceVectors.factor(Matrix<double>(9, tridiagonal(9)).view());
  EXPECT_EQ(besideDeviceVectors.statistics().device, Memory::device);
}

/// Exits with 0 if the solves start on the host, stay right, and end up on the GPU if there is one.
template <class Solver>
void solveAgainAndAgain(Solver solver, void (Solver::*take)(const CsrView<double>&, const NearNullSpace<double>&),
                        int times) {
  const Matrix<double> a(1600, grid(40, 40));
  (solver.*take)(Matrix<double>(a).view(), {});
  const auto b = randomVector<double>(a.rows);
  bool right = true;
  for (int time = 0; time < times; ++time) {
    std::vector<double> x(a.rows);
    solver.solve({b.data(), a.rows}, {x.data(), a.rows});
    right &= backwardError(a, x.data(), b.data()) < 1e-8 && (time > 3 || solver.statistics().device == Memory::host);
  }
  std::exit(right && (solver.statistics().device == Memory::device) == (gpuCount() > 0) ? 0 : 1);
}

TEST(FreshProcess, StartsCudaOnlyOnceItsWorkAddsUp) {
  using Direct = Factorization<double>;
  using Cg = ConjugateGradient<double>;
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // which runs the program anew
  EXPECT_EXIT(solveAgainAndAgain(Direct("Trigon_Direct"), &Direct::factor, 5000), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(solveAgainAndAgain(Cg(), &Cg::setMatrix, 40), testing::ExitedWithCode(0), "");
}

TYPED_TEST(Placing, WorksInTheCallersStreamAndOutlivesIt) {
  constexpr int n = 5000;
  const Matrix<double> a(n, tridiagonal(n));
  const auto b = randomVector<double>(n);
  for (const SolverInfo& info : solvers()) {
    if (info.coarseLevel) continue;  // which is not exact
    cudaStream_t stream = nullptr;
    ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
    Factorization<double> solver(info.name, {}, {stream, 0});
    solver.factor(a.view());
    {
      const Executor executor("cuda", {stream, 0});
      Array<double> both(executor, b);
      solver.solve({both.data(), n, 1, n, Memory::device}, {both.data(), n, 1, n, Memory::device});
      EXPECT_LE(backwardError(a, both.toVector().data(), b.data()), errorBound<double>) << info.name;
    }
    ASSERT_EQ(cudaStreamDestroy(stream), cudaSuccess);
  }
}

TYPED_TEST(Placing, TakesTurnsAmongTheGpusAndRefusesOneThatIsNotThere) {
  const Matrix<double> a(1000, tridiagonal(1000));
  // A new thread has no context, as a host-only application has none.
  std::async(std::launch::async, [&] {
    Factorization<double> solver("Trigon_Cholesky", {}, {nullptr, -1, 3});
    solver.factor(a.view());
    EXPECT_LE(solveError(solver, a), errorBound<double>);
    EXPECT_EQ(solver.describe().find("Trigon_Cholesky on cuda:" + std::to_string(3 % gpuCount())), 0);
  }).get();
  Factorization<double> beyond("Trigon_Cholesky", {}, {nullptr, gpuCount()});
  EXPECT_THROW(beyond.factor(a.view()), InvalidArgument);
}

}  // namespace
}  // namespace Trigon::test
