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

std::int64_t freeBytes(const Executor& executor, std::int64_t wanted) {
  // The caller's allocator may hold memory that looks taken.
  if (wanted < tuning::leastCheckedBytes || executor.placement().allocator != nullptr) return unlimitedBytes;
  if (!executor.onGpu()) return freeHostBytes();
  if (const std::int64_t free = freeOnGpu(); wanted <= free) return free;
  executor.synchronize();
  GpuResources::current().emptyPool();
  return freeOnGpu();
}

std::string shortage(const std::string& purpose, std::int64_t bytes, const std::string& holder, std::int64_t free) {
  std::ostringstream text;
  text.precision(3);
  text << purpose << " needs " << static_cast<double>(bytes) / 1e9 << " GB, but the " << holder << " has only "
       << static_cast<double>(free) / 1e9 << " GB free.";
  return text.str();
}

void requireFreeMemory(const Executor& executor, std::int64_t bytes, const std::string& purpose) {
  if (const std::int64_t free = freeBytes(executor, bytes); bytes > free)
    throw OutOfMemory(shortage(purpose, bytes, executor.onGpu() ? "GPU" : "host", free));
}

}  // namespace Trigon::core
