// Waiting for values that announce their arrival (waiting.cuh), 16 bytes or a whole warp at a time.
#pragma once

#include "gpu/pair.cuh"
#include "gpu/waiting.cuh"

namespace Trigon::core {

// Words carry any values. Each value in one is checked, since they need not arrive together.

__device__ __forceinline__ longlong2 peekWord(const longlong2* address) {
  longlong2 word;
  asm volatile("ld.relaxed.gpu.global.v2.b64 {%0,%1}, [%2];" : "=l"(word.x), "=l"(word.y) : "l"(address));
  return word;
}

__device__ __forceinline__ void storeWordVisibly(longlong2* address, longlong2 word) {
  asm volatile("st.relaxed.gpu.global.v2.b64 [%0], {%1,%2};" ::"l"(address), "l"(word.x), "l"(word.y));
}

// Pairs signal their arrival as scalars do.

template <class T>
__device__ __forceinline__ bool isPending(Pair<T> pair) {
  return isPending(pair.first) || isPending(pair.second);
}

template <class T>
__device__ __forceinline__ Pair<T> peek(const Pair<T>* address) {
  if constexpr (std::is_same_v<T, double>) {
    Pair<T> pair;
    asm volatile("ld.relaxed.gpu.global.v2.f64 {%0,%1}, [%2];" : "=d"(pair.first), "=d"(pair.second) : "l"(address));
    return pair;
  } else if constexpr (std::is_same_v<T, float>) {
    Pair<T> pair;
    asm volatile("ld.relaxed.gpu.global.v2.f32 {%0,%1}, [%2];" : "=f"(pair.first), "=f"(pair.second) : "l"(address));
    return pair;
  } else {
    const auto* parts = reinterpret_cast<const Pair<RealOf<T>>*>(address);
    const Pair<RealOf<T>> first = peek(parts);
    const Pair<RealOf<T>> second = peek(parts + 1);
    return {{first.first, first.second}, {second.first, second.second}};
  }
}

template <class T>
__device__ __forceinline__ void publish(Pair<T>* address, Pair<T> pair) {
  if constexpr (std::is_same_v<T, double>) {
    asm volatile("st.relaxed.gpu.global.v2.f64 [%0], {%1,%2};" ::"l"(address), "d"(arrived(pair.first)),
                 "d"(arrived(pair.second)));
  } else if constexpr (std::is_same_v<T, float>) {
    asm volatile("st.relaxed.gpu.global.v2.f32 [%0], {%1,%2};" ::"l"(address), "f"(arrived(pair.first)),
                 "f"(arrived(pair.second)));
  } else {
    auto* parts = reinterpret_cast<Pair<RealOf<T>>*>(address);
    publish(parts, {pair.first.real(), pair.first.imag()});
    publish(parts + 1, {pair.second.real(), pair.second.imag()});
  }
}

/// A value to wait for, or zero if it is not `wanted`. Not a null pointer: ptxas 13.0 can test a pointer that it has
/// just cleared before the clearing has landed.
template <class Value>
struct Awaited {
  const Value* address;
  bool wanted;
};

/// A whole warp waits for its values, which are all asked for at once. Hundreds of warps that poll the same lines
/// hold up the one that matters, so a warp that is not `urgent` lets one lane poll one value, slowly.
template <class Value, int size>
__device__ __forceinline__ void awaitAll(Value (&values)[size], const Awaited<Value> (&sources)[size], bool urgent) {
  constexpr unsigned pauseNanoseconds = 200;
#pragma unroll
  for (int k = 0; k < size; ++k) values[k] = sources[k].wanted ? peek(sources[k].address) : Value{};
  while (true) {
    bool pending = false;
#pragma unroll
    for (int k = 0; k < size; ++k) pending |= isPending(values[k]);
    const unsigned waiting = __ballot_sync(wholeWarp, pending);
    if (waiting == 0) return;
    if (!urgent) {
      const Value* missing = sources[0].address;
#pragma unroll
      for (int k = 1; k < size; ++k) {
        if (isPending(values[k])) missing = sources[k].address;
      }
      if (static_cast<int>(threadIdx.x % warpLanes) == __ffs(waiting) - 1) {
        while (isPending(peek(missing))) __nanosleep(pauseNanoseconds);
      }
      __syncwarp();
    }
#pragma unroll
    for (int k = 0; k < size; ++k) {
      if (isPending(values[k])) values[k] = peek(sources[k].address);
    }
  }
}

}  // namespace Trigon::core
