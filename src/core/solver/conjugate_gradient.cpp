#include "Trigon/core/conjugate_gradient.hpp"

#include <sstream>

#include "iterative/cg/fused_iteration.hpp"
#include "iterative/cg/general_iteration.hpp"
#include "iterative/cg/restarts.hpp"
#include "runtime/staging.hpp"
#include "solver/placed.hpp"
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
        statistics{preconditioner.name},
        analysis(
            factorization != nullptr ? deviceFor(*factorization, options) : std::get<std::string>(options.at("Device")),
            placement) {
    statistics.device = analysis.memory();
  }

  /// All that belongs to one pattern.
  struct Analysis {
    Analysis(const Executor& executor, const PatternView& pattern, Implementation& owner)
        : matrix(executor, pattern, owner.options), system(matrix) {
      owner.statistics = {owner.preconditioner.name, executor.memory(), {}, pattern.rows, pattern.entries};
      if (pattern.rows == 0 || owner.factorization == nullptr) return;
      if (owner.preconditioner.name == "Trigon_IC0") {
        auto ours = std::make_unique<Ic0Engine<T>>(matrix, owner.options, owner.statistics, executor.memory());
        if (executor.onGpu()) fusible = ours.get();
        engine = std::move(ours);
      } else {
        engine = makeEngine(*owner.factorization, matrix, owner.options, owner.statistics);
      }
    }

    HermitianMatrix<T> matrix;
    LinearSystem<T> system;
    std::unique_ptr<Engine<T>> engine;
    const Ic0Engine<T>* fusible = nullptr;  ///< the engine, if it is ours and on a GPU
    std::unique_ptr<Iteration<T>> iteration;
    bool fused = false;
    Array<T> b, x, residual;
  };

  /// Calls tie(LinearSystem) between loading the block and factoring it.
  template <class Tie>
  void setMatrix(const CsrView<Scalar>& block, const Tie& tie) {
    ready = false;
    if (!analysis || !tryLoad(block)) {
      analysis.emplace(block.pattern, *this);
      load(block);
    }
    Placed<Analysis>& a = analysis;
    const GpuScope scope(a.executor());
    tie(a->system);
    if (a->engine) a->engine->factor();
    const bool fuse = a->fusible != nullptr && !a->system.distributed();
    if (!a->iteration || a->fused != fuse) {
      a->iteration.reset();
      a->iteration = fuse ? makeFusedIteration(a->matrix, *a->fusible)
                          : makeGeneralIteration(a->system, a->engine.get(), preconditioner.name == "Jacobi");
      a->fused = fuse;
    }
    a->iteration->refresh();
    ready = true;
  }

  const SolverInfo& preconditioner;
  const SolverInfo* factorization;  ///< null for Jacobi and none
  const Options options;
  Statistics statistics;
  Placed<Analysis> analysis;
  bool ready = false;

 private:
  void load(const CsrView<Scalar>& block) {
    const GpuScope scope(analysis.executor());
    analysis->matrix.load(block.pattern, block.values);
  }

  /// Returns whether the block has the pattern that was analyzed.
  bool tryLoad(const CsrView<Scalar>& block) try {
    load(block);
    return true;
  } catch (const PatternChanged&) {
    return false;
  }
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
  implementation_->setMatrix(matrix, [](auto& system) { system.disconnect(); });
}

template <class Scalar>
void ConjugateGradient<Scalar>::setMatrix(const CsrView<Scalar>& block, const CsrView<Scalar>& coupling,
                                          Halo<Scalar> halo) {
  using T = KernelOf<Scalar>;
  Neighbours<T> neighbours{halo.ghosts, std::move(halo.sentRows), {}, std::move(halo.sum)};
  if (halo.exchange) {
    neighbours.exchange = [exchange = std::move(halo.exchange)](const T* sent, T* received) {
      exchange(reinterpret_cast<const Scalar*>(sent), reinterpret_cast<Scalar*>(received));
    };
  }
  implementation_->setMatrix(
      block, [&](auto& system) { system.connect(coupling.pattern, coupling.values, std::move(neighbours)); });
}

template <class Scalar>
std::vector<CgResult> ConjugateGradient<Scalar>::solve(DenseView<const Scalar> b, DenseView<Scalar> x,
                                                       const CgControl& control) {
  using T = KernelOf<Scalar>;
  Implementation& self = *implementation_;
  if (!self.ready) throw InvalidState("Trigon_CG cannot solve before it has accepted a matrix.");
  auto& analysis = self.analysis;
  const Executor& executor = analysis.executor();
  const GpuScope scope(executor);
  LinearSystem<T>& system = analysis->system;

  // Working on copies lets b and x overlap, and leaves x alone if anything throws.
  DenseView<T> given;
  DenseView<T> solution;
  T* residual = nullptr;
  system.together([&] {
    checkControl(control);
    checkVectors("The right-hand side", b, self.statistics.rows, b.columns);
    checkVectors("The solution", x, self.statistics.rows, b.columns);
    given = vectorsIn(executor, analysis->b, b.rows, b.columns);
    solution = vectorsIn(executor, analysis->x, x.rows, x.columns);
    residual = analysis->residual.reserve(executor, b.rows);
    copyColumns(executor, given, b);
    copyColumns(executor, solution, x);
  });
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
    results.push_back(solveColumn(system, *analysis->iteration, column, control));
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
  if (!self.ready) return "Trigon_CG, preconditioner " + facts.solver + ", not set up";
  const auto& analysis = self.analysis;
  std::ostringstream text;
  text.precision(3);
  text << "Trigon_CG on " << analysis.executor().name() << ", preconditioner " << facts.solver;
  if (analysis->fused) text << " (fused)";
  text << ", " << facts.rows << " rows";
  if (!facts.ordering.empty()) text << ", ordering " << facts.ordering;
  if (facts.shift > 0) text << ", diagonal shift " << facts.shift;
  return text.str();
}

#define INSTANTIATE(Scalar) template class ConjugateGradient<Scalar>;
TRIGON_FOR_PUBLIC_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
