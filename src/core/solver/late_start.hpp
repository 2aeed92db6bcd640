// Starting CUDA takes as long as many small solves. Until it has started, "auto" leaves work on the host, and moves it
// to the GPU once the process's predicted work has reached that cost. Neither choice then loses more than the start.
#pragma once

#include <vector>

#include "Trigon/core/analysis.hpp"

namespace Trigon::core {

/// Predictions for the host, in seconds. They come from counts, so that a program moves at the same call in each run.
double secondsToFactor(const Statistics& analyzed);
double secondsToSolve(const Statistics& analyzed, int columns);
double secondsToIterate(int rows, std::int64_t entries);

/// Whether CUDA has yet to start, and the process could still spend this long on the host.
bool hostHasTimeFor(double seconds);
void bookOnHost(double seconds);

/// The first BLAS call of each thread costs about as much as a small factorization, so work that waits takes few.
class FewThreads {
 public:
  explicit FewThreads(bool waiting);
  FewThreads(const FewThreads&) = delete;
  FewThreads& operator=(const FewThreads&) = delete;
  ~FewThreads();

 private:
  int before_;
};

/// What one solver keeps while it waits on the host.
template <class Scalar>
class LateStart {
 public:
  explicit LateStart(bool waiting = false) : waiting_(waiting) {}

  bool waiting() const { return waiting_; }
  /// Books work that is about to run. Returns true once, if that should run on the GPU, where analyses go from now on.
  bool movesFor(double seconds);
  /// The values that a move has to factor again, in host memory.
  void keep(const Scalar* values, std::int64_t count) {
    if (waiting_ && values != nullptr) values_.assign(values, values + count);
  }
  std::vector<Scalar> takeValues() { return std::move(values_); }

 private:
  bool waiting_;
  std::vector<Scalar> values_;
};

}  // namespace Trigon::core
