#include "direct/ordering/separator.hpp"

#include <algorithm>

#include "runtime/tasks.hpp"

namespace Trigon::core {

Buffer<int> verticesOn(Side side, const Buffer<Side>& sides) {
  return indicesWhere(static_cast<int>(sides.size()), [&](int v) { return sides[v] == side; });
}

Separation growSeparation(const Graph& graph, int seed) {
  const int n = graph.vertices();
  Separation result{Buffer<Side>(n, right), Buffer<int>(n + 1)};
  Side* side = result.side.data();
  int* queue = result.separator.data();
  auto& weight = result.weight;
  for (const int w : graph.weights) weight[right] += w;
  int head = 0;
  int tail = 0;
  const auto reach = [&](int v) {
    const bool fresh = side[v] == right;
    const int w = fresh ? graph.weights[v] : 0;
    weight[right] -= w;
    weight[middle] += w;
    side[v] = fresh ? middle : side[v];
    queue[tail] = v;
    tail += fresh;
  };
  while (weight[left] < weight[right]) {
    for (; head == tail; seed = seed + 1 == n ? 0 : seed + 1) reach(seed);
    const int v = queue[head];
    if (weight[left] + graph.weights[v] > weight[right] + weight[middle] - graph.weights[v]) break;
    ++head;
    side[v] = left;
    weight[middle] -= graph.weights[v];
    weight[left] += graph.weights[v];
    for (const int u : graph.adjacent(v)) reach(u);
  }
  result.separator.resize(tail);
  result.separator.erase(result.separator.begin(), result.separator.begin() + head);
  return result;
}

Separation projectSeparation(const Separation& coarse, const Buffer<int>& image) {
  const int n = static_cast<int>(image.size());
  Separation fine{Buffer<Side>(n), Buffer<int>(std::min(n, coarse.weight[middle]) + 1), coarse.weight};
  const Side* coarseSide = coarse.side.data();
  Side* side = fine.side.data();
  int* separator = fine.separator.data();
  int count = 0;
  for (int v = 0; v < n; ++v) {
    const Side s = side[v] = coarseSide[image[v]];
    separator[count] = v;
    count += s == middle;
  }
  fine.separator.resize(count);
  return fine;
}

inline void SeparatorRefiner::Queue::push(int vertex, int gain) {
  constexpr int zeroBucket = 52;  // a gain is at most the vertex's weight, but a loss can be many times that
  const int bucket = std::clamp((gain >> unitShift_) + zeroBucket, 0, 63);
  entries_[size_] = {vertex, heads_[bucket]};
  heads_[bucket] = static_cast<int>(size_++);
  occupied_ |= std::uint64_t{1} << bucket;
}

inline int SeparatorRefiner::Queue::pop() {
  const int bucket = 63 - __builtin_clzll(occupied_);
  const Entry entry = entries_[heads_[bucket]];
  heads_[bucket] = entry.next;
  occupied_ ^= std::uint64_t{entry.next < 0} << bucket;
  return entry.vertex;
}

// Moves separator vertices to one side, best first, and pulls their neighbors on the other side into the separator.
// Gains only rise during such a sweep. It ends by going back to the best state that it saw.
bool SeparatorRefiner::sweep(const Graph& graph, Separation& separation, Side to, float patience) {
  const Side from = to == left ? right : left;
  const int n = graph.vertices();
  const int* weights = graph.weights.data();
  Side* side = separation.side.data();
  int* gains = atLeast(gains_, n);
  int* moved = atLeast(moved_, n);
  int* members = atLeast(members_, n + 1);
  int* touched = atLeast(touched_, n + 1);
  Separation::Weights weight = separation.weight;

  const int size = static_cast<int>(separation.separator.size());
  if (size == 0) return false;
  const int meanWeight = weight[middle] / size;
  queue_.reset(std::max(0, 31 - __builtin_clz(meanWeight) - 2));  // about a fifth of a vertex
  queue_.makeRoom(size);
  int memberCount = 0;
  for (const int v : separation.separator) {
    int gain = weights[v];
    for (const int u : graph.adjacent(v)) gain -= weights[u] & -int{side[u] == from};
    gains[v] = gain;
    queue_.push(v, gain);
    members[memberCount++] = v;
  }

  const int limit =
      std::min(tuning::mostIdleMoves, tuning::leastIdleMoves + static_cast<int>(patience * static_cast<float>(size)));
  float bestCost = costOf(weight);
  int bestMoves = 0;
  int bestMembers = memberCount;
  int moves = 0;
  while (!queue_.empty() && moves - bestMoves < limit) {
    const int v = queue_.pop();
    if (side[v] != middle) continue;
    side[v] = to;
    moved[moves++] = v;
    weight[to] += weights[v];
    weight[middle] -= weights[v];
    const int firstPulled = memberCount;
    for (const int u : graph.adjacent(v)) {
      members[memberCount] = u;
      memberCount += side[u] == from;
    }
    for (int i = firstPulled; i < memberCount; ++i) {
      const int u = members[i];
      const int w = weights[u];
      side[u] = middle;
      weight[from] -= w;
      weight[middle] += w;
      int gain = w;
      int count = 0;
      for (const int x : graph.adjacent(u)) {
        const Side s = side[x];
        gain -= weights[x] & -int{s == from};
        touched[count] = x;
        count += s == middle;
      }
      queue_.makeRoom(count + 1);
      gains[u] = gain;
      queue_.push(u, gain);
      for (int k = 0; k < count; ++k) queue_.push(touched[k], gains[touched[k]] += w);
    }
    const float cost = costOf(weight);
    if (cost < bestCost) {
      bestCost = cost;
      bestMoves = moves;
      bestMembers = memberCount;
      separation.weight = weight;
    } else if (cost > tuning::hopelessCost * bestCost) {
      break;
    }
  }

  for (int i = bestMoves; i < moves; ++i) side[moved[i]] = middle;
  for (int i = bestMembers; i < memberCount; ++i) side[members[i]] = from;
  if (bestMoves == 0) return false;
  int* end = std::remove_if(members, members + bestMembers, [&](int v) { return side[v] != middle; });
  separation.separator.assign(members, end);
  return true;
}

void SeparatorRefiner::refine(const Graph& graph, Separation& separation, float patience) {
  Side to = separation.weight[left] < separation.weight[right] ? left : right;
  for (int sweeps = 0; sweeps < tuning::mostSweeps; ++sweeps) {
    if (!sweep(graph, separation, to, patience) && sweeps > 0) break;
    to = to == left ? right : left;
  }
}

}  // namespace Trigon::core
