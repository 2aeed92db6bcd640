// The system that trigon-solve was given. Rank 0 holds it whole, and checks the answer without Trilinos.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/driver/request.hpp"
#include "tools/io/matrix.hpp"

namespace Trigon::driver {

struct Input {
  io::AnyMatrix matrix;
  std::optional<io::AnyVectors> rhs;
  io::Vectors<double> coordinates;
  std::vector<std::int64_t> schurRows;
  std::vector<std::string> warnings;

  bool isComplex() const { return matrix.index() == 1 || (rhs && rhs->index() == 1); }
};

/// Also makes sure that the outputs can be written, before any time goes into a solve.
Input readInput(const Request& request, bool impliedTriangle);

/// Of the worst column. Both are NaN if x is not finite.
struct Errors {
  double backward = 0;  ///< |b - A x| / (|A| |x| + |b|) in the maximum norm
  /// |b - A x| / |b| in the 2-norm, with each row scaled to a sum of one. Neither a penalty nor a huge x makes it
  /// small.
  double residual = 0;
};

template <class Scalar>
struct Problem {
  io::Matrix<Scalar> a;
  io::Vectors<Scalar> b;

  Problem() = default;
  explicit Problem(Input input);

  Errors errorsOf(const io::Vectors<Scalar>& x) const;
  /// Zero, but for the solution in the boundary rows if any of them has kept its column. CG then stays in the interior.
  io::Vectors<Scalar> initialGuess() const;
};

}  // namespace Trigon::driver
