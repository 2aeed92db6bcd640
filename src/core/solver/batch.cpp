#include "Trigon/core/batch.hpp"

#include <limits>

#include "runtime/staging.hpp"
#include "solver/batch_members.hpp"
#include "solver/scaled_solve.hpp"
#include "solver/single_factor.hpp"

namespace Trigon::core {

template <class Scalar>
class Batch<Scalar>::Implementation {
 public:
  using T = KernelOf<Scalar>;

  struct State {
    State(const Executor& executor, Implementation& owner, bool apart)
        : members(executor, *owner.analysis, owner.starts, apart, owner.statistics) {}

    BatchMembers<T> members;
    ScaledSolve<T> solve;
  };

  Implementation(const Choice& choice, Placement placement)
      : choice(choice),
        placement(placement),
        statistics{choice.method.info.name, promisedMemory(choice.device, placement)} {
    if (!isSetTo(choice.options, schurRowsKey, std::vector<int>()) || asksForSingleFactor(choice.options) ||
        placement.ranks != nullptr)
      throw InvalidArgument(
          "A batch takes Trigon's direct solvers on one rank, in full precision and without Schur rows.");
  }

  void forget() {
    factored = false;
    state.reset();
    analysis.reset();
  }

  void analyze(const PatternView& pattern, int copies) {
    analysis = std::make_unique<AnalyzedPattern>(choice, pattern, placement, sizeof(Scalar), false, copies);
    state.emplace(analysis->device(), analysis->beside(placement), *this,
                  copies == static_cast<int>(starts.size()) - 1);
  }

  const Choice choice;
  const Placement placement;
  Statistics statistics;
  std::vector<int> starts;
  std::unique_ptr<const AnalyzedPattern> analysis;
  std::optional<Placed<State>> state;
  bool factored = false;
};

template <class Scalar>
Batch<Scalar>::Batch(std::string_view name, const Options& options, Placement placement)
    : implementation_(std::make_unique<Implementation>(Choice(requireFactorization(name), options), placement)) {}

template <class Scalar>
Batch<Scalar>::Batch(Batch&& other) noexcept = default;

template <class Scalar>
Batch<Scalar>& Batch<Scalar>::operator=(Batch&& other) noexcept = default;

template <class Scalar>
Batch<Scalar>::~Batch() = default;

template <class Scalar>
void Batch<Scalar>::analyze(const PatternView& pattern, int members) {
  Implementation& self = *implementation_;
  self.forget();
  if (members < 1 || std::int64_t{pattern.rows} * members >= std::numeric_limits<int>::max())
    throw InvalidArgument("A batch has at least one member, and fewer than 2^31 rows.");
  self.starts.assign(1, 0);
  for (int member = 0; member < members; ++member) self.starts.push_back(self.starts.back() + pattern.rows);
  self.analyze(pattern, members);
}

template <class Scalar>
void Batch<Scalar>::analyze(const std::vector<PatternView>& patterns) {
  Implementation& self = *implementation_;
  self.forget();
  self.starts.assign(1, 0);
  std::vector<std::int64_t> offsets{0};
  std::vector<int> columns;
  for (const PatternView& pattern : patterns) {
    const int first = self.starts.back();
    const auto refuse = [&](const char* fault) {
      throw InvalidArgument("Member " + std::to_string(self.starts.size() - 1) + " of the batch " + fault);
    };
    checkSizes(pattern);
    if (pattern.memory != Memory::host) refuse("is not in host memory.");
    if (pattern.rows >= std::numeric_limits<int>::max() - first) refuse("makes it too large for 32-bit indices.");
    const OffsetReader own{pattern.offsets.data(), pattern.offsets.bytesEach()};
    if (pattern.rows > 0 && (own[0] != 0 || own[pattern.rows] != pattern.entries))
      refuse("has row offsets that do not run from 0 to its number of entries.");
    for (int row = 1; row <= pattern.rows; ++row)
      offsets.push_back(static_cast<std::int64_t>(columns.size()) + own[row]);
    for (std::int64_t k = 0; k < pattern.entries; ++k) {
      if (pattern.columns[k] < 0 || pattern.columns[k] >= pattern.rows) refuse("has a column index beyond its rows.");
      columns.push_back(first + pattern.columns[k]);
    }
    self.starts.push_back(first + pattern.rows);
  }
  self.analyze({self.starts.back(), static_cast<std::int64_t>(columns.size()), offsets.data(), columns.data()}, 1);
}

template <class Scalar>
BatchFailures Batch<Scalar>::factor(const Scalar* values, Memory memory) {
  Implementation& self = *implementation_;
  if (!self.state) throw InvalidState("A batch cannot be factored before its analysis.");
  const WorkScope scope(self.state->executor());
  self.factored = false;
  BatchFailures failures = (*self.state)->members.factor(values, memory);
  self.factored = true;
  return failures;
}

template <class Scalar>
BatchFailures Batch<Scalar>::solve(DenseView<const Scalar> b, DenseView<Scalar> x, Mode mode) {
  using T = KernelOf<Scalar>;
  Implementation& self = *implementation_;
  if (!self.factored) throw InvalidState("A batch cannot solve before it has been factored.");
  checkVectors("The right-hand side", b, statistics().rows, b.columns);
  checkVectors("The solution", x, statistics().rows, b.columns);
  BatchFailures failures;
  if (b.rows == 0 || b.columns == 0) return failures;
  auto& state = *self.state;
  const WorkScope scope(state.executor());
  const auto solveStaged = [&](DenseView<const T> from, DenseView<T> to) {
    failures = state->members.solve(from, to, mode != Mode::plain);
  };
  state->solve(state.executor(), {std::ref(solveStaged), false}, asKernelView(b), asKernelView(x), mode, T(1), T(0));
  return failures;
}

template <class Scalar>
void Batch<Scalar>::synchronize() const {
  if (!implementation_->state) return;
  const WorkScope scope(implementation_->state->executor());
  implementation_->state->executor().synchronize();
}

template <class Scalar>
const Statistics& Batch<Scalar>::statistics() const {
  return implementation_->statistics;
}

#define INSTANTIATE(Scalar) template class Batch<Scalar>;
TRIGON_FOR_PUBLIC_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
