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

TYPED_TEST(Placing, WorksInTheCallersStreamAndOutlivesIt) {
  constexpr int n = 5000;
  const Matrix<double> a(n, tridiagonal(n));
  const auto b = randomVector<double>(n);
  for (const SolverInfo& info : solvers()) {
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
