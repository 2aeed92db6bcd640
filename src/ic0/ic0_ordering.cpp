#include "ic0/ic0_ordering.hpp"

#include <algorithm>

#include "triangular/tuning.hpp"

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

}  // namespace

OptionSpec ic0OrderingOption() {
  return {"Ordering",
          std::string("auto"),
          {"auto", "natural", "multicolor"},
          "natural is the textbook IC0 in the given order. multicolor makes the solves shallow for a few more "
          "iterations. auto keeps the given order on the host, and on a GPU if it is shallow or a narrow band."};
}

Ic0Ordering chooseIc0Ordering(const Executor& executor, const BlockPattern& pattern, const std::string& wanted,
                              Memory vectors) {
  const auto natural = [&] { return Ic0Ordering{naturalLevels(executor, pattern), "natural"}; };
  if (wanted == "natural" || (wanted == "auto" && !executor.onGpu())) return natural();

  const double depth = affordableDepth(pattern, vectors);
  Levels colors = cyclicColors(
      executor, pattern, tuning::colors ? tuning::colors : static_cast<int>(std::min<double>(depth, mostCycleColors)));
  if (wanted == "auto") {
    const bool shallow = colors.sweepDepth <= tuning::toleratedDepthRatio * std::max<double>(depth, colors.count);
    // Where the nodes form little more than one chain, IC0 drops next to nothing, and a few deep iterations beat the
    // thousands that a coloured chain needs.
    const bool chain = colors.sweepDepth > pattern.nodes / 2;
    if (shallow || chain) return natural();
  }
  return {std::move(colors), "multicolor"};
}

}  // namespace Trigon::core
