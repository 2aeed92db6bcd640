#include "algebra/row_product.cuh"
#include "direct/pivoting/balance.hpp"
#include "direct/pivoting/tuning.hpp"

namespace Trigon::core {
namespace {

/// Factors stay within this of one, so that they and their powers of two are normal numbers.
template <class Real>
constexpr double widest = sizeof(Real) == 4 ? 0x1p100 : 0x1p900;

TRIGON_HOST_DEVICE double within(double value, double bound) { return std::min(std::max(value, 1 / bound), bound); }

/// The sum of squares, or their geometric mean.
template <bool geometric>
struct Squares {
  double of[2] = {};
  int counts[2] = {};

  TRIGON_HOST_DEVICE void add(int side, double square) {
    of[side] += !geometric ? square : square > 0 ? ::log2(square) : 0;
    counts[side] += geometric && square > 0 ? 1 : 0;
  }
  TRIGON_HOST_DEVICE void operator+=(const Squares& other) {
    *this = {{of[0] + other.of[0], of[1] + other.of[1]}, {counts[0] + other.counts[0], counts[1] + other.counts[1]}};
  }
  TRIGON_HOST_DEVICE double result(int side) const {
    return geometric ? ::exp2(of[side] / std::max(counts[side], 1)) : of[side] > 0 ? of[side] : 1;
  }
};

template <class T, bool geometric>
struct Pass {
  using Real = RealOf<T>;

  const int* offsets;
  const int* columns;
  const int* mirror;
  const T* values;
  const Real* from[2];
  Real* to[2];
  bool twoSided;
  bool skewed;    ///< the columns of boundary rows will be taken out, and must not count
  bool fromOnes;  ///< in place of `from`

  TRIGON_HOST_DEVICE double factor(int side, std::int64_t i) const { return fromOnes ? 1 : from[side][i]; }
  TRIGON_HOST_DEVICE static double square(T value, double a, double b) {
    const double size = value == T(0) ? 0 : within(magnitude(value) * std::max(a, b) * std::min(a, b), 0x1p480);
    return size * size;
  }

  /// The squared lengths of row i and column i.
  TRIGON_HOST_DEVICE Squares<geometric> operator()(std::int64_t i, const Lanes& lanes) const {
    Squares<geometric> sums;
    for (int k = offsets[i] + lanes.index; k < offsets[i + 1]; k += lanes.count) {
      const int j = columns[k];
      if (skewed && values[mirror[k]] == T(0)) continue;
      sums.add(0, square(values[k], factor(0, i), factor(1, j)));
      if (twoSided) sums.add(1, square(values[mirror[k]], factor(0, j), factor(1, i)));
    }
    return sums;
  }

  TRIGON_HOST_DEVICE void operator()(std::int64_t i, const Squares<geometric>& sums, Maxima<1>& worst) const {
    for (int side = 0; side < (twoSided ? 2 : 1); ++side) {
      const double square = sums.result(side);
      to[side][i] = static_cast<Real>(within(factor(side, i) / ::sqrt(::sqrt(square)), widest<Real>));
      worst.values[0] += std::max(square, 1 / square);
    }
  }
};

}  // namespace

template <class T>
template <bool geometric>
void Balance<T>::pass(bool fromOnes) {
  const Pattern& pattern = matrix_.pattern();
  Real* to = next_.reserve(matrix_.executor(), std::size_t{1} * sides_ * pattern.rows);
  const bool skewed = form_ != Form::general && matrix_.survey().gap(form_) != Survey::Gap::rounding;
  const Pass<T, geometric> body{pattern.offsets.data(),
                                pattern.columns.data(),
                                pattern.mirror.data(),
                                matrix_.values(),
                                {factors()[0], factors()[1]},
                                {to, to + pattern.rows},
                                sides_ == 2,
                                skewed,
                                fromOnes};
  gatherAndReduce<1, Largest>(totals_, itemsOf(rowsOf(pattern, matrix_.values())), body, body);
}

template <class T>
void Balance<T>::run() {
  if (worst_ > 0) {
    pass(false);
    if (totals_.read()[0] <= tuning::balanceDrift * worst_) return;
  }
  worst_ = 0;
  for (int passes = 1; passes <= tuning::mostBalancingPasses; ++passes) {
    pass(passes == 1 && !warm_);
    factors_.swap(next_);
    if (passes % tuning::balancingBatch == 0 && (worst_ = totals_.read()[0]) < tuning::balancedSquare) return;
  }
}

template <class T>
void Balance<T>::startFrom(const std::vector<double>& rowExponents, const std::vector<double>& columnExponents) {
  const std::size_t rows = rowExponents.size();
  std::vector<Real> factors(sides_ * rows);
  for (std::size_t k = 0; k < factors.size(); ++k) {
    const double exponent = sides_ == 1 ? (rowExponents[k] + columnExponents[k]) / 2
                            : k < rows  ? rowExponents[k]
                                        : columnExponents[k - rows];
    factors[k] = static_cast<Real>(within(std::exp2(exponent), widest<Real>));
  }
  factors_ = {matrix_.executor(), factors};
  warm_ = true;
  worst_ = 0;
}

template <class T>
void Balance<T>::startFromGeometricMeans() {
  for (int passes = 0; passes < tuning::mostBalancingPasses; ++passes) {
    pass<true>(passes == 0);
    factors_.swap(next_);
  }
  warm_ = true;
  worst_ = 0;
}

#define INSTANTIATE(T) template class Balance<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
