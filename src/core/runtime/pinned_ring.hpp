// Pageable memory goes to and from the GPU through a small ring of pinned buffers: direct copies are nine times slower,
// and pinning the caller's array costs more than copying it.
#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <cstddef>

#include "runtime/tuning.hpp"

namespace Trigon::core {

/// It pins its memory when it is first used, and keeps it to the end of the process.
class PinnedRing {
 public:
  /// Whether copies on this stream would wait for no other.
  bool serves(cudaStream_t stream) const;

  void upload(void* device, const void* host, std::size_t bytes, cudaStream_t stream);
  void download(void* host, const void* device, std::size_t bytes, cudaStream_t stream);

 private:
  /// The slot's buffer, once the last copy that used it has finished.
  char* acquire(std::size_t slot);

  char* buffers_ = nullptr;
  std::array<cudaEvent_t, tuning::ringSlots> released_{};
  std::size_t nextSlot_ = 0;
  cudaStream_t lastStream_ = nullptr;
};

/// memcpy on as many threads as the size pays for.
void copyOnHost(void* to, const void* from, std::size_t bytes);

}  // namespace Trigon::core
