#include "Trigon/core/factorization.hpp"

#include <sstream>

#include "device/profiling.hpp"
#include "device/staging.hpp"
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
        executor(deviceFor(solver, options), placement) {
    forget();
  }
  Implementation(const Implementation&) = delete;
  Implementation& operator=(const Implementation&) = delete;
  ~Implementation() {
    executor.detach();
    const GpuScope scope(executor);
    engine.reset();
  }

  /// Frees the analysis and the factor.
  void forget() {
    factored = false;
    engine.reset();
    matrix.reset();
    statistics = {solver.name, executor.memory()};
  }

  const SolverInfo& solver;
  const Options options;
  Executor executor;
  Statistics statistics;
  std::unique_ptr<HermitianMatrix<T>> matrix;  ///< set by a successful analysis
  std::unique_ptr<Engine<T>> engine;           ///< likewise, unless the matrix has no rows
  ScaledSolve<T> solve;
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
  const GpuScope scope(self.executor);
  const ProfilerRange range("Trigon analyze");
  self.forget();
  try {
    self.matrix = std::make_unique<HermitianMatrix<KernelOf<Scalar>>>(self.executor, pattern, self.options);
    self.statistics.rows = pattern.rows;
    self.statistics.entries = pattern.entries;
    if (pattern.rows > 0) self.engine = makeEngine(self.solver, *self.matrix, self.options, self.statistics);
  } catch (const std::bad_alloc&) {
    self.forget();
    throw OutOfMemory("The host ran out of memory during the analysis.");
  } catch (...) {
    self.forget();
    throw;
  }
}

template <class Scalar>
void Factorization<Scalar>::factor(const CsrView<Scalar>& matrix) {
  Implementation& self = *implementation_;
  const GpuScope scope(self.executor);
  if (!analyzed()) analyze(matrix.pattern);
  const ProfilerRange range("Trigon factor");
  self.factored = false;
  self.matrix->load(matrix.pattern, matrix.values);
  if (self.engine) self.engine->factor();
  self.factored = true;
}

template <class Scalar>
void Factorization<Scalar>::solve(DenseView<const Scalar> b, DenseView<Scalar> x, Mode mode, Scalar alpha,
                                  Scalar beta) {
  Implementation& self = *implementation_;
  if (!self.factored) throw InvalidState(self.solver.name + " cannot solve before a factorization has succeeded.");
  checkVectors("The right-hand side", b, self.statistics.rows, b.columns);
  checkVectors("The solution", x, self.statistics.rows, b.columns);
  if (b.rows == 0 || b.columns == 0) return;
  const GpuScope scope(self.executor);
  const ProfilerRange range("Trigon solve");
  self.solve(*self.engine, *self.matrix, asKernelView(b), asKernelView(x), mode, KernelOf<Scalar>(alpha),
             KernelOf<Scalar>(beta));
}

template <class Scalar>
void Factorization<Scalar>::synchronize() const {
  const GpuScope scope(implementation_->executor);
  implementation_->executor.synchronize();
}

template <class Scalar>
bool Factorization<Scalar>::analyzed() const {
  return implementation_->matrix != nullptr;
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
  const Implementation& self = *implementation_;
  if (!analyzed()) throw InvalidState(self.solver.name + " has no permutation before the analysis.");
  const GpuScope scope(self.executor);
  return self.engine ? self.engine->permutation() : std::vector<int>();
}

template <class Scalar>
std::string Factorization<Scalar>::describe() const {
  const Statistics& facts = statistics();
  std::ostringstream text;
  text << facts.solver << " on "
       << (facts.device == Memory::host ? "host" : "cuda:" + std::to_string(implementation_->executor.gpu()));
  if (!analyzed()) return text.str();
  text << ", " << facts.rows << " rows, " << facts.factorEntries << " factor entries";
  if (!facts.ordering.empty()) text << ", ordering " << facts.ordering;
  text.precision(3);
  if (facts.peakBytes > 0) text << ", peak memory " << static_cast<double>(facts.peakBytes) / 1e6 << " MB";
  if (facts.shift > 0) text << ", diagonal shift " << facts.shift;
  if (facts.refinementSteps > 0) text << ", refinement steps " << facts.refinementSteps;
  return text.str();
}

#define INSTANTIATE(Scalar) template class Factorization<Scalar>;
TRIGON_FOR_PUBLIC_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
