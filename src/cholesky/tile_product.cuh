// Subtracts L(i, :) L(j, :)^H from one or two tiles of column j. Nearly all flops of a large factorization are here.
#pragma once

#include "cholesky/numeric.hpp"
#include "cholesky/tile.cuh"
#include "device/async_copy.cuh"

namespace Trigon::core {

/// Streams block rows through shared memory, `depth` columns a stage. Operand 0 is block row j.
template <class T, int height>
class TileProduct {
  static constexpr int depth = 128 / sizeof(T);
  static constexpr int stages = height == 1 ? 3 : 4;
  static constexpr int operands = height + 1;
  // With 32 bytes of padding, the four columns that a warp reads at once lie in different banks.
  static constexpr int stride = tileSize + 32 / sizeof(T);
  static constexpr int operandSize = depth * stride;
  static constexpr int perCopy = 16 / sizeof(T);
  static constexpr int copiesPerColumn = tileSize / perCopy;
  static constexpr int columnsPerRound = tileThreads / copiesPerColumn;

 public:
  static constexpr int sharedBytes = stages * operands * operandSize * sizeof(T);

  __device__ __forceinline__ TileProduct(const FactorArguments<T>& a, const Front& front, TileTask task, void* shared)
      : shared_(static_cast<T*>(shared)) {
#pragma unroll
    for (int o = 0; o < operands; ++o) {
      const int block = o == 0 ? task.column : task.row + (o == 2 ? task.paired : 0);
      source_[o] = a.factor + front.blockRowOffset(block) + copyRow();
      stride_[o] = o == 2 && task.paired == 0 ? 0 : front.stride(block);
      if (tileWarp() == 0 && threadIdx.x == o) progress_ = a.progress + front.firstBlockRow + block;
    }
  }

  /// Works through those of the columns [begin, last) that are finished, then waits for more.
  __device__ __forceinline__ void subtractFrom(Strip<T> (&strips)[height], int begin, int last) const {
    __shared__ int finished[operands];
    while (begin < last) {
      if (progress_ != nullptr) finished[threadIdx.x] = waitFor(progress_, begin / tileSize + 1);
      __syncthreads();
      int end = last;
#pragma unroll
      for (int o = 0; o < operands; ++o) end = min(end, finished[o] * tileSize);
      run(strips, begin, end);
      __syncthreads();
      begin = end;
    }
  }

 private:
  __device__ __forceinline__ static int copyRow() { return threadIdx.x % copiesPerColumn * perCopy; }

  __device__ __forceinline__ void load(int stage, int begin, int end) const {
    if (begin < end) {
      const int first = threadIdx.x / copiesPerColumn;
      T* to = shared_ + stage * operands * operandSize + first * stride + copyRow();
#pragma unroll
      for (int o = 0; o < operands; ++o) {
        const T* from = source_[o] + (begin + first) * stride_[o];
        const int columns = copyRow() < stride_[o] ? end - begin - first : 0;
#pragma unroll
        for (int c = 0; c < depth; c += columnsPerRound) {
          copyAsync(to + o * operandSize + c * stride, from + c * stride_[o], c < columns);
        }
      }
    }
    commitCopies();
  }

  __device__ __forceinline__ void multiply(Strip<T> (&strips)[height], int stage, int k) const {
    const Lane lane;
    const T* base = shared_ + stage * operands * operandSize + (k + lane.member) * stride + lane.group;
    const auto pair = [&](int offset) { return Pair<T>{base[offset], base[offset + 4 * stride]}; };
    Fragment<T> rows[height];
#pragma unroll
    for (int s = 0; s < height; ++s) {
      const int offset = (s + 1) * operandSize + tileWarp() * stripRows;
      rows[s] = {pair(offset), pair(offset + 8)};
    }
#pragma unroll
    for (int p = 0; p < tilePanels; ++p) {
      const Pair<T> columns = pair(p * panelWidth);
#pragma unroll
      for (int s = 0; s < height; ++s) multiplyAdd(strips[s].panel[p], rows[s], columns);
    }
  }

  __device__ __forceinline__ void run(Strip<T> (&strips)[height], int begin, int end) const {
    const bool hasRows = tileWarp() * stripRows < stride_[1];
#pragma unroll 1
    for (int stage = 0; stage < stages - 1; ++stage) load(stage, begin + stage * depth, end);
    int stage = 0;
#pragma unroll 1
    for (int column = begin; column < end; column += depth) {
      waitForCopies<stages - 2>();
      __syncthreads();
      if (height == 2 || hasRows) multiply(strips, stage, 0);
      load(stage == 0 ? stages - 1 : stage - 1, column + (stages - 1) * depth, end);
      if (height == 2 || hasRows) {
#pragma unroll
        for (int k = 8; k < depth; k += 8) multiply(strips, stage, k);
      }
      stage = stage == stages - 1 ? 0 : stage + 1;
    }
  }

  T* shared_;
  const T* source_[operands];
  int stride_[operands];
  const int* progress_ = nullptr;  ///< of one operand, in the thread that watches it
};

}  // namespace Trigon::core
