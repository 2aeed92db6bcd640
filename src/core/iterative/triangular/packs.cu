#include "iterative/triangular/packs.hpp"

#include "gpu/copies.cuh"
#include "gpu/waiting.cuh"
#include "iterative/triangular/unknowns.cuh"
#include "runtime/cuda_check.hpp"

namespace Trigon::core {
namespace {

/// Threads follow the caller's order, so that both sides move whole sectors. With const values this packs.
template <class T, class Value>
__global__ void packKernel(DenseView<Value> vectors, Packs<T> packs, const int* rowOfNode, int blockSize) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= vectors.rows) return;
  const int row = rowOfNode[i / blockSize] * blockSize + i % blockSize;
  const int first = blockIdx.y * packColumns<T>;
  const Unknowns<T, 1, packColumns<T>> pack{packs.at(blockIdx.y)};
  const auto given = [&](int k) { return vectors.data + (first + k) * vectors.stride + i; };
  if constexpr (std::is_const_v<Value>) {
    pack.storeVisibly(row, decltype(pack)::Value::from([&](int k) {
                        return first + k < vectors.columns ? tagged(loadOnce(given(k)), 0) : T(0);
                      }));
  } else {
    const auto values = pack.load(row);
#pragma unroll
    for (int k = 0; k < packColumns<T>; ++k) {
      if (first + k < vectors.columns) storeOnce(given(k), tagged(values.values[k], 0));
    }
  }
}

template <class T, class Value>
void launch(const Schedule& schedule, DenseView<Value> vectors, Packs<T> packs) {
  constexpr int blockThreads = 256;
  const dim3 blocks(static_cast<unsigned>(ceilDiv<std::int64_t>(vectors.rows, blockThreads)), packs.count);
  packKernel<<<blocks, blockThreads, 0, schedule.executor.stream()>>>(vectors, packs, schedule.rowOfNode.data(),
                                                                      schedule.pattern.blockSize);
  checkLaunch("packing vectors");
}

}  // namespace

template <class T>
void pack(const Schedule& schedule, DenseView<const T> b, Packs<T> packs) {
  launch(schedule, b, packs);
}

template <class T>
void unpack(const Schedule& schedule, Packs<T> packs, DenseView<T> x) {
  launch(schedule, x, packs);
}

#define INSTANTIATE(T)                                               \
  template void pack(const Schedule&, DenseView<const T>, Packs<T>); \
  template void unpack(const Schedule&, Packs<T>, DenseView<T>);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
