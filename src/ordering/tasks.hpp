// OpenMP tasks that may throw.
#pragma once

#include <algorithm>
#include <exception>
#include <mutex>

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

}  // namespace Trigon::core
