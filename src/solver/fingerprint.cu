#include <algorithm>

#include "Trigon/core/fingerprint.hpp"
#include "device/array.hpp"
#include "device/for_each.cuh"

namespace Trigon::core {
namespace {

// Enough to fill a GPU, and few enough that their atomic additions cost nothing.
constexpr std::int64_t mostWorkers = 1 << 16;

/// Scrambles a word together with its index. Any change of the word changes the result.
TRIGON_HOST_DEVICE std::uint64_t scramble(std::uint32_t word, std::uint64_t index) {
  const std::uint64_t product = (word + (index << 32) + index) * 0x9E3779B97F4A7C15U;
  return (product ^ (product >> 29)) * 0xBF58476D1CE4E5B9U;
}

}  // namespace

std::uint64_t fingerprint(const void* data, std::size_t bytes, Memory memory, Placement placement) {
  const auto* words = static_cast<const std::uint32_t*>(data);
  const auto count = static_cast<std::int64_t>(bytes / sizeof(std::uint32_t));
  if (memory == Memory::host) {
    std::uint64_t sum = 0;
#pragma omp parallel for reduction(+ : sum) if (count > mostWorkers)
    for (std::int64_t k = 0; k < count; ++k) sum += scramble(words[k], k);
    return sum;
  }
  const Executor executor("cuda", placement);
  const GpuScope scope(executor);
  Array<std::uint64_t> total(executor, 1);
  total.fillBytes(0);
  std::uint64_t* target = total.data();
  const std::int64_t workers = std::min(mostWorkers, ceilDiv(count, 16));
  forEach(
      executor, workers, TRIGON_LAMBDA(std::int64_t worker) {
        std::uint64_t sum = 0;
        for (std::int64_t k = worker; k < count; k += workers) sum += scramble(words[k], k);
        fetchAdd(*target, sum);
      });
  return total.read(0);
}

}  // namespace Trigon::core
