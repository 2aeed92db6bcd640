// What the parts of the benchmark share: settings, timing, a system in device memory, and the check of each answer.
#pragma once

#include <algorithm>
#include <chrono>
#include <nlohmann/json.hpp>
#include <random>
#include <string>
#include <vector>

#include "Trigon/core/factorization.hpp"
#include "runtime/array.hpp"
#include "runtime/type_map.hpp"
#include "tools/gallery/gallery.hpp"

namespace Trigon::benchmark {

using Json = nlohmann::ordered_json;

struct Settings {
  std::vector<std::string> engines;  ///< empty for all that can run
  std::string device = "auto";
  std::string cache;
  double seconds = 0.3;             ///< how long a step is repeated for
  double deviceMemory = 4;          ///< in GB, for a streamed factor
  int members = 64;                 ///< of a batch
  io::Vectors<double> coordinates;  ///< of the present matrix, if it has any
  std::vector<int> axes;            ///< likewise

  bool wants(const std::string& engine) const {
    return engines.empty() || std::any_of(engines.begin(), engines.end(), [&](const std::string& name) {
             return core::equalIgnoringCase(name, engine);
           });
  }
};

inline double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[(values.size() - 1) / 2];
}

/// Wall time in milliseconds, with the device idle before and after.
template <class Step>
double timeOnce(const core::Executor& executor, const Step& step) {
  executor.synchronize();
  const auto start = std::chrono::steady_clock::now();
  step();
  executor.synchronize();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

/// The median of at least three runs.
template <class Step>
double timeRepeated(const core::Executor& executor, const Settings& settings, const Step& step) {
  constexpr std::size_t mostRuns = 101;
  std::vector<double> times;
  for (double total = 0; times.size() < 3 || (total < 1000 * settings.seconds && times.size() < mostRuns);) {
    total += times.emplace_back(timeOnce(executor, step));
  }
  return median(times);
}

/// A matrix, random right-hand sides and room for the solutions, in the executor's memory.
template <class Scalar>
class System {
 public:
  System(const core::Executor& executor, const io::Matrix<Scalar>& matrix, int columns)
      : executor(executor),
        host(matrix),
        hostB_(rightHandSides(matrix, columns)),
        offsets_(executor, matrix.offsets),
        columns_(executor, matrix.columns),
        values_(executor, matrix.values),
        b_(executor, hostB_),
        x_(executor, hostB_.size()) {}

  core::CsrView<Scalar> a() const {
    return {{host.rows, host.entries(), offsets_.data(), columns_.data(), executor.memory()}, values_.data()};
  }
  core::DenseView<const Scalar> b(int columns) const {
    return {b_.data(), host.rows, columns, host.rows, executor.memory()};
  }
  core::DenseView<Scalar> x(int columns) { return {x_.data(), host.rows, columns, host.rows, executor.memory()}; }

  /// Fills x with NaN, so that an earlier answer cannot pass for a new one.
  void poison() { x_.fillBytes(0xff); }

  /// The worst |b - Ax| / (|A||x| + |b|) of the first columns, in the maximum norm, computed on the host in double.
  double backwardError(int columns) const {
    using Wide = std::conditional_t<core::isComplex<Scalar>, std::complex<double>, double>;
    const std::size_t n = host.rows;
    std::vector<Scalar> solutions(n * columns);
    executor.copy(solutions.data(), core::Memory::host, x_.data(), executor.memory(), n * columns * sizeof(Scalar));
    double normA = 0;
#pragma omp parallel for reduction(max : normA)
    for (std::size_t i = 0; i < n; ++i) {
      double sum = 0;
      for (int k = host.offsets[i]; k < host.offsets[i + 1]; ++k) sum += std::abs(host.values[k]);
      normA = std::max(normA, sum);
    }
    double worst = 0;
    for (int c = 0; c < columns; ++c) {
      const Scalar* x = &solutions[c * n];
      const Scalar* b = &hostB_[c * n];
      double residual = 0;
      double normX = 0;
      double normB = 0;
#pragma omp parallel for reduction(max : residual, normX, normB)
      for (std::size_t i = 0; i < n; ++i) {
        Wide sum = b[i];
        for (int k = host.offsets[i]; k < host.offsets[i + 1]; ++k)
          sum -= Wide(host.values[k]) * Wide(x[host.columns[k]]);
        residual = std::max(residual, std::isnan(std::abs(sum)) ? HUGE_VAL : std::abs(sum));
        normX = std::max<double>(normX, std::abs(x[i]));
        normB = std::max<double>(normB, std::abs(b[i]));
      }
      worst = std::max(worst, std::isinf(residual) ? residual : residual / (normA * normX + normB));
    }
    return worst;
  }

  const core::Executor& executor;
  const io::Matrix<Scalar>& host;

 private:
  static std::vector<Scalar> randomValues(std::size_t size) {
    using Real = core::RealOf<Scalar>;
    std::vector<Scalar> values(size);
    std::minstd_rand random(1);
    std::uniform_real_distribution<float> uniform(-1, 1);
    std::generate_n(reinterpret_cast<Real*>(values.data()), size * sizeof(Scalar) / sizeof(Real),
                    [&] { return uniform(random); });
    return values;
  }

  /// Random, but for the second and third. Those are A times ones and A times a random vector: where A is
  /// ill-conditioned they have small solutions, and show errors that the others hide.
  static std::vector<Scalar> rightHandSides(const io::Matrix<Scalar>& a, int columns) {
    const std::size_t n = a.rows;
    std::vector<Scalar> b = randomValues(n * columns);
    for (int c = 1; c < std::min(columns, 3); ++c) {
#pragma omp parallel for
      for (std::size_t i = 0; i < n; ++i) {
        Scalar sum(0);
        for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k)
          sum += a.values[k] * (c == 1 ? Scalar(1) : b[a.columns[k]]);
        b[c * n + i] = sum;
      }
    }
    return b;
  }

  std::vector<Scalar> hostB_;
  core::Array<int> offsets_, columns_;
  core::Array<Scalar> values_, b_, x_;
};

}  // namespace Trigon::benchmark
