// Dense products and triangular solves on the host, for callers that bring their own threads.
#pragma once

#include <mutex>

#include "runtime/function_map.hpp"

namespace Trigon::core {

/// A column-major block.
template <class T>
struct Submatrix {
  T* data;
  BlasInt stride;
};

/// A lock to hold during a call. It is empty unless the BLAS is OpenBLAS's serial build, whose threads would share
/// their scratch space.
std::unique_lock<std::mutex> lockBlas();

/// C = alpha A op(B) + beta C, where C is m by n and op is 'N', 'T' or 'C'.
template <class T>
void multiplyBlocks(BlasInt m, BlasInt n, BlasInt k, T alpha, Submatrix<const T> a, char op, Submatrix<const T> b,
                    T beta, Submatrix<T> c) {
  if (m == 0 || n == 0 || k == 0) return;
  const auto lock = lockBlas();
  if (m == 1 && op != 'C') {
    const char other = op == 'N' ? 'T' : 'N';
    FunctionMap<T>::gemv(&other, op == 'N' ? &k : &n, op == 'N' ? &n : &k, &alpha, b.data, &b.stride, a.data, &a.stride,
                         &beta, c.data, &c.stride, 1);
  } else {
    FunctionMap<T>::gemm("N", &op, &m, &n, &k, &alpha, a.data, &a.stride, b.data, &b.stride, &beta, c.data, &c.stride,
                         1, 1);
  }
}

/// B = B op(L)^-1, where B is m by n and L is lower triangular.
template <class T>
void divideByLower(BlasInt m, BlasInt n, char op, Submatrix<const T> lower, Submatrix<T> b) {
  const T one(1);
  const auto lock = lockBlas();
  FunctionMap<T>::trsm("R", "L", &op, "N", &m, &n, &one, lower.data, &lower.stride, b.data, &b.stride, 1, 1, 1, 1);
}

/// Keeps BLAS from starting threads of its own, which would fight ours and make the bits depend on their number.
class SerialBlas {
 public:
  /// OpenBLAS's pthread build has only a process-wide setting. The last scope to end restores it.
  SerialBlas();
  SerialBlas(const SerialBlas&) = delete;
  SerialBlas& operator=(const SerialBlas&) = delete;
  ~SerialBlas();

  /// Libraries on OpenMP follow the thread's own setting, which lasts until the end of the parallel region.
  struct InThread {
    InThread();
  };
};

}  // namespace Trigon::core
