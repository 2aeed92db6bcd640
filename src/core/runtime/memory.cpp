#include "runtime/memory.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <sstream>

#include "Trigon/core/errors.hpp"
#include "runtime/cuda_check.hpp"
#include "runtime/gpu_resources.hpp"

namespace Trigon::core {
namespace {

/// The tightest memory limit of the control groups that hold this process, as batch systems and containers set them.
std::int64_t limitOfProcess() {
  std::int64_t tightest = std::numeric_limits<std::int64_t>::max();
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (line.rfind("0::/", 0) != 0) continue;
    std::filesystem::path folder = "/sys/fs";
    for (const auto& name : std::filesystem::path("cgroup" + line.substr(3))) {
      std::int64_t limit = 0;
      if (std::ifstream((folder /= name) / "memory.max") >> limit) tightest = std::min(tightest, limit);
    }
  }
  return tightest;
}

std::int64_t freeOnHost() {
  std::ifstream facts("/proc/meminfo");
  std::int64_t kibibytes = -1;
  std::int64_t value = 0;
  for (std::string key; facts >> key >> value; facts.ignore(std::numeric_limits<std::streamsize>::max(), '\n')) {
    if (key == "MemAvailable:") kibibytes = value;
    if (key == "SwapFree:") kibibytes += value;
  }
  return kibibytes < 0 ? limitOfProcess() : std::min(limitOfProcess(), 1024 * kibibytes);
}

std::int64_t freeOnGpu() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "asking for the free memory");
  return static_cast<std::int64_t>(free);
}

}  // namespace

void requireFreeMemory(const Executor& executor, std::int64_t bytes, const std::string& purpose) {
  if (bytes < tuning::leastCheckedBytes) return;
  std::int64_t free = executor.onGpu() ? freeOnGpu() : freeOnHost();
  if (bytes > free && executor.onGpu()) {
    executor.synchronize();
    check(cudaMemPoolTrimTo(GpuResources::current().pool(), 0), "emptying the memory pool");
    free = freeOnGpu();
  }
  if (bytes <= free) return;
  std::ostringstream text;
  text.precision(3);
  text << purpose << " needs " << static_cast<double>(bytes) / 1e9 << " GB, but the "
       << (executor.onGpu() ? "GPU" : "host") << " has only " << static_cast<double>(free) / 1e9 << " GB free.";
  throw OutOfMemory(text.str());
}

Ledger& ledger() {
  static Ledger account;
  return account;
}

}  // namespace Trigon::core
