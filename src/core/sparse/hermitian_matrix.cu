#include "runtime/for_each.cuh"
#include "runtime/scalar.hpp"
#include "sparse/hermitian_matrix.hpp"

namespace Trigon::core {
namespace {

// The faults come in the order in which they are reported, since each can cause the ones after it.
enum Finding { notHermitian, diagonalNotPositive, emptyRow, boundaryRow, skew, paired };

/// Takes the Hermitian part, without the columns of boundary rows.
template <class T>
struct Symmetrize {
  const int* columns;
  const int* mirror;
  const int* diagonal;
  const T* given;
  const char* boundary;
  Sides sides;
  T* values;
  FirstFault::Reporter report;

  TRIGON_HOST_DEVICE void operator()(int k) const {
    const int image = mirror[k];
    const int row = columns[image];
    const T value = given[k];
    const T other = conjugate(given[image]);
    if (boundary[row] || boundary[columns[k]]) {
      values[k] = image != k ? T(0) : value == T(0) ? T(1) : T(magnitude(value));
      if (image != k && value != T(0) && sides.isTriangle()) report(notHermitian, k);
      if (values[k] == value) return;
      report.mark(boundaryRow);
      if (image == k && value == T(0)) report(emptyRow, k);
      if (image == k && value != T(0) && !sides.hasInterior())
        report(value != other ? notHermitian : diagonalNotPositive, k);
      return;
    }
    values[k] = meanOf(value, other);
    if (image == k && !(realPart(value) > 0)) report(diagonalNotPositive, k);
    if (image != k && value != T(0) && other != T(0)) report.mark(paired);
    if (value == other) return;
    const T rowDiagonal = given[diagonal[row]];
    const T columnDiagonal = given[diagonal[columns[k]]];
    if (differOnlyByRounding(value, other, std::min(magnitude(rowDiagonal), magnitude(columnDiagonal)))) return;
    report.mark(skew);
    const T gap = value - other;
    if (isTooAsymmetric(realPart(gap), imaginaryPart(gap), realPart(rowDiagonal), realPart(columnDiagonal))) {
      report(notHermitian, k);
    }
  }
};

template <class T>
[[noreturn]] void refuseAsymmetry(const Matrix<T>& given, int k, bool likeOneTriangle) {
  const int image = given.pattern().mirror.read(k);
  std::string text = std::string("The matrix is not ") + (isComplex<T> ? "Hermitian" : "symmetric") +
                     ": entry ({row}, {column}) is " + given.valueText(k);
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

/// Powers of two change no mantissa.
template <class T, class Real>
void rescale(const Matrix<T>& given, const T* from, T* to, Real* powers, Real* scales) {
  const Pattern& pattern = given.pattern();
  const Real* givenScales = given.scales();
  const int* columns = pattern.columns.data();
  const int* mirror = pattern.mirror.data();
  forEach(
      given.executor(), pattern.rows, TRIGON_LAMBDA(int row) {
        powers[row] = ::ldexp(1.0, ::ilogb(double{givenScales[row]}));
        scales[row] = givenScales[row] / powers[row];
      });
  forEach(
      given.executor(), pattern.entries(), TRIGON_LAMBDA(int k) {
        const Real a = powers[columns[k]];
        const Real b = powers[columns[mirror[k]]];
        to[k] = from[k] * (a < b ? b : a) * (a < b ? a : b);
      });
}

}  // namespace

template <class T>
void HermitianMatrix<T>::update() {
  const Survey& survey = given_.survey();
  copied_ = hasBoundary_ = skewed_ = rescaled_ = raised_ = false;
  emptyRows_.clear();
  if (survey.asymmetric || survey.diagonalNotPositive) symmetrize();
  if (survey.extreme && preparation_.rescale) {
    rescale(given_, values(), copy_.reserve(executor(), pattern().entries()),
            powers_.reserve(executor(), pattern().rows), scales_.reserve(executor(), pattern().rows));
    copied_ = rescaled_ = true;
  }
}

template <class T>
void HermitianMatrix<T>::symmetrize() {
  const Pattern& own = pattern();
  T* copy = copy_.reserve(executor(), own.entries());
  const Sides seen = boundary_.find();
  forEach(executor(), own.entries(),
          Symmetrize<T>{own.columns.data(), own.mirror.data(), own.diagonal.data(), given_.values(), boundary_.marks(),
                        preparation_.part ? Sides{true, true} : seen, copy, fault().reporter()});
  const FirstFault::Findings found = fault().takeAll();
  if (found.has(notHermitian)) refuseAsymmetry(given_, found.at(notHermitian), !found.has(paired));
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
void HermitianMatrix<T>::raiseDiagonal(double shift, const char* doubled) {
  const Pattern& own = pattern();
  T* copy = copy_.reserve(executor(), own.entries());
  Real* kept = diagonal_.reserve(executor(), own.rows);
  if (!copied_) executor().copy(copy, executor().memory(), given_.values(), executor().memory(), copy_.bytes());
  const int* diagonal = own.diagonal.data();
  const bool first = !raised_;
  const bool any = doubled != nullptr;
  forEach(
      executor(), own.rows, TRIGON_LAMBDA(int row) {
        if (first) kept[row] = realPart(copy[diagonal[row]]);
        copy[diagonal[row]] = static_cast<Real>(kept[row] * (1 + shift + (any && doubled[row] ? 1 : 0)));
      });
  copied_ = raised_ = true;
}

#define INSTANTIATE(T) template class HermitianMatrix<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
