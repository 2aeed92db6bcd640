// The analysis of a pattern, as a value that factorizations share.
#pragma once

#include <atomic>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "Trigon/core/errors.hpp"
#include "Trigon/core/options.hpp"
#include "Trigon/core/views.hpp"

namespace Trigon::core {

/// How many eigenvalues of a Hermitian matrix have each sign.
struct Inertia {
  int positive = 0, negative = 0, zero = 0;
  bool certain = true;  ///< false if the factor's rounding errors may have carried an eigenvalue across zero
};

/// What ran, and what it made. Fields are zero until the step that knows them has run.
struct Statistics {
  std::string solver;
  Memory device = Memory::host;  ///< where the work runs; with "auto", known after analysis
  std::string ordering;          ///< the ordering in use, never "auto"
  int rows = 0;
  std::int64_t entries = 0;
  std::int64_t factorEntries = 0;  ///< of L, before padding
  double factorFlops = 0;          ///< the sum of L's squared column counts, before padding
  std::int64_t peakBytes = 0;      ///< on `device`, for factoring and one right-hand side; known after analysis
  double shift = 0;                ///< IC0 factored A + shift * diag(A)
  int refinementSteps = 0;  ///< steps of iterative refinement that a trial solve took; a real one may take others
  /// A direct solver's estimate of 1 / (the least singular value) of the balanced matrix, once its null pivots are
  /// fixed.
  double conditionEstimate = 0;
  int rank = 0;                    ///< for a direct solver, the rows less the null pivots that it fixed
  std::string method;              ///< what a direct solver ran last: "Cholesky", "LDL" or "LU"
  std::optional<Inertia> inertia;  ///< from Cholesky or LDL, if the matrix is Hermitian
  int plans = 0;                   ///< how often LDL or LU has fitted its order to the values
  int coarseRows = 0;              ///< of the coarse level that is in use, on all ranks together
  int ranks = 1;  ///< over which a direct solver has spread its factor; `peakBytes` is then the largest of any
  std::int64_t streamedBytes = 0;  ///< of host memory, for what a direct solver's device has no room for
  bool singleFactor = false;       ///< a direct solver's factor is in single precision, and the system in double
};

struct AnalyzedPattern;

/// A solver's name and options, a pattern, its order and the plan of the work, on one device. It never changes and
/// belongs to no stream. Copies are cheap, and any threads may use them at once, for any scalars.
class Analysis {
 public:
  /// Waits for the device.
  Analysis(std::string_view name, const PatternView& pattern, const Options& options = {}, Placement placement = {});

  /// Those that do not depend on the scalar or the values.
  const Statistics& statistics() const;
  /// Entry i is the row of A that is eliminated i-th, unless pivoting moves it. Empty if the order waits for the
  /// values.
  std::vector<int> permutation() const;
  /// What it holds on its device.
  std::int64_t bytes() const;
  /// Whether the constructor would make the same of these arguments. Waits for the device.
  bool matches(std::string_view name, const PatternView& pattern, const Options& options = {},
               Placement placement = {}) const;

 private:
  template <class Scalar>
  friend class Factorization;
  explicit Analysis(std::shared_ptr<const AnalyzedPattern> shared) : shared_(std::move(shared)) {}

  std::shared_ptr<const AnalyzedPattern> shared_;
};

/// Keeps the latest analyses, for callers that make new solvers for old patterns. Threads may share it.
class AnalysisCache {
 public:
  explicit AnalysisCache(std::int64_t mostBytes) : mostBytes_(mostBytes) {}

  /// One that matches, or else a new one.
  Analysis get(std::string_view name, const PatternView& pattern, const Options& options = {},
               Placement placement = {});
  void clear();
  /// How often get() has had to analyze.
  int misses() const { return misses_; }

 private:
  const std::int64_t mostBytes_;
  std::atomic<int> misses_{0};
  std::mutex mutex_;
  std::list<Analysis> kept_;  ///< the last used first
};

}  // namespace Trigon::core
