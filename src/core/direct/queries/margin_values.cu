#include "direct/queries/margin_values.hpp"
#include "runtime/for_each.cuh"

namespace Trigon::core {

template <class T>
void loadMargin(const PreparedMatrix<T>& matrix, int side, T* values, double* weights) {
  constexpr int below = sizeof(RealOf<T>) == 4 ? 26 : 64;
  const Margin& margin = matrix.pattern().margin;
  const int* offsets = margin.offsets.data();
  const int* columns = margin.columns.data();
  const T* given = matrix.given().marginValues() + std::ptrdiff_t{side} * margin.entries();
  const RealOf<T>* units = matrix.units(1 - side);
  const RealOf<T>* powers = matrix.powers(1 - side);
  const bool rescaled = powers != nullptr;
  forEach(
      matrix.executor(), margin.rows, TRIGON_LAMBDA(int row) {
        double largest = 0;
        for (int k = offsets[row]; k < offsets[row + 1]; ++k)
          largest = ::fmax(largest, double{magnitude(given[k])} * units[columns[k]]);
        const double weight = weights[row] = largest > 0 ? ::ldexp(1.0, -::ilogb(largest) - below) : 1;
        for (int k = offsets[row]; k < offsets[row + 1]; ++k)
          values[k] = timesWide(given[k], rescaled ? weight * powers[columns[k]] : weight);
      });
}

template <class T>
void readCorner(const FactorArrays<T>& factor, const double* weights, DenseView<T> corner) {
  const FactorPlan& plan = factor.plan();
  const Front* root = plan.fronts.data() + plan.fronts.size() - 1;
  const T* lower = factor.arena(0);
  const T* upper = factor.arena(1);
  const int rows = corner.rows;
  const double* columnWeights = weights + std::ptrdiff_t{factor.sides() - 1} * rows;
  const Form form = factor.form();
  forEach(
      factor.executor(), std::int64_t{rows} * rows, TRIGON_LAMBDA(std::int64_t k) {
        const auto r = static_cast<int>(k % rows);
        const auto c = static_cast<int>(k / rows);
        T value = r >= c ? lower[root->updateColumn(c) + r] : upper[root->updateColumn(r) + c];
        if (r < c && form != Form::symmetric) value = conjugate(value);
        if (r == c && form < Form::symmetric) value = realPart(value);
        corner.data[c * corner.stride + r] = timesWide(value, 1 / weights[r] / columnWeights[c]);
      });
}

#define INSTANTIATE(T)                                                  \
  template void loadMargin(const PreparedMatrix<T>&, int, T*, double*); \
  template void readCorner(const FactorArrays<T>&, const double*, DenseView<T>);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
