// One face for Trigon's direct solvers and their peers, so that the same code times them all.
#pragma once

#include <memory>

#include "harness.hpp"
#include "sparse/matrix.hpp"

namespace Trigon::benchmark {

/// Works on the system that it was made for.
class DirectSolver {
 public:
  virtual ~DirectSolver() = default;
  virtual void analyze() = 0;
  virtual void factor() = 0;
  virtual void solve(int columns) = 0;
  /// Takes one more step of refinement in each solve from now on, if it leaves that to its user.
  virtual bool refineMore() { return false; }
  /// What the solver says of itself: "factor_entries", "peak_bytes" and the like.
  virtual Json facts() const = 0;
};

/// Besides its defaults, cuDSS is tried with 14 levels of dissection, and with that and no matching.
enum class CudssSetting { defaults, deep, deepWithoutMatching };

template <class Scalar>
std::unique_ptr<DirectSolver> makeCudss(System<Scalar>& system, core::Form form, CudssSetting setting);

std::unique_ptr<DirectSolver> makeMumps(System<double>& system, core::Form form);
std::unique_ptr<DirectSolver> makeCholmod(System<double>& system);

}  // namespace Trigon::benchmark
