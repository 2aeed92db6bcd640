// Solves with a sparse triangular matrix, on the GPU or on host threads.
#pragma once

#include <memory>

#include "Trigon/core/errors.hpp"
#include "Trigon/core/options.hpp"
#include "Trigon/core/views.hpp"

namespace Trigon::core {

enum class Triangle { lower, upper };
enum class Diagonal { stored, unit };

/// Entries outside the triangle are not read, nor is the diagonal if it is unit, so one array can hold both factors of
/// an LU. Views may be in host or device memory, wherever the work runs, and are not kept after a call. One object
/// serves one thread at a time.
template <class Scalar>
class TriangularSolver {
 public:
  /// The only option is "Device".
  explicit TriangularSolver(Triangle triangle, Diagonal diagonal = Diagonal::stored, const Options& options = {},
                            Placement placement = {});
  TriangularSolver(TriangularSolver&& other) noexcept;
  TriangularSolver& operator=(TriangularSolver&& other) noexcept;
  ~TriangularSolver();

  /// Analyzes the pattern and takes the values. Throws NotFinite, or Singular for a zero on a stored diagonal.
  void setMatrix(const CsrView<Scalar>& matrix);
  /// New values for the same entries in the same order, without a new analysis.
  void setValues(const Scalar* values, Memory memory = Memory::host);

  /// x = op(A)^-1 b. b and x may overlap. With device views the work is queued, and the call does not wait for it.
  void solve(DenseView<const Scalar> b, DenseView<Scalar> x, Mode mode = Mode::plain);

  /// Where the work runs. With "auto" that is known once there is a matrix.
  Memory device() const;
  /// The length of the longest chain of dependent rows, which bounds the speed of a solve.
  int levels() const;

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace Trigon::core
