#include "algebra/reduce.cuh"
#include "direct/queries/determinant.hpp"

namespace Trigon::core {
namespace {

enum Total { logarithm, angle, signChanges, totalCount };

template <class T>
struct Terms {
  const RealOf<T>*pivots, *rowPowers, *columnPowers;
  const T* determinants;
  const PivotRecord* records;  ///< if the steps exchange rows
  const char* boundary;
  const T* given;
  const int* diagonal;
  bool definite, hermitian;

  TRIGON_HOST_DEVICE static void multiply(T factor, Sums<totalCount>& sums) {
    const double real = realPart(factor);
    const double imaginary = imaginaryPart(factor);
    sums.values[logarithm] += ::log(::hypot(real, imaginary));
    sums.values[imaginary == 0 ? signChanges : angle] += imaginary == 0 ? (real < 0 ? 1 : 0) : ::atan2(imaginary, real);
  }

  TRIGON_HOST_DEVICE void operator()(std::int64_t i, Sums<totalCount>& sums) const {
    multiply(definite ? T(pivots[i]) : hermitian ? T(realPart(determinants[i])) : determinants[i], sums);
    if (rowPowers != nullptr) sums.values[logarithm] -= ::log(double{rowPowers[i]}) + ::log(double{columnPowers[i]});
    if (boundary != nullptr && boundary[i] != 0)
      multiply(given[diagonal[i]] / standIn(given[diagonal[i]], definite), sums);
    for (int back = 1; records != nullptr && back <= records[i].step; ++back)
      sums.values[signChanges] +=
          (records[i - back].row > records[i].row) != (records[i - back].column > records[i].column) ? 1 : 0;
  }
};

int exchangesIn(std::vector<int> permutation) {
  int count = 0;
  for (int i = 0; i < static_cast<int>(permutation.size()); ++i) {
    for (; permutation[i] != i; ++count) std::swap(permutation[i], permutation[permutation[i]]);
  }
  return count;
}

}  // namespace

template <class T>
LogDeterminant determinantOf(const PreparedMatrix<T>& matrix, const Pivots<T>& pivots, const T* determinants,
                             const PivotRecord* records) {
  const Form form = matrix.form();
  Totals totals(matrix.executor());
  reduce<totalCount>(
      totals, matrix.pattern().rows,
      Terms<T>{pivots.values, matrix.powers(0), matrix.powers(1), determinants,
               form == Form::general ? records : nullptr,
               matrix.boundary() != nullptr ? matrix.boundary()->marks() : nullptr, matrix.given().values(),
               matrix.given().pattern().diagonal.data(), form == Form::definite, form == Form::hermitian});
  const auto found = totals.read();
  const int exchanges = matrix.permutation() != nullptr ? exchangesIn(matrix.permutation()->rows().toVector()) : 0;
  return {found[logarithm],
          std::polar(1.0, found[angle]) * (std::fmod(found[signChanges] + exchanges, 2) == 0 ? 1.0 : -1.0)};
}

#define INSTANTIATE(T) \
  template LogDeterminant determinantOf(const PreparedMatrix<T>&, const Pivots<T>&, const T*, const PivotRecord*);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
