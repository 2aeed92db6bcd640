#include "runtime/gpu_resources.hpp"

#include <algorithm>
#include <cstdint>
#include <map>

#include "runtime/cuda_check.hpp"
#include "runtime/tasks.hpp"

namespace Trigon::core {
namespace {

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

GpuResources& GpuResources::of(int gpu) {
  static std::mutex mutex;
  static auto& all = *new std::map<int, GpuResources*>;
  const std::lock_guard lock(mutex);
  GpuResources*& resources = all[gpu];
  if (resources == nullptr) resources = new GpuResources(gpu);
  return *resources;
}

GpuResources& GpuResources::current() {
  int gpu = 0;
  check(cudaGetDevice(&gpu), "asking for the current device");
  return of(gpu);
}

GpuResources::GpuResources(int gpu) {
  int hasPools = 0;
  check(cudaDeviceGetAttribute(&hasPools, cudaDevAttrMemoryPoolsSupported, gpu), "reading the GPU's properties");
  if (hasPools == 0) return;
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, gpu};
  check(cudaMemPoolCreate(&pool_, &properties), "creating a memory pool");
  std::uint64_t idleBytes = tuning::idlePoolBytes;
  check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &idleBytes), "setting up a memory pool");
}

void* GpuResources::allocate(std::size_t bytes, cudaStream_t stream) {
  void* data = nullptr;
  const cudaError_t status =
      pooled(bytes) ? cudaMallocFromPoolAsync(&data, bytes, pool_, stream) : cudaMalloc(&data, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return nullptr;
  }
  check(status, "allocating");
  return data;
}

void GpuResources::release(void* data, std::size_t bytes, cudaStream_t stream) noexcept {
  // cudaFree need not wait for the work that still uses the memory.
  if (!pooled(bytes)) cudaStreamSynchronize(stream);
  if ((pooled(bytes) ? cudaFreeAsync(data, stream) : cudaFree(data)) != cudaSuccess) cudaGetLastError();
}

void GpuResources::emptyPool() {
  if (pool_ != nullptr) check(cudaMemPoolTrimTo(pool_, 0), "emptying the memory pool");
}

template <class Use>
void GpuResources::withRing(cudaStream_t stream, const Use& use) {
  std::list<PinnedRing> own;
  std::unique_lock lock(ringsMutex_);
  const auto found = std::find_if(rings_.begin(), rings_.end(), [&](const auto& ring) { return ring.serves(stream); });
  if (found != rings_.end()) own.splice(own.end(), rings_, found);
  lock.unlock();
  if (own.empty()) own.emplace_back();
  FirstException failure;
  failure.guard([&] { use(own.front()); });
  lock.lock();
  rings_.splice(rings_.end(), own);
  failure.rethrow();
}

void GpuResources::upload(void* device, const void* host, std::size_t bytes, cudaStream_t stream) {
  if (bytes >= tuning::slotBytes && isPinned(host, bytes)) return copyAndWait(device, host, bytes, stream);
  withRing(stream, [&](PinnedRing& ring) { ring.upload(device, host, bytes, stream); });
}

void GpuResources::download(void* host, const void* device, std::size_t bytes, cudaStream_t stream) {
  if (bytes <= tuning::directBytes || (bytes >= tuning::slotBytes && isPinned(host, bytes))) {
    return copyAndWait(host, device, bytes, stream);
  }
  // Holding a ring through the wait for long kernels would make other threads pin their own.
  check(cudaStreamSynchronize(stream), "downloading");
  withRing(stream, [&](PinnedRing& ring) { ring.download(host, device, bytes, stream); });
}

}  // namespace Trigon::core
