// Trigon_CG: preconditioned conjugate gradients that keep the whole iteration on the device.
#pragma once

#include <complex>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "Trigon/core/factorization.hpp"

namespace Trigon::core {

inline constexpr const char* defaultCgPreconditioner = "auto";

/// Float seldom gets below this.
template <class Scalar>
inline constexpr double defaultCgTolerance = sizeof(std::abs(Scalar())) == sizeof(float) ? 1e-5 : 1e-8;

enum class CgStatus {
  converged,       ///< the true residual meets the tolerance, or is only rounding error
  iterationLimit,  ///< the iterations ran out first
  stagnated,       ///< restarts no longer reduce the true residual
  indefinite,      ///< a direction p with p^H A p < 0 was met, so A is not positive definite
  singular         ///< the iteration ran along a null vector, so there may be no solution for this b
};

/// A phrase that follows the solver's name, such as "converged" or "reached the iteration limit".
const char* toString(CgStatus status);

/// What the tolerance is relative to.
enum class CgScaling { rightHandSide, initialResidual, none };

struct CgProgress {
  int column = 0;  ///< of the right-hand sides
  int iterations = 0;
  double residual = 0;  ///< the recurrence's estimate, scaled like the tolerance
};

struct CgControl {
  double tolerance = 1e-8;  ///< on the 2-norm of b - A x
  int maxIterations = 20000;
  CgScaling scaling = CgScaling::rightHandSide;
  /// Called between batches of iterations, at the same iterations on every rank. May be empty.
  std::function<void(const CgProgress&)> progress;
  int progressInterval = 200;  ///< the iterations in a batch
};

struct CgResult {
  CgStatus status = CgStatus::converged;
  int iterations = 0;
  double residual = 0;  ///< the 2-norm of b - A x for the x returned, scaled like the tolerance
};

/// Solves A x = b for a Hermitian positive definite A. Views may be in host or device memory, wherever the work runs,
/// and are not kept after a call. One object serves one thread at a time.
///
/// On several ranks each has the square block of its own rows and columns, which IC0 factors by itself, and the
/// coupling of its rows to the ghosts. Only solve() is collective, and ranks without rows take part in it.
template <class Scalar>
class ConjugateGradient {
 public:
  /// `preconditioner` is "auto", "Trigon_IC0", "Trigon_TwoLevel", "cuSPARSE_IC0", "Jacobi" or "none". "auto" is IC0,
  /// to which a solve adds the coarse level if that will pay. `options` are those of the IC0 engine; the last two take
  /// only "Device" and "One triangle".
  explicit ConjugateGradient(std::string_view preconditioner = defaultCgPreconditioner, const Options& options = {},
                             Placement placement = {});
  ConjugateGradient(ConjugateGradient&& other) noexcept;
  ConjugateGradient& operator=(ConjugateGradient&& other) noexcept;
  ~ConjugateGradient();

  /// Checks and copies the matrix and factors the preconditioner. The analysis is kept while the pattern stays the
  /// same. Throws a MatrixError as Factorization::factor does. A near null space stays until another is given or the
  /// pattern changes.
  void setMatrix(const CsrView<Scalar>& matrix, const NearNullSpace<Scalar>& nearNullSpace = {});
  /// One rank's part. `coupling` has the rows of `block`, and its columns count the ghosts from 0. It is
  /// taken as it stands: "One triangle" and the checks of the values concern only the block.
  void setMatrix(const CsrView<Scalar>& block, const CsrView<Scalar>& coupling, Halo<Scalar> halo,
                 const NearNullSpace<Scalar>& nearNullSpace = {});

  /// Improves the guess x, and gives a result for each column. Not converging is no exception. Throws
  /// NotFinite, on every rank and before x is changed, if b or x is not finite. Waits for the device.
  std::vector<CgResult> solve(DenseView<const Scalar> b, DenseView<Scalar> x,
                              const CgControl& control = CgControl{defaultCgTolerance<Scalar>});

  /// Of the preconditioner: `solver` is its name, and for "auto" that of the one in use.
  const Statistics& statistics() const;
  /// One line: the method, its preconditioner and where it runs.
  std::string describe() const;

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

/// The names that ConjugateGradient accepts, with their options.
const std::vector<SolverInfo>& cgPreconditioners();

}  // namespace Trigon::core
