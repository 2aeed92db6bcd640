#include "direct/multifrontal.hpp"

#include <algorithm>
#include <limits>

#include "algebra/matrices.hpp"
#include "algebra/vectors.hpp"
#include "direct/inversion/selected_inverse.hpp"
#include "direct/queries/margin_values.hpp"
#include "direct/spread/choice.hpp"
#include "direct/spread/share.hpp"
#include "runtime/staging.hpp"

namespace Trigon::core {

template <class T>
Multifrontal<T>::Multifrontal(const FactorPlan& plan, const PreparedMatrix<T>& matrix, const Options& options,
                              Statistics& statistics)
    : matrix_(matrix),
      executor_(matrix.executor()),
      options_(options),
      statistics_(statistics),
      rows_(matrix.pattern().rows) {
  follow(plan);
}

template <class T>
Multifrontal<T>::~Multifrontal() = default;

template <class T>
FactorArrays<T>& Multifrontal<T>::arrays() const {
  return share_ ? share_->arrays() : *whole_;
}

template <class T>
void Multifrontal<T>::drop() {
  plan_ = nullptr;
  whole_.reset();
  share_.reset();
  inversePlan_.reset();
}

template <class T>
std::pair<std::int64_t, std::int64_t> Multifrontal<T>::bytesBesideFactor() const {
  // The safeguards keep two vectors, or three.
  const std::size_t vectors = (matrix_.form() == Form::definite ? 2 : 3) * rows_ + sides() * (rows_ + 1);
  const auto more =
      static_cast<std::int64_t>((vectors + std::size_t{1} * (sides() - 1) * matrix_.pattern().entries()) * sizeof(T));
  return {matrix_.bytes() + plan_->bytes() + more, more};
}

template <class T>
bool Multifrontal<T>::fitsWhole() const {
  const auto [beside, toCome] = bytesBesideFactor();
  return plan_->whole() && Choices(executor_, options_).fits(beside - toCome, toCome + whole_->bytes());
}

template <class T>
void Multifrontal<T>::follow(const FactorPlan& plan) try {
  if (plan_ == &plan) return;
  drop();
  plan_ = &plan;
  whole_ = std::make_unique<FactorArrays<T>>(executor_, plan, matrix_.form());
  statistics_.peakBytes = bytesBesideFactor().first + whole_->bytes();
  statistics_.ranks = 1;
  statistics_.streamedBytes = 0;
  if (!plan.empty() && !fitsWhole()) makeShare();
} catch (...) {
  drop();
  throw;
}

template <class T>
void Multifrontal<T>::makeShare() {
  typename Share<T>::Source source{&matrix_.pattern(), plan_, plan_->tree(executor_)};
  Command command{Command::Kind::plan,
                  executor_.onGpu(),
                  0,
                  isComplex<T>,
                  sizeof(RealOf<T>) == sizeof(float),
                  matrix_.form(),
                  {Machine::of(executor_.onGpu())},
                  source.tree.fronts(),
                  static_cast<std::int64_t>(source.tree.rows.size())};
  command.resources.scalarBytes = sides() * sizeof(T);
  command.resources.weight = sides() * (isComplex<T> ? 4 : 1);
  const std::int64_t held = bytesBesideFactor().first;
  const std::int64_t bytes = std::max(whole_->bytes(), plan_->factorSize * command.resources.scalarBytes);
  const auto [crew, room] = Choices(executor_, options_).spread(source.tree, command.resources, held, bytes);
  // The Cholesky borrows the values, but those that several ranks have sent are here for its sake alone.
  const std::size_t borrowed = matrix_.given().pattern().entries() - matrix_.given().ownEntries();
  const auto gathered =
      static_cast<std::int64_t>(crew.size() > 1 && matrix_.form() == Form::definite ? borrowed * sizeof(T) : 0);
  command.resources.matrixSize = (held + gathered) / command.resources.scalarBytes;
  for (int rank = crew.size() - 1; rank >= 0; --rank) {
    command.bytes = room[rank] - (rank == 0 ? gathered : 0);
    if (rank > 0) crew.send(rank, &command);
  }
  crew.together([] {});  // the others find their devices
  share_ = std::make_unique<Share<T>>(executor_, crew, command, std::move(source));
  const auto adjoint = static_cast<std::int64_t>((sides() - 1) * sizeof(T) * matrix_.pattern().entries());
  statistics_.peakBytes = share_->peakBytes(crew.size() > 1 ? held + gathered - adjoint : held);
  statistics_.ranks = share_->ranks();
  statistics_.streamedBytes = share_->streamedBytes();
}

template <class T>
T* Multifrontal<T>::border(int side) {
  if (borders_.empty()) {
    borders_.reserve(executor_, sides() * borderSize());
    borders_.fillBytes(0);
  }
  return borders_.data() + (side + 1) * borderSize() - rows_ - 1;
}

template <class T>
void Multifrontal<T>::factor() {
  // Memory that was free at the analysis may be gone.
  if (!share_ && !whole_->allocated() && !fitsWhole()) makeShare();
  const Pattern& pattern = matrix_.pattern();
  if (sides() == 2 && statistics_.ranks == 1)
    adjointValues(pattern, matrix_.values(), adjoint_.reserve(executor_, pattern.entries()));
  const EntryValues<T> entries{{matrix_.values(), adjoint_.data()},
                               {border(0) + rows_ + 1, border(sides() - 1) + rows_ + 1}};
  if (share_) return share_->factor(entries, leastPivot_);
  whole_->allocate();
  for (int side = 0; plan_->marginRows > 0 && side < sides(); ++side) {
    double* weights = marginWeights_.reserve(executor_, std::size_t{2} * plan_->marginRows) +
                      std::ptrdiff_t{side} * plan_->marginRows;
    loadMargin(matrix_, side, border(side) - pattern.margin.entries(), weights);
  }
  const BothSides<T> arguments = whole_->startFactor(entries, leastPivot_);
  for (const Phase& phase : plan_->phases) {
    for (const Launch& launch : phase.launches) whole_->launch(arguments, launch);
  }
}

template <class T>
Pivots<T> Multifrontal<T>::pivots() const {
  if (share_) return share_->pivots();
  return {whole_->pivots(), plan_->order.data(),   whole_->inverseSizes(),
          whole_->arena(0), plan_->corners.data(), static_cast<int>(plan_->corners.size())};
}

template <class T>
Array<T> Multifrontal<T>::inverseOnPattern() {
  if (!inversePlan_) inversePlan_ = std::make_unique<InversePlan>(executor_, *plan_);
  return selectedInverse(*whole_, *inversePlan_, matrix_);
}

template <class T>
void Multifrontal<T>::readCorner(DenseView<T> corner) const {
  core::readCorner(*whole_, marginWeights_.data(), corner);
}

template <class T>
void Multifrontal<T>::solve(DenseView<const T> b, DenseView<T> x) {
  runSolve(b, x, 0);
  if (matrix_.form() == Form::symmetric) evaluate<T>(executor_, Formula::conjugate, {}, x.readOnly(), {}, x);
}

template <class T>
void Multifrontal<T>::solveAdjoint(DenseView<const T> b, DenseView<T> x) {
  if (matrix_.form() == Form::symmetric) {
    evaluate<T>(executor_, Formula::conjugate, {}, b, {}, x);
    b = x.readOnly();
  }
  runSolve(b, x, 1);
}

template <class T>
void Multifrontal<T>::runSolve(DenseView<const T> b, DenseView<T> x, int forwardSide) {
  // Between ranks, the right-hand sides of one pass are counted in 32 bits.
  const int most = std::min(solveWidth<T>, std::numeric_limits<int>::max() / b.rows);
  for (int first = 0; first < b.columns; first += most) {
    if (share_) {
      share_->solve(someColumns(b, first, most), someColumns(x, first, most), forwardSide);
      continue;
    }
    const SolveArguments<T> arguments =
        whole_->startSolve(someColumns(b, first, most), someColumns(x, first, most), forwardSide);
    if (arguments.count > 1) whole_->launch(arguments, {0, static_cast<int>(plan_->solveTasks.size())});
    for (std::size_t l = 0; arguments.count == 1 && l < plan_->solveLaunches.size(); ++l)
      whole_->launch(arguments, plan_->solveLaunches[l]);
  }
}

#define INSTANTIATE(T) template class Multifrontal<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
