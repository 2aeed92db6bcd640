#include "device/executor.hpp"

#include <atomic>
#include <cstring>
#include <new>

#include "Trigon/core/factorization.hpp"
#include "device/cuda_check.hpp"
#include "device/gpu_resources.hpp"
#include "device/memory.hpp"

namespace Trigon::core {
namespace {

constexpr std::align_val_t hostAlignment{64};
// Growing the pool is slower than cudaMalloc, so it serves only the sizes where a call's fixed cost matters.
constexpr std::size_t largestPooledBytes = std::size_t{128} << 20;

std::atomic<std::int64_t> stagedBytes{0};

int attribute(cudaDeviceAttr which, int gpu) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, gpu), "reading the GPU's properties");
  return value;
}

}  // namespace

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

std::int64_t bytesStaged() { return stagedBytes; }

OptionSpec deviceOption() {
  return {"Device",
          std::string("auto"),
          {"auto", "cuda", "host"},
          "Where the work runs. auto takes the GPU if there is one."};
}

Executor::Executor(const std::string& device, Placement placement)
    : stream_(static_cast<cudaStream_t>(placement.stream)), gpu_(placement.gpu) {
  if (device == "host") return;
  const int count = gpuCount();
  if (count == 0) {
    if (device == "cuda") throw DeviceError("Device is \"cuda\", but there is no GPU. Use \"auto\" or \"host\".");
    return;
  }
  if (gpu_ >= count) {
    throw InvalidArgument("There is no GPU " + std::to_string(gpu_) + " among " + std::to_string(count) + ".");
  }
  if (gpu_ < 0) check(cudaGetDevice(&gpu_), "asking for the current device");
  memory_ = Memory::device;
  properties_.multiprocessors = attribute(cudaDevAttrMultiProcessorCount, gpu_);
  properties_.sharedBytesPerBlock = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, gpu_);
}

const Executor& Executor::host() {
  static const Executor executor("host");
  return executor;
}

void* Executor::allocate(std::size_t bytes) const {
  if (bytes == 0) return nullptr;
  if (ledger().untilFailure > 0 && --ledger().untilFailure == 0) throw OutOfMemory("An allocation was made to fail.");
  void* data = nullptr;
  if (onGpu()) {
    const cudaError_t status = bytes > largestPooledBytes
                                   ? cudaMalloc(&data, bytes)
                                   : cudaMallocFromPoolAsync(&data, bytes, GpuResources::current().pool(), stream_);
    if (status != cudaSuccess) check(status, ("allocating " + std::to_string(bytes) + " bytes").c_str());
  } else {
    data = ::operator new(bytes, hostAlignment, std::nothrow);
    if (data == nullptr) throw OutOfMemory("The host cannot allocate " + std::to_string(bytes) + " bytes.");
  }
  ledger().liveBytes += static_cast<std::int64_t>(bytes);
  return data;
}

void Executor::release(void* data, std::size_t bytes) const noexcept {
  ledger().liveBytes -= static_cast<std::int64_t>(bytes);
  if (!onGpu()) {
    ::operator delete(data, hostAlignment);
    return;
  }
  const GpuScope scope(*this);
  if ((bytes > largestPooledBytes ? cudaFree(data) : cudaFreeAsync(data, stream_)) != cudaSuccess) cudaGetLastError();
}

void Executor::copy(void* to, Memory toMemory, const void* from, Memory fromMemory, std::size_t bytes) const {
  if (bytes == 0) return;
  if (toMemory != fromMemory) stagedBytes += static_cast<std::int64_t>(bytes);
  if (toMemory == Memory::host && fromMemory == Memory::host) {
    copyOnHost(to, from, bytes);
  } else if (fromMemory == Memory::host) {
    GpuResources::current().upload(to, from, bytes, stream_);
  } else if (toMemory == Memory::host) {
    GpuResources::current().download(to, from, bytes, stream_);
  } else {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream_), "copying on the device");
  }
}

void Executor::fillBytes(void* data, int byte, std::size_t bytes) const {
  if (bytes == 0) return;
  if (onGpu()) {
    check(cudaMemsetAsync(data, byte, bytes, stream_), "filling device memory");
  } else {
    std::memset(data, byte, bytes);
  }
}

void Executor::synchronize() const {
  if (onGpu()) check(cudaStreamSynchronize(stream_), "waiting for the GPU");
}

void Executor::detach() noexcept {
  if (!onGpu() || stream_ == nullptr) return;
  const GpuScope scope(*this);
  if (cudaDeviceSynchronize() != cudaSuccess) cudaGetLastError();
  stream_ = nullptr;
}

// Destructors open scopes too, so this never throws. A device that cannot be set fails the next call that uses it.
GpuScope::GpuScope(const Executor& executor) {
  int current = -1;
  if (executor.gpu() < 0 || cudaGetDevice(&current) != cudaSuccess || current == executor.gpu()) return;
  if (cudaSetDevice(executor.gpu()) == cudaSuccess) previous_ = current;
}

GpuScope::~GpuScope() {
  if (previous_ >= 0) cudaSetDevice(previous_);
}

}  // namespace Trigon::core
