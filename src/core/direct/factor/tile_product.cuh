// Subtracts L(i, :) L(j, :)^H from tile (i, j), or what the form has in place of the second factor.
// Nearly all flops of a large factorization are here.
#pragma once

#include "direct/factor/tile.cuh"
#include "direct/numeric.hpp"
#include "gpu/copies.cuh"

namespace Trigon::core {

/// Streams the two block rows through shared memory, `depth` columns a stage. Operand 0 is block row j.
///
/// Tasks of two by two tiles would halve the reads, but are no faster: the products already draw the card's full power.
template <class T, Method method = Method::cholesky>
class TileProduct {
  static constexpr bool withSigns = method == Method::ldl;
  static constexpr bool twoSided = method == Method::lu;
  static constexpr int depth = 128 / sizeof(T);
  static constexpr int stages = 3;
  static constexpr int operands = 2;
  // With 32 bytes of padding, the four columns that a warp reads at once lie in different banks.
  static constexpr int stride = tileSize + 32 / sizeof(T);
  static constexpr int operandSize = depth * stride;
  static constexpr int perCopy = 16 / sizeof(T);
  static constexpr int copiesPerColumn = tileSize / perCopy;
  static constexpr int columnsPerRound = tileThreads / copiesPerColumn;

 public:
  static constexpr int sharedBytes = stages * operands * operandSize * sizeof(T);

  __device__ __forceinline__ TileProduct(const FactorArguments<T>& a, const Front& front, TileTask task, void* shared)
      : shared_(static_cast<T*>(shared)),
        progress_((twoSided && threadIdx.x == 0 ? a.otherProgress : a.progress) + front.firstBlockRow +
                  (threadIdx.x == 0 ? task.column : task.row)),
        masks_(a.masks + front.firstColumn),
        transposed_(a.form == Form::symmetric) {
#pragma unroll
    for (int o = 0; o < operands; ++o) {
      const int block = o == 0 ? task.column : task.row;
      source_[o] = (twoSided && o == 0 ? a.otherArena : a.arena) + front.blockRowOffset(block) + copyRow();
      stride_[o] = front.stride(block);
    }
  }

  /// Works through those of the columns [begin, last) that are finished, then waits for more.
  __device__ __forceinline__ void subtractFrom(Strip<T>& strip, int begin, int last) const {
    __shared__ int finished[operands];
    while (begin < last) {
      if (threadIdx.x < operands) finished[threadIdx.x] = waitFor(*progress_, begin / tileSize + 1);
      __syncthreads();
      const int end = min(last, min(finished[0], finished[1]) * tileSize);
      run(strip, begin, end);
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
          copyAsync(reinterpret_cast<int4*>(to + o * operandSize + c * stride),
                    reinterpret_cast<const int4*>(from + c * stride_[o]), c < columns);
        }
      }
      if (withSigns && threadIdx.x == 0)
        copyAsync(reinterpret_cast<int4*>(masksOf(stage)), reinterpret_cast<const int4*>(masks_ + begin / tileSize));
    }
    commitCopies();
  }

  __device__ __forceinline__ void multiply(Strip<T>& strip, int stage, int k, unsigned signs) const {
    const Lane lane;
    const T* base = shared_ + stage * operands * operandSize + (k + lane.member) * stride + lane.group;
    const auto pair = [&](int offset) { return Pair<T>{base[offset], base[offset + 4 * stride]}; };
    const int offset = operandSize + tileWarp() * stripRows;
    const auto timesSigns = [&](Pair<T> values) {
      return withSigns ? Pair<T>{negatedIf(signs >> k, values.first), negatedIf(signs >> (k + 4), values.second)}
                       : values;
    };
    const Fragment<T> rows{timesSigns(pair(offset)), timesSigns(pair(offset + 8))};
#pragma unroll
    for (int p = 0; p < tilePanels; ++p)
      multiplyAdd(strip.panel[p], rows,
                  withSigns ? conjugatedIf(transposed_, pair(p * panelWidth)) : pair(p * panelWidth));
  }

  /// They travel with a stage, in the padding of its first column.
  __device__ __forceinline__ T* masksOf(int stage) const { return shared_ + stage * operands * operandSize + tileSize; }

  /// The signs of a stage's columns, from this lane's first on.
  __device__ __forceinline__ unsigned signsAt(int stage, int column) const {
    if constexpr (!withSigns) return 0;
    return reinterpret_cast<const unsigned*>(masksOf(stage))[column / 32 % 2] >> (column % 32 + Lane().member);
  }

  __device__ __forceinline__ void run(Strip<T>& strip, int begin, int end) const {
    const bool hasRows = tileWarp() * stripRows < stride_[1];
#pragma unroll 1
    for (int stage = 0; stage < stages - 1; ++stage) load(stage, begin + stage * depth, end);
    int stage = 0;
#pragma unroll 1
    for (int column = begin; column < end; column += depth) {
      waitForCopies<stages - 2>();
      __syncthreads();
      const unsigned signs = signsAt(stage, column);
      if (hasRows) multiply(strip, stage, 0, signs);
      load(stage == 0 ? stages - 1 : stage - 1, column + (stages - 1) * depth, end);
      if (hasRows) {
#pragma unroll
        for (int k = 8; k < depth; k += 8) multiply(strip, stage, k, signs);
      }
      stage = stage == stages - 1 ? 0 : stage + 1;
    }
  }

  T* shared_;
  int* progress_;  ///< of the operand that this thread watches
  const PivotMasks* masks_;
  bool transposed_;
  const T* source_[operands];
  int stride_[operands];
};

}  // namespace Trigon::core
