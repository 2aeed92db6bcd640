// Copies of an array, each with its own numbers.
#pragma once

#include <limits>

#include "Trigon/core/errors.hpp"
#include "runtime/array.hpp"
#include "runtime/for_each.cuh"

namespace Trigon::core {

/// One after the other, or item by item in turns. Offsets have one last item, which the copies share.
enum class Repeat { inRow, inTurns, asOffsets };

template <class Item, class Renumber>
struct Repeater {
  const Item* from;
  Item* to;
  int length, copies;
  Repeat how;
  Renumber renumber;

  TRIGON_HOST_DEVICE void operator()(int k) const {
    to[k] = how == Repeat::inTurns ? renumber(from[k / copies], k % copies) : renumber(from[k % length], k / length);
  }
};

/// Replaces the array by copies whose items are renumber(item, number of the copy).
template <class Item, class Renumber>
void repeat(const Executor& executor, Array<Item>& array, int copies, Repeat how, const Renumber& renumber) {
  if (array.empty()) return;
  const int closing = how == Repeat::asOffsets ? 1 : 0;
  const std::size_t size = (array.size() - closing) * copies + closing;
  // LU counts each task twice.
  if (size >= std::numeric_limits<int>::max() / 2) throw InvalidArgument("The batch is too large for 32-bit indices.");
  Array<Item> all(executor, size);
  forEach(executor, static_cast<int>(size),
          Repeater<Item, Renumber>{array.data(), all.data(), static_cast<int>(array.size()) - closing, copies, how,
                                   renumber});
  array = std::move(all);
}

/// Each copy's indices are `step` further on. Negative ones stand for none.
template <class Index>
struct Shift {
  Index step;

  TRIGON_HOST_DEVICE Index operator()(Index index, int copy) const { return index < 0 ? index : index + copy * step; }
};

}  // namespace Trigon::core
