#include "runtime/pinned_ring.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/cuda_check.hpp"

namespace Trigon::core {

using tuning::ringSlots;
using tuning::slotBytes;

void copyOnHost(void* to, const void* from, std::size_t bytes) {
  constexpr std::size_t piece = tuning::copyGrainBytes;
#pragma omp parallel for schedule(static) if (bytes > 2 * piece)
  for (std::size_t at = 0; at < bytes; at += piece) {
    std::memcpy(static_cast<char*>(to) + at, static_cast<const char*>(from) + at, std::min(piece, bytes - at));
  }
}

bool PinnedRing::serves(cudaStream_t stream) const {
  const auto idle = [](cudaEvent_t event) { return cudaEventQuery(event) == cudaSuccess; };
  // This one handle stands for another stream in each thread.
  const bool same = stream == lastStream_ && stream != cudaStreamPerThread;
  if (same || buffers_ == nullptr || std::all_of(released_.begin(), released_.end(), idle)) return true;
  cudaGetLastError();  // "not ready"
  return false;
}

char* PinnedRing::acquire(std::size_t slot) {
  if (buffers_ == nullptr) {
    for (cudaEvent_t& event : released_) {
      if (event == nullptr) check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "creating an event");
    }
    check(cudaMallocHost(reinterpret_cast<void**>(&buffers_), ringSlots * slotBytes), "pinning host memory");
  }
  check(cudaEventSynchronize(released_[slot % ringSlots]), "waiting for a copy");
  return buffers_ + slot % ringSlots * slotBytes;
}

void PinnedRing::upload(void* device, const void* host, std::size_t bytes, cudaStream_t stream) {
  lastStream_ = stream;
  for (std::size_t at = 0; at < bytes; at += slotBytes, ++nextSlot_) {
    const std::size_t count = std::min(slotBytes, bytes - at);
    char* buffer = acquire(nextSlot_);
    copyOnHost(buffer, static_cast<const char*>(host) + at, count);
    check(cudaMemcpyAsync(static_cast<char*>(device) + at, buffer, count, cudaMemcpyHostToDevice, stream), "uploading");
    check(cudaEventRecord(released_[nextSlot_ % ringSlots], stream), "uploading");
  }
}

void PinnedRing::download(void* host, const void* device, std::size_t bytes, cudaStream_t stream) {
  std::size_t requested = 0;
  for (std::size_t at = 0; at < bytes; at += slotBytes) {
    for (; requested < std::min(bytes, at + ringSlots * slotBytes); requested += slotBytes) {
      const std::size_t slot = requested / slotBytes;
      check(cudaMemcpyAsync(acquire(slot), static_cast<const char*>(device) + requested,
                            std::min(slotBytes, bytes - requested), cudaMemcpyDeviceToHost, stream),
            "downloading");
      check(cudaEventRecord(released_[slot % ringSlots], stream), "downloading");
    }
    copyOnHost(static_cast<char*>(host) + at, acquire(at / slotBytes), std::min(slotBytes, bytes - at));
  }
}

}  // namespace Trigon::core
