// One face for Trigon's direct solvers and their peers, so that the same code times them all.
#pragma once

#include <functional>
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

/// What a solver is asked for besides solving its system.
struct Task {
  double deviceBytes = 0;  ///< the most that it may take
  int members = 1;         ///< the system is so many of one pattern, along the diagonal
  /// Each factorization is to leave the Schur complement on the last rows here, on the device.
  core::DenseView<double> complement = {};
};

template <class Scalar>
std::unique_ptr<DirectSolver> makeCudss(System<Scalar>& system, core::Form form, CudssSetting setting,
                                        const Task& task = {});

using Maker = std::function<std::unique_ptr<DirectSolver>()>;

/// A peer with several settings is credited with the best one in each step, and in memory. Runs that throw are wrong.
void addRow(Json& rows, const std::string& engine, const std::function<Json()>& run);

std::unique_ptr<DirectSolver> makeMumps(System<double>& system, core::Form form);
std::unique_ptr<DirectSolver> makeCholmod(System<double>& system);

}  // namespace Trigon::benchmark
