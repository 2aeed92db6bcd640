#include "Trigon/core/triangular_solver.hpp"

#include <array>
#include <optional>

#include "iterative/triangular/sweep.hpp"
#include "runtime/for_each.cuh"
#include "runtime/scalar.hpp"
#include "runtime/staging.hpp"
#include "solver/placed.hpp"
#include "sparse/first_fault.hpp"
#include "sparse/input_pattern.hpp"

namespace Trigon::core {
namespace {

enum ValueFault { notFinite, zeroDiagonal };

/// op(A) as diagonal^-1 (I + S), the form that a sweep takes.
template <class T>
struct ScaledTriangle {
  Array<T> values, diagonal;
  bool current = false;
};

/// The analysis and the values. The pattern is made symmetric, so that one schedule serves A and its transpose.
template <class T>
class TriangularMatrix {
 public:
  TriangularMatrix(const Executor& executor, const PatternView& view, Triangle triangle, Diagonal diagonal)
      : executor_(executor),
        lower_(triangle == Triangle::lower),
        unit_(diagonal == Diagonal::unit),
        input_(readPattern(executor, view)),
        values_(executor, input_.pattern.entries()),
        fault_(executor) {
    if (view.rows == 0) return;
    const BlockPattern pattern(input_.pattern, 1);
    schedule_.emplace(executor, pattern, naturalLevels(executor, pattern));
  }

  int rows() const { return input_.pattern.rows; }
  int levels() const { return schedule_ ? schedule_->depth : 0; }

  void load(const void* values, Memory memory) {
    const Pattern& pattern = input_.pattern;
    const std::size_t count = input_.columns().size();
    if (count > 0 && values == nullptr) throw InvalidArgument("The matrix's values are null.");
    for (ScaledTriangle<T>& form : forms_) form.current = false;
    Array<T> staged;
    const T* given = stageIn(executor_, values, count, memory, staged);
    if (!input_.canonical()) {
      sumSources(input_, false, given, values_.data());
      given = values_.data();
    }
    const int* mirror = pattern.mirror.data();
    T* sums = values_.data();
    const auto report = fault_.reporter();
    const bool lower = lower_;
    const bool unit = unit_;
    forEach(
        executor_, pattern.entries(), TRIGON_LAMBDA(int k) {
          const bool diagonal = mirror[k] == k;
          if (!diagonal && (mirror[k] < k) != lower) return;
          const T sum = diagonal && unit ? T(1) : given[k];
          if (!isFinite(sum)) report(notFinite, k);
          if (diagonal && sum == T(0)) report(zeroDiagonal, k);
          sums[k] = sum;
        });
    if (const auto fault = fault_.take()) refuse(*fault);
  }

  void solve(DenseView<const T> b, DenseView<T> x, Mode mode) {
    const Direction direction = lower_ == (mode == Mode::plain) ? Direction::forward : Direction::backward;
    ScaledTriangle<T>& form = forms_[static_cast<std::size_t>(mode)];
    if (!form.current) scale(direction, mode == Mode::conjugateTranspose, form);
    const DenseView<T> result = stageVectors(executor_, x, stagedX_, false);
    b = stageVectors(executor_, b, stagedB_);
    if (overlapInPart(b, result.readOnly())) {
      const DenseView<T> copy = vectorsIn(executor_, stagedB_, b.rows, b.columns);
      copyColumns(executor_, copy, b);
      b = copy.readOnly();
    }
    substitute<T, T>(*schedule_, {{direction, form.values.data(), form.diagonal.data()}}, b, result, work_);
    unstageVectors(executor_, x, result);
  }

  void scale(Direction direction, bool conjugated, ScaledTriangle<T>& form) const {
    const Links& links = schedule_->links;
    const T* values = values_.data();
    const auto value = TRIGON_LAMBDA(int k) { return conjugated ? conjugate(values[k]) : values[k]; };
    const int* order = schedule_->order.data();
    const int* diagonal = input_.pattern.diagonal.data();
    if (!unit_) {
      T* inverse = form.diagonal.reserve(executor_, rows());
      forEach(
          executor_, rows(), TRIGON_LAMBDA(int row) { inverse[row] = T(1) / value(diagonal[order[row]]); });
    }
    const int* linkOf = direction == Direction::forward ? links.ofLowerSlot.data() : nullptr;
    const int* rowOfLink = direction == Direction::forward ? schedule_->upper.columns.data() : links.earlier.data();
    const int* above = links.block.data();
    const int* mirror = lower_ ? input_.pattern.mirror.data() : nullptr;
    const T* inverse = form.diagonal.data();
    T* slots = schedule_->reserveSlots(form.values, 1);
    forEach(
        executor_, schedule_->pattern.links, TRIGON_LAMBDA(int slot) {
          const int link = linkOf != nullptr ? linkOf[slot] : slot;
          const T entry = value(mirror != nullptr ? mirror[above[link]] : above[link]);
          slots[slot] = inverse != nullptr ? entry * inverse[rowOfLink[link]] : entry;
        });
    form.current = true;
  }

 private:
  [[noreturn]] void refuse(FirstFault::Fault fault) const {
    const Pattern& pattern = input_.pattern;
    const int row = pattern.columns.read(pattern.mirror.read(fault.position));
    const int column = pattern.columns.read(fault.position);
    if (fault.kind == notFinite) {
      Failure{Failure::Kind::notFinite, "The matrix is not finite at entry ({row}, {column}).", row, column}.raise();
    }
    Failure{Failure::Kind::singular, "The triangular matrix is singular: row {row} has no diagonal entry.", row, column}
        .raise();
  }

  const Executor& executor_;
  bool lower_, unit_;
  InputPattern input_;
  Array<T> values_;  ///< by canonical entry; only the triangle is set
  FirstFault fault_;
  std::optional<Schedule> schedule_;
  std::array<ScaledTriangle<T>, 3> forms_;  ///< for each mode, made when it is first used
  Array<T> work_, stagedB_, stagedX_;
};

}  // namespace

template <class Scalar>
class TriangularSolver<Scalar>::Implementation {
 public:
  Implementation(Triangle triangle, Diagonal diagonal, const Options& options, Placement placement)
      : triangle(triangle),
        diagonal(diagonal),
        device(std::get<std::string>(resolveOptions("TriangularSolver", {deviceOption()}, options).at("Device"))),
        placement(placement),
        promised(promisedMemory(device, placement)) {}

  const Triangle triangle;
  const Diagonal diagonal;
  const std::string device;
  const Placement placement;
  const Memory promised;
  std::optional<Placed<TriangularMatrix<KernelOf<Scalar>>>> matrix;
  bool loaded = false;
};

template <class Scalar>
TriangularSolver<Scalar>::TriangularSolver(Triangle triangle, Diagonal diagonal, const Options& options,
                                           Placement placement)
    : implementation_(std::make_unique<Implementation>(triangle, diagonal, options, placement)) {}

template <class Scalar>
TriangularSolver<Scalar>::TriangularSolver(TriangularSolver&& other) noexcept = default;

template <class Scalar>
TriangularSolver<Scalar>& TriangularSolver<Scalar>::operator=(TriangularSolver&& other) noexcept = default;

template <class Scalar>
TriangularSolver<Scalar>::~TriangularSolver() = default;

template <class Scalar>
void TriangularSolver<Scalar>::setMatrix(const CsrView<Scalar>& matrix) {
  Implementation& self = *implementation_;
  self.loaded = false;
  self.matrix.emplace(deviceForSize(self.device, matrix.pattern, self.placement), self.placement, matrix.pattern,
                      self.triangle, self.diagonal);
  setValues(matrix.values, matrix.pattern.memory);
}

template <class Scalar>
void TriangularSolver<Scalar>::setValues(const Scalar* values, Memory memory) {
  Implementation& self = *implementation_;
  if (!self.matrix) throw InvalidState("A TriangularSolver needs a matrix before it takes new values.");
  auto& matrix = *self.matrix;
  const WorkScope scope(matrix.executor());
  self.loaded = false;
  matrix->load(values, memory);
  self.loaded = true;
}

template <class Scalar>
void TriangularSolver<Scalar>::solve(DenseView<const Scalar> b, DenseView<Scalar> x, Mode mode) {
  Implementation& self = *implementation_;
  if (!self.loaded) throw InvalidState("A TriangularSolver cannot solve before it has accepted a matrix.");
  auto& matrix = *self.matrix;
  checkVectors("The right-hand side", b, matrix->rows(), b.columns);
  checkVectors("The solution", x, matrix->rows(), b.columns);
  if (b.rows == 0 || b.columns == 0) return;
  const WorkScope scope(matrix.executor());
  matrix->solve(asKernelView(b), asKernelView(x), mode);
}

template <class Scalar>
Memory TriangularSolver<Scalar>::device() const {
  return implementation_->matrix ? implementation_->matrix->executor().memory() : implementation_->promised;
}

template <class Scalar>
int TriangularSolver<Scalar>::levels() const {
  return implementation_->matrix ? (*implementation_->matrix)->levels() : 0;
}

#define INSTANTIATE(Scalar) template class TriangularSolver<Scalar>;
TRIGON_FOR_PUBLIC_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
