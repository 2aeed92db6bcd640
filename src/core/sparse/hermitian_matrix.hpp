// What a Cholesky-like engine factors: the given matrix itself if it is regular, and otherwise a prepared copy.
#pragma once

#include <vector>

#include "sparse/boundary_rows.hpp"

namespace Trigon::core {

/// The steps that an engine wants besides the Hermitian part.
struct Preparation {
  bool rescale = false;    ///< bring extreme diagonal entries near to one
  bool emptyRows = false;  ///< list rows of zeros, instead of refusing them
  bool part = false;       ///< see PatternView::part
};

template <class T>
class HermitianMatrix {
 public:
  using Real = RealOf<T>;

  HermitianMatrix(const Matrix<T>& given, Preparation preparation)
      : given_(given), preparation_(preparation), boundary_(given) {}

  /// Follows the given matrix's values. Throws unless they are nearly Hermitian with a positive diagonal, apart from
  /// boundary rows.
  void update();

  const Matrix<T>& given() const { return given_; }
  const Executor& executor() const { return given_.executor(); }
  const Pattern& pattern() const { return given_.pattern(); }
  FirstFault& fault() const { return given_.fault(); }
  /// Hermitian but for rounding. The address may change with any call that is not const.
  const T* values() const { return copied_ ? copy_.data() : given_.values(); }
  const Real* scales() const { return rescaled_ ? scales_.data() : given_.scales(); }

  /// Null if there are none. Otherwise values() lacks their columns.
  const BoundaryRows<T>* boundary() const { return hasBoundary_ ? &boundary_ : nullptr; }
  /// Whether values() lacks a skew part of the given matrix.
  bool skewed() const { return skewed_; }
  /// Null, or the powers of two by which the rows and the columns were multiplied.
  const Real* powers() const { return rescaled_ ? powers_.data() : nullptr; }
  const std::vector<int>& emptyRows() const { return emptyRows_; }

  /// Sets each diagonal entry to its value after update(), times 1 + shift, or 2 + shift where `doubled`, which may be
  /// null, says so.
  void raiseDiagonal(double shift, const char* doubled);

 private:
  void symmetrize();

  const Matrix<T>& given_;
  const Preparation preparation_;
  BoundaryRows<T> boundary_;
  bool copied_ = false, hasBoundary_ = false, skewed_ = false, rescaled_ = false, raised_ = false;
  Array<T> copy_;
  Array<Real> scales_, powers_, diagonal_;
  std::vector<int> emptyRows_;
};

}  // namespace Trigon::core
