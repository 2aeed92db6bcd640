// The three small kernels that a Jacobi CG needs beside its library calls. All data is on the GPU.
#pragma once

#include "runtime/executor.hpp"

namespace Trigon::benchmark {

template <class T>
struct JacobiSteps {
  static void invertDiagonal(const core::Executor& gpu, const core::PatternView& pattern, const T* values, T* inverse);
  static void multiply(const core::Executor& gpu, int rows, const T* inverse, const T* r, T* z);
  /// Stores the quotient of the real parts, and its negative after it.
  static void divide(const core::Executor& gpu, const T* top, const T* bottom, T* quotient);
};

}  // namespace Trigon::benchmark
