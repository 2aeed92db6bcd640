#include "mpi/ranks.hpp"

#include <utility>

namespace Trigon::mpi {
namespace {

class Started final : public core::Ranks::Message {
 public:
  bool done() override { return requests.done(); }
  void wait() override { requests.wait(); }

  Requests requests;
};

}  // namespace

Ranks::Ranks(Communicator comm, int root, core::Placement placement) : comm_(std::move(comm)), root_(root) {
  placement.ranks = this;
  helper_.emplace(placement);
}

std::unique_ptr<core::Ranks::Message> Ranks::send(int to, const void* data, std::size_t bytes) {
  auto message = std::make_unique<Started>();
  comm_.startSending((to + root_) % size(), data, bytes, message->requests);
  return message;
}

std::unique_ptr<core::Ranks::Message> Ranks::receive(int from, void* data, std::size_t bytes) {
  auto message = std::make_unique<Started>();
  comm_.startReceiving((from + root_) % size(), data, bytes, message->requests);
  return message;
}

void Ranks::lead(const std::function<void()>& work) {
  try {
    work();
  } catch (...) {
    core::dismiss(*this);
    throw;
  }
  core::dismiss(*this);
}

}  // namespace Trigon::mpi
