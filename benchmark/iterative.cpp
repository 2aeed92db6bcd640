// Times IC0 and preconditioned CG beside cuSPARSE.
#include <numeric>
#include <optional>

#include "Trigon/core/conjugate_gradient.hpp"
#include "boomeramg.hpp"
#include "library_cg.hpp"
#include "parts.hpp"
#include "runtime/staging.hpp"
#include "solver/analyzed_pattern.hpp"

namespace Trigon::benchmark {
namespace {

using core::Executor;

constexpr int manyColumns = 8;
constexpr int mostIterations = 20000;

template <class Scalar>
constexpr bool singlePrecision = sizeof(core::RealOf<Scalar>) == 4;
/// In single precision the true residual of the larger problems does not get much below this.
template <class Scalar>
constexpr double tolerance = singlePrecision<Scalar> ? 1e-3 : 1e-8;

bool haveCusparse(const Executor& executor) { return executor.onGpu() && core::findSolver("cuSPARSE_IC0") != nullptr; }

/// cuSPARSE_IC0 with its handle made and the triangles extracted. Its first factor() is then cuSPARSE's set-up alone:
/// csric02 with its analysis, and the analyses of both SpSV.
template <class Scalar>
struct CusparseFactor {
  explicit CusparseFactor(const System<Scalar>& system)
      : analysis(core::Choice(core::requireFactorization("cuSPARSE_IC0"), {}), system.a().pattern, {}, sizeof(Scalar)),
        given(system.executor, analysis.arrays->input, {}),
        numbers(given, analysis, {}, statistics) {
    given.load(system.a().values, system.executor.memory());
    numbers.matrix.update();
  }

  core::AnalyzedPattern analysis;
  core::Statistics statistics;
  core::Matrix<core::KernelOf<Scalar>> given;
  core::Numbers<core::KernelOf<Scalar>> numbers;
};

/// The median of three times that measure() returns, or the first alone if it is long.
template <class Measure>
double medianOfThree(const Settings& settings, const Measure& measure) {
  const double first = measure();
  return first > 1000 * settings.seconds ? first : median({first, measure(), measure()});
}

template <class Scalar>
std::vector<Scalar> download(const Executor& executor, core::DenseView<const Scalar> view) {
  std::vector<Scalar> values(static_cast<std::size_t>(view.rows) * view.columns);
  executor.copy(values.data(), core::Memory::host, view.data, view.memory, values.size() * sizeof(Scalar));
  return values;
}

/// Row i of the result is row order[i] of the matrix.
template <class Scalar>
io::Matrix<Scalar> permuted(const io::Matrix<Scalar>& a, const std::vector<int>& order) {
  std::vector<int> position(a.rows);
  io::Matrix<Scalar> result = a;
  for (int i = 0; i < a.rows; ++i) {
    position[order[i]] = i;
    result.offsets[i + 1] = result.offsets[i] + a.offsets[order[i] + 1] - a.offsets[order[i]];
  }
  std::vector<int> entries;
#pragma omp parallel for firstprivate(entries)
  for (int i = 0; i < a.rows; ++i) {
    entries.resize(result.offsets[i + 1] - result.offsets[i]);
    std::iota(entries.begin(), entries.end(), a.offsets[order[i]]);
    std::sort(entries.begin(), entries.end(),
              [&](int k, int l) { return position[a.columns[k]] < position[a.columns[l]]; });
    int at = result.offsets[i];
    for (const int k : entries) {
      result.columns[at] = position[a.columns[k]];
      result.values[at++] = a.values[k];
    }
  }
  return result;
}

/// The rows by colour, when each in turn takes the first colour that its neighbours lack.
template <class Scalar>
std::vector<int> greedyColorOrder(const io::Matrix<Scalar>& a) {
  std::vector<int> color(a.rows);
  std::vector<int> takenNear(a.rows + 1, -1);
  for (int i = 0; i < a.rows; ++i) {
    for (int k = a.offsets[i]; k < a.offsets[i + 1] && a.columns[k] < i; ++k) takenNear[color[a.columns[k]]] = i;
    while (takenNear[color[i]] == i) ++color[i];
  }
  std::vector<int> order(a.rows);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int i, int j) { return color[i] < color[j]; });
  return order;
}

/// How far the system's last x column is from what cuSPARSE's IC0 gives in the same order, relative to its largest
/// entry.
template <class Scalar>
double distanceFromCusparse(System<Scalar>& system, const std::vector<int>& order) {
  using T = core::KernelOf<Scalar>;
  const Executor& executor = system.executor;
  const int n = system.host.rows;
  const std::size_t last = static_cast<std::size_t>(n) * (manyColumns - 1);
  const auto b = download<Scalar>(executor, {system.b(1).data + last, n, 1, n, executor.memory()});
  const auto x = download<Scalar>(executor, {system.x(1).data + last, n, 1, n, executor.memory()});
  const io::Matrix<Scalar> matrix = permuted(system.host, order);
  const System<Scalar> other(executor, matrix, 0);
  const CusparseFactor<Scalar> peer(other);
  std::vector<T> values(n);
  for (int i = 0; i < n; ++i) values[i] = b[order[i]];
  core::Array<T> vector(executor, values);
  peer.numbers.engine->factor();
  peer.numbers.engine->solve({vector.data(), n}, {vector.data(), n});
  values = vector.toVector();
  double distance = 0;
  double largest = 0;
  for (int i = 0; i < n; ++i) {
    const double difference = std::abs(Scalar(values[i]) - x[order[i]]);
    distance = std::max(distance, std::isnan(difference) ? HUGE_VAL : difference);
    largest = std::max<double>(largest, std::abs(Scalar(values[i])));
  }
  return distance / largest;
}

template <class Scalar>
Json timeOurIc0(System<Scalar>& system, const std::string& ordering, const Settings& settings) {
  const Executor& executor = system.executor;
  std::optional<core::Factorization<Scalar>> ic0;
  Json row{{"engine", "Trigon_IC0"}, {"variant", ordering}};
  row["setup_ms"] = medianOfThree(settings, [&] {
    ic0.emplace("Trigon_IC0", core::Options{{"Device", settings.device}, {"Ordering", ordering}});
    return timeOnce(executor, [&] { ic0->factor(system.a()); });
  });
  row["refactor_ms"] = timeRepeated(executor, settings, [&] { ic0->factor(system.a()); });
  row["apply_ms"] = timeRepeated(executor, settings, [&] { ic0->solve(system.b(1), system.x(1)); });
  system.poison();
  row["apply8_ms"] =
      timeRepeated(executor, settings, [&] { ic0->solve(system.b(manyColumns), system.x(manyColumns)); });
  row["peak_bytes"] = ic0->statistics().peakBytes;
  row["difference"] = distanceFromCusparse(system, ic0->permutation());
  const bool rounded = singlePrecision<Scalar> || ic0->statistics().ordering != "natural";
  row["correct"] = row["difference"] <= (rounded ? 1e-3 : 1e-9);
  return row;
}

template <class Scalar>
Json timeCusparseIc0(System<Scalar>& system, const Settings& settings) {
  using T = core::KernelOf<Scalar>;
  const Executor& executor = system.executor;
  std::optional<CusparseFactor<Scalar>> peer;
  const auto apply = [&](int columns) {
    peer->numbers.engine->solve(
        {reinterpret_cast<const T*>(system.b(1).data), system.host.rows, columns, system.host.rows, executor.memory()},
        {reinterpret_cast<T*>(system.x(1).data), system.host.rows, columns, system.host.rows, executor.memory()});
  };
  Json row{{"engine", "cuSPARSE_IC0"}, {"variant", "natural"}};
  row["setup_ms"] = medianOfThree(settings, [&] {
    peer.emplace(system);
    return timeOnce(executor, [&] { peer->numbers.engine->factor(); });
  });
  row["refactor_ms"] = timeRepeated(executor, settings, [&] { peer->numbers.engine->factor(); });
  row["apply_ms"] = timeRepeated(executor, settings, [&] { apply(1); });
  system.poison();
  row["apply8_ms"] = timeRepeated(executor, settings, [&] { apply(manyColumns); });
  row["correct"] = distanceFromCusparse(system, peer->analysis.arrays->plan->permutation()) <=
                   (singlePrecision<Scalar> ? 1e-3 : 1e-9);
  return row;
}

/// Adds |b - Ax| / |b|, computed on the host in double, and the verdict.
template <class Scalar>
void checkResidual(System<Scalar>& system, double bound, Json& row, int column = 0) {
  using Wide = std::conditional_t<core::isComplex<Scalar>, std::complex<double>, double>;
  const io::Matrix<Scalar>& a = system.host;
  const auto b = download(system.executor, core::someColumns(system.b(column + 1), column, 1));
  const auto x = download(system.executor, core::someColumns(system.x(column + 1).readOnly(), column, 1));
  double residual = 0;
  double normB = 0;
#pragma omp parallel for reduction(+ : residual, normB)
  for (int i = 0; i < a.rows; ++i) {
    Wide sum = b[i];
    for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) sum -= Wide(a.values[k]) * Wide(x[a.columns[k]]);
    residual += std::norm(sum);
    normB += std::norm(b[i]);
  }
  row["residual"] = std::sqrt(residual / normB);
  row["correct"] = std::sqrt(residual / normB) <= bound;
}

struct CgVariant {
  const char* label;
  const char* preconditioner;
  bool withCoordinates;
  int columns;
};

template <class Scalar>
Json timeOurCg(System<Scalar>& system, const CgVariant& variant, const Settings& settings) {
  const Executor& executor = system.executor;
  const core::Array<double> points(executor, settings.coordinates.values);
  core::NearNullSpace<Scalar> nearNullSpace;
  if (variant.withCoordinates) {
    const int count = settings.coordinates.rows;
    nearNullSpace.coordinates = {points.data(), count, settings.coordinates.columns, count, executor.memory()};
  }
  Json row{{"engine", "Trigon_CG"}, {"variant", variant.label}};
  std::vector<double> setups;
  const int columns = variant.columns;
  row["total_ms"] = medianOfThree(settings, [&] {
    executor.fillBytes(system.x(1).data, 0, std::size_t{1} * system.host.rows * columns * sizeof(Scalar));
    core::ConjugateGradient<Scalar> cg(variant.preconditioner, {{"Device", settings.device}});
    setups.push_back(timeOnce(executor, [&] { cg.setMatrix(system.a(), nearNullSpace); }));
    const double solve = timeOnce(executor, [&] {
      row["iterations"] =
          cg.solve(system.b(columns), system.x(columns), {tolerance<Scalar>, mostIterations}).back().iterations;
    });
    row.update({{"coarse_rows", cg.statistics().coarseRows},
                {"shift", cg.statistics().shift},
                {"peak_bytes", cg.statistics().peakBytes}});
    return setups.back() + solve;
  });
  row["setup_ms"] = median(setups);
  checkResidual(system, 1.05 * tolerance<Scalar>, row, columns - 1);
  return row;
}

#ifdef TRIGON_HAVE_HYPRE
/// The fastest of its usual settings.
Json timeBoomerAmg(System<double>& system, const Settings& settings) {
  constexpr int mostCycles = 2000;
  BoomerAmg amg(system, settings.axes);
  Json best{{"engine", "BoomerAMG"}, {"correct", true}};
  for (const auto& [variant, choice] : {std::pair("Chebyshev", AmgSettings{true, false}),
                                        {"l1-Jacobi", {false, false}},
                                        {"Chebyshev, aggressive", {true, true}},
                                        {"l1-Jacobi, aggressive", {false, true}}}) {
    Json row{{"engine", "BoomerAMG"}, {"variant", variant}};
    std::vector<double> setups;
    const auto run = [&, choice = choice](int most) {
      setups.push_back(timeOnce(system.executor, [&] { amg.setUp(choice, tolerance<double>, most); }));
      const double solve = timeOnce(system.executor, [&] { row["iterations"] = amg.solve(); });
      amg.finish();
      return setups.back() + solve;
    };
    run(1);  // which warms its pool
    setups.clear();
    row["total_ms"] = medianOfThree(settings, [&] { return run(mostCycles); });
    row["setup_ms"] = median(setups);
    // It trusts its recurrence, as the library loops do.
    checkResidual(system, 100 * tolerance<double>, row);
    if (row["correct"] == true && (!best.contains("total_ms") || row["total_ms"] < best["total_ms"])) best = row;
    if (row["correct"] == false && !best.contains("total_ms")) best["cut_off_ms"] = row["total_ms"];
  }
  return best;
}
#endif

/// A loop that has taken longer than `limit`, the best so far, is cut off.
template <class Scalar>
Json timeLibraryCg(System<Scalar>& system, const std::string& variant, double& limit, const Settings& settings) {
  const Executor& executor = system.executor;
  LibraryCg<Scalar> loop(system);
  Json row{{"engine", "cuSPARSE_CG"}, {"variant", variant}};
  std::vector<double> setups;
  int iterations = 0;
  const bool jacobi = variant == "Jacobi";
  if (jacobi) loop.solveByGraph(1, 0);
  const double total = medianOfThree(settings, [&] {
    std::optional<CusparseFactor<Scalar>> peer;
    if (variant != "none" && !jacobi) peer.emplace(system);
    setups.push_back(peer ? timeOnce(executor, [&] { peer->numbers.engine->factor(); }) : 0);
    return setups.back() + timeOnce(executor, [&] {
             iterations = jacobi ? loop.solveByGraph(tolerance<Scalar>, mostIterations)
                                 : loop.solve(peer ? peer->numbers.engine.get() : nullptr, tolerance<Scalar>,
                                              mostIterations, limit);
           });
  });
  if (iterations < 0 || iterations >= mostIterations) {
    row.update({{"cut_off_ms", total}, {"correct", true}});
    return row;
  }
  row.update({{"iterations", iterations}, {"total_ms", total}, {"setup_ms", median(setups)}});
  // This loop trusts its recurrence, from which the true residual drifts.
  checkResidual(system, 100 * tolerance<Scalar>, row);
  limit = std::min(limit, total);
  return row;
}

}  // namespace

template <class Scalar>
Json timeIc0(const Executor& executor, const io::Matrix<Scalar>& matrix, const Settings& settings) {
  Json rows = Json::array();
  if (!haveCusparse(executor)) return rows;
  System<Scalar> system(executor, matrix, manyColumns);
  if (settings.wants("Trigon_IC0")) {
    for (const char* ordering : {"natural", "auto"}) rows.push_back(timeOurIc0(system, ordering, settings));
  }
  if (settings.wants("cuSPARSE_IC0")) rows.push_back(timeCusparseIc0(system, settings));
  return rows;
}

template <class Scalar>
Json timeCg(const Executor& executor, const io::Matrix<Scalar>& matrix, const Settings& settings) {
  Json rows = Json::array();
  System<Scalar> system(executor, matrix, manyColumns);
  for (const CgVariant& variant : {CgVariant{"default", "auto", true, 1},
                                   {"no coordinates", "auto", false, 1},
                                   {"8 columns", "auto", true, manyColumns},
                                   {"IC0", "Trigon_IC0", false, 1},
                                   {"TwoLevel", "Trigon_TwoLevel", true, 1}}) {
    const bool same = variant.label == std::string("no coordinates") && settings.coordinates.rows == 0;
    if (settings.wants("Trigon_CG") && !same) rows.push_back(timeOurCg(system, variant, settings));
  }
#ifdef TRIGON_HAVE_HYPRE
  if constexpr (std::is_same_v<Scalar, double>) {
    if (executor.onGpu() && settings.wants("BoomerAMG")) rows.push_back(timeBoomerAmg(system, settings));
  }
#endif
  if (haveCusparse(executor) && settings.wants("cuSPARSE_CG")) {
    const io::Matrix<Scalar> colored = permuted(matrix, greedyColorOrder(matrix));
    System<Scalar> coloredSystem(executor, colored, 1);
    double limit = 60e3;
    rows.push_back(timeLibraryCg(system, "Jacobi", limit, settings));
    rows.push_back(timeLibraryCg(coloredSystem, "colored", limit, settings));
    rows.push_back(timeLibraryCg(system, "none", limit, settings));
    rows.push_back(timeLibraryCg(system, "natural", limit, settings));
  }
  return rows;
}

#define INSTANTIATE(Scalar)                                                           \
  template Json timeIc0(const Executor&, const io::Matrix<Scalar>&, const Settings&); \
  template Json timeCg(const Executor&, const io::Matrix<Scalar>&, const Settings&);
TRIGON_FOR_PUBLIC_SCALARS(INSTANTIATE)

}  // namespace Trigon::benchmark
