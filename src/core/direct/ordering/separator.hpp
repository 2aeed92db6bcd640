// Vertex separators: growing one, carrying it to a finer graph, and making it smaller.
#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include "direct/ordering/graph.hpp"
#include "direct/ordering/tuning.hpp"

namespace Trigon::core {

enum Side : std::uint8_t { left, right, middle };

/// No edge joins the left to the right.
struct Separation {
  using Weights = std::array<int, 3>;

  Buffer<Side> side;
  Buffer<int> separator;  ///< the vertices in the middle
  Weights weight{};       ///< of each side
};

/// The separator's weight, raised by a penalty for unequal sides. Infinite if a side is empty.
inline float costOf(const Separation::Weights& weight, float linearImbalance = tuning::linearImbalance) {
  if (weight[left] == 0 || weight[right] == 0) return std::numeric_limits<float>::infinity();
  const auto a = static_cast<float>(weight[left]);
  const auto b = static_cast<float>(weight[right]);
  const float x = (a - b) * (a - b) / (4 * a * b);
  return (static_cast<float>(weight[middle]) + 0.5F) * (1 + x * (linearImbalance + x * tuning::quadraticImbalance));
}

/// The vertices on one side, in ascending order.
Buffer<int> verticesOn(Side side, const Buffer<Side>& sides);

/// A separation whose left side is the half of the graph that is nearest to `seed`.
Separation growSeparation(const Graph& graph, int seed);

/// The same separation on the next finer graph.
Separation projectSeparation(const Separation& coarse, const Buffer<int>& image);

/// Fiduccia and Mattheyses's local search, which touches only a band around the separator.
class SeparatorRefiner {
 public:
  /// `patience` is the number of moves that may pass without a gain, for each vertex of the separator.
  void refine(const Graph& graph, Separation& separation, float patience);

 private:
  bool sweep(const Graph& graph, Separation& separation, Side to, float patience);

  /// Vertices by gain, the latest first among equals. An entry stays behind when its vertex is pushed again.
  class Queue {
   public:
    /// Gains are told apart in units of 2^unitShift.
    void reset(int unitShift) {
      occupied_ = 0;
      size_ = 0;
      unitShift_ = unitShift;
      heads_.fill(-1);
    }
    void makeRoom(int pushes) {
      if (size_ + pushes > entries_.size()) entries_.resize(2 * (size_ + pushes));
    }
    void push(int vertex, int gain);
    int pop();
    bool empty() const { return occupied_ == 0; }

   private:
    struct Entry {
      int vertex;
      int next;
    };

    std::array<int, 64> heads_{};
    std::uint64_t occupied_ = 0;
    Buffer<Entry> entries_;
    std::size_t size_ = 0;
    int unitShift_ = 0;
  };

  Queue queue_;
  Buffer<int> gains_;
  Buffer<int> moved_;
  Buffer<int> members_;
  Buffer<int> touched_;
};

}  // namespace Trigon::core
