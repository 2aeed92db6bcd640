// Times what the direct solvers do besides a plain solve.
#include <numeric>

#include "Trigon/core/batch.hpp"
#include "direct/spread/jobs.hpp"
#include "direct_solver.hpp"
#include "parts.hpp"

namespace Trigon::benchmark {
namespace {

core::Options onDevice(const core::Executor& executor, core::Options options = {}) {
  options["Device"] = std::string(executor.onGpu() ? "cuda" : "host");
  return options;
}

class Cholesky final : public DirectSolver {
 public:
  Cholesky(System<double>& system, const Task& task, core::Options options = {})
      : system_(system), task_(task), solver_("Trigon_Cholesky", optionsFor(std::move(options))) {}

  void analyze() override { solver_.analyze(system_.a().pattern); }
  void factor() override {
    solver_.factor(system_.a());
    if (task_.complement.rows > 0) solver_.schurComplement(task_.complement);
  }
  void solve(int columns) override { solver_.solve(system_.b(columns), system_.x(columns)); }
  Json facts() const override {
    const core::Statistics& found = solver_.statistics();
    return {{"peak_bytes", found.peakBytes},
            {"streamed_bytes", found.streamedBytes},
            {"single", found.singleFactor ? 1 : 0},
            {"refinement_steps", found.refinementSteps}};
  }

 private:
  core::Options optionsFor(core::Options options) const {
    std::vector<int> rows(task_.complement.rows);
    std::iota(rows.begin(), rows.end(), system_.host.rows - task_.complement.rows);
    options[core::schurRowsKey] = rows;
    options["Device memory"] = task_.deviceBytes / 1e9;
    return onDevice(system_.executor, std::move(options));
  }

  System<double>& system_;
  Task task_;
  core::Factorization<double> solver_;
};

class Batch final : public DirectSolver {
 public:
  Batch(System<double>& system, int members)
      : system_(system), members_(members), batch_("Trigon_Cholesky", onDevice(system.executor)) {}

  void analyze() override {
    core::PatternView first = system_.a().pattern;
    first.rows /= members_;
    first.entries /= members_;
    batch_.analyze(first, members_);
  }
  void factor() override { batch_.factor(system_.a().values, system_.executor.memory()); }
  void solve(int columns) override { batch_.solve(system_.b(columns), system_.x(columns)); }
  Json facts() const override { return {{"members", members_}, {"peak_bytes", batch_.statistics().peakBytes}}; }

 private:
  System<double>& system_;
  int members_;
  core::Batch<double> batch_;
};

/// Without `errorOf`, a solve is timed and checked too.
Json timeSteps(const Maker& make, System<double>& system, const Settings& settings,
               const std::function<double()>& errorOf = {}) {
  const core::Executor& executor = system.executor;
  std::unique_ptr<DirectSolver> solver;
  std::vector<double> analyses;
  for (double total = 0; total <= 1000 * settings.seconds && analyses.size() < 9;) {
    solver.reset();
    solver = make();
    total += analyses.emplace_back(timeOnce(executor, [&] { solver->analyze(); }));
  }
  Json row{{"analysis_ms", median(analyses)}, {"first_factor_ms", timeOnce(executor, [&] { solver->factor(); })}};
  // A run of several seconds varies little.
  const auto factor = [&] { solver->factor(); };
  row["refactor_ms"] =
      row["first_factor_ms"] > 3000 ? timeOnce(executor, factor) : timeRepeated(executor, settings, factor);
  system.poison();
  if (!errorOf) row["solve_ms"] = timeRepeated(executor, settings, [&] { solver->solve(1); });
  row["backward_error"] = errorOf ? errorOf() : system.backwardError(1);
  row["correct"] = row["backward_error"] <= (errorOf ? 1e-12 : 1e-14);
  row.update(solver->facts());
  return row;
}

Json besideCudss(const Maker& ours, System<double>& system, [[maybe_unused]] const Task& task, const Settings& settings,
                 const std::function<double()>& errorOf = {}) {
  Json rows = Json::array();
  if (settings.wants("Trigon_Cholesky"))
    addRow(rows, "Trigon_Cholesky", [&] { return timeSteps(ours, system, settings, errorOf); });
#ifdef TRIGON_HAVE_CUDSS
  for (const CudssSetting setting : {CudssSetting::defaults, CudssSetting::deepWithoutMatching}) {
    if (!system.executor.onGpu() || !settings.wants("cuDSS")) break;
    const Maker theirs = [&] { return makeCudss(system, core::Form::definite, setting, task); };
    addRow(rows, "cuDSS", [&] { return timeSteps(theirs, system, settings, errorOf); });
  }
#endif
  return rows;
}

}  // namespace

Json timeStreamed(const core::Executor& executor, const io::Matrix<double>& matrix, const Settings& settings) {
  System<double> system(executor, matrix, 1);
  const Task task{1e9 * settings.deviceMemory};
  return besideCudss([&] { return std::make_unique<Cholesky>(system, task); }, system, task, settings);
}

Json timeSingle(const core::Executor& executor, const io::Matrix<double>& matrix, const Settings& settings) {
  System<double> system(executor, matrix, 1);
  Json rows = Json::array();
  for (const std::string precision : {"full", "single"}) {
    const Maker make = [&] {
      return std::make_unique<Cholesky>(system, Task(), core::Options{{"Factor precision", precision}});
    };
    addRow(rows, "Trigon_Cholesky " + precision, [&] { return timeSteps(make, system, settings); });
  }
  return rows;
}

Json timeSchur(const core::Executor& executor, const io::Matrix<double>& matrix, const Settings& settings) {
  System<double> system(executor, matrix, 1);
  const auto size = static_cast<int>(std::lround(std::pow(matrix.rows, 2.0 / 3)));
  core::Array<double> complement(executor, std::size_t{1} * size * size);
  const Task task{0, 1, {complement.data(), size, size, size, executor.memory()}};
  // For a load on the Schur rows alone, the complement has the whole system's solution. cuDSS fills one triangle.
  std::vector<double> x(matrix.rows);
  std::fill(x.end() - size, x.end(), 1);
  {
    core::Factorization<double> whole("Trigon_Cholesky", onDevice(executor));
    whole.factor(system.a());
    whole.solve({x.data(), matrix.rows}, {x.data(), matrix.rows});
  }
  const auto errorOf = [&] {
    const std::vector<double> s = complement.toVector();
    complement.fillBytes(0xff);
    const bool lower = !std::isnan(s[1]) && s[1] != 0;
    double worst = 0;
    for (std::int64_t r = 0; r < size; ++r) {
      double residual = 1;
      double terms = 1;
      for (std::int64_t c = 0; c < size; ++c) {
        const double term = s[(r > c) == lower ? c * size + r : r * size + c] * x[matrix.rows - size + c];
        residual -= term;
        terms += std::abs(term);
      }
      worst = std::isnan(residual) ? HUGE_VAL : std::max(worst, std::abs(residual) / terms);
    }
    return worst;
  };
  return besideCudss([&] { return std::make_unique<Cholesky>(system, task); }, system, task, settings, errorOf);
}

Json timeInverse(const core::Executor& executor, const io::Matrix<double>& matrix, const Settings& settings) {
  System<double> system(executor, matrix, 1);
  core::Factorization<double> solver("Trigon_Cholesky", onDevice(executor));
  core::Array<double> diagonal(executor, matrix.rows);
  const auto invert = [&] {
    solver.inverseDiagonal({diagonal.data(), matrix.rows, 1, matrix.rows, executor.memory()});
  };
  solver.factor(system.a());
  Json row{{"engine", "Trigon_Cholesky"},
           {"refactor_ms", timeRepeated(executor, settings, [&] { solver.factor(system.a()); })},
           {"first_inverse_ms", timeOnce(executor, invert)},
           {"inverse_ms", timeRepeated(executor, settings, invert)},
           {"determinant_ms", timeRepeated(executor, settings, [&] { solver.logDeterminant(); })}};
  constexpr int checked = 16;
  std::vector<double> columns(std::size_t{checked} * matrix.rows);
  const auto rowOf = [&](std::int64_t c) { return c * (matrix.rows - 1) / (checked - 1); };
  for (std::int64_t c = 0; c < checked; ++c) columns[c * matrix.rows + rowOf(c)] = 1;
  solver.solve({columns.data(), matrix.rows, checked}, {columns.data(), matrix.rows, checked});
  bool correct = true;
  for (std::int64_t c = 0; c < checked; ++c)
    correct &= std::abs(diagonal.read(rowOf(c)) / columns[c * matrix.rows + rowOf(c)] - 1) < 1e-9;
  row["correct"] = correct;
  return Json::array({row});
}

Json timeBatch(const core::Executor& executor, const io::Matrix<double>& matrix, const Settings& settings) {
  const int members = std::min<int>(settings.members, static_cast<int>((1 << 25) / matrix.entries()));
  io::Matrix<double> all;
  for (int member = 0; member < members; ++member, all.rows += matrix.rows) {
    for (int row = 0; row < matrix.rows; ++row) {
      for (int k = matrix.offsets[row]; k < matrix.offsets[row + 1]; ++k) {
        all.columns.push_back(all.rows + matrix.columns[k]);
        all.values.push_back(matrix.values[k] * (matrix.columns[k] == row ? 1 + 0.1 * member / members : 1));
      }
      all.offsets.push_back(static_cast<int>(all.entries()));
    }
  }
  System<double> system(executor, all, 1);
  Json rows = besideCudss([&] { return std::make_unique<Batch>(system, members); }, system, {0, members}, settings);
  System<double> one(executor, matrix, 1);
  addRow(rows, "Trigon_Cholesky one",
         [&] { return timeSteps([&] { return std::make_unique<Cholesky>(one, Task()); }, one, settings); });
  return rows;
}

Json predictSpread(const core::Executor& executor, const io::Matrix<double>& matrix, const Settings& /*settings*/) {
  const core::InputPattern input = core::readPattern(executor, matrix.pattern());
  const core::AssemblyTree tree =
      core::buildAssemblyTree(input.pattern, core::resolveOptions("The model", core::assemblyTreeOptions(), {}), true);
  Json row{{"engine", "model"}, {"correct", true}};
  for (const auto& [gpu, ranks] : {std::pair(true, 1), {true, 8}, {true, 64}, {false, 1}, {false, 8}, {false, 16}}) {
    const core::Resources resources{core::Machine::of(gpu), ranks, core::unlimitedBytes, 2 * matrix.entries()};
    row[(gpu ? "gpu_" : "host_") + std::to_string(ranks) + "_ms"] = 1000 * core::planJobs(tree, resources).seconds;
  }
  return Json::array({row});
}

}  // namespace Trigon::benchmark
