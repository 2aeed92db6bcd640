// The core's ranks, on a communicator.
#pragma once

#include <functional>
#include <optional>

#include "Trigon/core/ranks.hpp"
#include "mpi/communicator.hpp"

namespace Trigon::mpi {

/// They are counted from the root on.
class Ranks final : public core::Ranks {
 public:
  /// The placement is this rank's, without ranks.
  Ranks(Communicator comm, int root, core::Placement placement);

  int rank() const override { return (comm_.rank() + size() - root_) % size(); }
  int size() const override { return comm_.size(); }
  bool takesDeviceMemory() const override { return mpi::takesDeviceMemory(); }
  std::unique_ptr<Message> send(int to, const void* data, std::size_t bytes) override;
  std::unique_ptr<Message> receive(int from, void* data, std::size_t bytes) override;

  /// The root runs the work, and the others help until it has returned or thrown.
  void lead(const std::function<void()>& work);
  void help() { helper_->serve(); }

 private:
  Communicator comm_;
  int root_;
  std::optional<core::Helper> helper_;
};

}  // namespace Trigon::mpi
