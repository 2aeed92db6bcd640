// Everything around an engine's plain solve: staging, overlap, transposition, alpha and beta.
#pragma once

#include <functional>

#include "runtime/array.hpp"

namespace Trigon::core {

template <class T>
class ScaledSolve {
 public:
  struct Inner {
    /// With M, or with M^H unless the mode is plain. b and x are in the executor's memory, and the same or apart.
    std::function<void(DenseView<const T> b, DenseView<T> x)> solve;
    bool mayThrow;  ///< so the caller's x is not written before it has returned
  };

  /// x = alpha op(M)^-1 b + beta x. The buffers grow to the widest block seen, and are not used in the plain case.
  void operator()(const Executor& executor, const Inner& inner, DenseView<const T> b, DenseView<T> x, Mode mode,
                  T alpha, T beta);

 private:
  Array<T> work_;
  Array<T> stagedX_;
};

}  // namespace Trigon::core
