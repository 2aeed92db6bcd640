// What trigon-solve prints.
#pragma once

#include <chrono>
#include <cmath>
#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "Trigon/core/conjugate_gradient.hpp"
#include "Trigon/core/factorization.hpp"
#include "tools/driver/problem.hpp"

namespace Trigon::driver {

struct Report {
  std::string matrix;
  std::string scalar;
  std::int64_t rows = 0;
  std::int64_t entries = 0;
  int rightHandSides = 1;
  int ranks = 1;
  std::string solver;
  std::string preconditioner;  ///< empty for none
  std::string device;
  std::string description;  ///< of the factorization, if it is Trigon's
  std::optional<std::int64_t> factorEntries, peakBytes;
  std::optional<core::LogDeterminant> determinant;
  std::optional<double> factorFlops;
  std::optional<double> shift;
  std::optional<double> conditionEstimate;
  std::optional<int> rank, coarseRows;
  std::string method;
  std::optional<core::Inertia> inertia;
  int iterations = 0;
  std::string failure;  ///< why it did not converge; empty if it did
  Errors errors;
  Errors allowed{HUGE_VAL, HUGE_VAL};  ///< beyond these, the answer is wrong whatever the solver says
  std::vector<std::pair<std::string, double>> seconds;

  template <class Work>
  void time(const char* phase, Work work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    seconds.emplace_back(phase, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
};

/// Throws if standard output does not take it.
void printReport(const Report& report, bool json);
/// To standard error, and with `json` as an object to standard output too.
void printError(const std::string& message, bool json);
/// what(), without the source line and the failed condition that Teuchos opens with.
std::string messageOf(const std::exception& error);

/// One line on a terminal that follows a long solve and is wiped at the end.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  void show(const core::CgProgress& progress);

 private:
  std::chrono::steady_clock::time_point next_ = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  bool shown_ = false;
};

}  // namespace Trigon::driver
