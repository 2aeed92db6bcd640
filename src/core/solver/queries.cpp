#include "solver/queries.hpp"

#include <cmath>

#include "algebra/matrices.hpp"
#include "direct/inversion/selected_inverse.hpp"
#include "direct/pivoting/pivoted_engine.hpp"
#include "direct/queries/determinant.hpp"
#include "direct/queries/half_solves.hpp"
#include "direct/queries/sparse_factors.hpp"
#include "runtime/staging.hpp"

namespace Trigon::core {
namespace {

template <class T>
class HalfEngine final : public Engine<T> {
 public:
  HalfEngine(FactorArrays<T>& factor, Half half) : factor_(factor), half_(half) {}
  void factor() override {}
  void solve(DenseView<const T> b, DenseView<T> x) override { solveHalf(factor_, b, x, half_ == Half::backward); }

 private:
  FactorArrays<T>& factor_;
  Half half_;
};

}  // namespace

template <class Scalar>
Multifrontal<KernelOf<Scalar>>* Queries<Scalar>::multifrontal() {
  auto* pivoted = dynamic_cast<PivotedEngine<T>*>(&factorizer_.engine());
  return pivoted != nullptr ? &pivoted->multifrontal() : dynamic_cast<Multifrontal<T>*>(&factorizer_.engine());
}

template <class Scalar>
Multifrontal<KernelOf<Scalar>>& Queries<Scalar>::require(const std::string& what, Use use) {
  const Statistics& statistics = factorizer_.statistics();
  if (statistics.ranks == 1) factorizer_.makeFitFor(use);
  if (statistics.ranks > 1)
    throw InvalidState("A factor that is spread over ranks gives no " + what + ". Set \"Gather\" to always.");
  if (multifrontal() == nullptr) throw InvalidState(statistics.solver + " gives no " + what + ". Use Trigon_Direct.");
  if (!multifrontal()->whole())
    throw InvalidState("A factor that is streamed to host memory gives no " + what +
                       ". Raise \"Device memory\", or set \"Device\" to host.");
  if (statistics.rank < statistics.rows)
    Failure{Failure::Kind::singular, "The matrix is singular, and so has no " + what + "."}.raise();
  return *multifrontal();
}

template <class Scalar>
DenseView<KernelOf<Scalar>> Queries<Scalar>::copyOf(DenseView<const T> b) {
  const DenseView<T> copy = vectorsIn(executor_, work_, b.rows, b.columns);
  copyColumns(executor_, copy, b);
  return copy;
}

template <class Scalar>
LogDeterminant Queries<Scalar>::logDeterminant() {
  factorizer_.makeFitFor(Use::elimination);
  if (factorizer_.statistics().rank < factorizer_.statistics().rows) return {-HUGE_VAL, 0};
  Multifrontal<T>* engine = multifrontal();
  return determinantOf(factorizer_.prepared(), dynamic_cast<DirectEngine<T>&>(factorizer_.engine()).pivots(),
                       engine != nullptr ? engine->arrays().determinants() : nullptr,
                       engine != nullptr ? engine->records().data() : nullptr);
}

template <class Scalar>
void Queries<Scalar>::solveHalf(DenseView<const T> b, DenseView<T> x, Half half) {
  HalfEngine<T> engine(require("half solves", Use::elimination).arrays(), half);
  const DenseView<T> work = copyOf(b);
  applyInverse(engine, factorizer_.prepared(), work.readOnly(), work, false, half);
  copyColumns(executor_, x, work);
}

template <class Scalar>
SparseFactors<Scalar> Queries<Scalar>::sparseFactors() {
  FactorArrays<T>& factor = require("sparse factors", Use::triangles).arrays();
  return exportFactors<Scalar>(factor, factorizer_.prepared());
}

template <class Scalar>
void Queries<Scalar>::inverseDiagonal(DenseView<T> diagonal) {
  const Array<T> inverse = require("inverse", Use::diagonal).inverseOnPattern();
  const DenseView<T> staged = stageVectors(executor_, diagonal, staged_, false);
  extractDiagonal(executor_, rowsOf(factorizer_.prepared().given().pattern(), inverse.data()), staged.data);
  unstageVectors(executor_, diagonal, staged);
}

template <class Scalar>
void Queries<Scalar>::inverseEntries(Scalar* values, Memory memory) {
  if (factorizer_.schur() != nullptr) throw InvalidState("With Schur rows, the inverse has only its diagonal to give.");
  Array<T> inverse = require("inverse", Use::pattern).inverseOnPattern();
  if (const InputPattern& input = factorizer_.prepared().given().input(); !input.canonical()) {
    Array<T> stored(executor_, input.columns().size());
    spreadOverSources(input, inverse.data(), stored.data());
    inverse = std::move(stored);
  }
  executor_.copy(values, memory, inverse.data(), executor_.memory(), inverse.bytes());
}

template <class Scalar>
bool Queries<Scalar>::carriesMargin() {
  if (!multifrontal()->whole()) return false;
  factorizer_.makeFitFor(Use::elimination);
  const PreparedMatrix<T>& matrix = factorizer_.prepared();
  const bool mirrored = matrix.form() == Form::general ||
                        factorizer_.schur()->whole().survey().gap(matrix.form()) == Survey::Gap::rounding;
  return multifrontal()->whole() && multifrontal()->arrays().plan().marginRows > 0 && mirrored &&
         matrix.boundary() == nullptr && !matrix.raised() &&
         factorizer_.statistics().rank == factorizer_.statistics().rows;
}

template <class Scalar>
void Queries<Scalar>::schurComplement(DenseView<T> complement) {
  const SchurParts<T>& parts = *factorizer_.schur();
  Array<T> buffer;
  const DenseView<T> staged = stageVectors(executor_, complement, buffer, false);
  if (carriesMargin()) {
    multifrontal()->readCorner(staged);
    parts.addCorner(staged);
  } else {
    // Its columns are those of A, condensed.
    Array<T> room;
    for (int first = 0; first < parts.rows(); first += solveWidth<T>) {
      const DenseView<T> some = someColumns(staged, first, solveWidth<T>);
      const DenseView<T> columns = vectorsIn(executor_, room, factorizer_.statistics().rows, some.columns);
      parts.readColumns(first, columns);
      condense(columns.readOnly(), columns);
      parts.pickSchurRows(columns.readOnly(), some);
    }
  }
  unstageVectors(executor_, complement, staged);
}

template <class Scalar>
void Queries<Scalar>::condense(DenseView<const T> b, DenseView<T> x) {
  const DenseView<T> work = copyOf(b);
  const DenseView<T> interior = vectorsIn(executor_, staged_, b.rows, b.columns);
  factorizer_.solve(work.readOnly(), interior, false);
  factorizer_.schur()->subtractFromSchurRows(interior.readOnly(), work);
  copyColumns(executor_, x, work);
}

template <class Scalar>
void Queries<Scalar>::expand(DenseView<const T> b, DenseView<T> x) {
  const DenseView<T> work = copyOf(b);
  factorizer_.schur()->subtractFromInterior(stageVectors(executor_, x.readOnly(), staged_), work);
  factorizer_.solve(work.readOnly(), work, false);
  copyColumns(executor_, x, work);
}

#define INSTANTIATE(Scalar) template class Queries<Scalar>;
TRIGON_FOR_PUBLIC_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
