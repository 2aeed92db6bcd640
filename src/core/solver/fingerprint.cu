#include <algorithm>
#include <cub/block/block_reduce.cuh>

#include "Trigon/core/fingerprint.hpp"
#include "runtime/array.hpp"
#include "runtime/for_each.cuh"

namespace Trigon::core {
namespace {

constexpr int blockThreads = 512;

/// An array of 32-bit words, hashed two at a time.
struct Words {
  const std::uint32_t* data;
  std::int64_t count;
  std::uint64_t salt;

  TRIGON_HOST_DEVICE std::int64_t pairs() const { return ceilDiv(count, 2); }

  TRIGON_HOST_DEVICE std::uint64_t pairAt(std::int64_t k) const {
#ifdef __CUDA_ARCH__
    return data[2 * k] | std::uint64_t{data[2 * k + 1]} << 32;
#else
    std::uint64_t pair = 0;  // one load, so that the loop is vectorized
    std::memcpy(&pair, data + 2 * k, sizeof(pair));
    return pair;
#endif
  }

  /// Any change of the pair changes the result.
  TRIGON_HOST_DEVICE static std::uint64_t scramble(std::uint64_t keyed) {
    const std::uint64_t product = (keyed ^ (keyed >> 32)) * 0x9E3779B97F4A7C15U;
    return product ^ (product >> 29);
  }

  /// The sum over the pairs first, first + step and so on, up to `end`.
  TRIGON_HOST_DEVICE std::uint64_t sum(std::int64_t first, std::int64_t end, std::int64_t step) const {
    const std::int64_t whole = std::min(end, count / 2);
    std::uint64_t total = 0;
    std::uint64_t key = (first + 1) * salt;
    std::int64_t k = first;
    for (; k < whole; k += step, key += step * salt) total += scramble(pairAt(k) + key);
    return k < end ? total + scramble(data[2 * k] + key) : total;
  }
};

struct Arrays {
  Words all[3];
};

__global__ void fingerprintKernel(const __grid_constant__ Arrays arrays, std::uint64_t* total) {
  const Words& words = arrays.all[blockIdx.y];
  const std::uint64_t own = words.sum(blockIdx.x * blockThreads + threadIdx.x, words.pairs(), gridDim.x * blockThreads);
  const std::uint64_t sum = cub::BlockReduce<std::uint64_t, blockThreads>().Sum(own);
  if (threadIdx.x == 0) fetchAdd(*total, sum);
}

std::uint64_t onGpu(const Arrays& arrays, Placement placement) {
  constexpr int pairsEach = 8;  // at least, so that a small matrix takes few atomics
  const Executor executor("cuda", placement);
  const WorkScope scope(executor);
  Array<std::uint64_t> total(executor, 1);
  total.fillBytes(0);
  const auto blocks = std::min<std::int64_t>(ceilDiv(arrays.all[0].pairs(), blockThreads * pairsEach),
                                             2 * executor.properties().multiprocessors);
  fingerprintKernel<<<dim3(blocks, std::size(arrays.all)), blockThreads, 0, executor.stream()>>>(arrays, total.data());
  checkLaunch("hashing a matrix");
  return total.read(0);
}

TRIGON_ALSO_FOR("avx512f", "avx2") std::uint64_t sumOnHost(Words words, std::int64_t first, std::int64_t end) {
  return words.sum(first, end, 1);
}

std::uint64_t onHost(const Arrays& arrays) {
  const WorkScope scope(Executor::host());
  constexpr int pieces = 64;  // enough for any number of threads to share evenly
  // A word costs far less than the items of most loops.
  [[maybe_unused]] const bool shared = arrays.all[0].count > 16 * tuning::hostGrain;
  std::uint64_t total = 0;
#pragma omp parallel for reduction(+ : total) if (shared)
  for (int piece = 0; piece < pieces; ++piece) {
    for (const Words& words : arrays.all)
      total += sumOnHost(words, words.pairs() * piece / pieces, words.pairs() * (piece + 1) / pieces);
  }
  return total;
}

}  // namespace

std::uint64_t fingerprint(const PatternView& pattern, const void* values, std::size_t bytesEach, Placement placement) {
  if (pattern.entries == 0) return 0;
  const auto words = [](const void* data, std::int64_t count, std::size_t size, std::uint64_t salt) {
    return Words{static_cast<const std::uint32_t*>(data), count * static_cast<std::int64_t>(size / 4), salt};
  };
  const Arrays arrays{
      {words(values, pattern.entries, bytesEach, 0xBF58476D1CE4E5B9U),
       words(pattern.columns, pattern.entries, sizeof(int), 0x94D049BB133111EBU),
       words(pattern.offsets.data(), pattern.rows + 1, pattern.offsets.bytesEach(), 0xD6E8FEB86659FD93U)}};
  return pattern.memory == Memory::host ? onHost(arrays) : onGpu(arrays, placement);
}

}  // namespace Trigon::core
