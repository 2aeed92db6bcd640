// A 16 by 8 by 8 matrix product by one warp, on the tensor cores where the card has them, for all four scalars.
#pragma once

#include "gpu/pair.cuh"

namespace Trigon::core {

/// A lane's place in a fragment: lane = 4 group + member.
struct Lane {
  int group = threadIdx.x % warpLanes / 4;
  int member = threadIdx.x % 4;
};

template <class T>
__device__ __forceinline__ T fromLane(T value, int lane) {
  if constexpr (isComplex<T>) {
    return {fromLane(value.real(), lane), fromLane(value.imag(), lane)};
  } else {
    return __shfl_sync(wholeWarp, value, lane);
  }
}

/// A lane's share of a 16 by 8 matrix: two entries in each of two rows, `upper` and `lower`. In a product's result the
/// rows are numbered by the lane's group g (g and 8 + g) and the columns by its member t (2t and 2t + 1).
template <class T>
struct Fragment {
  Pair<T> upper, lower;
};

namespace detail {

#if __CUDA_ARCH__ >= 800
__device__ __forceinline__ void realProduct(Fragment<double>& c, const Fragment<double>& a, const Pair<double>& b) {
#if __CUDA_ARCH__ >= 900
  asm volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
               : "+d"(c.upper.first), "+d"(c.upper.second), "+d"(c.lower.first), "+d"(c.lower.second)
               : "d"(a.upper.first), "d"(a.lower.first), "d"(a.upper.second), "d"(a.lower.second), "d"(b.first),
                 "d"(b.second));
#else
  const auto quarter = [](Pair<double>& sum, double x, double y) {
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
                 : "+d"(sum.first), "+d"(sum.second)
                 : "d"(x), "d"(y));
  };
  quarter(c.upper, a.upper.first, b.first);
  quarter(c.lower, a.lower.first, b.first);
  quarter(c.upper, a.upper.second, b.second);
  quarter(c.lower, a.lower.second, b.second);
#endif
}

/// Three TF32 products of leading and trailing halves give single precision. The tensor cores truncate their sums, so
/// the running sum is kept outside them.
__device__ __forceinline__ void realProduct(Fragment<float>& c, const Fragment<float>& a, const Pair<float>& b) {
  const auto leading = [](float x) { return (__float_as_uint(x) + 0x1000) & 0xffffe000; };
  const auto trailing = [&](float x) { return __float_as_uint(x - __uint_as_float(leading(x))); };
  float sum[4] = {};
  const auto add = [&](auto ofA, auto ofB) {
    asm volatile(
        "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
        : "r"(ofA(a.upper.first)), "r"(ofA(a.lower.first)), "r"(ofA(a.upper.second)), "r"(ofA(a.lower.second)),
          "r"(ofB(b.first)), "r"(ofB(b.second)));
  };
  add(trailing, leading);
  add(leading, trailing);
  add(leading, leading);
  c.upper.first += sum[0];
  c.upper.second += sum[1];
  c.lower.first += sum[2];
  c.lower.second += sum[3];
}
#else
template <class Real>
__device__ __forceinline__ void realProduct(Fragment<Real>& c, const Fragment<Real>& a, const Pair<Real>& b) {
  const Lane lane;
#pragma unroll 1
  for (int member = 0; member < 4; ++member) {
    const auto pairOf = [&](const Pair<Real>& pair, int group) {
      return Pair<Real>{fromLane(pair.first, 4 * group + member), fromLane(pair.second, 4 * group + member)};
    };
    const Pair<Real> left = pairOf(b, 2 * lane.member);
    const Pair<Real> right = pairOf(b, 2 * lane.member + 1);
    const auto add = [&](Pair<Real>& sum, const Pair<Real>& row) {
      sum.first += row.first * left.first + row.second * left.second;
      sum.second += row.first * right.first + row.second * right.second;
    };
    add(c.upper, pairOf(a.upper, lane.group));
    add(c.lower, pairOf(a.lower, lane.group));
  }
}
#endif

template <class T, class Part>
__device__ __forceinline__ Fragment<RealOf<T>> partOf(const Fragment<T>& f, Part part) {
  return {{part(f.upper.first), part(f.upper.second)}, {part(f.lower.first), part(f.lower.second)}};
}

}  // namespace detail

/// C += A B^H. A lane gives two entries of row g of the 8 by 8 matrix B. They may be from any two columns, as long as
/// its entries of A are from the same ones and the four members cover all eight. So a result can serve as A or B as it
/// is.
template <class T>
__device__ __forceinline__ void multiplyAdd(Fragment<T>& c, const Fragment<T>& a, const Pair<T>& b) {
  if constexpr (isComplex<T>) {
    const auto real = [](T x) { return x.real(); };
    const auto imaginary = [](T x) { return x.imag(); };
    auto re = detail::partOf(c, real);
    auto im = detail::partOf(c, imaginary);
    detail::realProduct(re, detail::partOf(a, real), {b.first.real(), b.second.real()});
    detail::realProduct(im, detail::partOf(a, imaginary), {b.first.real(), b.second.real()});
    detail::realProduct(re, detail::partOf(a, imaginary), {b.first.imag(), b.second.imag()});
    detail::realProduct(im, detail::partOf(a, real), {-b.first.imag(), -b.second.imag()});
    c = {{{re.upper.first, im.upper.first}, {re.upper.second, im.upper.second}},
         {{re.lower.first, im.lower.first}, {re.lower.second, im.lower.second}}};
  } else {
    detail::realProduct(c, a, b);
  }
}

}  // namespace Trigon::core
