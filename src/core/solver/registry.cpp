#include "solver/registry.hpp"

#include "Trigon/core/conjugate_gradient.hpp"
#include "direct/pivoting/pivoted_engine.hpp"
#include "direct/safeguards/safeguards.hpp"
#include "direct/spread/choice.hpp"
#include "iterative/cg/fused_iteration.hpp"
#include "iterative/cg/general_iteration.hpp"
#include "solver/placed.hpp"
#include "solver/single_factor.hpp"
#include "sparse/partition.hpp"
#include "vendor/cusolver_cholesky.hpp"
#include "vendor/cusparse_ic0.hpp"

namespace Trigon::core {
namespace {

using Kind = SolverInfo::Kind;

template <class Concrete>
std::unique_ptr<const Plan> makePlan(const Pattern& pattern, const Options& options, const Usage& usage,
                                     Statistics& statistics) {
  return std::make_unique<Concrete>(pattern, options, usage, statistics);
}

template <template <class> class Concrete, class T>
std::unique_ptr<Engine<T>> makeEngine(const Plan& plan, PreparedMatrix<T>& matrix, const Options& options,
                                      Statistics& statistics) {
  return std::make_unique<Concrete<T>>(dynamic_cast<const typename Concrete<T>::Analyzed&>(plan), matrix, options,
                                       statistics);
}

/// `iteration` is a generic lambda that fits Makers::iteration.
template <class MakeIteration>
Method withoutEngine(std::string name, const MakeIteration& iteration) {
  return {{std::move(name), Kind::preconditioner, {deviceOption(), triangleOption()}},
          nullptr,
          {{nullptr, iteration}, {nullptr, iteration}, {nullptr, iteration}, {nullptr, iteration}}};
}

template <template <class> class Concrete, class MakeIteration>
Method withEngine(std::string name, Kind kind, const std::vector<OptionSpec>& own, const MakeIteration& iteration,
                  const char* hostAlternative = nullptr) {
  Method method = withoutEngine(std::move(name), iteration);
  std::vector<OptionSpec>& options = method.info.options;
  options.insert(options.end(), own.begin(), own.end());
  if (kind == Kind::direct) {
    for (OptionSpec& spec : safeguardOptions()) options.push_back(std::move(spec));
  }
  if (hostAlternative != nullptr) options.front().description = "This solver runs only on a GPU, and host is an error.";
  method.info.kind = kind;
  method.hostAlternative = hostAlternative;
  method.plan = makePlan<typename Concrete<double>::Analyzed>;
#define SET_ENGINE(T) std::get<Makers<T>>(method.makers).engine = makeEngine<Concrete, T>;
  TRIGON_FOR_KERNEL_SCALARS(SET_ENGINE)
  return method;
}

template <class T>
std::unique_ptr<Engine<T>> makeMultifrontal(const Plan& plan, PreparedMatrix<T>& matrix, const Options& options,
                                            Statistics& statistics) {
  const auto make = matrix.form() == Form::definite ? makeEngine<Multifrontal, T> : makeEngine<PivotedEngine, T>;
  return make(plan, matrix, options, statistics);
}

Method multifrontal(std::string name, std::vector<Form> forms) {
  Method method = withEngine<Multifrontal>(std::move(name), Kind::direct, assemblyTreeOptions(), nullptr);
  method.forms = std::move(forms);
  for (OptionSpec& spec : spreadOptions()) method.info.options.push_back(std::move(spec));
  method.info.options.push_back(precisionOption());
  method.info.options.push_back(schurOption());
#define SET_MULTIFRONTAL(T) std::get<Makers<T>>(method.makers).engine = makeMultifrontal<T>;
  TRIGON_FOR_KERNEL_SCALARS(SET_MULTIFRONTAL)
  return method;
}

Method withCoarseLevel(Method method, CoarseUse use) {
  method.info.coarseLevel = true;
  method.coarse = use;
  return method;
}

const std::vector<Method>& methods() {
  const auto general = [](auto& system, auto* engine) { return makeGeneralIteration(system, engine, false); };
  const auto jacobi = [](auto& system, auto* engine) { return makeGeneralIteration(system, engine, true); };
  const auto fused = [](auto& system, auto* engine) { return makeIc0Iteration(system, engine); };
  static const std::vector<Method> all{
      multifrontal("Trigon_Direct", {Form::definite, Form::hermitian, Form::symmetric, Form::general}),
      multifrontal("Trigon_Cholesky", {Form::definite}),
      multifrontal("Trigon_LDL", {Form::hermitian, Form::symmetric}),
      multifrontal("Trigon_LU", {Form::general}),
      withEngine<Ic0Engine>("Trigon_IC0", Kind::preconditioner, ic0Options(), fused),
      withCoarseLevel(withEngine<Ic0Engine>("Trigon_TwoLevel", Kind::preconditioner, ic0Options(), fused),
                      CoarseUse::always),
      withCoarseLevel(withEngine<Ic0Engine>("auto", Kind::preconditioner, ic0Options(), fused), CoarseUse::whenItPays),
#ifdef TRIGON_HAS_CSRCHOL
      withEngine<CusolverCholesky>("cuSOLVER_Cholesky", Kind::direct, assemblyTreeOptions(), general,
                                   "Trigon_Cholesky"),
#endif
#ifdef TRIGON_HAS_CSRIC02
      withEngine<CusparseIc0>("cuSPARSE_IC0", Kind::preconditioner, shiftOptions(), general, "Trigon_IC0"),
#endif
      withoutEngine("Jacobi", jacobi),
      withoutEngine("none", general),
  };
  return all;
}

bool isFactorization(const Method& method) { return method.plan != nullptr && method.coarse != CoarseUse::whenItPays; }
bool isPreconditioner(const Method& method) { return method.info.kind == Kind::preconditioner; }

std::vector<SolverInfo> infosOf(bool (*fits)(const Method&)) {
  std::vector<SolverInfo> infos;
  for (const Method& method : methods()) {
    if (fits(method)) infos.push_back(method.info);
  }
  return infos;
}

const Method& require(std::string_view name, bool (*fits)(const Method&), std::string complaint) {
  complaint += " \"" + std::string(name) + "\". It has:";
  for (const Method& method : methods()) {
    if (!fits(method)) continue;
    if (equalIgnoringCase(method.info.name, name)) return method;
    complaint += " " + method.info.name;
  }
  throw InvalidArgument(complaint + ".");
}

}  // namespace

const std::vector<SolverInfo>& solvers() {
  static const std::vector<SolverInfo> all = infosOf(isFactorization);
  return all;
}

const std::vector<SolverInfo>& cgPreconditioners() {
  static const std::vector<SolverInfo> all = infosOf(isPreconditioner);
  return all;
}

const SolverInfo* findSolver(std::string_view name) {
  for (const SolverInfo& solver : solvers()) {
    if (equalIgnoringCase(solver.name, name)) return &solver;
  }
  return nullptr;
}

const Method& requireFactorization(std::string_view name) {
  return require(name, isFactorization, "Trigon has no solver");
}

const Method& requireCgPreconditioner(std::string_view name) {
  return require(name, isPreconditioner, "Trigon_CG has no preconditioner");
}

std::string Method::device(const Options& options) const {
  const auto& asked = std::get<std::string>(options.at("Device"));
  if (hostAlternative == nullptr) return asked;
  if (asked == "host" || gpuCount() == 0) {
    throw DeviceError(info.name + " runs only on a GPU, and " +
                      (asked == "host" ? "Device is \"host\"" : "there is none") + ". " + hostAlternative +
                      " also runs on the host.");
  }
  return "cuda";
}

}  // namespace Trigon::core
