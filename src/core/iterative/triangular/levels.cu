#include "iterative/triangular/levels.hpp"

#include <cuda/std/bit>
#include <limits>

#include "gpu/lanes.cuh"
#include "gpu/resident.cuh"
#include "runtime/for_each.cuh"
#include "runtime/hash.hpp"

namespace Trigon::core {
namespace {

/// A node's place in the sweep over the given order, and the level that it gets from that. Both are -1 until known.
struct alignas(8) Mark {
  int step;
  int level;
};

/// What a node has learnt of its earlier neighbours.
struct Neighbourhood {
  Mark highest{-1, -1};
  std::uint64_t taken = 0;  ///< the levels below 64

  TRIGON_HOST_DEVICE void add(Mark mark) {
    highest = {max(highest.step, mark.step), max(highest.level, mark.level)};
    if (mark.level < mostCycleColors) taken |= std::uint64_t{1} << mark.level;
  }

  /// A `cycle` of 0 never starts again.
  TRIGON_HOST_DEVICE Mark choose(int cycle) const {
    const int step = highest.step + 1;
    if (cycle == 0) return {step, step};
    const std::uint64_t free = ~taken & (~std::uint64_t{0} >> (mostCycleColors - cycle));
    if (free == 0) return {step, ~taken != 0 ? cuda::std::countr_one(taken) : highest.level + 1};
    const int wanted = step % cycle;
    const int skipped =
        free >> wanted != 0 ? cuda::std::countr_zero(free >> wanted) : cycle - wanted + cuda::std::countr_zero(free);
    return {step + skipped, wanted + skipped - (wanted + skipped < cycle ? 0 : cycle)};
  }
};

struct Marking {
  BlockPattern pattern;
  int cycle;
  Mark* marks;
  int* levels;
  Mark* highest;
};

void markOnHost(const Marking& job) {
  Neighbourhood all;
  for (int node = 0; node < job.pattern.nodes; ++node) {
    Neighbourhood earlier;
    for (int block = job.pattern.begin(node); block < job.pattern.self(node); block += job.pattern.blockSize) {
      earlier.add(job.marks[job.pattern.neighbour(block)]);
    }
    job.marks[node] = earlier.choose(job.cycle);
    job.levels[node] = job.marks[node].level;
    all.add(job.marks[node]);
  }
  *job.highest = all.highest;
}

template <class Word>
TRIGON_HOST_DEVICE auto shared(Word& word) {
  return cuda::atomic_ref<Word, cuda::thread_scope_device>(word);
}

/// The earlier neighbours of one node that other warps mark, polled a few at a time.
class DistantNeighbours {
 public:
  __device__ DistantNeighbours(int begin, int end) : next_(begin), end_(end) {}

  __device__ bool done() const { return next_ >= end_ && awaited_ == 0; }

  __device__ void poll(const Marking& job, Neighbourhood& earlier) {
    if (awaited_ == 0) {
#pragma unroll
      for (int k = 0; k < batch; ++k, next_ += job.pattern.blockSize) {
        if (next_ >= end_) break;
        nodes_[k] = job.pattern.neighbour(next_);
        awaited_ |= 1U << k;
      }
    }
    Mark marks[batch];
#pragma unroll
    for (int k = 0; k < batch; ++k) {
      marks[k] =
          (awaited_ >> k & 1) != 0 ? shared(job.marks[nodes_[k]]).load(cuda::memory_order_relaxed) : Mark{-1, -1};
    }
#pragma unroll
    for (int k = 0; k < batch; ++k) {
      if (marks[k].step < 0) continue;
      earlier.add(marks[k]);
      awaited_ &= ~(1U << k);
    }
  }

 private:
  static constexpr int batch = 6;
  int next_, end_;
  int nodes_[batch] = {};
  unsigned awaited_ = 0;
};

/// A warp marks consecutive nodes. Links among them, which are most of the longest path, are passed by shuffles.
__global__ void markKernel(Marking job) {
  const BlockPattern& pattern = job.pattern;
  const int lane = threadIdx.x % warpLanes;
  Neighbourhood all;
  for (std::int64_t first = blockIdx.x * blockDim.x + threadIdx.x - lane; first < pattern.nodes;
       first += gridDim.x * blockDim.x) {
    bool open = first + lane < pattern.nodes;
    const int node = open ? static_cast<int>(first) + lane : 0;
    const int begin = pattern.begin(node);
    int end = pattern.self(node);
    unsigned awaitedLanes = 0;
    for (; end > begin && pattern.neighbour(end - pattern.blockSize) >= first; end -= pattern.blockSize) {
      awaitedLanes |= 1U << (pattern.neighbour(end - pattern.blockSize) - first);
    }
    DistantNeighbours distant(begin, end);
    Neighbourhood earlier;
    Mark mark{};
    while (__any_sync(wholeWarp, open)) {
      distant.poll(job, earlier);
      unsigned fresh = 0;
      while (true) {
        const bool ready = open && awaitedLanes == 0 && distant.done();
        if (ready) {
          mark = earlier.choose(job.cycle);
          shared(job.marks[node]).store(mark, cuda::memory_order_relaxed);
          open = false;
        }
        fresh = __ballot_sync(wholeWarp, ready);
        if (fresh == 0) break;
        for (unsigned news = fresh & awaitedLanes; __any_sync(wholeWarp, news != 0); news &= news - 1) {
          const int source = __ffs(static_cast<int>(news)) - 1;
          const Mark sent{__shfl_sync(wholeWarp, mark.step, source), __shfl_sync(wholeWarp, mark.level, source)};
          if (news != 0) earlier.add(sent);
        }
        awaitedLanes &= ~fresh;
      }
    }
    if (first + lane < pattern.nodes) job.levels[node] = mark.level;
    all.add(mark);
  }
  for (int distance = warpLanes / 2; distance > 0; distance /= 2) {
    all.add({__shfl_xor_sync(wholeWarp, all.highest.step, distance),
             __shfl_xor_sync(wholeWarp, all.highest.level, distance)});
  }
  if (lane == 0) {
    fetchMax(job.highest->step, all.highest.step);
    fetchMax(job.highest->level, all.highest.level);
  }
}

Levels findLevels(const Executor& executor, const BlockPattern& pattern, int cycle) {
  Array<int> levels(executor, pattern.nodes);
  Array<Mark> marks(executor, pattern.nodes + std::size_t{1});
  const Marking job{pattern, cycle, marks.data(), levels.data(), marks.data() + pattern.nodes};
  if (executor.onGpu()) {
    constexpr int blockThreads = 128;
    marks.fillBytes(0xff);
    launchResident(executor, markKernel, {ceilDiv(pattern.nodes, blockThreads), blockThreads}, job);
  } else {
    markOnHost(job);
  }
  const Mark highest = marks.read(pattern.nodes);
  return {std::move(levels), highest.level + 1, highest.step + 1};
}

/// The node's colour, or -1 if the neighbours that come before it have none after so many looks in vain. It stores the
/// colour at once, since other lanes of its warp may be looking for it.
TRIGON_HOST_DEVICE int takeFreeColor(const BlockPattern& pattern, int node, int* colors, int looks) {
  Neighbourhood earlier;
  int own = -1;
  for (int block = pattern.begin(node), end = pattern.end(node); own < 0 && looks > 0; --looks) {
    for (; block < end; block += pattern.blockSize) {
      const int other = pattern.neighbour(block);
      if (scramble(other) >= scramble(node)) continue;
      const int color = shared(colors[other]).load(cuda::memory_order_relaxed);
      if (color < 0) break;
      earlier.add({-1, color});
    }
    if (block >= end)
      shared(colors[node]).store(own = earlier.choose(mostCycleColors).level, cuda::memory_order_relaxed);
  }
  return own;
}

}  // namespace

Levels scatteredColors(const Executor& executor, const BlockPattern& pattern) {
  constexpr int roundsPerLook = 4;
  const int looks = executor.onGpu() ? 100 : 1;
  Levels levels{{executor, static_cast<std::size_t>(pattern.nodes)}};
  levels.ofNode.fillBytes(0xff);
  int* colors = levels.ofNode.data();
  Array<int> verdict(executor, 1);
  int* highest = verdict.data();
  constexpr int unfinished = std::numeric_limits<int>::max();
  do {
    verdict.fillBytes(0);
    for (int round = 1; round <= roundsPerLook; ++round) {
      forEach(
          executor, pattern.nodes, TRIGON_LAMBDA(int node) {
            int color = colors[node];
            if (color < 0) color = takeFreeColor(pattern, node, colors, looks);
            if (round < roundsPerLook) return;
            if (color < 0) color = unfinished;
            if (color > shared(*highest).load(cuda::memory_order_relaxed)) fetchMax(*highest, color);
          });
    }
    levels.count = verdict.read(0);
  } while (levels.count == unfinished);
  ++levels.count;
  return levels;
}

Levels naturalLevels(const Executor& executor, const BlockPattern& pattern) { return findLevels(executor, pattern, 0); }

Levels cyclicColors(const Executor& executor, const BlockPattern& pattern, int cycle) {
  return findLevels(executor, pattern, cycle);
}

}  // namespace Trigon::core
