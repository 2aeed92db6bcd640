// Several vectors stored row by row in a schedule's numbering, on a GPU.
#pragma once

#include "iterative/triangular/schedule.hpp"

namespace Trigon::core {

/// A row of a pack fills one sector of the cache.
template <class T>
inline constexpr int packColumns = 32 / sizeof(T);

template <class T>
struct Packs {
  T* data;
  int count;
  std::size_t size;  ///< of one

  TRIGON_HOST_DEVICE T* at(int pack) const { return data + pack * size; }
};

/// The values get the tag 0, and columns that b lacks are zero. Does not wait for the device, nor does unpack().
template <class T>
void pack(const Schedule& schedule, DenseView<const T> b, Packs<T> packs);

/// Drops the tags.
template <class T>
void unpack(const Schedule& schedule, Packs<T> packs, DenseView<T> x);

}  // namespace Trigon::core
