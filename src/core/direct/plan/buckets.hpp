// A counting sort.
#pragma once

#include <vector>

namespace Trigon::core {

/// Orders items by bucket, and within a bucket as they come. `generate(emit)` calls emit(bucket, item) and is run
/// twice.
template <class Item>
struct Buckets {
  template <class Generate>
  Buckets(int count, const Generate& generate) : start(count + 2) {
    generate([&](int bucket, const Item& /*item*/) { ++start[bucket + 2]; });
    for (int b = 0; b < count; ++b) start[b + 2] += start[b + 1];
    items.resize(start.back());
    generate([&](int bucket, const Item& item) { items[start[bucket + 1]++] = item; });
    start.pop_back();
  }

  std::vector<int> start;
  std::vector<Item> items;
};

}  // namespace Trigon::core
