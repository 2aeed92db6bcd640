// An owning array in an executor's memory.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "runtime/executor.hpp"

namespace Trigon::core {

/// Elements are trivially copyable, and start uninitialized. Small device arrays come from a pool and are cheap.
template <class T>
class Array {
 public:
  Array() = default;
  Array(const Executor& executor, std::size_t size)
      : executor_(&executor), data_(static_cast<T*>(executor.allocate(size * sizeof(T)))), size_(size) {}
  Array(const Executor& executor, const T* source, std::size_t size, Memory memory) : Array(executor, size) {
    executor.copy(data_, executor.memory(), source, memory, bytes());
  }
  template <class Allocator = std::allocator<T>>
  Array(const Executor& executor, const std::vector<T, Allocator>& source)
      : Array(executor, source.data(), source.size(), Memory::host) {}
  Array(Array&& other) noexcept { swap(other); }
  Array& operator=(Array&& other) noexcept {
    Array(std::move(other)).swap(*this);
    return *this;
  }
  ~Array() {
    if (data_ != nullptr && owned_) executor_->release(data_, bytes());
  }

  /// The same elements for another executor on the same device to read. This array must outlive the result.
  Array lendTo(const Executor& other) const {
    Array lent;
    lent.executor_ = &other;
    lent.data_ = data_;
    lent.size_ = size_;
    lent.owned_ = false;
    return lent;
  }

  T* data() { return data_; }
  const T* data() const { return data_; }
  std::size_t size() const { return size_; }
  std::size_t bytes() const { return size_ * sizeof(T); }
  bool empty() const { return size_ == 0; }

  /// Makes room for at least `size` elements. The contents are lost if the array has to grow.
  T* reserve(const Executor& executor, std::size_t size) {
    if (size > size_) {
      *this = Array();
      *this = Array(executor, size);
    }
    return data_;
  }

  void fillBytes(int byte) {
    if (!empty()) executor_->fillBytes(data_, byte, bytes());
  }

  /// Waits for the device, as does toVector().
  T read(std::size_t index) const { return executor_->read(data_ + index); }

  template <class Vector = std::vector<T>>
  Vector toVector() const {
    Vector result(size_);
    if (!empty()) executor_->copy(result.data(), Memory::host, data_, executor_->memory(), bytes());
    return result;
  }

  void swap(Array& other) noexcept {
    std::swap(executor_, other.executor_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(owned_, other.owned_);
  }

 private:
  const Executor* executor_ = nullptr;
  T* data_ = nullptr;
  std::size_t size_ = 0;
  bool owned_ = true;
};

}  // namespace Trigon::core
