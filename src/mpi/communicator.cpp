#include "mpi/communicator.hpp"

#include <algorithm>
#include <array>
#include <future>
#include <numeric>
#include <optional>

#include "Trigon/core/errors.hpp"

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

namespace Trigon::mpi {
namespace {

/// MPI counts in int, so longer runs travel in pieces.
constexpr std::size_t longestMessage = std::size_t{1} << 30;
/// Copying this many bytes takes longer than starting a thread.
constexpr std::int64_t longRun = std::int64_t{1} << 20;

/// Matters only where the application has replaced MPI's default handler, which aborts.
void check(int status) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  throw InvalidState(std::string("MPI failed: ") + text.data());
}

bool allowsThreads() {
  int level = MPI_THREAD_SINGLE;
  check(MPI_Query_thread(&level));
  return level >= MPI_THREAD_FUNNELED;
}

void freeUnlessFinalized(MPI_Comm* comm) {
  const std::unique_ptr<MPI_Comm> owner(comm);
  int finalized = 0;
  MPI_Finalized(&finalized);
  if (finalized == 0) MPI_Comm_free(comm);
}

template <class Byte, class Start>
void startInPieces(const Start& start, Byte* data, std::size_t bytes, int peer, MPI_Comm comm, Requests& requests) {
  for (std::size_t at = 0; at < bytes; at += longestMessage) {
    const int piece = static_cast<int>(std::min(longestMessage, bytes - at));
    check(start(data + at, piece, MPI_BYTE, peer, 0, comm, &requests.list.emplace_back()));
  }
}

std::vector<Route::Run> runsOf(const std::vector<std::int64_t>& counts) {
  std::vector<Route::Run> runs;
  std::int64_t first = 0;
  for (int rank = 0; rank < static_cast<int>(counts.size()); first += counts[rank++]) {
    if (counts[rank] > 0) runs.push_back({rank, first, counts[rank]});
  }
  return runs;
}

}  // namespace

bool Requests::done() {
  int all = 1;
  if (!list.empty()) check(MPI_Testall(static_cast<int>(list.size()), list.data(), &all, MPI_STATUSES_IGNORE));
  return all != 0;
}

void Requests::wait() {
  if (!list.empty()) check(MPI_Waitall(static_cast<int>(list.size()), list.data(), MPI_STATUSES_IGNORE));
}

bool takesDeviceMemory() {
#if defined(OMPI_HAVE_MPI_EXT_CUDA) || defined(MPIX_GPU_SUPPORT_CUDA)
  return MPIX_Query_cuda_support() == 1;
#else
  return false;
#endif
}

Communicator::Communicator(MPI_Comm comm) {
  check(MPI_Comm_rank(comm, &rank_));
  check(MPI_Comm_size(comm, &size_));
  if (size_ == 1) return;
  MPI_Comm duplicate = MPI_COMM_NULL;
  check(MPI_Comm_dup(comm, &duplicate));
  comm_.reset(new MPI_Comm(duplicate), freeUnlessFinalized);
}

bool Communicator::operator==(const Communicator& other) const {
  if (!comm_ || !other.comm_) return comm_ == other.comm_;
  int relation = MPI_UNEQUAL;
  check(MPI_Comm_compare(*comm_, *other.comm_, &relation));
  return relation == MPI_IDENT || relation == MPI_CONGRUENT;
}

void Communicator::together(const std::function<void()>& step) const {
  const std::optional<Failure> own = Failure::of(step);
  int culprit = own ? rank_ : size_;
  if (comm_) check(MPI_Allreduce(MPI_IN_PLACE, &culprit, 1, MPI_INT, MPI_MIN, *comm_));
  if (culprit == size_) return;
  Failure failure = own.value_or(Failure{});
  broadcast(culprit, failure.kind);
  broadcast(culprit, failure.text);
  broadcast(culprit, failure.row);
  broadcast(culprit, failure.column);
  failure.raise();
}

bool Communicator::any(bool condition) const {
  double flag = condition ? 1 : 0;
  max(&flag, 1);
  return flag > 0;
}

void Communicator::sum(double* values, int count) const { reduce(values, count, MPI_SUM); }

void Communicator::max(double* values, int count) const { reduce(values, count, MPI_MAX); }

void Communicator::reduce(double* values, int count, MPI_Op operation) const {
  if (comm_) check(MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, operation, *comm_));
}

std::vector<std::int64_t> Communicator::startsOf(std::int64_t count) const {
  std::vector<std::int64_t> starts(size_ + 1, count);
  starts[0] = 0;
  if (comm_) check(MPI_Allgather(&count, 1, MPI_INT64_T, &starts[1], 1, MPI_INT64_T, *comm_));
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return starts;
}

void Communicator::broadcast(int root, std::string& text) const {
  std::size_t length = text.size();
  broadcast(root, length);
  text.resize(length);
  broadcastBytes(root, text.data(), length);
}

void Communicator::broadcastBytes(int root, void* data, std::size_t bytes) const {
  for (std::size_t at = 0; comm_ && at < bytes; at += longestMessage)
    check(MPI_Bcast(static_cast<char*>(data) + at, static_cast<int>(std::min(longestMessage, bytes - at)), MPI_BYTE,
                    root, *comm_));
}

Route Communicator::route(const std::vector<std::int64_t>& counts) const {
  std::vector<std::int64_t> arriving = counts;
  if (comm_) check(MPI_Alltoall(counts.data(), 1, MPI_INT64_T, arriving.data(), 1, MPI_INT64_T, *comm_));
  return {runsOf(counts), runsOf(arriving)};
}

Route Communicator::routeTo(int root, std::int64_t count) const {
  std::vector<std::int64_t> counts(size_);
  counts[root] = count;
  return route(counts);
}

Route Communicator::routeTo(int root, const std::vector<std::int64_t>& starts) const {
  std::vector<std::int64_t> counts(size_);
  std::adjacent_difference(starts.begin() + 1, starts.end(), counts.begin());
  Route route{{}, rank_ == root ? runsOf(counts) : std::vector<Route::Run>()};
  if (counts[rank_] > 0) route.outgoing.push_back({root, 0, counts[rank_]});
  return route;
}

void Communicator::startSending(int to, const void* data, std::size_t bytes, Requests& requests) const {
  startInPieces(MPI_Isend, static_cast<const char*>(data), bytes, to, *comm_, requests);
}

void Communicator::startReceiving(int from, void* data, std::size_t bytes, Requests& requests) const {
  startInPieces(MPI_Irecv, static_cast<char*>(data), bytes, from, *comm_, requests);
}

void Communicator::sendBytes(const Route& route, const void* items, void* received, std::int64_t bytesEach) const {
  char* target = static_cast<char*>(received);
  const char* own = nullptr;
  Requests requests;
  for (const Route::Run& run : route.incoming) {
    if (run.rank != rank_) startReceiving(run.rank, target + run.first * bytesEach, run.count * bytesEach, requests);
  }
  for (const Route::Run& run : route.outgoing) {
    const char* first = static_cast<const char*>(items) + run.first * bytesEach;
    if (run.rank != rank_) startSending(run.rank, first, run.count * bytesEach, requests);
    if (run.rank == rank_) own = first;
  }
  // Messages move only while this thread is inside MPI, so another one copies a long run of the rank's own.
  std::future<void> copied;
  for (const Route::Run& run : route.incoming) {
    if (run.rank != rank_) continue;
    const std::int64_t bytes = run.count * bytesEach;
    const auto copy = [=] { std::copy_n(own, bytes, target + run.first * bytesEach); };
    if (bytes < longRun || requests.list.empty() || !allowsThreads()) {
      copy();
    } else {
      copied = std::async(copy);
    }
  }
  requests.wait();
  if (copied.valid()) copied.get();
}

}  // namespace Trigon::mpi
