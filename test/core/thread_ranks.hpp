// Threads that stand in for MPI ranks.
#pragma once

#include <condition_variable>
#include <cstring>
#include <mutex>
#include <numeric>
#include <thread>

#include "support.hpp"

namespace Trigon::test {

class ThreadRanks {
 public:
  /// Rank r has the rows from starts[r] up to starts[r + 1].
  explicit ThreadRanks(std::vector<int> starts) : starts_(std::move(starts)), parts_(starts_.size() - 1) {}

  /// A rank's rows. It sends them all, and has all rows as ghosts.
  struct Part {
    int rank, first, rows;
    Matrix<double> block, coupling;
    Halo<double> halo;
  };

  /// Calls work(Part) on all ranks at once.
  template <class Work>
  void run(const Entries& entries, bool exchangesOnDevice, const Work& work) {
    std::vector<std::thread> threads(parts_.size());
    for (int rank = 0; rank < static_cast<int>(parts_.size()); ++rank)
      threads[rank] = std::thread([&, rank] { work(partOf(entries, rank, exchangesOnDevice)); });
    for (std::thread& thread : threads) thread.join();
  }

 private:
  Part partOf(const Entries& entries, int rank, bool onDevice) {
    const int first = starts_[rank];
    const int rows = starts_[rank + 1] - first;
    const auto own = [&](int i) { return i >= first && i < first + rows; };
    Entries block;
    Entries coupling;
    for (const auto& [at, value] : entries) {
      const auto [i, j] = at;
      if (own(i)) (own(j) ? block[{i - first, j - first}] : coupling[{i - first, j}]) = value;
    }
    Halo<double> halo{starts_.back(), std::vector<int>(rows)};
    std::iota(halo.sentRows.begin(), halo.sentRows.end(), 0);
    halo.exchange = [=](const double* sent, double* received) {
      std::vector<char> bytes(rows * sizeof(double));
      copy(bytes.data(), sent, bytes.size(), onDevice);
      bytes = gather(rank, bytes.data(), bytes.size());
      copy(received, bytes.data(), bytes.size(), onDevice);
    };
    halo.sum = [=](double* values, int count) {
      const std::vector<char> bytes = gather(rank, values, count * sizeof(double));
      std::vector<double> all(bytes.size() / sizeof(double));
      copy(all.data(), bytes.data(), bytes.size());
      std::fill_n(values, count, 0);
      for (std::size_t k = 0; k < all.size(); ++k) values[k % count] += all[k];
    };
    halo.rank = rank;
    halo.ranks = static_cast<int>(parts_.size());
    halo.move = [=](const Shares& shares, std::size_t bytesEach, bool toRoot, const void* from, void* to) {
      const std::size_t share = (shares.starts[rank + 1] - shares.starts[rank]) * bytesEach;
      const std::size_t whole = rank == shares.root ? shares.starts.back() * bytesEach : 0;
      const std::vector<char> all = gather(rank, from, toRoot ? share : whole);
      copy(to, all.data() + (toRoot ? 0 : shares.starts[rank] * bytesEach), toRoot ? whole : share);
    };
    halo.exchangesOnDevice = onDevice;
    return {rank, first, rows, {rows, block}, {rows, coupling}, halo};
  }

  static void copy(void* to, const void* from, std::size_t bytes, bool onDevice = false) {
    if (bytes > 0 && !onDevice) std::memcpy(to, from, bytes);
    if (bytes == 0 || !onDevice) return;
    EXPECT_EQ(cudaMemcpy(to, from, bytes, cudaMemcpyDefault), cudaSuccess);
    EXPECT_EQ(cudaStreamSynchronize(nullptr), cudaSuccess);
  }

  /// The bytes of all ranks, in their order.
  std::vector<char> gather(int rank, const void* data, std::size_t bytes) {
    std::unique_lock lock(mutex_);
    parts_[rank].assign(static_cast<const char*>(data), static_cast<const char*>(data) + bytes);
    const int round = round_;
    if (++arrived_ == parts_.size()) {
      result_.clear();
      for (const std::vector<char>& part : parts_) result_.insert(result_.end(), part.begin(), part.end());
      arrived_ = 0;
      ++round_;
      complete_.notify_all();
    }
    complete_.wait(lock, [&] { return round_ != round; });
    return result_;
  }

  std::vector<int> starts_;
  std::mutex mutex_;
  std::condition_variable complete_;
  std::vector<std::vector<char>> parts_;
  std::vector<char> result_;
  std::size_t arrived_ = 0;
  int round_ = 0;
};

}  // namespace Trigon::test
