// Dense LAPACK in complex double, as the oracle for all scalars.
#pragma once

#include "support.hpp"

extern "C" {
void zgesv(const int*, const int*, std::complex<double>*, const int*, int*, std::complex<double>*, const int*,
           int*) asm("zgesv_");
void zheev(const char*, const char*, const int*, std::complex<double>*, const int*, double*, std::complex<double>*,
           const int*, double*, int*, std::size_t, std::size_t) asm("zheev_");
}

namespace Trigon::test {

/// The matrix scaled to a unit diagonal, by columns, and the scales.
template <class Scalar>
std::pair<std::vector<Exact>, std::vector<double>> denseScaled(const Matrix<Scalar>& a) {
  const std::size_t n = a.rows;
  std::vector<Exact> dense(n * n);
  std::vector<double> scales(n);
  for (std::size_t i = 0; i < n; ++i) {
    for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) dense[i + a.columns[k] * n] = a.values[k];
    scales[i] = 1 / std::sqrt(std::abs(dense[i + i * n]));
  }
  for (std::size_t k = 0; k < n * n; ++k) dense[k] = dense[k] * scales[k % n] * scales[k / n];
  return {dense, scales};
}

template <class Scalar>
std::vector<Exact> denseSolution(const Matrix<Scalar>& a, const std::vector<Scalar>& b) {
  auto [dense, scales] = denseScaled(a);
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

/// Those of the matrix scaled to a unit diagonal, ascending.
template <class Scalar>
std::vector<double> scaledEigenvalues(const Matrix<Scalar>& a) {
  std::vector<Exact> dense = denseScaled(a).first;
  const int size = 3 * a.rows;
  std::vector<Exact> work(size);
  std::vector<double> realWork(size);
  std::vector<double> eigenvalues(a.rows);
  int info = 0;
  zheev("N", "L", &a.rows, dense.data(), &a.rows, eigenvalues.data(), work.data(), &size, realWork.data(), &info, 1, 1);
  EXPECT_EQ(info, 0);
  return eigenvalues;
}

}  // namespace Trigon::test
