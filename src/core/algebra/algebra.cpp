#include "Trigon/core/algebra.hpp"

#include <limits>
#include <optional>

#include "algebra/matrices.hpp"
#include "algebra/vectors.hpp"
#include "runtime/staging.hpp"

namespace Trigon::core {
namespace {

/// What one place of work keeps between calls.
struct Site {
  Site(Memory memory, Placement placement) : executor(memory == Memory::host ? "host" : "cuda", placement) {
    const WorkScope scope(executor);
    totals.emplace(executor);
  }
  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;
  ~Site() { executor.detach(); }

  Executor executor;
  std::optional<Totals> totals;
};

/// A checked vector argument where kernels can use it.
template <class Scalar>
class Operand {
 public:
  using View = decltype(asKernelView(DenseView<Scalar>()));

  Operand(const Executor& executor, const char* name, DenseView<Scalar> view, int rows, int columns, bool read = true)
      : executor_(executor), given_(asKernelView(view)), staged_(given_) {
    if (rows < 0) throw InvalidArgument(std::string(name) + " has a negative length.");
    checkVectors(name, view, rows, columns);
    staged_ = stageVectors(executor, given_, buffer_, read);
  }

  const View& view() const { return staged_; }
  void writeBack() const { unstageVectors(executor_, given_, staged_); }

 private:
  const Executor& executor_;
  Array<KernelOf<std::remove_const_t<Scalar>>> buffer_;
  View given_, staged_;
};

template <class Scalar>
CsrOutput<KernelOf<Scalar>> checkedOutput(const CsrOutput<Scalar>& result, std::int64_t entries) {
  constexpr int most = std::numeric_limits<int>::max() - 1;
  if (result.rows < 0 || result.rows > most || entries < 0 || entries > most) {
    throw InvalidArgument("The numbers of rows and entries must lie between 0 and " + std::to_string(most) + ".");
  }
  if (result.offsets == nullptr || (entries > 0 && (result.columns == nullptr || result.values == nullptr))) {
    throw InvalidArgument("An array of the result is null.");
  }
  return {result.rows, result.offsets, result.columns, reinterpret_cast<KernelOf<Scalar>*>(result.values),
          result.memory};
}

}  // namespace

template <class Scalar>
class Algebra<Scalar>::Implementation {
 public:
  using T = KernelOf<Scalar>;
  using Input = Operand<const Scalar>;

  explicit Implementation(Placement placement) : placement_(placement) {}

  /// Returns body(executor, totals) for the place where `memory` is.
  template <class Body>
  auto in(Memory memory, const Body& body) {
    std::optional<Site>& site = memory == Memory::host ? host_ : gpu_;
    if (!site) site.emplace(memory, placement_);
    const WorkScope scope(site->executor);
    return body(site->executor, *site->totals);
  }

  void elementwise(Formula formula, Scalar c, std::optional<In> x, std::optional<In> y, Out z) {
    in(z.memory, [&](const Executor& executor, Totals&) {
      const Operand result(executor, "The output", z, z.rows, z.columns, false);
      std::optional<Input> first;
      std::optional<Input> second;
      if (x) first.emplace(executor, "The first input", *x, z.rows, z.columns);
      if (y) second.emplace(executor, "The second input", *y, z.rows, z.columns);
      const DenseView<const T> unused;
      evaluate(executor, formula, T(c), first ? first->view() : unused, second ? second->view() : unused,
               result.view());
      result.writeBack();
    });
  }

  Scalar dot(In x, In y, bool conjugated) {
    return in(x.memory, [&](const Executor& executor, Totals& totals) {
      return Scalar(core::dot(totals, Input(executor, "x", x, x.rows, x.columns).view(),
                              Input(executor, "y", y, x.rows, x.columns).view(), conjugated));
    });
  }

  std::int64_t transpose(const CsrView<Scalar>& a, bool conjugated, const CsrOutput<Scalar>& result) {
    return in(result.memory, [&](const Executor& executor, Totals&) {
      const auto output = checkedOutput(result, a.pattern.entries);
      const StagedRows<T> staged(executor, a.pattern, a.values);
      const SparseRows<T>& matrix = staged.view();
      checkIndices(executor, matrix, result.rows);
      const Array<int> rows = expandRows(executor, matrix);
      return assembleRows<T>(executor, {matrix.entries, matrix.columns, rows.data(), matrix.values}, matrix.rows,
                             conjugated, output);
    });
  }

 private:
  Placement placement_;
  std::optional<Site> host_, gpu_;
};

template <class Scalar>
Algebra<Scalar>::Algebra(Placement placement) : implementation_(std::make_unique<Implementation>(placement)) {}

template <class Scalar>
Algebra<Scalar>::Algebra(Algebra&& other) noexcept = default;

template <class Scalar>
Algebra<Scalar>& Algebra<Scalar>::operator=(Algebra&& other) noexcept = default;

template <class Scalar>
Algebra<Scalar>::~Algebra() = default;

template <class Scalar>
Scalar Algebra<Scalar>::dot(In x, In y) {
  return implementation_->dot(x, y, true);
}

template <class Scalar>
Scalar Algebra<Scalar>::dotUnconjugated(In x, In y) {
  return implementation_->dot(x, y, false);
}

template <class Scalar>
typename Algebra<Scalar>::Real Algebra<Scalar>::norm(In x) {
  return implementation_->in(x.memory, [&](const Executor& executor, Totals& totals) {
    return static_cast<Real>(sumOfSquares(totals, Operand(executor, "x", x, x.rows, x.columns).view()).root());
  });
}

template <class Scalar>
void Algebra<Scalar>::axpy(Scalar alpha, In x, Out y) {
  implementation_->elementwise(Formula::axpy, alpha, x, y.readOnly(), y);
}

template <class Scalar>
void Algebra<Scalar>::scale(Scalar alpha, Out x) {
  implementation_->elementwise(Formula::scaled, alpha, x.readOnly(), {}, x);
}

template <class Scalar>
void Algebra<Scalar>::copy(In x, Out y) {
  implementation_->elementwise(Formula::copy, {}, x, {}, y);
}

template <class Scalar>
void Algebra<Scalar>::fill(Scalar value, Out x) {
  implementation_->elementwise(Formula::constant, value, {}, {}, x);
}

template <class Scalar>
void Algebra<Scalar>::addConstant(Scalar value, Out x) {
  implementation_->elementwise(Formula::shifted, value, x.readOnly(), {}, x);
}

template <class Scalar>
void Algebra<Scalar>::add(In x, In y, Out z) {
  implementation_->elementwise(Formula::sum, {}, x, y, z);
}

template <class Scalar>
void Algebra<Scalar>::subtract(In x, In y, Out z) {
  implementation_->elementwise(Formula::difference, {}, x, y, z);
}

template <class Scalar>
void Algebra<Scalar>::multiply(In x, In y, Out z) {
  implementation_->elementwise(Formula::product, {}, x, y, z);
}

template <class Scalar>
void Algebra<Scalar>::divide(In x, In y, Out z) {
  implementation_->elementwise(Formula::quotient, {}, x, y, z);
}

template <class Scalar>
void Algebra<Scalar>::reciprocal(In x, Out y) {
  implementation_->elementwise(Formula::reciprocal, {}, x, {}, y);
}

template <class Scalar>
void Algebra<Scalar>::squareRoot(In x, Out y) {
  implementation_->elementwise(Formula::squareRoot, {}, x, {}, y);
}

template <class Scalar>
void Algebra<Scalar>::conjugate(In x, Out y) {
  implementation_->elementwise(Formula::conjugate, {}, x, {}, y);
}

template <class Scalar>
void Algebra<Scalar>::decay(Scalar c, In x, Out y) {
  implementation_->elementwise(Formula::exponentialDecay, c, x, {}, y);
}

template <class Scalar>
void Algebra<Scalar>::multiply(Scalar alpha, const CsrView<Scalar>& a, In x, Scalar beta, Out y) {
  using T = KernelOf<Scalar>;
  implementation_->in(y.memory, [&](const Executor& executor, Totals& totals) {
    const StagedRows<T> matrix(executor, a.pattern, a.values);
    const Operand input(executor, "x", x, x.rows, y.columns);
    const Operand output(executor, "y", y, a.pattern.rows, y.columns, beta != Scalar(0));
    if (y.rows == 0 || y.columns == 0) return;
    const auto from = input.view();
    const auto to = output.view();
    if (from.data == to.data || overlapInPart(from, to.readOnly())) throw InvalidArgument("x and y overlap.");
    core::multiply(totals, T(alpha), matrix.view(), from, T(beta), to);
    output.writeBack();
  });
}

template <class Scalar>
void Algebra<Scalar>::diagonal(const CsrView<Scalar>& a, Out d) {
  implementation_->in(d.memory, [&](const Executor& executor, Totals&) {
    const StagedRows<KernelOf<Scalar>> matrix(executor, a.pattern, a.values);
    const Operand output(executor, "The diagonal", d, a.pattern.rows, 1, false);
    extractDiagonal(executor, matrix.view(), output.view().data);
    output.writeBack();
  });
}

template <class Scalar>
std::int64_t Algebra<Scalar>::transpose(const CsrView<Scalar>& a, const CsrOutput<Scalar>& result) {
  return implementation_->transpose(a, false, result);
}

template <class Scalar>
std::int64_t Algebra<Scalar>::conjugateTranspose(const CsrView<Scalar>& a, const CsrOutput<Scalar>& result) {
  return implementation_->transpose(a, true, result);
}

template <class Scalar>
std::int64_t Algebra<Scalar>::assemble(const TripletView<Scalar>& triplets, int columns,
                                       const CsrOutput<Scalar>& result) {
  using T = KernelOf<Scalar>;
  const auto output = checkedOutput(result, triplets.entries);
  if (columns < 0) throw InvalidArgument("The number of columns is negative.");
  if (triplets.entries > 0 && (triplets.rows == nullptr || triplets.columns == nullptr || triplets.values == nullptr)) {
    throw InvalidArgument("An array of the triplets is null.");
  }
  return implementation_->in(result.memory, [&](const Executor& executor, Totals&) {
    Array<int> rowBuffer;
    Array<int> columnBuffer;
    Array<T> valueBuffer;
    const auto stage = [&](const void* data, auto& buffer) {
      return stageIn(executor, data, triplets.entries, triplets.memory, buffer);
    };
    return assembleRows<T>(executor,
                           {triplets.entries, stage(triplets.rows, rowBuffer), stage(triplets.columns, columnBuffer),
                            stage(triplets.values, valueBuffer)},
                           columns, false, output);
  });
}

#define INSTANTIATE(Scalar) template class Algebra<Scalar>;
TRIGON_FOR_PUBLIC_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
