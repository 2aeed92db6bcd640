#include "thread_crew.hpp"

#include <cuda_runtime_api.h>
#include <gtest/gtest.h>
#include <omp.h>

#include <array>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>

namespace Trigon::test {

struct ThreadCrew::Post {
  struct Letter {
    const void* from = nullptr;
    void* to = nullptr;
    std::size_t bytes = 0;
    int ends = 0;
    bool moved = false;
  };

  void move(Letter& letter) {
    if (std::exchange(letter.moved, true) || letter.bytes == 0) return;
    if (!takesDeviceMemory) return static_cast<void>(std::memcpy(letter.to, letter.from, letter.bytes));
    cudaPointerAttributes source{};
    EXPECT_EQ(cudaPointerGetAttributes(&source, letter.from), cudaSuccess);
    bytesOnDevice += source.type == cudaMemoryTypeDevice ? letter.bytes : 0;
    EXPECT_EQ(cudaMemcpy(letter.to, letter.from, letter.bytes, cudaMemcpyDefault), cudaSuccess);
    EXPECT_EQ(cudaStreamSynchronize(nullptr), cudaSuccess);
  }

  int ranks = 0;
  bool takesDeviceMemory = false;
  std::mutex mutex;
  std::condition_variable matched;
  std::map<std::pair<int, int>, std::array<std::deque<std::shared_ptr<Letter>>, 2>> open;  ///< sends and receives
  std::size_t bytesBetweenHelpers = 0, bytesOnDevice = 0;
};

class ThreadCrew::Rank final : public core::Ranks {
 public:
  Rank(Post& post, int rank) : post_(post), rank_(rank) {}

  int rank() const override { return rank_; }
  int size() const override { return post_.ranks; }
  bool takesDeviceMemory() const override { return post_.takesDeviceMemory; }
  std::unique_ptr<Message> send(int to, const void* data, std::size_t bytes) override {
    return start(rank_, to, {data, nullptr, bytes});
  }
  std::unique_ptr<Message> receive(int from, void* data, std::size_t bytes) override {
    return start(from, rank_, {nullptr, data, bytes});
  }

 private:
  class Started final : public Message {
   public:
    Started(Post& post, std::shared_ptr<Post::Letter> letter) : post_(post), letter_(std::move(letter)) {}
    bool done() override {
      const std::lock_guard lock(post_.mutex);
      return letter_->moved;
    }
    void wait() override {
      std::unique_lock lock(post_.mutex);
      post_.matched.wait(lock, [&] { return letter_->ends == 2; });
      post_.move(*letter_);
    }

   private:
    Post& post_;
    std::shared_ptr<Post::Letter> letter_;
  };

  std::unique_ptr<Message> start(int from, int to, const Post::Letter& half) {
    const std::lock_guard lock(post_.mutex);
    const int side = from == rank_ ? 0 : 1;
    auto& queues = post_.open[{from, to}];
    const bool first = queues[1 - side].empty();
    const auto letter =
        first ? queues[side].emplace_back(std::make_shared<Post::Letter>(half)) : queues[1 - side].front();
    if (!first) {
      queues[1 - side].pop_front();
      EXPECT_EQ(letter->bytes, half.bytes);
      side == 0 ? static_cast<void>(letter->from = half.from) : static_cast<void>(letter->to = half.to);
      post_.bytesBetweenHelpers += from > 0 && to > 0 ? half.bytes : 0;
      post_.matched.notify_all();
    }
    ++letter->ends;
    return std::make_unique<Started>(post_, letter);
  }

  Post& post_;
  int rank_;
};

ThreadCrew::ThreadCrew(int ranks, bool takesDeviceMemory, core::Allocator* allocator)
    : post_(std::make_shared<Post>()) {
  post_->ranks = ranks;
  post_->takesDeviceMemory = takesDeviceMemory;
  for (int rank = 0; rank < ranks; ++rank) {
    const core::Placement own{nullptr,
                              -1,
                              0,
                              false,
                              rank + 1 == ranks ? allocator : nullptr,
                              ranks_.emplace_back(std::make_unique<Rank>(*post_, rank)).get()};
    if (rank == 0) continue;
    threads_.emplace_back([own] {
      omp_set_num_threads(1);
      core::Helper(own).serve();
    });
  }
}

ThreadCrew::~ThreadCrew() {
  core::dismiss(*ranks_.front());
  for (std::thread& thread : threads_) thread.join();
}

core::Placement ThreadCrew::placement(core::Placement own) const {
  own.ranks = ranks_.front().get();
  return own;
}

std::size_t ThreadCrew::bytesBetweenHelpers() const { return post_->bytesBetweenHelpers; }
std::size_t ThreadCrew::bytesOnDevice() const { return post_->bytesOnDevice; }

const ThreadCrew* ThreadCrew::fromEnvironment() {
  constexpr std::size_t mostAlive = 8;
  static auto& crews = *new std::deque<ThreadCrew>;  // CUDA may shut down before static destructors run
  const char* ranks = std::getenv("TRIGON_TEST_RANKS");
  if (ranks == nullptr) return nullptr;
  if (crews.size() == mostAlive) crews.pop_front();
  return &crews.emplace_back(std::stoi(ranks));
}

}  // namespace Trigon::test
