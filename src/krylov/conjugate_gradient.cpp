#include "Trigon/core/conjugate_gradient.hpp"

#include <optional>
#include <sstream>

#include "device/staging.hpp"
#include "krylov/fused_iteration.hpp"
#include "krylov/general_iteration.hpp"
#include "krylov/restarts.hpp"
#include "solver/registry.hpp"

namespace Trigon::core {
namespace {

const SolverInfo& requirePreconditioner(std::string_view name) {
  std::string text = "Trigon_CG has no preconditioner \"" + std::string(name) + "\". It has:";
  for (const SolverInfo& info : cgPreconditioners()) {
    if (equalIgnoringCase(info.name, name)) return info;
    text += " " + info.name;
  }
  throw InvalidArgument(text + ".");
}

void checkControl(const CgControl& control) {
  if (!(control.tolerance >= 0)) throw InvalidArgument("The tolerance must be a number that is not negative.");
  if (control.maxIterations < 0) throw InvalidArgument("The iteration limit must not be negative.");
}

}  // namespace

const char* toString(CgStatus status) {
  switch (status) {
    case CgStatus::converged: return "converged";
    case CgStatus::iterationLimit: return "reached the iteration limit";
    case CgStatus::stagnated: return "stagnated";
    case CgStatus::indefinite: return "met an indefinite operator";
  }
  return "";
}

const std::vector<SolverInfo>& cgPreconditioners() {
  static const std::vector<SolverInfo> all = [] {
    std::vector<SolverInfo> result;
    for (const SolverInfo& info : solvers()) {
      if (info.kind == SolverInfo::Kind::preconditioner) result.push_back(info);
    }
    for (const char* name : {"Jacobi", "none"})
      result.push_back({name, SolverInfo::Kind::preconditioner, {deviceOption(), triangleOption()}});
    return result;
  }();
  return all;
}

template <class Scalar>
class ConjugateGradient<Scalar>::Implementation {
 public:
  using T = KernelOf<Scalar>;

  Implementation(std::string_view name, const Options& given, Placement placement)
      : preconditioner(requirePreconditioner(name)),
        factorization(findSolver(name)),
        options(resolveOptions(preconditioner.name, preconditioner.options, given)),
        executor(
            factorization != nullptr ? deviceFor(*factorization, options) : std::get<std::string>(options.at("Device")),
            placement),
        statistics{preconditioner.name, executor.memory()} {}
  Implementation(const Implementation&) = delete;
  Implementation& operator=(const Implementation&) = delete;
  ~Implementation() {
    executor.detach();
    const GpuScope scope(executor);
    analysis.reset();
  }

  /// All that belongs to one pattern.
  struct Analysis {
    Analysis(const Executor& executor, const PatternView& pattern, const Options& options)
        : matrix(executor, pattern, options), system(matrix) {}

    HermitianMatrix<T> matrix;
    LinearSystem<T> system;
    std::unique_ptr<Engine<T>> engine;
    const Ic0Engine<T>* fusible = nullptr;  ///< the engine, if it is ours and on a GPU
    std::unique_ptr<Iteration<T>> iteration;
    bool fused = false;
  };

  void analyze(const PatternView& pattern) {
    analysis.reset();
    statistics = {preconditioner.name, executor.memory()};
    auto fresh = std::make_unique<Analysis>(executor, pattern, options);
    statistics.rows = pattern.rows;
    statistics.entries = pattern.entries;
    if (pattern.rows > 0 && preconditioner.name == "Trigon_IC0") {
      auto engine = std::make_unique<Ic0Engine<T>>(fresh->matrix, options, statistics, executor.memory());
      if (executor.onGpu()) fresh->fusible = engine.get();
      fresh->engine = std::move(engine);
    } else if (pattern.rows > 0 && factorization != nullptr) {
      fresh->engine = makeEngine(*factorization, fresh->matrix, options, statistics);
    }
    analysis = std::move(fresh);
  }

  void load(const CsrView<Scalar>& block) {
    ready = false;
    try {
      if (analysis) return analysis->matrix.load(block.pattern, block.values);
    } catch (const PatternChanged&) {
      analysis.reset();
    }
    analyze(block.pattern);
    analysis->matrix.load(block.pattern, block.values);
  }

  void factor() {
    Analysis& a = *analysis;
    if (a.engine) a.engine->factor();
    const bool fuse = a.fusible != nullptr && !a.system.distributed();
    if (!a.iteration || a.fused != fuse) {
      a.iteration.reset();
      a.iteration = fuse ? makeFusedIteration(a.matrix, *a.fusible)
                         : makeGeneralIteration(a.system, a.engine.get(), preconditioner.name == "Jacobi");
      a.fused = fuse;
    }
    a.iteration->refresh();
    ready = true;
  }

  const SolverInfo& preconditioner;
  const SolverInfo* factorization;  ///< null for Jacobi and none
  const Options options;
  Executor executor;
  Statistics statistics;
  std::unique_ptr<Analysis> analysis;
  Array<T> b, x, residual;
  bool ready = false;
};

template <class Scalar>
ConjugateGradient<Scalar>::ConjugateGradient(std::string_view preconditioner, const Options& options,
                                             Placement placement)
    : implementation_(std::make_unique<Implementation>(preconditioner, options, placement)) {}

template <class Scalar>
ConjugateGradient<Scalar>::ConjugateGradient(ConjugateGradient&& other) noexcept = default;

template <class Scalar>
ConjugateGradient<Scalar>& ConjugateGradient<Scalar>::operator=(ConjugateGradient&& other) noexcept = default;

template <class Scalar>
ConjugateGradient<Scalar>::~ConjugateGradient() = default;

template <class Scalar>
void ConjugateGradient<Scalar>::setMatrix(const CsrView<Scalar>& matrix) {
  Implementation& self = *implementation_;
  const GpuScope scope(self.executor);
  self.load(matrix);
  self.analysis->system.disconnect();
  self.factor();
}

template <class Scalar>
void ConjugateGradient<Scalar>::setMatrix(const CsrView<Scalar>& block, const CsrView<Scalar>& coupling,
                                          Halo<Scalar> halo) {
  using T = KernelOf<Scalar>;
  Implementation& self = *implementation_;
  const GpuScope scope(self.executor);

  self.load(block);
  Neighbours<T> neighbours{halo.ghosts, std::move(halo.sentRows), {}, std::move(halo.sum)};
  if (halo.exchange) {
    neighbours.exchange = [exchange = std::move(halo.exchange)](const T* sent, T* received) {
      exchange(reinterpret_cast<const Scalar*>(sent), reinterpret_cast<Scalar*>(received));
    };
  }
  self.analysis->system.connect(coupling.pattern, coupling.values, std::move(neighbours));
  self.factor();
}

template <class Scalar>
std::vector<CgResult> ConjugateGradient<Scalar>::solve(DenseView<const Scalar> b, DenseView<Scalar> x,
                                                       const CgControl& control) {
  using T = KernelOf<Scalar>;
  Implementation& self = *implementation_;
  if (!self.ready) throw InvalidState("Trigon_CG cannot solve before it has accepted a matrix.");
  checkControl(control);
  checkVectors("The right-hand side", b, self.statistics.rows, b.columns);
  checkVectors("The solution", x, self.statistics.rows, b.columns);
  const Executor& executor = self.executor;
  const GpuScope scope(executor);
  LinearSystem<T>& system = self.analysis->system;

  // Working on copies lets b and x overlap, and leaves x alone if anything throws.
  const DenseView<T> given = vectorsIn(executor, self.b, b.rows, b.columns);
  const DenseView<T> solution = vectorsIn(executor, self.x, x.rows, x.columns);
  T* residual = self.residual.reserve(executor, b.rows);
  copyColumns(executor, given, b);
  copyColumns(executor, solution, x);
  if (!std::isfinite(system.norm(given.readOnly()))) {
    Failure{Failure::Kind::notFinite, "The right-hand side is not finite."}.raise();
  }
  const double guessNorm = system.norm(solution.readOnly());
  if (!std::isfinite(guessNorm)) Failure{Failure::Kind::notFinite, "The initial guess is not finite."}.raise();

  std::vector<CgResult> results;
  results.reserve(b.columns);
  for (int c = 0; c < b.columns; ++c) {
    const CgColumn<T> column{c, given.data + c * given.stride, solution.data + c * solution.stride, residual,
                             guessNorm == 0};
    results.push_back(solveColumn(system, *self.analysis->iteration, column, control));
  }
  copyColumns(executor, x, solution);
  executor.synchronize();
  return results;
}

template <class Scalar>
const Statistics& ConjugateGradient<Scalar>::statistics() const {
  return implementation_->statistics;
}

template <class Scalar>
std::string ConjugateGradient<Scalar>::describe() const {
  const Implementation& self = *implementation_;
  const Statistics& facts = self.statistics;
  std::ostringstream text;
  text.precision(3);
  text << "Trigon_CG on " << (self.executor.onGpu() ? "cuda:" + std::to_string(self.executor.gpu()) : "host")
       << ", preconditioner " << facts.solver;
  if (!self.ready) return text.str();
  if (self.analysis->fused) text << " (fused)";
  text << ", " << facts.rows << " rows";
  if (!facts.ordering.empty()) text << ", ordering " << facts.ordering;
  if (facts.shift > 0) text << ", diagonal shift " << facts.shift;
  return text.str();
}

#define INSTANTIATE(Scalar) template class ConjugateGradient<Scalar>;
TRIGON_FOR_PUBLIC_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
