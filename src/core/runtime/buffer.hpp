// Host arrays whose elements start uninitialized, so that the threads that fill them are the first to touch them.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace Trigon::core {

/// Asks for huge pages if the memory is large. They make its first touch, and random access, much faster.
void adviseHugePages(void* data, std::size_t bytes);

template <class T>
struct UninitializedAllocator : std::allocator<T> {
  template <class U>
  struct rebind {
    using other = UninitializedAllocator<U>;
  };

  T* allocate(std::size_t count) {
    T* data = std::allocator<T>::allocate(count);
    adviseHugePages(data, count * sizeof(T));
    return data;
  }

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
