#include "iterative/ic0/ic0_ordering.hpp"

#include <algorithm>

#include "algebra/reduce.cuh"
#include "iterative/triangular/tuning.hpp"

namespace Trigon::core {
namespace {

/// The levels whose waits hide behind the rest of an iteration. The scalar type is left out, so that one pattern
/// always gets one order.
double affordableDepth(const BlockPattern& pattern, Memory vectors) {
  constexpr double bytesPerEntry = 12;  // of A and of the factor
  constexpr double bytesPerIndex = 4;
  constexpr double bytesPerRow = 120;
  const double blockBytes = bytesPerEntry * pattern.blockSize * pattern.blockSize + bytesPerIndex;
  const double bytes = 2 * blockBytes * pattern.links + bytesPerRow * pattern.nodes * pattern.blockSize;
  const double slowdown = vectors == Memory::host ? tuning::hostVectorSlowdown : 1;
  return std::max<double>(tuning::leastColors, slowdown * bytes / tuning::bytesPerColor);
}

/// Whether eliminating the node in the given order joins only neighbours that are joined already.
TRIGON_HOST_DEVICE bool makesNoFill(const BlockPattern& pattern, int node) {
  const int size = pattern.blockSize;
  const int first = pattern.self(node) + size;
  if (first >= pattern.end(node)) return true;
  const int parent = pattern.neighbour(first);
  for (int block = first + size; block < pattern.end(node); block += size) {
    const int at = lowerBound(pattern.columns, pattern.self(parent), pattern.end(parent), pattern.columns[block]);
    if (at == pattern.end(parent) || pattern.columns[at] != pattern.columns[block]) return false;
  }
  return true;
}

/// Whether the node's neighbours are those of the node before it, moved on by one.
TRIGON_HOST_DEVICE bool repeatsStencil(const BlockPattern& pattern, int node) {
  if (node == 0) return false;
  const int length = pattern.end(node) - pattern.begin(node);
  if (length != pattern.end(node - 1) - pattern.begin(node - 1)) return false;
  for (int k = 0; k < length; k += pattern.blockSize) {
    if (pattern.neighbour(pattern.begin(node) + k) != pattern.neighbour(pattern.begin(node - 1) + k) + 1) return false;
  }
  return true;
}

struct Survey {
  bool nearlyExact;  ///< IC0 in the given order drops next to nothing, as on a band or a tree
  bool grid;
};

Survey survey(const Executor& executor, const BlockPattern& pattern) {
  constexpr int mostSamples = 4093;  // a prime, so that the samples do not keep step with the lines of a grid
  const int samples = std::min(pattern.nodes, mostSamples);
  Totals totals(executor);
  reduce<2>(
      totals, samples, TRIGON_LAMBDA(std::int64_t k, Sums<2> & sums) {
        const auto node = static_cast<int>(k * pattern.nodes / samples);
        sums.values[0] += makesNoFill(pattern, node) ? 1 : 0;
        sums.values[1] += repeatsStencil(pattern, node) ? 1 : 0;
      });
  const auto counts = totals.read();
  return {counts[0] >= 0.99 * samples, counts[1] >= 0.5 * samples};
}

}  // namespace

OptionSpec ic0OrderingOption() {
  return {
      "Ordering",
      std::string("auto"),
      {"auto", "natural", "multicolor"},
      "natural is the textbook IC0 in the given order. multicolor makes the solves shallow for a few more "
      "iterations. auto keeps the given order on the host, and on a GPU if it is shallow or makes IC0 nearly exact."};
}

Ic0Ordering chooseIc0Ordering(const Executor& executor, const BlockPattern& pattern, const std::string& wanted,
                              Memory vectors) {
  const auto natural = [&] { return Ic0Ordering{naturalLevels(executor, pattern), "natural"}; };
  if (wanted == "natural" || (wanted == "auto" && !executor.onGpu())) return natural();

  const Survey facts = survey(executor, pattern);
  // One or two deep iterations beat the thousands that a coloured band needs.
  if (wanted == "auto" && facts.nearlyExact) return natural();

  const double depth = affordableDepth(pattern, vectors);
  const auto cycle = static_cast<int>(std::min<double>(depth, mostCycleColors));
  const double neighbours = 2.0 * pattern.links / pattern.nodes;
  // Following the given order means walking its whole depth once, which an irregular mesh makes far longer than a grid.
  const bool follow =
      facts.grid || cycle >= tuning::colorsPerNeighbour * neighbours || pattern.nodes <= tuning::fewNodes;
  Levels colors = follow ? cyclicColors(executor, pattern, cycle) : scatteredColors(executor, pattern);
  const bool shallow =
      follow && colors.sweepDepth <= tuning::toleratedDepthRatio * std::max<double>(depth, colors.count);
  if (wanted == "auto" && shallow) return natural();
  return {std::move(colors), "multicolor"};
}

}  // namespace Trigon::core
