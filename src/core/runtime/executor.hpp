// Where work runs: host threads, or one stream of one GPU.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "Trigon/core/views.hpp"
#include "runtime/tuning.hpp"

struct CUctx_st;

namespace Trigon::core {

struct GpuProperties {
  int multiprocessors = 0;
  int sharedBytesPerBlock = 0;
};

/// Allocates, copies and waits in one place of work. It must outlive the arrays that it allocated.
class Executor {
 public:
  /// `device` is "auto", "cuda" or "host". A host executor still uses the stream to reach device views.
  explicit Executor(const std::string& device, Placement placement = {});
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;

  /// Host threads, for the steps that stay on the host wherever the rest runs.
  static const Executor& host();

  Memory memory() const { return memory_; }
  bool onGpu() const { return memory_ == Memory::device; }
  cudaStream_t stream() const { return static_cast<cudaStream_t>(placement_.stream); }
  int gpu() const { return placement_.gpu; }
  const Placement& placement() const { return placement_; }
  const GpuProperties& properties() const { return properties_; }

  void* allocate(std::size_t bytes) const;
  void release(void* data, std::size_t bytes) const noexcept;
  /// Queued in stream order. A host source may be reused, and a host destination read, as soon as this returns.
  void copy(void* to, Memory toMemory, const void* from, Memory fromMemory, std::size_t bytes) const;
  /// Host memory that copy() moves without a stop on the way. It is freed when the last owner lets go.
  std::shared_ptr<void> allocateForTransfers(std::size_t bytes) const;
  /// Memory where the work runs that MPI can hand to other processes, which it may not do with that of a pool.
  std::shared_ptr<void> allocateForPeers(std::size_t bytes) const;
  void fillBytes(void* data, int byte, std::size_t bytes) const;
  void synchronize() const;

  /// "host", or "cuda:" and the GPU's number.
  std::string name() const { return onGpu() ? "cuda:" + std::to_string(gpu()) : "host"; }

  /// The UUID of its GPU.
  std::string gpuIdentity() const;

  /// One value from this executor's memory. Waits for the device.
  template <class T>
  T read(const T* address) const {
    T value;
    copy(&value, Memory::host, address, memory_, sizeof(T));
    return value;
  }

  /// Waits for the stream and lets go of it, so that other streams may use what was made here.
  void finish();
  /// The first call of an owner's destructor: waits for the GPU and lets go of the stream, which the application may
  /// have destroyed by then.
  void detach() noexcept;

 private:
  Memory memory_ = Memory::host;
  Placement placement_;
  GpuProperties properties_;
};

/// Makes an executor's GPU the current one, and keeps to the process's share of the cores unless the user has chosen a
/// number of threads. Every public entry point opens one.
class WorkScope {
 public:
  explicit WorkScope(const Executor& executor);
  WorkScope(const WorkScope&) = delete;
  WorkScope& operator=(const WorkScope&) = delete;
  ~WorkScope();

 private:
  std::optional<CUctx_st*> previous_;  ///< the context to go back to, which may be null
  int previousThreads_ = 0;
};

}  // namespace Trigon::core
