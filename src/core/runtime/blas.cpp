#include "runtime/blas.hpp"

#include <omp.h>

#include <mutex>

// Null unless the BLAS that was loaded is OpenBLAS.
extern "C" {
[[gnu::weak]] int openblas_get_parallel();
[[gnu::weak]] int openblas_get_num_threads();
[[gnu::weak]] void openblas_set_num_threads(int);
}

namespace Trigon::core {
namespace {

std::mutex mutex;
int scopes = 0;
int applicationThreads = 1;

enum OpenBlasBuild { serialBuild, pthreadBuild };

bool isOpenBlas(OpenBlasBuild build) { return openblas_get_parallel != nullptr && openblas_get_parallel() == build; }

}  // namespace

std::unique_lock<std::mutex> lockBlas() {
  static const bool unsafe = isOpenBlas(serialBuild);
  return unsafe ? std::unique_lock(mutex) : std::unique_lock<std::mutex>();
}

SerialBlas::SerialBlas() {
  const std::lock_guard lock(mutex);
  if (scopes++ > 0 || !isOpenBlas(pthreadBuild)) return;
  applicationThreads = openblas_get_num_threads();
  openblas_set_num_threads(1);
}

SerialBlas::~SerialBlas() {
  const std::lock_guard lock(mutex);
  if (--scopes == 0 && isOpenBlas(pthreadBuild)) openblas_set_num_threads(applicationThreads);
}

SerialBlas::InThread::InThread() { omp_set_num_threads(1); }

}  // namespace Trigon::core
