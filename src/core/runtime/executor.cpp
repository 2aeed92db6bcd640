#include "runtime/executor.hpp"

#include <cuda.h>
#include <omp.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <new>

#include "Trigon/core/factorization.hpp"
#include "runtime/buffer.hpp"
#include "runtime/cuda_check.hpp"
#include "runtime/gpu_resources.hpp"
#include "runtime/node.hpp"

namespace Trigon::core {
namespace {

constexpr std::align_val_t hostAlignment{64};

std::atomic<std::int64_t> stagedBytes{0};

int attribute(cudaDeviceAttr which, int gpu) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, gpu), "reading the GPU's properties");
  return value;
}

/// Two routines of the driver, which is not linked so that programs start without one.
struct Contexts {
  decltype(&cuCtxGetCurrent) get = nullptr;
  decltype(&cuCtxSetCurrent) set = nullptr;
};

const Contexts& contexts() {
  static const Contexts routines = [] {
    const auto find = [](const char* name, auto& routine) {
      return cudaGetDriverEntryPointByVersion(name, reinterpret_cast<void**>(&routine), CUDA_VERSION / 1000 * 1000,
                                              cudaEnableDefault) == cudaSuccess;
    };
    Contexts found;
    return find("cuCtxGetCurrent", found.get) && find("cuCtxSetCurrent", found.set) ? found : Contexts{};
  }();
  return routines;
}

}  // namespace

std::int64_t bytesStaged() { return stagedBytes; }

int gpuCount() {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
    cudaGetLastError();
    return 0;
  }
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorNoDevice || status == cudaErrorStubLibrary) {
    cudaGetLastError();
    return 0;
  }
  check(status, "looking for GPUs");
  return count;
}

Executor::Executor(const std::string& device, Placement placement) : placement_(placement) {
  if (device == "host") return;
  const int count = gpuCount();
  if (count == 0) {
    if (device == "cuda") throw DeviceError("Device is \"cuda\", but there is no GPU. Use \"auto\" or \"host\".");
    return;
  }
  int& gpu = placement_.gpu;
  if (gpu >= count) {
    throw InvalidArgument("There is no GPU " + std::to_string(gpu) + " among " + std::to_string(count) + ".");
  }
  if (gpu < 0 && placement.turn > 0) gpu = placement.turn % count;
  if (gpu < 0) check(cudaGetDevice(&gpu), "asking for the current device");
  memory_ = Memory::device;
  properties_.multiprocessors = attribute(cudaDevAttrMultiProcessorCount, gpu);
  properties_.sharedBytesPerBlock = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, gpu);
}

const Executor& Executor::host() {
  static const Executor executor("host");
  return executor;
}

std::string Executor::gpuIdentity() const {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, gpu()), "reading the GPU's properties");
  return {properties.uuid.bytes, sizeof(properties.uuid.bytes)};
}

void* Executor::allocate(std::size_t bytes) const {
  if (bytes == 0) return nullptr;
  Allocator* given = placement_.allocator;
  void* data = given != nullptr ? given->allocate(bytes, memory_, stream())
               : onGpu()        ? GpuResources::of(gpu()).allocate(bytes, stream())
                                : ::operator new(bytes, hostAlignment, std::nothrow);
  if (data != nullptr && given == nullptr && !onGpu()) adviseHugePages(data, bytes);
  if (data != nullptr) return data;
  throw OutOfMemory((onGpu() ? "The GPU" : "The host") + (" is out of memory for " + std::to_string(bytes)) +
                    " bytes.");
}

void Executor::release(void* data, std::size_t bytes) const noexcept {
  const WorkScope scope(*this);
  if (placement_.allocator != nullptr) {
    placement_.allocator->release(data, bytes, memory_, stream());
  } else if (onGpu()) {
    GpuResources::of(gpu()).release(data, bytes, stream());
  } else {
    ::operator delete(data, hostAlignment);
  }
}

std::shared_ptr<void> Executor::allocateForTransfers(std::size_t bytes) const {
  if (!onGpu()) return {host().allocate(bytes), [bytes](void* data) { host().release(data, bytes); }};
  void* data = nullptr;
  check(cudaMallocHost(&data, bytes), "pinning host memory");
  return {data, [](void* pinned) {
            if (cudaFreeHost(pinned) != cudaSuccess) cudaGetLastError();
          }};
}

std::shared_ptr<void> Executor::allocateForPeers(std::size_t bytes) const {
  if (!onGpu()) return allocateForTransfers(bytes);
  void* data = nullptr;
  check(cudaMalloc(&data, bytes), "allocating a message buffer");
  return {data, [](void* buffer) {
            if (cudaFree(buffer) != cudaSuccess) cudaGetLastError();
          }};
}

void Executor::copy(void* to, Memory toMemory, const void* from, Memory fromMemory, std::size_t bytes) const {
  if (bytes == 0) return;
  if (toMemory != fromMemory) stagedBytes += static_cast<std::int64_t>(bytes);
  if (toMemory == Memory::host && fromMemory == Memory::host) {
    copyOnHost(to, from, bytes);
  } else if (fromMemory == Memory::host) {
    GpuResources::current().upload(to, from, bytes, stream());
  } else if (toMemory == Memory::host) {
    GpuResources::current().download(to, from, bytes, stream());
  } else {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream()), "copying on the device");
  }
}

void Executor::fillBytes(void* data, int byte, std::size_t bytes) const {
  if (bytes == 0) return;
  if (onGpu()) {
    check(cudaMemsetAsync(data, byte, bytes, stream()), "filling device memory");
  } else {
    std::memset(data, byte, bytes);
  }
}

void Executor::synchronize() const {
  if (onGpu()) check(cudaStreamSynchronize(stream()), "waiting for the GPU");
}

void Executor::finish() {
  synchronize();
  placement_.stream = nullptr;
}

void Executor::detach() noexcept {
  if (!onGpu() || stream() == nullptr) return;
  const WorkScope scope(*this);
  if (cudaDeviceSynchronize() != cudaSuccess) cudaGetLastError();
  placement_.stream = nullptr;
}

// Destructors open scopes too, so this never throws. A device that cannot be set fails the next call that uses it.
// The context is restored, not the device: cudaSetDevice would start a context on a GPU that the rank never uses.
WorkScope::WorkScope(const Executor& executor) {
  // OpenMP's default is all cores for each rank, whose threads then spin while the one that they wait for has no core.
  static const bool chosen = std::getenv("OMP_NUM_THREADS") != nullptr;
  static const int cores = omp_get_num_procs();
  if (!chosen && omp_get_max_threads() == cores) {
    previousThreads_ = cores;
    omp_set_num_threads(shareOfCores());
  }
  if (executor.gpu() < 0) return;
  CUcontext context = nullptr;
  int current = -1;
  if (contexts().get != nullptr && contexts().get(&context) == CUDA_SUCCESS &&
      (context == nullptr || (cudaGetDevice(&current) == cudaSuccess && current != executor.gpu()))) {
    if (cudaSetDevice(executor.gpu()) == cudaSuccess) previous_ = context;
  }
  cudaGetLastError();  // or a launch would be blamed for an error that the application has dealt with
}

WorkScope::~WorkScope() {
  if (previous_) contexts().set(*previous_);
  if (previousThreads_ > 0) omp_set_num_threads(previousThreads_);
}

}  // namespace Trigon::core
