// What an engine factors: the given matrix itself if it is regular, and otherwise a prepared copy.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "sparse/boundary_rows.hpp"
#include "sparse/row_permutation.hpp"

namespace Trigon::core {

/// The steps that an engine wants.
struct Preparation {
  Form form = Form::definite;
  bool rescale = false;    ///< bring extreme diagonal entries near to one; the other forms are always scaled
  bool emptyRows = false;  ///< list rows of zeros, instead of refusing them
  bool part = false;       ///< see PatternView::part
};

/// Where there is one of something for the rows and one for the columns, `side` is 0 or 1.
template <class T>
class PreparedMatrix {
 public:
  using Real = RealOf<T>;
  using Units = std::array<const Real*, 2>;

  PreparedMatrix(const Matrix<T>& given, Preparation preparation)
      : given_(given), preparation_(preparation), boundary_(given, preparation.form == Form::definite) {}

  /// Follows the given matrix's values. Throws unless they nearly have the form, apart from boundary rows.
  void update() { update({given_.scales(), given_.scales()}); }
  /// `units` are the factors that balance the given rows and columns, and must stay.
  void update(Units units);
  /// In place of update(), for an engine that prepares the matrix by itself.
  void takeAsGiven(Units units) { units_ = units; }
  /// From now on, row i is row rows[i] of the given matrix, and the pattern follows. Only for the general form.
  void permuteRows(const std::vector<int>& rows, bool wholePattern);

  Form form() const { return preparation_.form; }
  const Matrix<T>& given() const { return given_; }
  const Executor& executor() const { return given_.executor(); }
  const Pattern& pattern() const { return permutation_ ? permutation_->pattern() : given_.pattern(); }
  FirstFault& fault() const { return given_.fault(); }
  /// They have the form but for rounding. The address may change with any call that is not const.
  const T* values() const { return copied_ ? copy_.data() : given_.values(); }
  /// The factors that balance values(), and those that balance the given matrix.
  const Real* scales(int side = 0) const { return rescaled_ ? scales_[own(side)].data() : units_[side]; }
  const Real* units(int side) const { return units_[side]; }

  /// Null if there are none. Otherwise values() lacks their columns.
  const BoundaryRows<T>* boundary() const { return hasBoundary_ ? &boundary_ : nullptr; }
  /// Whether values() lacks a skew part of the given matrix.
  bool skewed() const { return skewed_; }
  /// Null, or the powers of two by which the given rows or columns were multiplied.
  const Real* powers(int side) const { return rescaled_ ? powers_[own(side)].data() : nullptr; }
  /// Null if the rows are in their given order.
  const RowPermutation<T>* permutation() const { return permutation_ ? &*permutation_ : nullptr; }
  const std::vector<int>& emptyRows() const { return emptyRows_; }
  std::int64_t bytes() const;

  /// Sets each diagonal entry to its value after update(), plus `shift` in balanced units, plus one more such unit
  /// where `held`, which may be null, says so.
  void raiseDiagonal(double shift, const char* held);
  bool raised() const { return raised_; }

  /// A step of update(), which nvcc wants public for its loop bodies.
  void rescale();

 private:
  void symmetrize();
  int own(int side) const { return side % sidesOf(form()); }

  const Matrix<T>& given_;
  const Preparation preparation_;
  BoundaryRows<T> boundary_;
  std::optional<RowPermutation<T>> permutation_;
  bool copied_ = false, hasBoundary_ = false, skewed_ = false, rescaled_ = false, raised_ = false;
  Units units_{};
  Array<T> copy_, diagonal_;
  std::array<Array<Real>, 2> scales_, powers_;
  std::vector<int> emptyRows_;
};

}  // namespace Trigon::core
