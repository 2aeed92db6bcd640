#include "direct/ordering/distances.hpp"

#include "runtime/cuda_check.hpp"
#include "runtime/host_device.hpp"
#include "runtime/tasks.hpp"

namespace Trigon::core {
namespace {

constexpr int searchThreads = 1024;
/// Neighbors whose loads a thread has in flight together.
constexpr int batch = 6;

/// One block for each source, so that a level costs a barrier and not a launch. Gives up on a long and narrow graph.
__global__ void __launch_bounds__(searchThreads)
    searchKernel(int n, const int* __restrict__ offsets, const int* __restrict__ neighbors, const int* sources,
                 int* queues, unsigned* seenBits, std::uint16_t* allDistances, int* gaveUp) {
  int* queue = queues + std::size_t{blockIdx.x} * n;
  unsigned* seen = seenBits + std::size_t{blockIdx.x} * (n / 32 + 1);
  std::uint16_t* distances = allDistances + std::size_t{blockIdx.x} * n;
  // A level's count is added to before one barrier, read before the next, and cleared before a third.
  __shared__ int counts[3];
  if (threadIdx.x == 0) {
    const int source = queue[0] = sources[blockIdx.x];
    seen[source / 32] = 1U << (source % 32);
    distances[source] = 0;
    counts[0] = counts[1] = counts[2] = 0;
  }
  __syncthreads();
  for (int level = 1, begin = 0, end = 1; begin < end && level < farthest; ++level) {
    if (level > tuning::levelsOnTrial && end < tuning::narrowestLevel * level) {
      if (threadIdx.x == 0) *gaveUp = 1;
      return;
    }
    for (int i = begin + threadIdx.x; i < end; i += searchThreads) {
      const int v = queue[i];
      for (int first = offsets[v], last = offsets[v + 1]; first < last; first += batch) {
        int next[batch];
        unsigned old[batch];
#pragma unroll
        for (int k = 0; k < batch; ++k) next[k] = k < last - first ? neighbors[first + k] : -1;
#pragma unroll
        for (int k = 0; k < batch; ++k)
          old[k] = next[k] < 0 ? ~0U : atomicOr(seen + (next[k] >> 5), 1U << (next[k] & 31));
#pragma unroll
        for (int k = 0; k < batch; ++k) {
          if (old[k] >> (next[k] & 31) & 1) continue;
          distances[next[k]] = static_cast<std::uint16_t>(level);
          queue[end + atomicAdd(counts + level % 3, 1)] = next[k];
        }
      }
    }
    if (threadIdx.x == 0) counts[(level + 1) % 3] = 0;
    __syncthreads();
    begin = end;
    end += counts[level % 3];
  }
}

/// Returns whether the search came to its end.
bool searchOnGpu(const PackedGraph& graph, const std::vector<int>& sources, std::vector<Distances>& fields) {
  const Executor& executor = *graph.executor;
  const std::size_t n = graph.vertices();
  const Array<int> starts(executor, sources);
  Array<int> queues(executor, sources.size() * n);
  Array<unsigned> seen(executor, sources.size() * (n / 32 + 1));
  Array<std::uint16_t> distances(executor, sources.size() * n);
  Array<int> gaveUp(executor, 1);
  seen.fillBytes(0);
  distances.fillBytes(0xff);
  gaveUp.fillBytes(0);
  searchKernel<<<sources.size(), searchThreads, 0, executor.stream()>>>(
      graph.vertices(), graph.offsets.data(), graph.neighbors.data(), starts.data(), queues.data(), seen.data(),
      distances.data(), gaveUp.data());
  checkLaunch("measuring distances");
  if (gaveUp.read(0) != 0) return false;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    fields[i].resize(n);
    executor.copy(fields[i].data(), Memory::host, distances.data() + i * n, Memory::device, n * sizeof(std::uint16_t));
  }
  return true;
}

Distances searchOnHost(const Graph& graph, int source) {
  Distances distances(graph.vertices(), farthest);
  Buffer<int> queue(graph.vertices());
  distances[source] = 0;
  queue[0] = source;
  for (int head = 0, tail = 1; head < tail; ++head) {
    const int next = distances[queue[head]] + 1;
    if (next == farthest) break;
    for (const int u : graph.adjacent(queue[head])) {
      if (distances[u] != farthest) continue;
      distances[u] = static_cast<std::uint16_t>(next);
      queue[tail++] = u;
    }
  }
  return distances;
}

}  // namespace

std::vector<Distances> distancesFrom(const PackedGraph& packed, const Graph& graph, const std::vector<int>& sources) {
  std::vector<Distances> fields(sources.size());
  if (sources.empty()) return fields;
  if (packed.executor->onGpu() && graph.vertices() >= tuning::fewestSearchedOnGpu &&
      searchOnGpu(packed, sources, fields)) {
    return fields;
  }
  Team().run(true, [&] {
    forEachTask(true, static_cast<int>(sources.size()), [&](int i) { fields[i] = searchOnHost(graph, sources[i]); });
  });
  return fields;
}

}  // namespace Trigon::core
