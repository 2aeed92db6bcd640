#include "algebra/accurate_row.cuh"
#include "direct/safeguards/spectrum.hpp"
#include "direct/safeguards/tuning.hpp"

namespace Trigon::core {
namespace {

/// The noise's share in a probe's response, and how far the response may stray before it takes a new search.
constexpr double noiseShare = 0.04;
constexpr double leastResponse = 0.25;
constexpr double largestResponse = 8;

/// w^H w and w^H z.
template <class T>
std::pair<double, double> products(Totals& totals, int rows, const T* w, const T* z) {
  reduce<2>(
      totals, rows, TRIGON_LAMBDA(std::int64_t i, Sums<2> & sums) {
        sums = sums + Sums<2>{{realDot(w[i], w[i]), realDot(w[i], z[i])}};
      });
  const auto sums = totals.read();
  return {sums[0], sums[1]};
}

/// x^H A x / x^H D x. The rows of A x nearly cancel, and are summed in higher precision.
template <class T>
double rayleighQuotient(Totals& totals, const HermitianMatrix<T>& matrix, const T* x) {
  const AccurateProduct<T> product{rowsOf(matrix.pattern(), matrix.values()), x};
  gatherAndReduce<2>(totals, product.a.rows, product.logLanes(), product, RayleighTerms<T>{x, matrix.scales()});
  const auto sums = totals.read();
  return sums[0] / sums[1];
}

/// The row of the largest entry, to six digits, of a vector of this length.
template <class T>
int peakRow(Totals& totals, DenseView<const T> z, double length) {
  reduce<1, Largest>(
      totals, z.rows, TRIGON_LAMBDA(std::int64_t i, Maxima<1> & largest) {
        largest.values[0] += ::floor(magnitude(z.data[i]) / length * 0x1p21) * 0x1p31 + i;
      });
  const double key = totals.read()[0];
  return std::isfinite(key) ? static_cast<int>(std::fmod(key, 0x1p31)) : z.rows - 1;
}

}  // namespace

template <class T>
DenseView<T> Spectrum<T>::view(Array<T>& vector) const {
  return vectorAt(executor_, vector.reserve(executor_, rows_), rows_);
}

template <class T>
double Spectrum<T>::search(int known, double shift) {
  expectedResponse_ = 0;
  modes_.resize(known + 1);
  Array<T>& mode = modes_.back();
  fillWithNoise(executor_, known, view(mode));
  const double close = tuning::closeCall<T> + 4 * shift;
  double eigenvalue = HUGE_VAL;
  double length = 1;
  for (int step = 0; step < tuning::mostInverseIterations; ++step) {
    const DenseView<T> w = view(work_);
    scaleRows(executor_, matrix_.scales(), -1, 1 / length, view(mode).readOnly(), w);
    engine_.solve(w.readOnly(), w);
    scaleRows(executor_, matrix_.scales(), -1, 1, w.readOnly(), w);
    for (int k = 0; k < known; ++k) {
      const DenseView<const T> other = view(modes_[k]).readOnly();
      evaluate(executor_, Formula::axpy, -dot(totals_, other, w.readOnly(), true), other, w.readOnly(), w);
    }
    const auto [square, product] = products(totals_, rows_, w.data, mode.data());
    if (!std::isfinite(square)) return NAN;
    if (step == 0) noiseResponse_ = product;
    const double before = std::exchange(eigenvalue, product / length / square);
    length = std::sqrt(square);
    mode.swap(work_);
    if (step > 0 && (eigenvalue > close || eigenvalue > 0.97 * before)) break;
  }
  evaluate<T>(executor_, Formula::scaled, static_cast<RealOf<T>>(1 / length), view(mode).readOnly(), {}, view(mode));
  if (eigenvalue > close) return eigenvalue - shift;
  scaleRows(executor_, matrix_.scales(), 1, 1, view(mode).readOnly(), view(work_));
  return rayleighQuotient(totals_, matrix_, work_.data());
}

// Gaussian elimination with partial pivoting.
template <class T>
std::vector<int> Spectrum<T>::peakRows(int count) {
  std::vector<int> rows;
  for (int k = 0; k < count; ++k) {
    const DenseView<const T> z = view(modes_[k]).readOnly();
    const int row = rows.emplace_back(peakRow(totals_, z, sumOfSquares(totals_, z).root()));
    const T peak = modes_[k].read(row);
    for (int later = k + 1; later < count; ++later) {
      const DenseView<T> other = view(modes_[later]);
      evaluate(executor_, Formula::axpy, -modes_[later].read(row) / peak, z, other.readOnly(), other);
    }
  }
  return rows;
}

template <class T>
void Spectrum<T>::keepProbe(double eigenvalue) {
  // A new null vector v adds (r^T v)^2 / eps to the noise's response, which must be enough even if r^T v is unluckily
  // small. It seldom is in float, where each factorization then has a search of its own.
  constexpr double unluckySquare = 3e-4;
  const double jump = largestResponse / noiseShare * noiseResponse_;
  const bool wouldShow = jump * epsilon<T> < unluckySquare;
  if (engine_.border() == nullptr || !wouldShow || eigenvalue < largestResponse * tuning::closeCall<T>) return;
  const DenseView<T> probe = view(modes_.front());
  fillWithNoise(executor_, 0, view(work_));
  const auto weight = static_cast<RealOf<T>>(std::sqrt(noiseShare / eigenvalue / noiseResponse_));
  evaluate(executor_, Formula::axpy, T(weight), view(work_).readOnly(), probe.readOnly(), probe);
  evaluate<T>(executor_, Formula::conjugate, {}, probe.readOnly(), {}, probe);  // the border is a row
  expectedResponse_ = 1 / eigenvalue;
}

template <class T>
void Spectrum<T>::loadBorder() {
  if (expectedResponse_ == 0) return;
  scaleRows(executor_, matrix_.scales(), -1, 1, view(modes_.front()).readOnly(),
            vectorAt(executor_, engine_.border(), rows_));
}

template <class T>
bool Spectrum<T>::confirms(double response) const {
  return response > leastResponse * expectedResponse_ && response < largestResponse * expectedResponse_;
}

#define INSTANTIATE(T) template class Spectrum<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
