#include "solver/late_start.hpp"

#include <cuda.h>
#include <dlfcn.h>
#include <omp.h>

#include <algorithm>
#include <atomic>
#include <cmath>

#include "runtime/type_map.hpp"

namespace Trigon::core {
namespace {

constexpr double secondsToStart = 0.13;
constexpr double nanosecond = 1e-9;

std::atomic<std::int64_t> nanosecondsBooked{0};

double secondsLeft() { return secondsToStart - static_cast<double>(nanosecondsBooked) * nanosecond; }

/// Asking CUDA's runtime would start it.
bool cudaHasStarted() {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (driver == nullptr) return false;
  const auto countDevices = reinterpret_cast<decltype(&cuDeviceGetCount)>(dlsym(driver, "cuDeviceGetCount"));
  int count = 0;
  const bool started = countDevices == nullptr || countDevices(&count) != CUDA_ERROR_NOT_INITIALIZED;
  dlclose(driver);
  return started;
}

}  // namespace

double secondsToFactor(const Statistics& analyzed) {
  // The order of an unsymmetric matrix may wait for its values, and LU fills in manyfold.
  const auto entries = static_cast<double>(analyzed.factorEntries > 0 ? analyzed.factorEntries : 30 * analyzed.entries);
  return (analyzed.factorFlops / 40 + 8 * entries) * nanosecond;
}

double secondsToSolve(const Statistics& analyzed, int columns) {
  return static_cast<double>(analyzed.factorEntries) * (1.5 + 0.5 * columns) * nanosecond;
}

double secondsToIterate(int rows, std::int64_t entries) {
  const double iterations = 10 * std::sqrt(rows);
  return iterations * 2.5 * static_cast<double>(entries) * nanosecond;
}

bool hostHasTimeFor(double seconds) { return seconds < secondsLeft() && !cudaHasStarted(); }

void bookOnHost(double seconds) {
  if (secondsLeft() > 0)
    nanosecondsBooked += static_cast<std::int64_t>(std::min(seconds, 2 * secondsToStart) / nanosecond);
}

FewThreads::FewThreads(bool waiting) : before_(omp_get_max_threads()) {
  if (waiting) omp_set_num_threads(std::min(before_, 2));
}

FewThreads::~FewThreads() { omp_set_num_threads(before_); }

template <class Scalar>
bool LateStart<Scalar>::movesFor(double seconds) {
  if (!waiting_) return false;
  bookOnHost(seconds);
  waiting_ = secondsLeft() > 0;
  const bool moves = !waiting_ && gpuCount() > 0;
  if (!waiting_ && !moves) values_ = {};
  return moves;
}

#define INSTANTIATE(Scalar) template class LateStart<Scalar>;
TRIGON_FOR_PUBLIC_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
