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
  std::vector<std::string> warnings;

  bool isComplex() const { return matrix.index() == 1 || (rhs && rhs->index() == 1); }
};

/// Also makes sure that the output can be written, before any time goes into a solve.
Input readInput(const Request& request, bool impliedTriangle);

template <class Scalar>
struct Problem {
  io::Matrix<Scalar> a;
  io::Vectors<Scalar> b;

  Problem() = default;
  explicit Problem(Input input);

  /// The largest |b - A x| / (|A| |x| + |b|) of the columns, in the maximum norm. NaN if x is not finite.
  double backwardError(const io::Vectors<Scalar>& x) const;
};

}  // namespace Trigon::driver
