// Everything around an engine's plain solve: staging, overlap, transposition, alpha and beta.
#pragma once

#include "engine/engine.hpp"

namespace Trigon::core {

template <class T>
class ScaledSolve {
 public:
  /// x = alpha op(M)^-1 b + beta x. The buffers grow to the widest block seen, and are not used in the plain case.
  void operator()(Engine<T>& engine, const HermitianMatrix<T>& matrix, DenseView<const T> b, DenseView<T> x, Mode mode,
                  T alpha, T beta);

 private:
  Array<T> work_;
  Array<T> stagedX_;
};

}  // namespace Trigon::core
