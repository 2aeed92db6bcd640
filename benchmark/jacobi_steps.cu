#include "jacobi_steps.hpp"
#include "runtime/for_each.cuh"
#include "runtime/scalar.hpp"

namespace Trigon::benchmark {

template <class T>
void JacobiSteps<T>::invertDiagonal(const core::Executor& gpu, const core::PatternView& pattern, const T* values,
                                    T* inverse) {
  const int* offsets = static_cast<const int*>(pattern.offsets.data());
  const int* columns = pattern.columns;
  core::forEach(
      gpu, pattern.rows, TRIGON_LAMBDA(int i) {
        for (int k = offsets[i]; k < offsets[i + 1]; ++k) {
          if (columns[k] == i) inverse[i] = T(1 / core::realPart(values[k]));
        }
      });
}

template <class T>
void JacobiSteps<T>::multiply(const core::Executor& gpu, int rows, const T* inverse, const T* r, T* z) {
  core::forEach(
      gpu, rows, TRIGON_LAMBDA(int i) { z[i] = inverse[i] * r[i]; });
}

template <class T>
void JacobiSteps<T>::divide(const core::Executor& gpu, const T* top, const T* bottom, T* quotient) {
  core::forEach(
      gpu, 2, TRIGON_LAMBDA(int i) { quotient[i] = T((1 - 2 * i) * core::realPart(*top) / core::realPart(*bottom)); });
}

#define INSTANTIATE(T) template struct JacobiSteps<T>;
using namespace core;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::benchmark
