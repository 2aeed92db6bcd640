// What all objects on one GPU share, because it is too slow to make for each: a memory pool and pinned buffers.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <list>
#include <mutex>

#include "runtime/pinned_ring.hpp"

namespace Trigon::core {

class GpuResources {
 public:
  /// They are never freed, since CUDA may shut down before static destructors run.
  static GpuResources& of(int gpu);
  static GpuResources& current();

  /// Null if the GPU is full.
  void* allocate(std::size_t bytes, cudaStream_t stream);
  void release(void* data, std::size_t bytes, cudaStream_t stream) noexcept;
  /// Gives the pool's idle memory back to the GPU.
  void emptyPool();

  /// The host array is free for other use when either returns.
  void upload(void* device, const void* host, std::size_t bytes, cudaStream_t stream);
  void download(void* host, const void* device, std::size_t bytes, cudaStream_t stream);

 private:
  explicit GpuResources(int gpu);

  bool pooled(std::size_t bytes) const { return pool_ != nullptr && bytes <= tuning::largestPooledBytes; }
  /// Calls use(ring) with one that no other thread has and no other stream holds up.
  template <class Use>
  void withRing(cudaStream_t stream, const Use& use);

  cudaMemPool_t pool_ = nullptr;  ///< not the default pool, whose settings are the application's; some GPUs have none
  std::mutex ringsMutex_;
  std::list<PinnedRing> rings_;  ///< those that no thread is using
};

}  // namespace Trigon::core
