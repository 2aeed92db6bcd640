#include "Trigon/core/factorization.hpp"

#include <cmath>
#include <iomanip>
#include <sstream>

#include "runtime/profiling.hpp"
#include "runtime/staging.hpp"
#include "solver/factorizer.hpp"
#include "solver/late_start.hpp"
#include "solver/queries.hpp"
#include "solver/scaled_solve.hpp"

namespace Trigon::core {

template <class Scalar>
class Factorization<Scalar>::Implementation {
 public:
  using T = KernelOf<Scalar>;

  struct State {
    State(const Executor& executor, const AnalyzedPattern& analysis, Statistics& statistics)
        : factorizer(executor, analysis, analysis.arrays->input, statistics), queries(executor, factorizer) {}

    Factorizer<T> factorizer;
    Queries<Scalar> queries;
    ScaledSolve<T> solve;
    Array<T> basis;
  };

  Implementation(const Choice& choice, Placement placement)
      : choice(choice), placement(placement), promised(promisedMemory(choice.device, placement)) {
    forget();
  }

  /// Lets go of the analysis, and frees the factor.
  void forget() {
    factored = false;
    state.reset();
    analysis.reset();
    lateStart = LateStart<Scalar>();
    statistics = {choice.method.info.name, promised};
  }

  void adopt(std::shared_ptr<const AnalyzedPattern> shared) try {
    analysis = std::move(shared);
    state.emplace(analysis->device(), analysis->beside(placement), *analysis, statistics);
    lateStart = LateStart<Scalar>(analysis->waitsForGpu);
  } catch (...) {
    forget();
    throw;
  }

  Placed<State>& requireAnalysis(const char* what) {
    if (!state) throw InvalidState(statistics.solver + " " + what + " before the analysis.");
    return *state;
  }

  Placed<State>& requireFactor(const char* what) {
    if (!factored) throw InvalidState(statistics.solver + " " + what + " before a factorization has succeeded.");
    return *state;
  }

  void factor(const Scalar* values, Memory memory, const PatternView* pattern,
              const NearNullSpace<Scalar>& nearNullSpace) {
    requireAnalysis("cannot refactor");
    if (memory == Memory::device) bookOnHost(HUGE_VAL);
    if (lateStart.movesFor(direct() ? secondsToFactor(statistics)
                                    : secondsToIterate(statistics.rows, statistics.entries)))
      moveToGpu();
    Placed<State>& placed = *state;
    const WorkScope scope(placed.executor());
    const FewThreads threads(lateStart.waiting());
    const ProfilerRange range("Trigon factor");
    factored = orderShown = false;
    placed->factorizer.factor(values, memory, pattern, asKernelView(nearNullSpace));
    if (direct()) lateStart.keep(values, statistics.entries);
    factored = true;
  }

  bool direct() const { return choice.method.info.kind == SolverInfo::Kind::direct; }

  void moveToGpu() {
    auto moved = std::make_shared<AnalyzedPattern>(choice, analysis->pattern(), placement, sizeof(Scalar));
    factored = false;
    state.reset();
    adopt(std::move(moved));
  }

  /// A preconditioner must not change under an iteration, so only a direct solver moves between solves.
  void beforeSolve(int columns) {
    if (!direct() || orderShown || !lateStart.movesFor(secondsToSolve(statistics, columns))) return;
    const std::vector<Scalar> values = lateStart.takeValues();
    moveToGpu();
    factor(values.data(), Memory::host, nullptr, {});
  }

  /// Calls ask(queries), unless the matrix has no rows.
  void query(const char* refusal, const std::function<void(Queries<Scalar>&)>& ask) {
    if (!direct()) throw InvalidState(statistics.solver + " " + refusal + ", since it is not a direct solver.");
    Placed<State>& placed = requireFactor(refusal);
    if (statistics.rows == 0) return;
    const WorkScope scope(placed.executor());
    const FewThreads threads(lateStart.waiting());
    ask(placed->queries);
  }

  using Step = std::function<void(Queries<Scalar>&, DenseView<const T>, DenseView<T>)>;
  void query(const char* refusal, DenseView<const Scalar> b, DenseView<Scalar> x, const Step& step) {
    query(refusal, [&](Queries<Scalar>& queries) {
      checkVectors("The right-hand side", b, statistics.rows, b.columns);
      checkVectors("The solution", x, statistics.rows, b.columns);
      if (b.columns > 0) step(queries, asKernelView(b), asKernelView(x));
    });
  }

  void solveHalf(DenseView<const Scalar> b, DenseView<Scalar> x, Half half) {
    orderShown = true;
    query("has no half solves", b, x,
          [half](Queries<Scalar>& queries, auto from, auto to) { queries.solveHalf(from, to, half); });
  }

  int schurRows() {
    const SchurParts<T>* parts = requireFactor("has no Schur complement")->factorizer.schur();
    if (parts == nullptr)
      throw InvalidState(statistics.solver + " has no Schur complement without the option \"" + schurRowsKey + "\".");
    return parts->rows();
  }

  const Choice choice;
  const Placement placement;
  const Memory promised;
  Statistics statistics;
  std::shared_ptr<const AnalyzedPattern> analysis;
  std::optional<Placed<State>> state;
  std::shared_ptr<void> valueBuffer;
  LateStart<Scalar> lateStart;
  bool factored = false;
  bool orderShown = false;  ///< the caller has results in the order of this factor, which a move would change
};

template <class Scalar>
Factorization<Scalar>::Factorization(std::string_view name, const Options& options, Placement placement)
    : implementation_(std::make_unique<Implementation>(Choice(requireFactorization(name), options), placement)) {}

template <class Scalar>
Factorization<Scalar>::Factorization(const Analysis& analysis, Placement placement)
    : implementation_(std::make_unique<Implementation>(analysis.shared_->choice, analysis.shared_->beside(placement))) {
  implementation_->adopt(analysis.shared_);
}

template <class Scalar>
Factorization<Scalar>::Factorization(Factorization&& other) noexcept = default;

template <class Scalar>
Factorization<Scalar>& Factorization<Scalar>::operator=(Factorization&& other) noexcept = default;

template <class Scalar>
Factorization<Scalar>::~Factorization() = default;

template <class Scalar>
void Factorization<Scalar>::analyze(const PatternView& pattern) {
  Implementation& self = *implementation_;
  self.forget();
  self.valueBuffer.reset();
  self.adopt(std::make_shared<AnalyzedPattern>(self.choice, pattern, self.placement, sizeof(Scalar)));
}

template <class Scalar>
void Factorization<Scalar>::factor(const CsrView<Scalar>& matrix, const NearNullSpace<Scalar>& nearNullSpace) {
  if (!analyzed()) analyze(matrix.pattern);
  implementation_->factor(matrix.values, matrix.pattern.memory, &matrix.pattern, nearNullSpace);
}

template <class Scalar>
void Factorization<Scalar>::refactor(const Scalar* values, Memory memory, const NearNullSpace<Scalar>& nearNullSpace) {
  implementation_->factor(values, memory, nullptr, nearNullSpace);
}

template <class Scalar>
void Factorization<Scalar>::connect(const CsrView<Scalar>& coupling, Halo<Scalar> halo) {
  auto& state = implementation_->requireFactor("cannot connect");
  const WorkScope scope(state.executor());
  implementation_->factored = false;
  state->factorizer.connect(coupling.pattern, coupling.values, asKernelHalo<KernelOf<Scalar>>(std::move(halo)));
  implementation_->factored = true;
}

template <class Scalar>
Scalar* Factorization<Scalar>::valueBuffer() {
  auto& state = implementation_->requireAnalysis("has no buffer for values");
  const WorkScope scope(state.executor());
  std::shared_ptr<void>& buffer = implementation_->valueBuffer;
  if (!buffer) buffer = state.executor().allocateForTransfers(statistics().entries * sizeof(Scalar));
  return static_cast<Scalar*>(buffer.get());
}

template <class Scalar>
bool Factorization<Scalar>::solve(DenseView<const Scalar> b, DenseView<Scalar> x, Mode mode, Scalar alpha, Scalar beta,
                                  const std::function<void()>& meanwhile) {
  using T = KernelOf<Scalar>;
  implementation_->requireFactor("cannot solve");
  checkVectors("The right-hand side", b, statistics().rows, b.columns);
  checkVectors("The solution", x, statistics().rows, b.columns);
  implementation_->beforeSolve(b.columns);
  auto& state = *implementation_->state;
  if (b.columns == 0 || (b.rows == 0 && !state->factorizer.collective())) {
    if (meanwhile) meanwhile();
    return true;
  }
  const WorkScope scope(state.executor());
  const FewThreads threads(implementation_->lateStart.waiting());
  const ProfilerRange range("Trigon solve");
  bool solved = true;
  const auto solveStaged = [&](DenseView<const T> from, DenseView<T> to) {
    solved = state->factorizer.solve(from, to, mode != Mode::plain);
    if (meanwhile) meanwhile();
  };
  const bool mayThrow = state->factorizer.checksSolves();
  state->solve(state.executor(), {std::ref(solveStaged), mayThrow}, asKernelView(b), asKernelView(x), mode, T(alpha),
               T(beta));
  return solved;
}

template <class Scalar>
void Factorization<Scalar>::nullSpace(DenseView<Scalar> basis) {
  auto& state = implementation_->requireFactor("has no null space");
  const int columns = state->factorizer.safeguards() ? statistics().rows - statistics().rank : 0;
  checkVectors("The basis", basis, statistics().rows, columns);
  if (columns == 0) return;
  const WorkScope scope(state.executor());
  const auto staged = stageVectors(state.executor(), asKernelView(basis), state->basis, false);
  state->factorizer.safeguards()->nullSpace(staged);
  unstageVectors(state.executor(), asKernelView(basis), staged);
}

template <class Scalar>
LogDeterminant Factorization<Scalar>::logDeterminant() {
  LogDeterminant result;
  implementation_->query("has no determinant", [&](Queries<Scalar>& queries) { result = queries.logDeterminant(); });
  return result;
}

template <class Scalar>
void Factorization<Scalar>::forwardSolve(DenseView<const Scalar> b, DenseView<Scalar> x) {
  implementation_->solveHalf(b, x, Half::forward);
}

template <class Scalar>
void Factorization<Scalar>::backwardSolve(DenseView<const Scalar> b, DenseView<Scalar> x) {
  implementation_->solveHalf(b, x, Half::backward);
}

template <class Scalar>
SparseFactors<Scalar> Factorization<Scalar>::sparseFactors() {
  SparseFactors<Scalar> result;
  implementation_->orderShown = true;
  implementation_->query("has no sparse factors", [&](Queries<Scalar>& queries) { result = queries.sparseFactors(); });
  return result;
}

template <class Scalar>
void Factorization<Scalar>::inverseDiagonal(DenseView<Scalar> diagonal) {
  implementation_->query("has no inverse", [&](Queries<Scalar>& queries) {
    checkVectors("The diagonal", diagonal, statistics().rows, 1);
    queries.inverseDiagonal(asKernelView(diagonal));
  });
}

template <class Scalar>
void Factorization<Scalar>::inverseEntries(Scalar* values, Memory memory) {
  implementation_->query("has no inverse", [&](Queries<Scalar>& queries) {
    if (values == nullptr) throw InvalidArgument("The room for the inverse's entries is null.");
    queries.inverseEntries(values, memory);
  });
}

template <class Scalar>
void Factorization<Scalar>::schurComplement(DenseView<Scalar> complement) {
  const int rows = implementation_->schurRows();
  checkVectors("The complement", complement, rows, rows);
  implementation_->query("has no Schur complement",
                         [&](Queries<Scalar>& queries) { queries.schurComplement(asKernelView(complement)); });
}

template <class Scalar>
void Factorization<Scalar>::condense(DenseView<const Scalar> b, DenseView<Scalar> x) {
  implementation_->schurRows();
  implementation_->query("cannot condense", b, x, &Queries<Scalar>::condense);
}

template <class Scalar>
void Factorization<Scalar>::expand(DenseView<const Scalar> b, DenseView<Scalar> x) {
  implementation_->schurRows();
  implementation_->query("cannot expand", b, x, &Queries<Scalar>::expand);
}

template <class Scalar>
void Factorization<Scalar>::synchronize() const {
  if (!analyzed()) return;
  const Executor& executor = implementation_->state->executor();
  const WorkScope scope(executor);
  executor.synchronize();
}

template <class Scalar>
bool Factorization<Scalar>::analyzed() const {
  return implementation_->state.has_value();
}

template <class Scalar>
Analysis Factorization<Scalar>::analysis() const {
  implementation_->requireAnalysis("has nothing to share");
  return Analysis(implementation_->analysis);
}

template <class Scalar>
bool Factorization<Scalar>::factored() const {
  return implementation_->factored;
}

template <class Scalar>
const Statistics& Factorization<Scalar>::statistics() const {
  return implementation_->statistics;
}

template <class Scalar>
std::vector<int> Factorization<Scalar>::permutation() const {
  auto& state = implementation_->requireAnalysis("has no permutation");
  const WorkScope scope(state.executor());
  const std::vector<int> own = state->factorizer.ownPermutation();
  return own.empty() ? analysis().permutation() : own;
}

template <class Scalar>
std::string Factorization<Scalar>::describe() const {
  const Statistics& facts = statistics();
  if (!analyzed()) return facts.solver + ", not analyzed";
  std::ostringstream text;
  text << facts.solver;
  if (!facts.method.empty() && facts.solver.find(facts.method) == std::string::npos)
    text << " (" << facts.method << ")";
  text << " on " << implementation_->state->executor().name() << ", " << facts.rows << " rows, " << facts.factorEntries
       << " factor entries";
  if (!facts.ordering.empty()) text << ", ordering " << facts.ordering;
  text.precision(3);
  if (facts.peakBytes > 0) text << ", peak memory " << static_cast<double>(facts.peakBytes) / 1e6 << " MB";
  if (facts.ranks > 1) text << ", spread over " << facts.ranks << " ranks";
  if (facts.streamedBytes > 0)
    text << ", " << static_cast<double>(facts.streamedBytes) / 1e6 << " MB streamed to host memory";
  if (facts.singleFactor) text << ", factor in single precision";
  if (facts.shift > 0) text << ", diagonal shift " << facts.shift;
  if (facts.coarseRows > 0) text << ", " << facts.coarseRows << " coarse rows";
  if (facts.refinementSteps > 0) text << ", refinement steps " << facts.refinementSteps;
  if (facts.conditionEstimate > 0) text << ", condition about " << std::setprecision(2) << facts.conditionEstimate;
  if (facts.conditionEstimate > 0 && facts.rank < facts.rows) text << ", rank " << facts.rank;
  if (const auto& inertia = facts.inertia; inertia && (inertia->negative > 0 || !inertia->certain))
    text << ", " << (inertia->certain ? "" : "about ") << inertia->negative << " negative eigenvalues";
  return text.str();
}

#define INSTANTIATE(Scalar) template class Factorization<Scalar>;
TRIGON_FOR_PUBLIC_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
