#include "runtime/memory.hpp"

#include <sstream>

#include "Trigon/core/errors.hpp"
#include "runtime/cuda_check.hpp"
#include "runtime/gpu_resources.hpp"
#include "runtime/node.hpp"

namespace Trigon::core {
namespace {

std::int64_t freeOnGpu() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "asking for the free memory");
  return static_cast<std::int64_t>(free);
}

}  // namespace

void requireFreeMemory(const Executor& executor, std::int64_t bytes, const std::string& purpose) {
  // The caller's allocator may hold memory that looks taken.
  if (bytes < tuning::leastCheckedBytes || executor.placement().allocator != nullptr) return;
  std::int64_t free = executor.onGpu() ? freeOnGpu() : freeHostBytes();
  if (bytes > free && executor.onGpu()) {
    executor.synchronize();
    GpuResources::current().emptyPool();
    free = freeOnGpu();
  }
  if (bytes <= free) return;
  std::ostringstream text;
  text.precision(3);
  text << purpose << " needs " << static_cast<double>(bytes) / 1e9 << " GB, but the "
       << (executor.onGpu() ? "GPU" : "host") << " has only " << static_cast<double>(free) / 1e9 << " GB free.";
  throw OutOfMemory(text.str());
}

}  // namespace Trigon::core
