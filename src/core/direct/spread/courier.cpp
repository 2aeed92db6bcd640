#include "direct/spread/courier.hpp"

#include <algorithm>
#include <utility>

#include "runtime/cuda_check.hpp"

namespace Trigon::core {
namespace {

/// Marks all that is queued on the stream.
std::shared_ptr<CUevent_st> eventOn(cudaStream_t stream) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "creating an event");
  std::shared_ptr<CUevent_st> owner(event, cudaEventDestroy);
  check(cudaEventRecord(event, stream), "recording an event");
  return owner;
}

}  // namespace

Courier::~Courier() {
  if (storeStream_ != nullptr && cudaStreamDestroy(storeStream_) != cudaSuccess) cudaGetLastError();
}

void Courier::attempt(const std::function<void()>& work) {
  if (!failure_) failure_ = Failure::of(work);
}

void Courier::report() {
  if (failure_) std::exchange(failure_, {})->raise();
}

void Courier::send(int to, const void* data, std::size_t bytes, bool forPeers) {
  settle(data, bytes, false);
  Pending next{static_cast<const char*>(data), bytes, false};
  attempt([&] { executor_.synchronize(); });
  if (stages(forPeers)) {
    // A panel goes to several ranks from one copy.
    const auto same = std::find_if(pending_.begin(), pending_.end(), [&](const Pending& other) {
      return other.begin == next.begin && other.bytes == bytes && other.staged;
    });
    next.staged = same != pending_.end() ? same->staged : std::make_shared<Buffer<char>>(bytes);
    if (same == pending_.end()) {
      attempt([&] { executor_.copy(next.staged->data(), Memory::host, data, executor_.memory(), bytes); });
      // A solve would wait for ever on what looks like a value that is yet to come.
      if (failure_) std::fill_n(next.staged->data(), bytes, 0);
    }
  }
  next.message = ranks_->send(to, next.staged ? next.staged->data() : data, bytes);
  pending_.push_back(std::move(next));
}

void Courier::receive(int from, void* data, std::size_t bytes, bool forPeers) {
  settle(data, bytes, true);
  Pending next{static_cast<const char*>(data), bytes, true};
  if (!stages(forPeers)) attempt([&] { executor_.synchronize(); });
  if (stages(forPeers)) next.staged = std::make_shared<Buffer<char>>(bytes);
  next.message = ranks_->receive(from, next.staged ? next.staged->data() : data, bytes);
  pending_.push_back(std::move(next));
}

void Courier::move(int from, const void* source, int to, void* target, std::size_t bytes) {
  const int own = ranks_ != nullptr ? ranks_->rank() : 0;
  if (from != to && own == from) send(to, source, bytes);
  if (from != to && own == to) receive(from, target, bytes);
  if (from != own || to != own || source == target) return;
  settle(source, bytes, false);
  settle(target, bytes, true);
  attempt([&] { executor_.copy(target, executor_.memory(), source, executor_.memory(), bytes); });
}

void Courier::store(void* host, const void* data, std::size_t bytes) {
  settle(data, bytes, false);
  attempt([&] {
    if (!executor_.onGpu()) return executor_.copy(host, Memory::host, data, Memory::host, bytes);
    if (storeStream_ == nullptr)
      check(cudaStreamCreateWithFlags(&storeStream_, cudaStreamNonBlocking), "creating a stream");
    check(cudaStreamWaitEvent(storeStream_, eventOn(executor_.stream()).get()), "ordering a copy");
    check(cudaMemcpyAsync(host, data, bytes, cudaMemcpyDeviceToHost, storeStream_), "streaming the factor");
    const auto done = eventOn(storeStream_);
    pending_.push_back({static_cast<const char*>(data), bytes, false, {}, {}, done});
    pending_.push_back({static_cast<const char*>(host), bytes, true, {}, {}, done});
  });
}

void Courier::load(void* data, const void* host, std::size_t bytes) {
  settle(host, bytes, false);
  settle(data, bytes, true);
  attempt([&] {
    if (!executor_.onGpu()) return executor_.copy(data, Memory::host, host, Memory::host, bytes);
    check(cudaMemcpyAsync(data, host, bytes, cudaMemcpyHostToDevice, executor_.stream()), "streaming the factor");
  });
}

std::list<Courier::Pending>::iterator Courier::complete(std::list<Pending>::iterator pending) {
  if (pending->message) pending->message->wait();
  attempt([&] {
    if (pending->event) check(cudaStreamWaitEvent(executor_.stream(), pending->event.get()), "waiting for a copy");
    if (pending->staged && pending->writes)
      executor_.copy(const_cast<char*>(pending->begin), executor_.memory(), pending->staged->data(), Memory::host,
                     pending->bytes);
  });
  return pending_.erase(pending);
}

void Courier::settle(const void* data, std::size_t bytes, bool writes) {
  const char* begin = static_cast<const char*>(data);
  for (auto other = pending_.begin(); other != pending_.end();) {
    const bool overlap =
        std::less<>()(begin, other->begin + other->bytes) && std::less<>()(other->begin, begin + bytes);
    other = overlap && (writes || other->writes) ? complete(other) : std::next(other);
  }
}

void Courier::poll() {
  for (auto other = pending_.begin(); other != pending_.end();) {
    if (other->message && !other->message->done()) return;
    other = other->message ? complete(other) : std::next(other);
  }
}

void Courier::settleAll() {
  while (!pending_.empty()) complete(pending_.begin());
}

}  // namespace Trigon::core
