// CG with hypre's BoomerAMG on the GPU, in double precision.
#pragma once

#include <memory>

#include "harness.hpp"

namespace Trigon::benchmark {

/// The choices that matter most on a GPU. The rest is PMIS coarsening with extended+i interpolation.
struct AmgSettings {
  bool chebyshev;   ///< in place of l1-Jacobi
  bool aggressive;  ///< on the first level
};

class BoomerAmg {
 public:
  /// Hands the system to hypre, which is not part of its set-up. `axes` are those of elasticity, or empty.
  BoomerAmg(System<double>& system, const std::vector<int>& axes);
  ~BoomerAmg();

  void setUp(const AmgSettings& settings, double tolerance, int mostIterations);
  /// From zero. Returns the iterations.
  int solve();
  /// Copies the solution to the system, and frees the hierarchy.
  void finish();

 private:
  struct Handles;

  System<double>& system_;
  std::unique_ptr<Handles> handles_;
};

}  // namespace Trigon::benchmark
