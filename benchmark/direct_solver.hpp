// One face for Trigon's direct solvers and their peers, so that the same code times them all.
#pragma once

#include <memory>

#include "harness.hpp"

namespace Trigon::benchmark {

/// Works on the system that it was made for.
class DirectSolver {
 public:
  virtual ~DirectSolver() = default;
  virtual void analyze() = 0;
  virtual void factor() = 0;
  virtual void solve(int columns) = 0;
  /// What the solver says of itself: "factor_entries", "peak_bytes" and the like.
  virtual Json facts() const = 0;
};

/// `tuned` takes 14 levels of dissection and no matching, which is often better than the defaults.
template <class Scalar>
std::unique_ptr<DirectSolver> makeCudss(System<Scalar>& system, bool tuned);

std::unique_ptr<DirectSolver> makeCholmod(System<double>& system);

}  // namespace Trigon::benchmark
