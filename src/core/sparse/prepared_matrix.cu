#include "runtime/for_each.cuh"
#include "runtime/scalar.hpp"
#include "sparse/prepared_matrix.hpp"

namespace Trigon::core {
namespace {

// The faults come in the order in which they are reported, since each can cause the ones after it.
enum Finding { notHermitian, diagonalNotPositive, emptyRow, boundaryRow, skew, paired };

/// Takes the Hermitian or the symmetric part, without the columns of boundary rows.
template <class T>
struct Symmetrize {
  const int* columns;
  const int* mirror;
  const int* diagonal;
  const T* given;
  const RealOf<T>* units;
  const char* boundary;
  Form form;
  Sides sides;
  T* values;
  FirstFault::Reporter report;

  TRIGON_HOST_DEVICE void operator()(int k) const {
    const int image = mirror[k];
    const int row = columns[image];
    const T value = given[k];
    const T other = form == Form::symmetric ? given[image] : conjugate(given[image]);
    const bool definite = form == Form::definite;
    if (boundary[row] || boundary[columns[k]]) {
      values[k] = image != k ? T(0) : value == T(0) && definite ? T(1) : T(standIn(value, definite));
      if (image != k && value != T(0) && sides.isTriangle()) report(notHermitian, k);
      if (values[k] == value) return;
      report.mark(boundaryRow);
      if (image == k && value == T(0)) report(emptyRow, k);
      if (image == k && value != T(0) && !sides.hasInterior())
        report(value != other ? notHermitian : diagonalNotPositive, k);
      return;
    }
    values[k] = meanOf(value, other);
    if (image == k && definite && !(realPart(value) > 0)) report(diagonalNotPositive, k);
    if (image != k && value != T(0) && other != T(0)) report.mark(paired);
    if (value == other) return;
    const RealOf<T> least = std::min(magnitude(given[diagonal[row]]), magnitude(given[diagonal[columns[k]]]));
    if (differOnlyByRounding(value, other, least)) return;
    report.mark(skew);
    const T gap = (value - other) * units[row] * units[columns[k]];
    if (isTooAsymmetric<RealOf<T>>(realPart(gap), imaginaryPart(gap), 1, 1)) report(notHermitian, k);
  }
};

template <class T>
[[noreturn]] void refuseAsymmetry(const Matrix<T>& given, Form form, int k, bool likeOneTriangle) {
  const int image = given.pattern().mirror.read(k);
  const char* property = !isComplex<T>             ? "not symmetric"
                         : form == Form::symmetric ? "neither Hermitian nor symmetric"
                                                   : "not Hermitian";
  std::string text = std::string("The matrix is ") + property + ": entry ({row}, {column}) is " + given.valueText(k);
  text += image == k ? ", which is not real." : ", but entry ({column}, {row}) is " + given.valueText(image) + ".";
  if (image != k && likeOneTriangle) text += triangleAdvice;
  given.failureAt(k, Failure::Kind::notHermitian, text).raise();
}

template <class T>
std::vector<int> listEmptyRows(const Matrix<T>& given) {
  Array<char> marks(given.executor(), given.pattern().rows);
  char* empty = marks.data();
  const T* values = given.values();
  const int* diagonal = given.pattern().diagonal.data();
  forEach(
      given.executor(), given.pattern().rows, TRIGON_LAMBDA(int row) { empty[row] = values[diagonal[row]] == T(0); });
  const std::vector<char> onHost = marks.toVector();
  std::vector<int> rows;
  for (int row = 0; row < given.pattern().rows; ++row) {
    if (onHost[row] != 0) rows.push_back(row);
  }
  return rows;
}

}  // namespace

template <class T>
void PreparedMatrix<T>::update(Units units) {
  const Survey& survey = given_.survey();
  const bool definite = form() == Form::definite;
  units_ = units;
  copied_ = hasBoundary_ = skewed_ = rescaled_ = raised_ = false;
  emptyRows_.clear();
  if (form() != Form::general &&
      (survey.gap(form()) != Survey::Gap::rounding || (definite && survey.diagonalNotPositive)))
    symmetrize();
  if (!definite || (survey.extreme && preparation_.rescale)) rescale();
}

template <class T>
void PreparedMatrix<T>::permuteRows(const std::vector<int>& rows, bool wholePattern) {
  permutation_.emplace(given_, rows, wholePattern || given_.oneTriangle());
  update(units_);
}

// Powers of two change no mantissa.
template <class T>
void PreparedMatrix<T>::rescale() {
  const Pattern& own = pattern();
  const bool permuted = permutation_.has_value();
  const int* givenRows = permuted ? permutation_->rows().data() : nullptr;
  const int* sources = permuted ? permutation_->sources() : nullptr;
  for (int side = 0; side <= this->own(1); ++side) {
    const Real* units = units_[side];
    Real* powers = powers_[side].reserve(executor(), own.rows);
    Real* scales = scales_[side].reserve(executor(), own.rows);
    forEach(
        executor(), own.rows, TRIGON_LAMBDA(int i) {
          const int row = permuted && side == 0 ? givenRows[i] : i;
          powers[row] = ::ldexp(1.0, ::ilogb(double{units[row]}));
          scales[i] = units[row] / powers[row];
        });
  }
  const T* from = values();
  T* to = copy_.reserve(executor(), own.entries());
  copied_ = rescaled_ = true;
  const Real* rowPowers = powers(0);
  const Real* columnPowers = powers(1);
  const int* columns = own.columns.data();
  const int* mirror = own.mirror.data();
  forEach(
      executor(), own.entries(), TRIGON_LAMBDA(int k) {
        const int row = columns[mirror[k]];
        const Real a = columnPowers[columns[k]];
        const Real b = rowPowers[permuted ? givenRows[row] : row];
        const int source = permuted ? sources[k] : k;
        to[k] = source < 0 ? T(0) : from[source] * (a < b ? b : a) * (a < b ? a : b);
      });
}

template <class T>
void PreparedMatrix<T>::symmetrize() {
  const Pattern& own = pattern();
  T* copy = copy_.reserve(executor(), own.entries());
  const Sides seen = boundary_.find();
  forEach(
      executor(), own.entries(),
      Symmetrize<T>{own.columns.data(), own.mirror.data(), own.diagonal.data(), given_.values(), units_[0],
                    boundary_.marks(), form(), preparation_.part ? Sides{true, true} : seen, copy, fault().reporter()});
  const FirstFault::Findings found = fault().takeAll();
  if (found.has(notHermitian)) refuseAsymmetry(given_, form(), found.at(notHermitian), !found.has(paired));
  if (const int k = found.at(diagonalNotPositive); found.has(diagonalNotPositive)) {
    const std::string text = "The matrix is not positive definite: the diagonal entry of row {row} is ";
    given_.failureAt(k, Failure::Kind::notPositiveDefinite, text + given_.valueText(k) + ".").raise();
  }
  if (found.has(emptyRow)) {
    if (!preparation_.emptyRows) {
      given_
          .failureAt(found.at(emptyRow), Failure::Kind::singular,
                     "The matrix is singular: row {row} has only zeros, on the diagonal too.")
          .raise();
    }
    emptyRows_ = listEmptyRows(given_);
  }
  copied_ = true;
  hasBoundary_ = found.has(boundaryRow);
  skewed_ = found.has(skew);
}

template <class T>
std::int64_t PreparedMatrix<T>::bytes() const {
  if (form() == Form::definite) return given_.bytes();
  // These forms keep the given values and a scaled copy.
  const std::size_t values = std::size_t{1} * pattern().entries() + given_.pattern().entries() - given_.ownEntries();
  return given_.bytes() + (permutation_ ? permutation_->bytes() : 0) +
         static_cast<std::int64_t>(values * sizeof(T) + 4 * sizeof(Real) * pattern().rows * (own(1) + 1));
}

template <class T>
void PreparedMatrix<T>::raiseDiagonal(double shift, const char* held) {
  const Pattern& own = pattern();
  T* copy = copy_.reserve(executor(), own.entries());
  T* kept = diagonal_.reserve(executor(), own.rows);
  if (!copied_) executor().copy(copy, executor().memory(), given_.values(), executor().memory(), copy_.bytes());
  const int* diagonal = own.diagonal.data();
  const Real* rowScales = scales(0);
  const Real* columnScales = scales(1);
  const bool first = !raised_;
  const bool any = held != nullptr;
  forEach(
      executor(), own.rows, TRIGON_LAMBDA(int row) {
        if (first) kept[row] = copy[diagonal[row]];
        const double added = (shift + (any && held[row] ? 1 : 0)) / rowScales[row] / columnScales[row];
        copy[diagonal[row]] = kept[row] + static_cast<Real>(added);
      });
  copied_ = raised_ = true;
}

#define INSTANTIATE(T) template class PreparedMatrix<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
