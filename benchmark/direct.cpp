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
            {"method", statistics.method},
            {"plans", statistics.plans},
            {"negative", statistics.inertia ? Json(statistics.inertia->negative) : Json()},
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

/// Peers are told the cheapest form that the matrix allows. Trigon_Direct has to find it in the time measured.
template <class Scalar>
core::Form formOf(System<Scalar>& system) {
  core::Factorization<Scalar> solver(
      "Trigon_Direct",
      {{"Device", std::string(system.executor.onGpu() ? "cuda" : "host")}, {core::nullPivotsKey, std::string("fix")}});
  solver.factor(system.a());
  const core::Statistics& found = solver.statistics();
  if (found.method != "LDL") return found.method == "LU" ? core::Form::general : core::Form::definite;
  return found.inertia ? core::Form::hermitian : core::Form::symmetric;
}

template <class Scalar>
std::vector<std::pair<std::string, Maker>> enginesFor(System<Scalar>& system, core::Form form) {
  const bool gpu = system.executor.onGpu();
  const bool definite = form == core::Form::definite;
  std::vector<std::pair<std::string, Maker>> engines;
  for (const core::SolverInfo& info : core::solvers()) {
    const auto has = [&](const char* part) { return info.name.find(part) != std::string::npos; };
    if (info.kind != core::SolverInfo::Kind::direct || (!gpu && !has("Trigon")) || (!definite && has("Cholesky")) ||
        (form == core::Form::general && has("LDL")))
      continue;
    engines.emplace_back(info.name, [&] { return std::make_unique<TrigonSolver<Scalar>>(info.name, system); });
  }
#ifdef TRIGON_HAVE_CUDSS
  for (const CudssSetting setting : {CudssSetting::defaults, CudssSetting::deep, CudssSetting::deepWithoutMatching}) {
    if (gpu && !(definite && setting == CudssSetting::deep))
      engines.emplace_back("cuDSS", [&system, form, setting] { return makeCudss(system, form, setting); });
  }
#endif
  if constexpr (std::is_same_v<Scalar, double>) {
#ifdef TRIGON_HAVE_CHOLMOD
    if (!gpu && definite) engines.emplace_back("CHOLMOD", [&] { return makeCholmod(system); });
#endif
#ifdef TRIGON_HAVE_MUMPS
    if (!gpu) engines.emplace_back("MUMPS", [&system, form] { return makeMumps(system, form); });
#endif
  }
  return engines;
}

template <class Scalar>
constexpr double errorBound = sizeof(core::RealOf<Scalar>) == 4 ? 1e-5 : 1e-14;

/// Gives a peer the fewest steps of refinement that meet the bound. Finding them is not timed.
template <class Scalar>
void chooseSteps(DirectSolver& solver, System<Scalar>& system) {
  constexpr int mostSteps = 6;
  for (int steps = 0; steps < mostSteps; ++steps) {
    solver.solve(manyColumns);
    if (system.backwardError(manyColumns) <= errorBound<Scalar> || !solver.refineMore()) break;
  }
  system.poison();
}

template <class Scalar>
Json timeEngine(const Maker& make, System<Scalar>& system, const Settings& settings, bool mayNeedSteps) {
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
    if (mayNeedSteps) chooseSteps(*solver, system);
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
  row["correct"] = error <= errorBound<Scalar>;
  row.update(solver->facts());
  return row;
}

Json betterOf(Json row, const Json& other) {
  if (other["correct"] != true) return row;
  if (row["correct"] != true) return other;
  for (const auto& [key, value] : other.items()) {
    if (key.find("_ms") != std::string::npos || key == "peak_bytes") row[key] = std::min(row[key], value);
  }
  return row;
}

}  // namespace

void addRow(Json& rows, const std::string& engine, const std::function<Json()>& run) {
  Json row{{"engine", engine}};
  try {
    row.update(run());
  } catch (const std::exception& error) {
    row["correct"] = false;
    row["error"] = error.what();
  }
  if (!rows.empty() && rows.back()["engine"] == engine) {
    rows.back() = betterOf(rows.back(), row);
  } else {
    rows.push_back(row);
  }
}

template <class Scalar>
Json timeDirectSolvers(const core::Executor& executor, const io::Matrix<Scalar>& matrix, const Settings& settings) {
  System<Scalar> system(executor, matrix, manyColumns);
  Json rows = Json::array();
  const core::Form form = formOf(system);
  for (const auto& [name, make] : enginesFor(system, form)) {
    if (!settings.wants(name)) continue;
    const bool mayNeedSteps = form != core::Form::definite && core::findSolver(name) == nullptr;
    addRow(rows, name, [&, &make = make] { return timeEngine(make, system, settings, mayNeedSteps); });
  }
  return rows;
}

#define INSTANTIATE(Scalar) \
  template Json timeDirectSolvers(const core::Executor&, const io::Matrix<Scalar>&, const Settings&);
TRIGON_FOR_PUBLIC_SCALARS(INSTANTIATE)

}  // namespace Trigon::benchmark
