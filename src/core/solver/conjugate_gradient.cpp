#include "Trigon/core/conjugate_gradient.hpp"

#include <sstream>

#include "iterative/cg/restarts.hpp"
#include "runtime/staging.hpp"
#include "solver/analyzed_pattern.hpp"
#include "solver/late_start.hpp"

namespace Trigon::core {
namespace {

void checkControl(const CgControl& control) {
  if (!(control.tolerance >= 0)) throw InvalidArgument("The tolerance must be a number that is not negative.");
  if (control.maxIterations < 0) throw InvalidArgument("The iteration limit must not be negative.");
  if (control.progressInterval < 1) throw InvalidArgument("The interval of progress must be positive.");
}

}  // namespace

const char* toString(CgStatus status) {
  switch (status) {
    case CgStatus::converged: return "converged";
    case CgStatus::iterationLimit: return "reached the iteration limit";
    case CgStatus::stagnated: return "stagnated";
    case CgStatus::indefinite: return "met an indefinite operator";
    case CgStatus::singular: return "found that the matrix may be singular, with no solution for this right-hand side";
  }
  return "";
}

template <class Scalar>
class ConjugateGradient<Scalar>::Implementation {
 public:
  using T = KernelOf<Scalar>;

  Implementation(std::string_view name, const Options& given, Placement placement)
      : choice(requireCgPreconditioner(name), given),
        placement(placement),
        statistics{choice.method.info.name, promisedMemory(choice.device, placement)} {}

  struct State {
    State(const Executor& executor, const AnalyzedPattern& analysis, Statistics& statistics)
        : given(executor, analysis.arrays->input, analysis.choice.options),
          numbers(given, analysis, {}, statistics),
          system(numbers.matrix),
          escalation(system, analysis.choice.method.coarse, statistics) {}

    Matrix<T> given;
    Numbers<T> numbers;
    LinearSystem<T> system;
    Escalation<T> escalation;
    std::unique_ptr<Iteration<T>> iteration;
    Array<T> b, x, residual;
  };

  /// Calls tie(LinearSystem) between loading the block and factoring it.
  template <class Tie>
  void setMatrix(const CsrView<Scalar>& block, const NearNullSpace<Scalar>& nearNullSpace, const Tie& tie) {
    ready = false;
    // A later move would lose the near null space.
    const bool hinted = nearNullSpace.vectors.rows > 0 || nearNullSpace.coordinates.rows > 0;
    if (hinted || block.pattern.memory == Memory::device) bookOnHost(HUGE_VAL);
    if (lateStart.movesFor(0)) state.reset();
    if (!state || analysis->part != block.pattern.part || !tryLoad(block)) {
      state.reset();
      analysis.reset();
      analysis = std::make_shared<AnalyzedPattern>(choice, block.pattern, placement, sizeof(Scalar), true);
      state.emplace(analysis->device(), analysis->beside(placement), *analysis, statistics);
      lateStart = LateStart<Scalar>(analysis->waitsForGpu);
      load(block, nullptr);
    }
    Placed<State>& s = *state;
    const WorkScope scope(s.executor());
    s->numbers.matrix.update();
    tie(s->system);
    s->escalation.renew(asKernelView(nearNullSpace));
    if (s->numbers.engine) s->numbers.engine->factor();
    if (!s->iteration)
      s->iteration = std::get<Makers<T>>(choice.method.makers).iteration(s->system, s->numbers.engine.get());
    s->iteration->refresh();
    if (!s->system.distributed()) s->escalation.prepare();
    lateStart.keep(block.values, block.pattern.entries);
    ready = true;
  }

  void beforeSolve(int columns) {
    if (!lateStart.movesFor(columns * secondsToIterate(statistics.rows, statistics.entries))) return;
    const std::vector<Scalar> values = lateStart.takeValues();
    const std::shared_ptr<const AnalyzedPattern> old = analysis;
    state.reset();
    setMatrix({old->pattern(), values.data()}, {}, [](auto& /*system*/) {});
  }

  const Choice choice;
  const Placement placement;
  Statistics statistics;
  std::shared_ptr<const AnalyzedPattern> analysis;
  std::optional<Placed<State>> state;
  LateStart<Scalar> lateStart;
  bool ready = false;

 private:
  void load(const CsrView<Scalar>& block, const PatternView* toCompare) {
    const WorkScope scope(state->executor());
    (*state)->given.load(block.values, block.pattern.memory, toCompare);
  }

  /// Returns whether the block has the pattern that was analyzed.
  bool tryLoad(const CsrView<Scalar>& block) try {
    load(block, &block.pattern);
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
void ConjugateGradient<Scalar>::setMatrix(const CsrView<Scalar>& matrix, const NearNullSpace<Scalar>& nearNullSpace) {
  CsrView<Scalar> whole = matrix;
  whole.pattern.part = false;
  implementation_->setMatrix(whole, nearNullSpace, [](auto& /*system*/) {});
}

template <class Scalar>
void ConjugateGradient<Scalar>::setMatrix(const CsrView<Scalar>& block, const CsrView<Scalar>& coupling,
                                          Halo<Scalar> halo, const NearNullSpace<Scalar>& nearNullSpace) {
  CsrView<Scalar> part = block;
  part.pattern.part = true;
  implementation_->setMatrix(part, nearNullSpace, [&](auto& system) {
    system.ties().connect(coupling.pattern, coupling.values, asKernelHalo<KernelOf<Scalar>>(std::move(halo)));
  });
}

template <class Scalar>
std::vector<CgResult> ConjugateGradient<Scalar>::solve(DenseView<const Scalar> b, DenseView<Scalar> x,
                                                       const CgControl& control) {
  using T = KernelOf<Scalar>;
  Implementation& self = *implementation_;
  if (!self.ready) throw InvalidState("Trigon_CG cannot solve before it has accepted a matrix.");
  self.beforeSolve(std::max(b.columns, 0));
  auto& state = *self.state;
  const Executor& executor = state.executor();
  const WorkScope scope(executor);
  LinearSystem<T>& system = state->system;

  // Working on copies lets b and x overlap, and leaves x alone if anything throws.
  DenseView<T> given;
  DenseView<T> solution;
  T* residual = nullptr;
  const int width = state->iteration->mostColumns();
  system.ties().together([&] {
    checkControl(control);
    checkVectors("The right-hand side", b, self.statistics.rows, b.columns);
    checkVectors("The solution", x, self.statistics.rows, b.columns);
    given = vectorsIn(executor, state->b, b.rows, b.columns);
    solution = vectorsIn(executor, state->x, x.rows, x.columns);
    residual = state->residual.reserve(executor, std::size_t{1} * b.rows * std::min(width, b.columns));
    copyColumns(executor, given, b);
    copyColumns(executor, solution, x);
  });
  if (!std::isfinite(system.norm(given.readOnly()))) {
    Failure{Failure::Kind::notFinite, "The right-hand side is not finite."}.raise();
  }
  const double guessNorm = system.norm(solution.readOnly());
  if (!std::isfinite(guessNorm)) Failure{Failure::Kind::notFinite, "The initial guess is not finite."}.raise();

  state->escalation.prepare();
  std::vector<CgResult> results;
  for (int first = 0; first < b.columns; first += width) {
    const int end = std::min(first + width, b.columns);
    std::vector<CgColumn<T>> columns;
    for (int c = first; c < end; ++c) {
      columns.push_back({c, given.data + c * given.stride, solution.data + c * solution.stride,
                         residual + (c - first) * given.stride, guessNorm == 0});
    }
    const auto part = solveColumns(system, *state->iteration, state->escalation, columns, b.columns - end, control);
    results.insert(results.end(), part.begin(), part.end());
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
  const auto& state = *self.state;
  std::ostringstream text;
  text.precision(3);
  text << "Trigon_CG on " << state.executor().name() << ", preconditioner " << facts.solver;
  if (state->iteration->fused()) text << " (fused)";
  text << ", " << facts.rows << " rows";
  if (!facts.ordering.empty()) text << ", ordering " << facts.ordering;
  if (facts.shift > 0) text << ", diagonal shift " << facts.shift;
  if (facts.coarseRows > 0) text << ", " << facts.coarseRows << " coarse rows";
  return text.str();
}

#define INSTANTIATE(Scalar) template class ConjugateGradient<Scalar>;
TRIGON_FOR_PUBLIC_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
