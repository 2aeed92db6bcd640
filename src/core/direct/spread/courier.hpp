// Moves memory to other ranks and to the host while the work goes on.
//
// Nothing is waited for until its memory is needed. A rank that has failed does no more work but keeps up its messages,
// so that no other hangs.
#pragma once

#include <functional>
#include <list>
#include <memory>
#include <optional>

#include "Trigon/core/errors.hpp"
#include "Trigon/core/ranks.hpp"
#include "runtime/buffer.hpp"
#include "runtime/executor.hpp"

namespace Trigon::core {

/// Addresses are in the executor's memory, but for the host's side of a store or a load.
class Courier {
 public:
  /// Without ranks this one is alone.
  Courier(const Executor& executor, Ranks* ranks) : executor_(executor), ranks_(ranks) {}
  Courier(const Courier&) = delete;
  Courier& operator=(const Courier&) = delete;
  ~Courier();

  /// A GPU's memory passes through the host's, unless it is `forPeers`.
  void send(int to, const void* data, std::size_t bytes, bool forPeers = false);
  void receive(int from, void* data, std::size_t bytes, bool forPeers = false);
  /// Does this rank's part of a move between any two, if it has one.
  void move(int from, const void* source, int to, void* target, std::size_t bytes);
  void store(void* host, const void* data, std::size_t bytes);
  void load(void* data, const void* host, std::size_t bytes);

  /// Waits until work that is queued from now on may read this memory, or write it.
  void settle(const void* data, std::size_t bytes, bool writes);
  /// Lets messages advance.
  void poll();
  /// Runs work unless some has failed.
  void attempt(const std::function<void()>& work);
  void settleAll();
  /// Throws the first failure since the last call.
  void report();

 private:
  struct Pending {
    const char* begin;
    std::size_t bytes;
    bool writes;
    std::unique_ptr<Ranks::Message> message = {};
    std::shared_ptr<Buffer<char>> staged = {};
    std::shared_ptr<CUevent_st> event = {};
  };

  bool stages(bool forPeers) const { return failure_ || (executor_.onGpu() && !forPeers); }
  std::list<Pending>::iterator complete(std::list<Pending>::iterator pending);

  const Executor& executor_;
  Ranks* ranks_;
  std::list<Pending> pending_;
  cudaStream_t storeStream_ = nullptr;
  std::optional<Failure> failure_;
};

}  // namespace Trigon::core
