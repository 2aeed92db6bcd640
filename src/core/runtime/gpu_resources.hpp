// What all objects on one GPU share, because it is too slow to make for each: a memory pool and pinned buffers.
#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <cstddef>
#include <mutex>

#include "runtime/tuning.hpp"

namespace Trigon::core {

class GpuResources {
 public:
  /// Those of the current GPU. They are never freed, since CUDA may shut down before static destructors run.
  static GpuResources& current();

  /// Trigon's own pool, which leaves the settings of the application's default pool alone.
  cudaMemPool_t pool() const { return pool_; }

  /// Pageable memory goes through a small ring of pinned buffers: direct copies are nine times slower, and pinning the
  /// caller's array costs more than copying it. The host array is free for other use when either returns.
  void upload(void* device, const void* host, std::size_t bytes, cudaStream_t stream);
  void download(void* host, const void* device, std::size_t bytes, cudaStream_t stream);

 private:
  explicit GpuResources(int gpu);
  /// The slot's buffer, once the last copy that used it has finished.
  char* acquire(std::size_t slot);

  cudaMemPool_t pool_ = nullptr;
  std::mutex ringMutex_;
  char* ring_ = nullptr;
  std::array<cudaEvent_t, tuning::ringSlots> released_{};
  std::size_t nextSlot_ = 0;
};

/// memcpy on as many threads as the size pays for.
void copyOnHost(void* to, const void* from, std::size_t bytes);

}  // namespace Trigon::core
