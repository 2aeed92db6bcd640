// Times each step of each direct solver.
#include <functional>

#include "direct_solver.hpp"
#include "parts.hpp"

namespace Trigon::benchmark {
namespace {

constexpr int manyColumns = 16;

template <class Scalar>
class TrigonSolver final : public DirectSolver {
 public:
  TrigonSolver(const std::string& name, System<Scalar>& system)
      : system_(system), solver_(name, {{"Device", std::string(system.executor.onGpu() ? "cuda" : "host")}}) {}

  void analyze() override { solver_.analyze(system_.a().pattern); }
  void factor() override { solver_.factor(system_.a()); }
  void solve(int columns) override { solver_.solve(system_.b(columns), system_.x(columns)); }
  Json facts() const override {
    const core::Statistics& statistics = solver_.statistics();
    return {{"ordering", statistics.ordering},
            {"factor_entries", statistics.factorEntries},
            {"factor_flops", statistics.factorFlops},
            {"peak_bytes", statistics.peakBytes},
            {"refinement_steps", statistics.refinementSteps},
            {"condition_estimate", statistics.conditionEstimate}};
  }

 private:
  System<Scalar>& system_;
  core::Factorization<Scalar> solver_;
};

using Maker = std::function<std::unique_ptr<DirectSolver>()>;

template <class Scalar>
std::vector<std::pair<std::string, Maker>> enginesFor(System<Scalar>& system) {
  const bool gpu = system.executor.onGpu();
  std::vector<std::pair<std::string, Maker>> engines;
  for (const core::SolverInfo& info : core::solvers()) {
    if (info.kind != core::SolverInfo::Kind::direct || (!gpu && info.name != "Trigon_Cholesky")) continue;
    engines.emplace_back(info.name, [&] { return std::make_unique<TrigonSolver<Scalar>>(info.name, system); });
  }
#ifdef TRIGON_HAVE_CUDSS
  for (const bool tuned : {false, true}) {
    if (gpu) engines.emplace_back("cuDSS", [&, tuned] { return makeCudss(system, tuned); });
  }
#endif
#ifdef TRIGON_HAVE_CHOLMOD
  if constexpr (std::is_same_v<Scalar, double>) {
    if (!gpu) engines.emplace_back("CHOLMOD", [&] { return makeCholmod(system); });
  }
#endif
  return engines;
}

template <class Scalar>
Json timeEngine(const Maker& make, System<Scalar>& system, const Settings& settings) {
  const core::Executor& executor = system.executor;
  constexpr std::size_t mostFreshStarts = 5;
  std::vector<double> analyses;
  std::vector<double> factorizations;
  std::vector<double> firstSolutions;
  std::unique_ptr<DirectSolver> solver;
  for (double total = 0; analyses.empty() || (total < 1000 * settings.seconds && analyses.size() < mostFreshStarts);) {
    solver.reset();
    solver = make();
    system.poison();
    analyses.push_back(timeOnce(executor, [&] { solver->analyze(); }));
    factorizations.push_back(timeOnce(executor, [&] { solver->factor(); }));
    const double solve = timeOnce(executor, [&] { solver->solve(1); });
    total += firstSolutions.emplace_back(analyses.back() + factorizations.back() + solve);
  }
  double error = system.backwardError(1);
  Json row{{"analysis_ms", median(analyses)},
           {"first_factor_ms", median(factorizations)},
           {"first_solution_ms", median(firstSolutions)}};
  row["refactor_ms"] = timeRepeated(executor, settings, [&] { solver->factor(); });
  for (const int columns : {1, manyColumns}) {
    system.poison();
    row[columns == 1 ? "solve_ms" : "solve_16_ms"] = timeRepeated(executor, settings, [&] { solver->solve(columns); });
    error = std::max(error, system.backwardError(columns));
  }
  row["backward_error"] = error;
  row["correct"] = error <= (sizeof(core::RealOf<Scalar>) == 4 ? 1e-5 : 1e-14);
  row.update(solver->facts());
  return row;
}

/// A peer with two settings is credited with the better one in each step, and in memory.
Json betterOf(Json row, const Json& other) {
  if (other["correct"] != true) return row;
  if (row["correct"] != true) return other;
  for (const auto& [key, value] : other.items()) {
    if (key.find("_ms") != std::string::npos || key == "peak_bytes") row[key] = std::min(row[key], value);
  }
  return row;
}

}  // namespace

template <class Scalar>
Json timeDirectSolvers(const core::Executor& executor, const io::Matrix<Scalar>& matrix, const Settings& settings) {
  System<Scalar> system(executor, matrix, manyColumns);
  Json rows = Json::array();
  for (const auto& [name, make] : enginesFor(system)) {
    if (!settings.wants(name)) continue;
    Json row{{"engine", name}};
    try {
      row.update(timeEngine(make, system, settings));
    } catch (const std::exception& error) {
      row["correct"] = false;
      row["error"] = error.what();
    }
    if (!rows.empty() && rows.back()["engine"] == name) {
      rows.back() = betterOf(rows.back(), row);
    } else {
      rows.push_back(row);
    }
  }
  return rows;
}

#define INSTANTIATE(Scalar) \
  template Json timeDirectSolvers(const core::Executor&, const io::Matrix<Scalar>&, const Settings&);
TRIGON_FOR_PUBLIC_SCALARS(INSTANTIATE)

}  // namespace Trigon::benchmark
