// What the core's tests share: small matrices, an independent residual, and the scalars and devices to run on.
#pragma once

#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdlib>
#include <limits>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "Trigon/core/factorization.hpp"
#include "runtime/array.hpp"
#include "runtime/type_map.hpp"
#include "thread_crew.hpp"

namespace Trigon::test {

using namespace core;  // NOLINT(google-build-using-namespace)
using Exact = std::complex<double>;
using Entries = std::map<std::pair<int, int>, Exact>;

/// Drops the imaginary part for a real Scalar.
template <class Scalar>
Scalar rounded(Exact value) {
  if constexpr (isComplex<Scalar>) {
    return Scalar(value);
  } else {
    return static_cast<Scalar>(value.real());
  }
}

template <class Scalar>
struct Matrix {
  int rows = 0;
  std::vector<int> offsets;
  std::vector<int> columns;
  std::vector<Scalar> values;

  Matrix(int rows, const Entries& entries) : rows(rows), offsets(rows + 1) {
    for (const auto& [position, value] : entries) {
      ++offsets[position.first + 1];
      columns.push_back(position.second);
      values.push_back(rounded<Scalar>(value));
    }
    for (int i = 0; i < rows; ++i) offsets[i + 1] += offsets[i];
  }

  CsrView<Scalar> view() const {
    return {{rows, static_cast<std::int64_t>(columns.size()), offsets.data(), columns.data()}, values.data()};
  }
};

/// Sets a(i,j) and its conjugate mirror image.
inline void couple(Entries& entries, int i, int j, Exact value) {
  entries[{i, j}] = value;
  entries[{j, i}] = std::conj(value);
}

inline Entries transposed(const Entries& entries, bool conjugated = false) {
  Entries result;
  for (const auto& [at, value] : entries) result[{at.second, at.first}] = conjugated ? std::conj(value) : value;
  return result;
}

/// 4 on the diagonal and 1 + i below it. IC0 in the natural order is exact on it.
inline Entries tridiagonal(int n) {
  Entries entries;
  for (int i = 0; i < n; ++i) {
    entries[{i, i}] = 4;
    if (i > 0) couple(entries, i, i - 1, {1, 1});
  }
  return entries;
}

/// Sets the diagonal to a little more than each row's other entries, which makes the matrix positive definite.
inline Entries dominated(int n, Entries entries) {
  std::vector<double> sums(n, 0.1);
  for (const auto& [position, value] : entries) sums[position.first] += std::abs(value);
  for (int i = 0; i < n; ++i) entries[{i, i}] = sums[i];
  return entries;
}

/// The 7-point pattern on a grid, with random complex couplings.
inline Entries grid(int nx, int ny, int nz = 1) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> uniform(-1, 1);
  Entries entries;
  for (int i = 0; i < nx * ny * nz; ++i) {
    if (i % nx > 0) couple(entries, i, i - 1, {uniform(random), uniform(random)});
    if (i / nx % ny > 0) couple(entries, i, i - nx, {uniform(random), uniform(random)});
    if (i >= nx * ny) couple(entries, i, i - nx * ny, {uniform(random), uniform(random)});
  }
  return dominated(nx * ny * nz, entries);
}

/// About `couplings` random complex entries in each triangle.
inline Entries randomGraph(int n, int couplings, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> uniform(-1, 1);
  std::uniform_int_distribution<int> row(0, n - 1);
  Entries entries;
  for (int k = 0; k < couplings; ++k) {
    const int i = row(random);
    const int j = row(random);
    if (i != j) couple(entries, i, j, {uniform(random), uniform(random)});
  }
  return dominated(n, entries);
}

template <class Scalar>
std::vector<Scalar> randomVector(std::size_t size, unsigned seed = 2) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> uniform(-1, 1);
  std::vector<Scalar> result(size);
  for (Scalar& value : result) value = rounded<Scalar>({uniform(random), uniform(random)});
  return result;
}

/// |b - Ax| / (|A||x| + |b|) in the maximum norm, for one column. Infinite if x holds a NaN.
template <class Scalar>
double backwardError(const Matrix<Scalar>& a, const Scalar* x, const Scalar* b) {
  double residual = 0;
  double normA = 0;
  double normX = 0;
  double normB = 0;
  for (int i = 0; i < a.rows; ++i) {
    Exact sum = b[i];
    double rowSum = 0;
    for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
      sum -= Exact(a.values[k]) * Exact(x[a.columns[k]]);
      rowSum += std::abs(a.values[k]);
    }
    if (!std::isfinite(std::abs(sum))) return std::numeric_limits<double>::infinity();
    residual = std::max(residual, std::abs(sum));
    normA = std::max(normA, rowSum);
    normX = std::max<double>(normX, std::abs(x[i]));
    normB = std::max<double>(normB, std::abs(b[i]));
  }
  return residual == 0 ? 0 : residual / (normA * normX + normB);
}

/// The same for the system scaled to a unit diagonal, with the residual in extended precision.
template <class Scalar>
double scaledBackwardError(const Matrix<Scalar>& a, const Scalar* x, const Scalar* b) {
  using Wide = std::complex<long double>;
  std::vector<long double> roots(a.rows, 1);
  for (int i = 0; i < a.rows; ++i) {
    for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
      if (a.columns[k] == i && a.values[k] != Scalar(0)) roots[i] = std::sqrt(std::abs(Wide(a.values[k])));
    }
  }
  long double residual = 0;
  long double normA = 0;
  long double normX = 0;
  long double normB = 0;
  for (int i = 0; i < a.rows; ++i) {
    Wide sum = b[i];
    long double rowSum = 0;
    for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
      sum -= Wide(a.values[k]) * Wide(x[a.columns[k]]);
      rowSum += std::abs(a.values[k]) / roots[a.columns[k]];
    }
    if (!std::isfinite(std::abs(sum))) return HUGE_VAL;
    residual = std::max(residual, std::abs(sum) / roots[i]);
    normA = std::max(normA, rowSum / roots[i]);
    normX = std::max(normX, std::abs(x[i]) * roots[i]);
    normB = std::max(normB, std::abs(b[i]) / roots[i]);
  }
  return residual == 0 ? 0 : static_cast<double>(residual / (normA * normX + normB));
}

/// A x, rounded once.
template <class Scalar>
std::vector<Scalar> product(const Matrix<Scalar>& a, const std::vector<Scalar>& x) {
  using Wide = std::complex<long double>;
  std::vector<Scalar> b(a.rows);
  for (int i = 0; i < a.rows; ++i) {
    Wide sum = 0;
    for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) sum += Wide(a.values[k]) * Wide(x[a.columns[k]]);
    b[i] = rounded<Scalar>(Exact(sum));
  }
  return b;
}

template <class Scalar>
std::vector<Scalar> solutionOf(Factorization<Scalar>& solver, std::vector<Scalar> b, Mode mode = Mode::plain) {
  const int rows = static_cast<int>(b.size());
  EXPECT_TRUE(solver.solve({b.data(), rows}, {b.data(), rows}, mode));
  return b;
}

/// Counts what is held, and can make one allocation fail.
class TestAllocator final : public Allocator {
 public:
  void* allocate(std::size_t bytes, Memory memory, void* /*stream*/) override {
    if (untilFailure > 0 && --untilFailure == 0) return nullptr;
    void* data = nullptr;
    if (memory == Memory::host) {
      data = std::aligned_alloc(64, (bytes + 63) / 64 * 64);
    } else {
      EXPECT_EQ(cudaMalloc(&data, bytes), cudaSuccess);
    }
    peakBytes = std::max(peakBytes, liveBytes += static_cast<std::int64_t>(bytes));
    return data;
  }

  void release(void* data, std::size_t bytes, Memory memory, void* /*stream*/) noexcept override {
    liveBytes -= static_cast<std::int64_t>(bytes);
    if (memory == Memory::host) return std::free(data);
    cudaDeviceSynchronize();
    cudaFree(data);
  }

  Placement placement() { return {nullptr, -1, 0, false, this}; }

  std::int64_t liveBytes = 0;
  std::int64_t peakBytes = 0;
  int untilFailure = 0;  ///< when this counts down to zero, that allocation fails
};

/// The backward error that the direct solvers promise.
template <class Scalar>
inline constexpr double errorBound = sizeof(RealOf<Scalar>) == 4 ? 1e-5 : 1e-14;

/// Solves for random right-hand sides in host memory, and returns the worst backward error.
template <class Scalar>
double solveError(Factorization<Scalar>& solver, const Matrix<Scalar>& a, int columns = 1) {
  const std::size_t n = a.rows;
  const auto b = randomVector<Scalar>(n * columns);
  std::vector<Scalar> x(b.size(), std::numeric_limits<RealOf<Scalar>>::quiet_NaN());
  solver.solve({b.data(), a.rows, columns}, {x.data(), a.rows, columns});
  double worst = 0;
  for (int c = 0; c < columns; ++c) worst = std::max(worst, backwardError(a, x.data() + c * n, b.data() + c * n));
  return worst;
}

/// The error that factoring throws, after which a solve must be refused.
template <class Expected, class Scalar>
Failure refusal(Factorization<Scalar>& solver, const Matrix<Scalar>& a) {
  try {
    solver.factor(a.view());
  } catch (const Expected& error) {
    EXPECT_FALSE(solver.factored());
    EXPECT_THROW(solveError(solver, a), InvalidState);
    return error.failure();
  }
  ADD_FAILURE() << "the matrix was accepted";
  return {};
}

template <class Solver>
bool takesAnyMatrix(const Solver& solver) {
  return solver.statistics().solver == "Trigon_Direct" || solver.statistics().solver == "Trigon_LU";
}

template <class Solver>
bool takesIndefinite(const Solver& solver) {
  return takesAnyMatrix(solver) || solver.statistics().solver == "Trigon_LDL";
}

template <class S, Memory where>
struct Case {
  using Scalar = S;
  static constexpr Memory memory = where;
};

using AllCases =
    ::testing::Types<Case<float, Memory::host>, Case<double, Memory::host>, Case<std::complex<float>, Memory::host>,
                     Case<std::complex<double>, Memory::host>, Case<float, Memory::device>,
                     Case<double, Memory::device>, Case<std::complex<float>, Memory::device>,
                     Case<std::complex<double>, Memory::device>>;
using GpuCases =
    ::testing::Types<Case<float, Memory::device>, Case<double, Memory::device>,
                     Case<std::complex<float>, Memory::device>, Case<std::complex<double>, Memory::device>>;
using DoubleCases = ::testing::Types<Case<double, Memory::host>, Case<double, Memory::device>>;

/// Names such as "Contract/cuda_z.Test", so that --gtest_filter='*cuda_*' picks the GPU tests.
struct CaseNames {
  template <class C>
  static std::string GetName(int /*index*/) {
    using Scalar = typename C::Scalar;
    return std::string(C::memory == Memory::host ? "host_" : "cuda_") +
           "sdcz"[2 * isComplex<Scalar> + (sizeof(RealOf<Scalar>) == 8)];
  }
};

/// The base of typed suites. GPU cases are skipped without a GPU, or fail if TRIGON_REQUIRE_GPU is set.
template <class C>
class OnDevice : public ::testing::Test {
 protected:
  using Scalar = typename C::Scalar;
  static constexpr const char* device = C::memory == Memory::host ? "host" : "cuda";

  void SetUp() override {
    if (C::memory == Memory::host || gpuCount() > 0) return;
    ASSERT_EQ(std::getenv("TRIGON_REQUIRE_GPU"), nullptr) << "TRIGON_REQUIRE_GPU is set, but there is no GPU";
    GTEST_SKIP() << "no GPU";
  }

  static Factorization<Scalar> make(const std::string& name, Options options = {}, Placement placement = {}) {
    options["Device"] = std::string(device);
    const bool spreads = findSolver(name) != nullptr && findSolver(name)->kind == SolverInfo::Kind::direct &&
                         name.rfind("Trigon_", 0) == 0;
    if (const ThreadCrew* crew = spreads && placement.ranks == nullptr ? ThreadCrew::fromEnvironment() : nullptr) {
      options["Gather"] = std::string("never");
      placement = crew->placement(placement);
    }
    Factorization<Scalar> solver(name, options, placement);
    EXPECT_EQ(solver.statistics().solver, name);
    EXPECT_EQ(solver.statistics().device, C::memory);
    return solver;
  }

  /// Calls test(solver) for every engine that runs here and solves a tridiagonal system exactly.
  template <class Test>
  static void forEachEngine(const Test& test, const Options& common = {}) {
    int tested = 0;
    for (const SolverInfo& info : solvers()) {
      if (!runsHere(info) || info.coarseLevel) continue;
      SCOPED_TRACE(info.name);
      Options options = common;
      for (const OptionSpec& spec : info.options) {
        if (info.kind != SolverInfo::Kind::direct && spec.name == "Ordering")
          options[spec.name] = std::string("natural");
      }
      auto solver = make(info.name, options);
      test(solver);
      ++tested;
    }
    EXPECT_GT(tested, 0);
  }

  template <class Test>
  static void forEachDirectSolver(const Test& test, const Options& common = {}) {
    for (const SolverInfo& info : solvers()) {
      if (info.kind != SolverInfo::Kind::direct || !runsHere(info)) continue;
      SCOPED_TRACE(info.name);
      auto solver = make(info.name, common);
      test(solver);
    }
  }

  static bool runsHere(const SolverInfo& info) {
    return C::memory == Memory::device || info.name.rfind("Trigon_", 0) == 0;
  }
};

}  // namespace Trigon::test
