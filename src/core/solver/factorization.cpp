#include "Trigon/core/factorization.hpp"

#include <sstream>

#include "runtime/memory.hpp"
#include "runtime/profiling.hpp"
#include "runtime/staging.hpp"
#include "solver/placed.hpp"
#include "solver/registry.hpp"
#include "solver/scaled_solve.hpp"

namespace Trigon::core {

template <class Scalar>
class Factorization<Scalar>::Implementation {
 public:
  using T = KernelOf<Scalar>;

  Implementation(std::string_view name, const Options& given, Placement placement)
      : solver(requireSolver(name)),
        options(resolveOptions(solver.name, solver.options, given)),
        analysis(deviceFor(solver, options), placement) {
    forget();
  }

  /// All that belongs to one pattern.
  struct Analysis {
    Analysis(const Executor& executor, const PatternView& pattern, Implementation& owner)
        : matrix(executor, pattern, owner.options) {
      owner.statistics = {owner.solver.name, executor.memory(), {}, pattern.rows, pattern.entries};
      if (pattern.rows > 0) engine = makeEngine(owner.solver, matrix, owner.options, owner.statistics);
    }

    HermitianMatrix<T> matrix;
    std::unique_ptr<Engine<T>> engine;  ///< null if the matrix has no rows
    ScaledSolve<T> solve;
    std::shared_ptr<void> valueBuffer;
  };

  /// Frees the analysis and the factor.
  void forget() {
    factored = false;
    analysis.reset();
    statistics = {solver.name, analysis.memory()};
  }

  Placed<Analysis>& requireAnalysis(const char* what) {
    if (!analysis) throw InvalidState(solver.name + " " + what + " before the analysis.");
    return analysis;
  }

  /// The arguments are those of HermitianMatrix::load.
  template <class... Arguments>
  void factor(const Arguments&... arguments) {
    Placed<Analysis>& placed = requireAnalysis("cannot refactor");
    const GpuScope scope(placed.executor());
    const ProfilerRange range("Trigon factor");
    factored = false;
    placed->matrix.load(arguments...);
    if (placed->engine) placed->engine->factor();
    factored = true;
  }

  const SolverInfo& solver;
  const Options options;
  Statistics statistics;
  Placed<Analysis> analysis;
  bool factored = false;
};

template <class Scalar>
Factorization<Scalar>::Factorization(std::string_view name, const Options& options, Placement placement)
    : implementation_(std::make_unique<Implementation>(name, options, placement)) {}

template <class Scalar>
Factorization<Scalar>::Factorization(Factorization&& other) noexcept = default;

template <class Scalar>
Factorization<Scalar>& Factorization<Scalar>::operator=(Factorization&& other) noexcept = default;

template <class Scalar>
Factorization<Scalar>::~Factorization() = default;

template <class Scalar>
void Factorization<Scalar>::analyze(const PatternView& pattern) {
  Implementation& self = *implementation_;
  const ProfilerRange range("Trigon analyze");
  self.forget();
  try {
    self.analysis.emplace(pattern, self);
  } catch (...) {
    self.forget();
    throw;
  }
}

template <class Scalar>
void Factorization<Scalar>::factor(const CsrView<Scalar>& matrix) {
  if (!analyzed()) analyze(matrix.pattern);
  implementation_->factor(matrix.pattern, matrix.values);
}

template <class Scalar>
void Factorization<Scalar>::refactor(const Scalar* values, Memory memory) {
  implementation_->factor(values, memory);
}

template <class Scalar>
Scalar* Factorization<Scalar>::valueBuffer() {
  auto& analysis = implementation_->requireAnalysis("has no buffer for values");
  const GpuScope scope(analysis.executor());
  std::shared_ptr<void>& buffer = analysis->valueBuffer;
  if (!buffer) buffer = analysis.executor().allocateForTransfers(statistics().entries * sizeof(Scalar));
  return static_cast<Scalar*>(buffer.get());
}

template <class Scalar>
void Factorization<Scalar>::solve(DenseView<const Scalar> b, DenseView<Scalar> x, Mode mode, Scalar alpha,
                                  Scalar beta) {
  Implementation& self = *implementation_;
  if (!self.factored) throw InvalidState(self.solver.name + " cannot solve before a factorization has succeeded.");
  checkVectors("The right-hand side", b, self.statistics.rows, b.columns);
  checkVectors("The solution", x, self.statistics.rows, b.columns);
  if (b.rows == 0 || b.columns == 0) return;
  auto& analysis = self.analysis;
  const GpuScope scope(analysis.executor());
  const ProfilerRange range("Trigon solve");
  analysis->solve(*analysis->engine, analysis->matrix, asKernelView(b), asKernelView(x), mode, KernelOf<Scalar>(alpha),
                  KernelOf<Scalar>(beta));
}

template <class Scalar>
void Factorization<Scalar>::synchronize() const {
  if (!analyzed()) return;
  const Executor& executor = implementation_->analysis.executor();
  const GpuScope scope(executor);
  executor.synchronize();
}

template <class Scalar>
bool Factorization<Scalar>::analyzed() const {
  return static_cast<bool>(implementation_->analysis);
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
  const auto& analysis = implementation_->requireAnalysis("has no permutation");
  const GpuScope scope(analysis.executor());
  return analysis->engine ? analysis->engine->permutation() : std::vector<int>();
}

template <class Scalar>
std::string Factorization<Scalar>::describe() const {
  const Statistics& facts = statistics();
  if (!analyzed()) return facts.solver + ", not analyzed";
  std::ostringstream text;
  text << facts.solver << " on " << implementation_->analysis.executor().name() << ", " << facts.rows << " rows, "
       << facts.factorEntries << " factor entries";
  if (!facts.ordering.empty()) text << ", ordering " << facts.ordering;
  text.precision(3);
  if (facts.peakBytes > 0) text << ", peak memory " << static_cast<double>(facts.peakBytes) / 1e6 << " MB";
  if (facts.shift > 0) text << ", diagonal shift " << facts.shift;
  if (facts.refinementSteps > 0) text << ", refinement steps " << facts.refinementSteps;
  return text.str();
}

std::int64_t bytesStaged() { return ledger().stagedBytes; }

#define INSTANTIATE(Scalar) template class Factorization<Scalar>;
TRIGON_FOR_PUBLIC_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
