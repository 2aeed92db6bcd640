// How a direct solver spreads its factor over several processes, without knowing MPI.
//
// Rank 0 has the matrix and the Factorization, whose Placement names the ranks. While it is in any call of that object,
// the others are in Helper::serve(), from which dismiss() lets them go.
#pragma once

#include <cstddef>
#include <memory>

#include "Trigon/core/views.hpp"

namespace Trigon::core {

/// Messages from one rank to another arrive in the order in which they were sent. No call but wait() blocks.
class Ranks {
 public:
  /// Its memory must stay until it is done.
  class Message {
   public:
    virtual ~Message() = default;
    virtual bool done() = 0;
    virtual void wait() = 0;
  };

  virtual ~Ranks() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;
  /// Whether messages may also lie in a GPU's memory.
  virtual bool takesDeviceMemory() const = 0;
  virtual std::unique_ptr<Message> send(int to, const void* data, std::size_t bytes) = 0;
  virtual std::unique_ptr<Message> receive(int from, void* data, std::size_t bytes) = 0;
};

/// Holds one rank's share of the factor.
class Helper {
 public:
  explicit Helper(Placement placement);
  Helper(Helper&& other) noexcept;
  Helper& operator=(Helper&& other) noexcept;
  ~Helper();

  /// Works for rank 0. A failure here is thrown there.
  void serve();

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

void dismiss(Ranks& ranks);

}  // namespace Trigon::core
