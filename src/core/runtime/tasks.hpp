// Loops as OpenMP tasks, which may nest and may throw.
#pragma once

#include <algorithm>
#include <exception>
#include <mutex>
#include <numeric>
#include <vector>

#include "runtime/buffer.hpp"
#include "runtime/tuning.hpp"

namespace Trigon::core {

/// Carries the first exception out of a parallel construct, which must not be left by throwing.
class FirstException {
 public:
  template <class Body>
  void guard(const Body& body) noexcept {
    try {
      body();
    } catch (...) {
      const std::lock_guard lock(mutex_);
      if (!exception_) exception_ = std::current_exception();
    }
  }

  void rethrow() const {
    if (exception_) std::rethrow_exception(exception_);
  }

 private:
  std::mutex mutex_;
  std::exception_ptr exception_;
};

/// The threads of one parallel region.
class Team {
 public:
  /// Runs `body` on the calling thread while the others stand by for tasks, and returns when all tasks are done.
  template <class Body>
  void run(bool parallel, const Body& body) {
#pragma omp parallel if (parallel)
#pragma omp master
    first_.guard(body);
    first_.rethrow();
  }

  /// Starts a task from within run(), and does not wait for it.
  template <class Body>
  void spawn(Body body) {
#pragma omp task firstprivate(body)
    first_.guard([&] { body(); });
  }

 private:
  FirstException first_;
};

/// Calls body(i) for i in [0, count), as tasks if `parallel`, and waits for them.
template <class Body>
void forEachTask(bool parallel, int count, const Body& body) {
  if (!parallel || count <= 1) {
    for (int i = 0; i < count; ++i) body(i);
    return;
  }
  FirstException first;
#pragma omp taskloop grainsize(1) default(shared)
  for (int i = 0; i < count; ++i) first.guard([&] { body(i); });
  first.rethrow();
}

/// Calls body(begin, end) for pieces of [0, count) that hold `grain` indices each, as tasks.
template <class Body>
void forEachPiece(int count, int grain, const Body& body) {
  forEachTask(true, count == 0 ? 0 : (count - 1) / grain + 1, [&](int piece) {
    const int begin = piece * grain;
    body(begin, begin + std::min(grain, count - begin));
  });
}

/// Calls body(i) for i in [0, count), as tasks if there are enough to share out.
template <class Body>
void forEachIndex(int count, const Body& body) {
  forEachPiece(count, tuning::taskGrain, [&](int begin, int end) {
    for (int i = begin; i < end; ++i) body(i);
  });
}

/// For each piece of [0, count), the sum of size(i) over the pieces before it. The total follows.
template <class Size>
std::vector<int> pieceOffsets(int count, int grain, const Size& size) {
  std::vector<int> offsets(count / grain + 2);
  forEachPiece(count, grain, [&](int begin, int end) {
    int sum = 0;
    for (int i = begin; i < end; ++i) sum += size(i);
    offsets[begin / grain + 1] = sum;
  });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  return offsets;
}

/// The indices in [0, count) that pass the test, in ascending order.
template <class Test>
Buffer<int> indicesWhere(int count, const Test& test) {
  const std::vector<int> offsets = pieceOffsets(count, tuning::taskGrain, test);
  Buffer<int> indices(offsets.back());
  forEachPiece(count, tuning::taskGrain, [&](int begin, int /*end*/) {
    const int piece = begin / tuning::taskGrain;
    const int* last = indices.data() + offsets[piece + 1];
    for (int *next = indices.data() + offsets[piece], i = begin; next != last; ++i) {
      *next = i;
      next += int{test(i)};
    }
  });
  return indices;
}

}  // namespace Trigon::core
