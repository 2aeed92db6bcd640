// Dense LAPACK in complex double, as the oracle for all scalars.
#pragma once

#include "support.hpp"

extern "C" {
void zgesv(const int*, const int*, std::complex<double>*, const int*, int*, std::complex<double>*, const int*,
           int*) asm("zgesv_");
void zheev(const char*, const char*, const int*, std::complex<double>*, const int*, double*, std::complex<double>*,
           const int*, double*, int*, std::size_t, std::size_t) asm("zheev_");
void zgesvd(const char*, const char*, const int*, const int*, std::complex<double>*, const int*, double*, void*,
            const int*, void*, const int*, std::complex<double>*, const int*, double*, int*, std::size_t,
            std::size_t) asm("zgesvd_");
}

namespace Trigon::test {

/// The matrix by columns, scaled to a unit diagonal if asked, and the scales.
template <class Scalar>
std::pair<std::vector<Exact>, std::vector<double>> denseScaled(const Matrix<Scalar>& a, bool scaled = true) {
  const std::size_t n = a.rows;
  std::vector<Exact> dense(n * n);
  std::vector<double> scales(n);
  for (std::size_t i = 0; i < n; ++i) {
    for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) dense[i + a.columns[k] * n] = a.values[k];
    scales[i] = scaled ? 1 / std::sqrt(std::abs(dense[i + i * n])) : 1;
  }
  for (std::size_t k = 0; k < n * n; ++k) dense[k] = dense[k] * scales[k % n] * scales[k / n];
  return {dense, scales};
}

template <class Scalar>
std::vector<Exact> denseSolution(const Matrix<Scalar>& a, const std::vector<Scalar>& b, bool scaled = true) {
  auto [dense, scales] = denseScaled(a, scaled);
  const int columns = static_cast<int>(b.size()) / a.rows;
  std::vector<Exact> x(b.begin(), b.end());
  for (std::size_t k = 0; k < x.size(); ++k) x[k] *= scales[k % a.rows];
  std::vector<int> swaps(a.rows);
  int info = 0;
  zgesv(&a.rows, &columns, dense.data(), &a.rows, swaps.data(), x.data(), &a.rows, &info);
  EXPECT_EQ(info, 0);
  for (std::size_t k = 0; k < x.size(); ++k) x[k] *= scales[k % a.rows];
  return x;
}

/// The logarithm of the determinant, whose imaginary part is its angle.
template <class Scalar>
Exact denseLogDeterminant(const Matrix<Scalar>& a) {
  std::vector<Exact> dense = denseScaled(a, false).first;
  std::vector<Exact> b(a.rows);
  std::vector<int> swaps(a.rows);
  const int one = 1;
  int info = 0;
  zgesv(&a.rows, &one, dense.data(), &a.rows, swaps.data(), b.data(), &a.rows, &info);
  Exact sum = 0;
  for (int i = 0; i < a.rows; ++i)
    sum += std::log(dense[i * (a.rows + std::size_t{1})] * (swaps[i] == i + 1 ? 1.0 : -1.0));
  return sum;
}

template <class Scalar>
std::vector<Exact> denseInverse(const Matrix<Scalar>& a) {
  std::vector<Scalar> identity(std::size_t{1} * a.rows * a.rows);
  for (std::size_t k = 0; k < identity.size(); k += a.rows + 1) identity[k] = 1;
  return denseSolution(a, identity, false);
}

/// Ascending.
template <class Scalar>
std::vector<double> eigenvaluesOf(const Matrix<Scalar>& a, bool scaled = true) {
  std::vector<Exact> dense = denseScaled(a, scaled).first;
  const int size = 3 * a.rows;
  std::vector<Exact> work(size);
  std::vector<double> realWork(size);
  std::vector<double> eigenvalues(a.rows);
  int info = 0;
  zheev("N", "L", &a.rows, dense.data(), &a.rows, eigenvalues.data(), work.data(), &size, realWork.data(), &info, 1, 1);
  EXPECT_EQ(info, 0);
  return eigenvalues;
}

/// Descending.
template <class Scalar>
std::vector<double> singularValuesOf(const Matrix<Scalar>& a) {
  std::vector<Exact> dense = denseScaled(a, false).first;
  dense.resize(dense.size() + a.rows);  // OpenBLAS 0.3.21 reads one step past a row
  const int size = 40 * a.rows;
  std::vector<Exact> work(size);
  std::vector<double> realWork(size);
  std::vector<double> values(a.rows);
  int info = 0;
  zgesvd("N", "N", &a.rows, &a.rows, dense.data(), &a.rows, values.data(), nullptr, &a.rows, nullptr, &a.rows,
         work.data(), &size, realWork.data(), &info, 1, 1);
  EXPECT_EQ(info, 0);
  return values;
}

}  // namespace Trigon::test
