// The entry point of the core: a complete or incomplete Cholesky factorization, chosen by name.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "Trigon/core/errors.hpp"
#include "Trigon/core/options.hpp"
#include "Trigon/core/views.hpp"

namespace Trigon::core {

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
  int refinementSteps = 0;         ///< steps of iterative refinement in each solve
};

/// M = P^T L L^H P for a Hermitian positive definite A. M is A for a direct solver and close to A for IC0.
///
/// Scalar is float, double or std::complex of either. Views may be in host or device memory, wherever the work runs,
/// and are not kept after a call. One object serves one thread at a time.
template <class Scalar>
class Factorization {
 public:
  explicit Factorization(std::string_view name, const Options& options = {}, Placement placement = {});
  Factorization(Factorization&& other) noexcept;
  Factorization& operator=(Factorization&& other) noexcept;
  ~Factorization();

  /// Orders the rows and plans the work, from the pattern alone.
  void analyze(const PatternView& pattern);

  /// Checks and factors the values, after analyzing if that has not been done. Throws a MatrixError for values that
  /// cannot be factored, and PatternChanged if the pattern is not the one analyzed.
  void factor(const CsrView<Scalar>& matrix);

  /// Like factor(), for new values of the analyzed pattern in the same order. Nothing checks that this is so, which
  /// saves copying a pattern from the host.
  void refactor(const Scalar* values, Memory memory = Memory::host);
  /// Host memory for the values of the analyzed pattern, which reach a GPU quickest from here. It lasts until the next
  /// analysis.
  Scalar* valueBuffer();

  /// x = alpha op(M)^-1 b + beta x. With beta = 0, x is not read. b and x may overlap.
  /// With device views the work is queued on the stream, and the call does not wait for it.
  void solve(DenseView<const Scalar> b, DenseView<Scalar> x, Mode mode = Mode::plain, Scalar alpha = Scalar(1),
             Scalar beta = Scalar(0));

  /// Waits for all queued work.
  void synchronize() const;

  bool analyzed() const;
  bool factored() const;
  const Statistics& statistics() const;
  /// Entry i is the row of A that is eliminated i-th.
  std::vector<int> permutation() const;
  /// One line: the solver, where it runs and what it has made.
  std::string describe() const;

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

/// The bytes that Trigon has moved between host and GPU in this process.
std::int64_t bytesStaged();

}  // namespace Trigon::core
