// trigon-bench: times every step of every engine beside its peers, checks each answer, and writes JSON.
#include <omp.h>

#include <CLI/CLI.hpp>
#include <fstream>
#include <future>
#include <iomanip>
#include <iostream>

#include "parts.hpp"
#include "runtime/cuda_check.hpp"

namespace Trigon::benchmark {
namespace {

const std::vector<std::string> suite{"lap2d-100", "elast-12", "tet-20",   "lap2d-1000", "tri-1000",
                                     "lap3d-64",  "tet-400",  "elast-40", "lap3d-100",  "elast-64"};
// Run first and not reported, so that loading kernels and starting threads are in nobody's times.
const std::vector<std::string> warmUps{"lap2d-150", "elast-14"};

template <class Scalar>
using Part = Json (*)(const core::Executor&, const io::Matrix<Scalar>&, const Settings&);

template <class Scalar>
std::map<std::string, Part<Scalar>> allParts() {
  std::map<std::string, Part<Scalar>> parts{
      {"direct", timeDirectSolvers<Scalar>}, {"ic0", timeIc0<Scalar>}, {"cg", timeCg<Scalar>}};
  if constexpr (std::is_same_v<Scalar, double>) {
    parts.insert({{"streamed", timeStreamed},
                  {"single", timeSingle},
                  {"schur", timeSchur},
                  {"inverse", timeInverse},
                  {"batch", timeBatch},
                  {"model", predictSpread}});
  }
  return parts;
}

Json describeMachine(const core::Executor& executor) {
  Json machine{{"device", "host"}, {"host_threads", omp_get_max_threads()}};
  if (executor.onGpu()) {
    cudaDeviceProp properties{};
    core::check(cudaGetDeviceProperties(&properties, executor.gpu()), "reading the GPU's properties");
    machine["device"] = properties.name;
    machine["cuda"] = std::to_string(CUDART_VERSION / 1000) + "." + std::to_string(CUDART_VERSION % 1000 / 10);
  }
  return machine;
}

void print(const Json& row) {
  for (const auto& [key, value] : row.items()) {
    if (value.is_string()) {
      std::cout << value.get<std::string>() << "  ";
    } else if (value.is_number()) {
      std::cout << key << '=' << std::setprecision(4) << value.get<double>() << ' ';
    } else if (value == false) {
      std::cout << "NOT " << key << ' ';
    }
  }
  std::cout << std::endl;
}

template <class Scalar>
void run(const core::Executor& executor, const std::string& scalar, const std::vector<std::string>& matrices,
         const std::vector<std::string>& parts, Settings settings, Json& results) {
  Settings briefly = settings;
  briefly.seconds = 0;
  briefly.members = 2;
  for (const std::string& name : warmUps) {
    briefly.coordinates = gallery::coordinates(name);
    briefly.axes = gallery::axes(name);
    for (const std::string& part : parts) allParts<Scalar>().at(part)(executor, gallery::make<Scalar>(name), briefly);
  }
  // Meshes take seconds each, so all are made at once, and before any timing.
  std::vector<std::future<io::Matrix<Scalar>>> loaded;
  std::vector<std::future<std::pair<io::Vectors<double>, std::vector<int>>>> points;
  loaded.reserve(matrices.size());
  points.reserve(matrices.size());
  for (const std::string& name : matrices) {
    loaded.push_back(std::async(std::launch::async, [&] { return gallery::load<Scalar>(name, settings.cache); }));
    points.push_back(
        std::async(std::launch::async, [&] { return std::pair(gallery::coordinates(name), gallery::axes(name)); }));
  }
  for (const auto& matrix : loaded) matrix.wait();
  for (const auto& each : points) each.wait();

  for (std::size_t m = 0; m < matrices.size(); ++m) {
    const io::Matrix<Scalar> matrix = loaded[m].get();
    std::tie(settings.coordinates, settings.axes) = points[m].get();
    for (const std::string& part : parts) {
      for (const Json& measured : allParts<Scalar>().at(part)(executor, matrix, settings)) {
        Json row{{"part", part}, {"matrix", gallery::shortName(matrices[m])}, {"scalar", scalar}};
        row.update(measured);
        print(row);
        row["rows"] = matrix.rows;
        row["entries"] = matrix.entries();
        results.push_back(row);
      }
    }
  }
}

int runBenchmark(int argc, char** argv) {
  const std::map<std::string, decltype(&run<double>)> runners{{"float", run<float>},
                                                              {"double", run<double>},
                                                              {"complex-float", run<std::complex<float>>},
                                                              {"complex-double", run<std::complex<double>>}};
  Settings settings;
  std::vector<std::string> matrices = suite;
  std::vector<std::string> scalars{"double"};
  std::vector<std::string> parts{"cg", "direct", "ic0"};
  std::string output;

  CLI::App app("Times Trigon's engines beside their peers, and checks every answer.", "trigon-bench");
  const auto addList = [&](const char* name, std::vector<std::string>& list, const char* description) {
    return app.add_option(name, list, description)->delimiter(',')->allow_extra_args(false);
  };
  app.add_option("matrices", matrices, "Matrix Market files, Nastran decks or gallery names (default: the suite)");
  addList("--parts", parts, "What to time (default: direct, ic0 and cg; the others are for double)")
      ->check(CLI::IsMember(allParts<double>()));
  addList("--engines", settings.engines,
          "Solver names, cuDSS, CHOLMOD, MUMPS, BoomerAMG or cuSPARSE_CG (default: all that can run)");
  addList("--scalars", scalars, "Scalar types (default: double)")->check(CLI::IsMember(runners));
  app.add_option("--device", settings.device, "Where to run")->check(CLI::IsMember({"auto", "cuda", "host"}));
  app.add_option("--seconds", settings.seconds, "How long to repeat each step")->capture_default_str();
  app.add_option("--device-memory", settings.deviceMemory, "The GB for a streamed factor")->capture_default_str();
  app.add_option("--members", settings.members, "The most in a batch")->capture_default_str();
  app.add_option("--cache", settings.cache, "A folder that keeps gallery matrices between runs");
  app.add_option("--json", output, "The file to write the results to");
  CLI11_PARSE(app, argc, argv);

  const core::Executor executor(settings.device);
  Json report{{"machine", describeMachine(executor)}, {"results", Json::array()}};
  print(report["machine"]);
  Json& results = report["results"];
  for (const std::string& scalar : scalars) runners.at(scalar)(executor, scalar, matrices, parts, settings, results);
  if (results.empty()) throw InvalidArgument("None of the engines asked for can run here.");
  if (!output.empty() && !(std::ofstream(output) << report.dump(1) << std::endl)) {
    throw InvalidArgument("Cannot write " + output + ".");
  }
  return std::all_of(results.begin(), results.end(), [](const Json& row) { return row.at("correct") == true; }) ? 0 : 1;
}

}  // namespace
}  // namespace Trigon::benchmark

int main(int argc, char** argv) {
  try {
    return Trigon::benchmark::runBenchmark(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "trigon-bench: " << error.what() << '\n';
    return 2;
  }
}
