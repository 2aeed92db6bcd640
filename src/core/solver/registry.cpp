#include "solver/registry.hpp"

#include <tuple>

#include "direct/cholesky.hpp"
#include "direct/symbolic/assembly_tree.hpp"
#include "iterative/ic0/ic0_engine.hpp"
#include "runtime/type_map.hpp"
#include "solver/placed.hpp"
#include "solver/safeguards.hpp"
#include "vendor/cusolver_cholesky.hpp"
#include "vendor/cusparse_ic0.hpp"

namespace Trigon::core {
namespace {

template <class T>
using Maker = std::unique_ptr<Engine<T>> (*)(const HermitianMatrix<T>&, const Options&, Statistics&);
using Makers = std::tuple<Maker<float>, Maker<double>, Maker<Complex<float>>, Maker<Complex<double>>>;

template <template <class> class Concrete, class T>
std::unique_ptr<Engine<T>> make(const HermitianMatrix<T>& matrix, const Options& options, Statistics& statistics) {
  return std::make_unique<Concrete<T>>(matrix, options, statistics);
}

struct Entry {
  SolverInfo info;
  Makers makers;
  const char* hostAlternative;  ///< for an engine that needs a GPU, the one to use without
};

template <template <class> class Concrete>
Entry entry(std::string name, SolverInfo::Kind kind, std::vector<OptionSpec> options,
            const char* hostAlternative = nullptr) {
  options.insert(options.begin(), {deviceOption(), triangleOption()});
  if (hostAlternative != nullptr) options.front().description = "This solver runs only on a GPU, and host is an error.";
  if (kind == SolverInfo::Kind::direct) options.push_back(refinementOption());
  return {
      {std::move(name), kind, std::move(options)},
      {make<Concrete, float>, make<Concrete, double>, make<Concrete, Complex<float>>, make<Concrete, Complex<double>>},
      hostAlternative};
}

const std::vector<Entry>& entries() {
  static const std::vector<Entry> all{
      entry<Cholesky>("Trigon_Cholesky", SolverInfo::Kind::direct, assemblyTreeOptions()),
      entry<Ic0Engine>("Trigon_IC0", SolverInfo::Kind::preconditioner, ic0Options()),
#ifdef TRIGON_HAS_CSRCHOL
      entry<CusolverCholesky>("cuSOLVER_Cholesky", SolverInfo::Kind::direct, assemblyTreeOptions(), "Trigon_Cholesky"),
#endif
#ifdef TRIGON_HAS_CSRIC02
      entry<CusparseIc0>("cuSPARSE_IC0", SolverInfo::Kind::preconditioner, shiftOptions(), "Trigon_IC0"),
#endif
  };
  return all;
}

const Entry& entryOf(const SolverInfo& solver) { return entries()[&solver - solvers().data()]; }

}  // namespace

const std::vector<SolverInfo>& solvers() {
  static const std::vector<SolverInfo> all = [] {
    std::vector<SolverInfo> result;
    for (const Entry& entry : entries()) result.push_back(entry.info);
    return result;
  }();
  return all;
}

const SolverInfo* findSolver(std::string_view name) {
  for (const SolverInfo& solver : solvers()) {
    if (equalIgnoringCase(solver.name, name)) return &solver;
  }
  return nullptr;
}

const SolverInfo& requireSolver(std::string_view name) {
  if (const SolverInfo* solver = findSolver(name)) return *solver;
  std::string text = "Trigon has no solver \"" + std::string(name) + "\". It has:";
  for (const SolverInfo& solver : solvers()) text += " " + solver.name;
  throw InvalidArgument(text + ".");
}

std::string deviceFor(const SolverInfo& solver, const Options& options) {
  const auto& device = std::get<std::string>(options.at("Device"));
  const char* alternative = entryOf(solver).hostAlternative;
  if (alternative != nullptr && (device == "host" || gpuCount() == 0)) {
    throw DeviceError(solver.name + " runs only on a GPU, and " +
                      (device == "host" ? "Device is \"host\"" : "there is none") + ". " + alternative +
                      " also runs on the host.");
  }
  return alternative != nullptr ? "cuda" : device;
}

template <class T>
std::unique_ptr<Engine<T>> makeEngine(const SolverInfo& solver, const HermitianMatrix<T>& matrix,
                                      const Options& options, Statistics& statistics) {
  auto engine = std::get<Maker<T>>(entryOf(solver).makers)(matrix, options, statistics);
  if (solver.kind != SolverInfo::Kind::direct) return engine;
  return std::make_unique<Safeguards<T>>(std::move(engine), matrix, options, statistics);
}

#define INSTANTIATE(T)                                                                                         \
  template std::unique_ptr<Engine<T>> makeEngine(const SolverInfo&, const HermitianMatrix<T>&, const Options&, \
                                                 Statistics&);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
