// Scales a matrix so that its rows and columns have a length near one.
#pragma once

#include <array>
#include <vector>

#include "algebra/totals.hpp"
#include "sparse/matrix.hpp"

namespace Trigon::core {

/// Sinkhorn's iteration on the squares of the entries. It starts from the caller's units: a unit diagonal would blow up
/// the small entries of an interior-point method until the matrix looked singular.
template <class T>
class Balance {
  using Real = RealOf<T>;

 public:
  /// Unless the form is general, rows and columns share their factors.
  Balance(const Matrix<T>& matrix, Totals& totals, Form form)
      : matrix_(matrix), totals_(totals), form_(form), sides_(sidesOf(form)) {}

  /// For the matrix's present values. Waits for the device.
  void run();
  /// From now on each run starts where the last one ended, and the next from these powers of two.
  void startFrom(const std::vector<double>& rowExponents, const std::vector<double>& columnExponents);
  /// The same, from factors that bring the geometric mean of each row and column near one.
  void startFromGeometricMeans();
  void startAfresh() {
    warm_ = false;
    worst_ = 0;
  }
  bool warm() const { return warm_; }
  /// For the rows and the columns, until the next run.
  std::array<const Real*, 2> factors() const {
    return {factors_.data(), factors_.data() + std::size_t{1} * (sides_ - 1) * matrix_.pattern().rows};
  }

 private:
  /// Leaves the next factors in next_, and the worst squared length under the present ones in the totals.
  template <bool geometric = false>
  void pass(bool fromOnes);

  const Matrix<T>& matrix_;
  Totals& totals_;
  const Form form_;
  const int sides_;
  bool warm_ = false;
  double worst_ = 0;  ///< at the end of the last run, or 0
  Array<Real> factors_, next_;
};

}  // namespace Trigon::core
