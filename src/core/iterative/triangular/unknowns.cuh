// The vectors of a sweep, through which rows hand their results on.
#pragma once

#include <cstring>

#include "gpu/blocks.cuh"
#include "gpu/warp_waiting.cuh"

namespace Trigon::core {

/// B unknowns for each row, of one column or of one pack.
template <class T, int B, int Columns = 1>
struct Unknowns {
  using Value = Block<T, B, Columns>;

  T* data;

  TRIGON_HOST_DEVICE Value load(int row) const {
    if constexpr (packed)
      return fromWords([&](int k) { return words(row)[k]; });
    else
      return Value::at(data, row);
  }

  TRIGON_HOST_DEVICE void store(int row, const Value& value) const {
    if constexpr (packed)
      toWords(value, [&](int k, Word word) { words(row)[k] = word; });
    else
      value.storeAt(data, row);
  }

  // These do for a row what the functions of waiting.cuh do for one value.

  __device__ __forceinline__ Value peek(int row) const {
    if constexpr (packed) {
      return fromWords([&](int k) { return peekWord(words(row) + k); });
    } else {
      return Value::from([&](int i) { return core::peek(data + row * B + i); });
    }
  }

  __device__ __forceinline__ Value peekCached(int row) const {
    if constexpr (packed)
      return fromWords([&](int k) { return __ldca(words(row) + k); });
    else
      return Value::from([&](int i) { return core::peekCached(data + row * B + i); });
  }

  /// The caller has tagged the values.
  __device__ __forceinline__ void storeVisibly(int row, const Value& value) const {
    if constexpr (packed) {
      toWords(value, [&](int k, Word word) { storeWordVisibly(words(row) + k, word); });
    } else {
#pragma unroll
      for (int i = 0; i < B; ++i) core::storeVisibly(data + row * B + i, value.values[i]);
    }
  }

 private:
  using Word = longlong2;  ///< the most that one instruction moves
  static constexpr bool packed = Columns > 1;
  static constexpr int wordCount = sizeof(Value) / sizeof(Word);

  TRIGON_HOST_DEVICE Word* words(int row) const {
    return reinterpret_cast<Word*>(data) + static_cast<std::size_t>(row) * wordCount;
  }

  template <class Load>
  static TRIGON_HOST_DEVICE Value fromWords(const Load& load) {
    Word all[wordCount];
#pragma unroll
    for (int k = 0; k < wordCount; ++k) all[k] = load(k);
    Value value;
    std::memcpy(static_cast<void*>(&value), all, sizeof(value));
    return value;
  }

  template <class Store>
  static TRIGON_HOST_DEVICE void toWords(const Value& value, const Store& store) {
    Word all[wordCount];
    std::memcpy(all, &value, sizeof(value));
#pragma unroll
    for (int k = 0; k < wordCount; ++k) store(k, all[k]);
  }
};

}  // namespace Trigon::core
