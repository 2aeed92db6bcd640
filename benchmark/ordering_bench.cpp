// trigon-ordering-bench: the time of each phase of ordering and symbolic analysis, and the flops beside METIS and AMD.
#include <omp.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <string>
#include <vector>

#include "direct/ordering/coarsening.hpp"
#include "direct/ordering/library_orders.hpp"
#include "direct/ordering/nested_dissection.hpp"
#include "direct/ordering/row_graph.hpp"
#include "direct/symbolic/assembly_tree.hpp"
#include "direct/symbolic/front_cost.hpp"
#include "direct/symbolic/fronts.hpp"
#include "sparse/input_pattern.hpp"
#include "tools/gallery/gallery.hpp"
#include "tools/gallery/shapes.hpp"

namespace {

using namespace Trigon;        // NOLINT(google-build-using-namespace)
using namespace Trigon::core;  // NOLINT(google-build-using-namespace)

struct Settings {
  std::vector<std::string> matrices;
  std::vector<int> threads{omp_get_max_threads()};
  std::string device = "auto";
  std::string cache;
  int repeats = 5;
  bool shuffle = false;
  bool compare = false;
  bool phases = false;
};

io::Matrix<double> loadPattern(const std::string& name, const Settings& settings) {
  const std::string family = name.substr(0, name.find('-'));
  const auto& shapes = gallery::shapeNames();
  if (family != name && std::find(shapes.begin(), shapes.end(), family) != shapes.end()) {
    return gallery::shape(family, std::stoi(name.substr(family.size() + 1)));
  }
  if (!std::filesystem::exists(name)) return gallery::make(name, settings.cache);
  auto a = gallery::load<io::Complex>(name);
  return {a.rows, std::move(a.offsets), std::move(a.columns), std::vector<double>(a.values.size(), 1)};
}

AssemblyTree analyze(const Pattern& pattern, const std::string& method) {
  return buildAssemblyTree(pattern, resolveOptions("the benchmark", assemblyTreeOptions(), {{"Ordering", method}}));
}

template <class Work>
double medianMilliseconds(const Executor& executor, int repeats, const Work& work) {
  std::vector<double> times;
  for (int i = 0; i < repeats; ++i) {
    executor.synchronize();
    const double start = omp_get_wtime();
    work();
    executor.synchronize();
    times.push_back(1e3 * (omp_get_wtime() - start));
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

/// Each phase by itself. Dissection includes coarsening.
void printPhases(const Pattern& pattern, int repeats) {
  const auto time = [&](const auto& work) { return medianMilliseconds(*pattern.executor, repeats, work); };
  const RowGraph rows = rowGraph(pattern, true);
  const Graph graph = toHost(rows.graph);
  Buffer<int> order;
  std::printf(" (graph %.2f", time([&] { toHost(rowGraph(pattern, true).graph); }));
  std::printf(", coarsening %.2f", time([&] { coarsen(rows.graph); }));
  std::printf(", dissection %.2f", time([&] { order = nestedDissection(rows.graph, graph, false); }));
  std::printf(", elimination %.2f)", time([&] { eliminate(graph, order); }));
}

void printTree(const AssemblyTree& tree) {
  double stored = 0;
  int tallest = 0;
  std::vector<int> height(tree.fronts());
  for (int f = 0; f < tree.fronts(); ++f) {
    stored += tree.pivots(f) * ((tree.pivots(f) + 1.0) / 2 + tree.updateRows(f));
    height[f] += FrontCost::tileColumns(tree.pivots(f));
    tallest = std::max(tallest, height[f]);
    if (tree.parent[f] >= 0) height[tree.parent[f]] = std::max(height[tree.parent[f]], height[f]);
  }
  const auto entries = static_cast<double>(tree.factorEntries);
  std::printf(" %-17s %9.3e flops %9.3e entries, %.2f stored, %6d fronts, %4d steps", tree.ordering.c_str(),
              tree.factorFlops, entries, stored / entries, tree.fronts(), tallest);
}

void run(const Settings& settings) {
  const Executor executor(settings.device);
  double logOverMetis = 0;
  double logOverBetter = 0;
  for (const std::string& name : settings.matrices) {
    io::Matrix<double> a = loadPattern(name, settings);
    if (settings.shuffle) a = gallery::shuffled(a, 1);
    const Pattern pattern = readPattern(executor, a.pattern()).pattern;
    const AssemblyTree tree = analyze(pattern, "auto");
    std::printf("%-22s", std::filesystem::path(name).filename().c_str());
    printTree(tree);
    if (settings.compare) {
      const double overMetis = tree.factorFlops / analyze(pattern, "metis").factorFlops;
      const double overAmd = tree.factorFlops / analyze(pattern, "minimum degree").factorFlops;
      logOverMetis += std::log(overMetis);
      logOverBetter += std::log(std::max(overMetis, overAmd));
      std::printf(" | flops %.3f of METIS, %.3f of AMD", overMetis, overAmd);
    }
    for (std::size_t i = 0; i < settings.threads.size() && settings.repeats > 0; ++i) {
      omp_set_num_threads(settings.threads[i]);
      const double time = medianMilliseconds(executor, settings.repeats, [&] { analyze(pattern, "auto"); });
      std::printf(" | %d threads: %.2f ms", settings.threads[i], time);
      if (settings.phases) printPhases(pattern, settings.repeats);
    }
    omp_set_num_threads(settings.threads.front());
    std::printf("\n");
    std::fflush(stdout);
  }
  const auto count = static_cast<double>(settings.matrices.size());
  if (settings.compare) {
    std::printf("geometric mean: %.3f of METIS, %.3f of the better of METIS and AMD\n", std::exp(logOverMetis / count),
                std::exp(logOverBetter / count));
  }
}

}  // namespace

int main(int argc, char** argv) try {
  Settings settings;
  CLI::App app("Times Trigon's ordering and symbolic analysis, and compares its flops with those of METIS and AMD.");
  app.add_option("matrices", settings.matrices, "Gallery names, Matrix Market files, or shapes such as path-100000")
      ->required();
  app.add_option("--threads", settings.threads, "Numbers of host threads, separated by commas")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::PositiveNumber);
  app.add_option("--device", settings.device)->check(CLI::IsMember({"auto", "cuda", "host"}));
  app.add_option("--cache", settings.cache, "A folder in which to keep the gallery's meshes");
  app.add_option("--repeats", settings.repeats, "Timed runs, of which the median is shown");
  app.add_flag("--shuffle", settings.shuffle, "Put the rows in a random order first");
  app.add_flag("--compare", settings.compare, "Also order with METIS and AMD");
  app.add_flag("--phases", settings.phases, "Also time each phase by itself");
  CLI11_PARSE(app, argc, argv);
  run(settings);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "trigon-ordering-bench: %s\n", error.what());
  return 1;
}
