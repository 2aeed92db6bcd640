// What code that is compiled for both host and device needs.
#pragma once

#include <cstring>

#ifdef __CUDACC__
#define TRIGON_HOST_DEVICE __host__ __device__ __forceinline__
#define TRIGON_LAMBDA [=] __host__ __device__
#else
#define TRIGON_HOST_DEVICE inline
#endif

// For host loops that count bits, take minima or multiply, which the x86-64 baseline has no vector instructions for.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__CUDA_ARCH__)
#define TRIGON_ALSO_FOR(...) __attribute__((target_clones(__VA_ARGS__, "default")))
#else
#define TRIGON_ALSO_FOR(...)
#endif

namespace Trigon::core {

/// C++20's bit_cast, which libcu++ has only from CUDA 12.8 on.
template <class To, class From>
TRIGON_HOST_DEVICE To bitCast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof(To));
  return to;
}

template <class Integer>
TRIGON_HOST_DEVICE constexpr Integer ceilDiv(Integer a, int b) {
  return (a + b - 1) / b;
}

template <class Integer>
TRIGON_HOST_DEVICE constexpr Integer roundUp(Integer a, int b) {
  return ceilDiv(a, b) * b;
}

/// The first index in [begin, end) of a sorted array whose value is not below `value`, or `end`.
template <class Value, class Index>
TRIGON_HOST_DEVICE Index lowerBound(const Value* sorted, Index begin, Index end, Value value) {
  while (begin < end) {
    const Index middle = begin + (end - begin) / 2;
    if (sorted[middle] < value) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return begin;
}

}  // namespace Trigon::core
