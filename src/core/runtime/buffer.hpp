// Host arrays whose elements start uninitialized, so that the threads that fill them are the first to touch them.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace Trigon::core {

template <class T>
struct UninitializedAllocator : std::allocator<T> {
  template <class U>
  struct rebind {
    using other = UninitializedAllocator<U>;
  };

  template <class U>
  void construct(U* address) {
    ::new (static_cast<void*>(address)) U;
  }
};

template <class T>
using Buffer = std::vector<T, UninitializedAllocator<T>>;

/// Makes room for at least `size` elements. The contents are lost if the buffer has to grow.
template <class T>
T* atLeast(Buffer<T>& buffer, std::size_t size) {
  if (buffer.size() < size) buffer = Buffer<T>(size);
  return buffer.data();
}

}  // namespace Trigon::core
