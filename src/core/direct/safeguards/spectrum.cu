#include <complex>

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

/// u^H A v. The rows of A v nearly cancel, and are summed in higher precision.
template <class T>
std::complex<double> bilinearForm(Totals& totals, const PreparedMatrix<T>& matrix, const T* u, const T* v) {
  const AccurateProduct<T> product{rowsOf(matrix.pattern(), matrix.values()), v};
  const RealOf<T>* scales = matrix.scales(0);
  gatherAndReduce<2>(
      totals, itemsOf(product.a), product, TRIGON_LAMBDA(std::int64_t i, const AccurateRow<T>& row, Sums<2>& sums) {
        const T term = conjugate(u[i]) * (row.residual(T(0)) * -scales[i]);
        sums = sums + Sums<2>{{realPart(term), imaginaryPart(term)}};
      });
  const auto sums = totals.read();
  return {sums[0], sums[1]};
}

/// The row of the largest |u v|, to six digits, for a product of lengths.
template <class T>
int peakRow(Totals& totals, int rows, const T* u, const T* v, double lengths) {
  reduce<1, Largest>(
      totals, rows, TRIGON_LAMBDA(std::int64_t i, Maxima<1> & largest) {
        largest.values[0] += ::floor(::sqrt(double{magnitude(u[i])} * magnitude(v[i]) / lengths) * 0x1p21) * 0x1p31 + i;
      });
  const double key = totals.read()[0];
  return std::isfinite(key) ? static_cast<int>(std::fmod(key, 0x1p31)) : rows - 1;
}

}  // namespace

template <class T>
DenseView<T> Spectrum<T>::view(Array<T>& vector) const {
  return vectorAt(executor_, vector.reserve(executor_, rows_), rows_);
}

template <class T>
void Spectrum<T>::invert(int side, double factor) {
  const DenseView<T> w = view(work_);
  scaleRows(executor_, matrix_.scales(side), -1, factor, view(modes_.back()[sides() - 1 - side]).readOnly(), w);
  side == 0 ? engine_.solve(w.readOnly(), w) : engine_.solveAdjoint(w.readOnly(), w);
  scaleRows(executor_, matrix_.scales(1 - side), -1, 1, w.readOnly(), w);
  for (auto known = modes_.begin(); known + 1 != modes_.end(); ++known) {
    const DenseView<const T> other = view((*known)[side]).readOnly();
    evaluate(executor_, Formula::axpy, -dot(totals_, other, w.readOnly(), true), other, w.readOnly(), w);
  }
}

template <class T>
double Spectrum<T>::search(int known, double shift, double error) {
  expectedResponse_ = 0;
  modes_.resize(known + 1);
  Mode& mode = modes_.back();
  fillWithNoise(executor_, known, view(mode[0]));
  const double close = tuning::closeCall<T> * error + 4 * shift;
  double least = HUGE_VAL;
  std::array<double, 2> lengths{1, 1};
  for (int step = 0; step < tuning::mostInverseIterations; ++step) {
    const int side = (step + 1) % sides();
    const int from = step % sides();
    invert(side, 1 / lengths[from]);
    const auto [square, product] = products(totals_, rows_, work_.data(), mode[from].data());
    if (!std::isfinite(square)) return NAN;
    lengths[side] = std::sqrt(square);
    if (step == 0) noiseResponse_ = std::max(std::abs(product), lengths[side]);
    const double before = std::exchange(least, step == 0 ? HUGE_VAL : 1 / lengths[side]);
    mode[side].swap(work_);
    if (step > 0 && side == 0 && (least > close || least > 0.97 * before)) break;
  }
  for (int side = 0; side < sides(); ++side) {
    evaluate<T>(executor_, Formula::scaled, static_cast<RealOf<T>>(1 / lengths[side]), view(mode[side]).readOnly(), {},
                view(mode[side]));
  }
  if (least > close) return least - shift;
  scaleRows(executor_, matrix_.scales(1), 1, 1, view(mode[0]).readOnly(), view(work_));
  const std::complex<double> measured = bilinearForm(totals_, matrix_, mode[sides() - 1].data(), work_.data());
  return sides() == 1 ? measured.real() : std::abs(measured);
}

// Gaussian elimination with partial pivoting.
template <class T>
std::vector<int> Spectrum<T>::peakRows(int count) {
  std::vector<int> rows;
  for (int k = 0; k < count; ++k) {
    const DenseView<const T> v = view(modes_[k][0]).readOnly();
    const DenseView<const T> u = view(modes_[k][sides() - 1]).readOnly();
    const double lengths = sumOfSquares(totals_, u).root() * sumOfSquares(totals_, v).root();
    const int row = rows.emplace_back(peakRow(totals_, rows_, u.data, v.data, lengths));
    for (int side = 0; side < sides(); ++side) {
      const T peak = modes_[k][side].read(row);
      for (int later = k + 1; later < count && peak != T(0); ++later) {
        const DenseView<T> other = view(modes_[later][side]);
        evaluate(executor_, Formula::axpy, -modes_[later][side].read(row) / peak, side == 0 ? v : u, other.readOnly(),
                 other);
      }
    }
  }
  return rows;
}

template <class T>
void Spectrum<T>::keepProbe(double least, double error) {
  // A new null vector v adds (r^T v)^2 / eps to the noise's response, which must be enough even if r^T v is unluckily
  // small. It seldom is in float, where each factorization then has a search of its own. Growth is local, and counts
  // less.
  constexpr double unluckySquare = 3e-4;
  const double jump = largestResponse / noiseShare * noiseResponse_;
  const bool wouldShow = jump * epsilon<T> * std::sqrt(error) < unluckySquare;
  if (engine_.border(0) == nullptr || !wouldShow || least < largestResponse * tuning::closeCall<T> * error) return;

  // A border row is the conjugate of the right vector, and the column that mirrors it has to pass for the left one.
  Mode& mode = modes_.front();
  const DenseView<T> v = view(mode[0]);
  if (matrix_.form() == Form::symmetric)
    evaluate<T>(executor_, Formula::conjugate, {}, view(mode[1]).readOnly(), {}, v);
  if (matrix_.form() == Form::hermitian) {
    // They mix the eigenvectors of `least` and of its negative, which their sum and their difference take apart.
    const double overlap = realPart(dot(totals_, view(mode[1]).readOnly(), v.readOnly(), true));
    evaluate(executor_, Formula::axpy, T(overlap < 0 ? -1 : 1), view(mode[1]).readOnly(), v.readOnly(), v);
    evaluate<T>(executor_, Formula::scaled, static_cast<RealOf<T>>(1 / std::sqrt(2 + 2 * std::abs(overlap))),
                v.readOnly(), {}, v);
  }
  fillWithNoise(executor_, 0, view(work_));
  const auto weight = static_cast<RealOf<T>>(std::sqrt(noiseShare / least / noiseResponse_));
  for (int side = 0; side < sidesOf(matrix_.form()); ++side) {
    const DenseView<T> probe = view(mode[side]);
    evaluate(executor_, Formula::axpy, T(weight), view(work_).readOnly(), probe.readOnly(), probe);
    if (isComplex<T>) evaluate<T>(executor_, Formula::conjugate, {}, probe.readOnly(), {}, probe);
  }
  expectedResponse_ = 1 / least;
}

template <class T>
void Spectrum<T>::loadBorder() {
  for (int side = 0; expectedResponse_ > 0 && side < sidesOf(matrix_.form()); ++side) {
    scaleRows(executor_, matrix_.scales(1 - side), -1, 1, view(modes_.front()[side]).readOnly(),
              vectorAt(executor_, engine_.border(side), rows_));
  }
}

template <class T>
bool Spectrum<T>::confirms(double response) const {
  return response > leastResponse * expectedResponse_ && response < largestResponse * expectedResponse_;
}

#define INSTANTIATE(T) template class Spectrum<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
