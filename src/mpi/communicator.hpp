// The little of MPI that Trigon needs. Calls are collective unless they name a rank, and on one rank none of them
// reaches MPI.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

namespace Trigon::mpi {

/// Which runs of a sent array go to which ranks, and where the runs that arrive are put.
struct Route {
  struct Run {
    int rank;
    std::int64_t first;
    std::int64_t count;
  };

  std::vector<Run> outgoing;
  std::vector<Run> incoming;  ///< in the order of the senders' ranks

  std::int64_t arriving() const { return incoming.empty() ? 0 : incoming.back().first + incoming.back().count; }
  Route reversed() const { return {incoming, outgoing}; }
};

/// Messages that have been started.
struct Requests {
  bool done();
  void wait();

  std::vector<MPI_Request> list;
};

/// Whether MPI says that it sends from and to a GPU's memory.
bool takesDeviceMemory();

class Communicator {
 public:
  /// This process alone.
  Communicator() = default;
  /// Works on a duplicate, so that no message is mistaken for one of the application's.
  explicit Communicator(MPI_Comm comm);

  int rank() const { return rank_; }
  int size() const { return size_; }
  /// Whether both have the same processes in the same order. This is not collective.
  bool operator==(const Communicator& other) const;

  /// Runs a step that makes no collective call. If it throws anywhere, all ranks throw the lowest such rank's Error.
  void together(const std::function<void()>& step) const;

  bool any(bool condition) const;
  void sum(double* values, int count) const;
  void max(double* values, int count) const;
  /// The running totals of the ranks' counts: size() + 1 numbers, starting with 0.
  std::vector<std::int64_t> startsOf(std::int64_t count) const;

  void broadcastBytes(int root, void* data, std::size_t bytes) const;
  void broadcast(int root, std::string& text) const;
  template <class T>
  void broadcast(int root, T& value) const {
    static_assert(std::is_trivially_copyable_v<T>);
    broadcastBytes(root, &value, sizeof(T));
  }

  /// The route on which this rank sends counts[r] items to each rank r.
  Route route(const std::vector<std::int64_t>& counts) const;
  Route routeTo(int root, std::int64_t count) const;
  /// The same without a message, from the running totals of all ranks' counts.
  Route routeTo(int root, const std::vector<std::int64_t>& starts) const;

  void startSending(int to, const void* data, std::size_t bytes, Requests& requests) const;
  void startReceiving(int from, void* data, std::size_t bytes, Requests& requests) const;

  void sendBytes(const Route& route, const void* items, void* received, std::int64_t bytesEach) const;
  template <class T>
  void send(const Route& route, const T* items, T* received) const {
    sendBytes(route, items, received, sizeof(T));
  }
  template <class T>
  std::vector<T> send(const Route& route, const T* items) const {
    std::vector<T> received;
    together([&] { received.resize(route.arriving()); });
    send(route, items, received.data());
    return received;
  }

 private:
  void reduce(double* values, int count, MPI_Op operation) const;

  std::shared_ptr<MPI_Comm> comm_;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace Trigon::mpi
