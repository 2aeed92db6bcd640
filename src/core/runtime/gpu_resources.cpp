#include "runtime/gpu_resources.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <map>

#include "runtime/cuda_check.hpp"

namespace Trigon::core {
namespace {

using tuning::ringSlots;
using tuning::slotBytes;

bool isPinned(const void* host, std::size_t bytes) {
  const auto pinnedAt = [&](std::size_t offset) {
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, static_cast<const char*>(host) + offset), "looking at an address");
    return attributes.type == cudaMemoryTypeHost;
  };
  return pinnedAt(0) && pinnedAt(bytes - 1);
}

void copyAndWait(void* to, const void* from, std::size_t bytes, cudaStream_t stream) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), "copying between host and GPU");
  check(cudaStreamSynchronize(stream), "copying between host and GPU");
}

}  // namespace

void copyOnHost(void* to, const void* from, std::size_t bytes) {
  constexpr std::size_t piece = tuning::copyGrainBytes;
#pragma omp parallel for schedule(static) if (bytes > 2 * piece)
  for (std::size_t at = 0; at < bytes; at += piece) {
    std::memcpy(static_cast<char*>(to) + at, static_cast<const char*>(from) + at, std::min(piece, bytes - at));
  }
}

GpuResources& GpuResources::current() {
  static std::mutex mutex;
  static auto& all = *new std::map<int, GpuResources*>;
  int gpu = 0;
  check(cudaGetDevice(&gpu), "asking for the current device");
  const std::lock_guard lock(mutex);
  GpuResources*& resources = all[gpu];
  if (resources == nullptr) resources = new GpuResources(gpu);
  return *resources;
}

GpuResources::GpuResources(int gpu) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, gpu};
  check(cudaMemPoolCreate(&pool_, &properties), "creating a memory pool");
  std::uint64_t idleBytes = tuning::idlePoolBytes;
  check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &idleBytes), "setting up a memory pool");
  for (cudaEvent_t& event : released_) {
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "creating an event");
  }
}

char* GpuResources::acquire(std::size_t slot) {
  // Pinning takes milliseconds, which work on device data never has to spend.
  if (ring_ == nullptr)
    check(cudaMallocHost(reinterpret_cast<void**>(&ring_), ringSlots * slotBytes), "pinning host memory");
  check(cudaEventSynchronize(released_[slot % ringSlots]), "waiting for a copy");
  return ring_ + slot % ringSlots * slotBytes;
}

void GpuResources::upload(void* device, const void* host, std::size_t bytes, cudaStream_t stream) {
  if (bytes >= slotBytes && isPinned(host, bytes)) return copyAndWait(device, host, bytes, stream);
  const std::lock_guard lock(ringMutex_);
  for (std::size_t at = 0; at < bytes; at += slotBytes, ++nextSlot_) {
    const std::size_t count = std::min(slotBytes, bytes - at);
    char* buffer = acquire(nextSlot_);
    copyOnHost(buffer, static_cast<const char*>(host) + at, count);
    check(cudaMemcpyAsync(static_cast<char*>(device) + at, buffer, count, cudaMemcpyHostToDevice, stream), "uploading");
    check(cudaEventRecord(released_[nextSlot_ % ringSlots], stream), "uploading");
  }
}

void GpuResources::download(void* host, const void* device, std::size_t bytes, cudaStream_t stream) {
  if (bytes <= tuning::directBytes || (bytes >= slotBytes && isPinned(host, bytes)))
    return copyAndWait(host, device, bytes, stream);
  // Holding the ring through the wait for long kernels would stall other threads.
  check(cudaStreamSynchronize(stream), "downloading");
  const std::lock_guard lock(ringMutex_);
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
