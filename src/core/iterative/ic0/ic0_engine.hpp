// Trigon_IC0: incomplete Cholesky without fill, on the GPU or on host threads.
#pragma once

#include "iterative/ic0/breakdown.hpp"
#include "iterative/ic0/elimination.hpp"
#include "iterative/ic0/ic0_ordering.hpp"
#include "iterative/ic0/padding.hpp"
#include "iterative/triangular/sweep.hpp"

namespace Trigon::core {

std::vector<OptionSpec> ic0Options();

/// Both strict triangles of a matrix, by slot.
template <class Stored>
struct PackedTriangles {
  using Value = Stored;
  Array<Stored> lower, upper;
};

struct Ic0Plan final : Plan {
  Ic0Plan(const Pattern& pattern, const Options& options, const Usage& usage, Statistics& statistics);

  std::vector<int> permutation() const override;
  std::int64_t bytes() const override;

  std::optional<Padding> padding;  ///< if some nodes are short. The schedule is then that of its pattern.
  Schedule schedule;
  Array<int> rowOrder;  ///< for each of the schedule's scalar rows, the given one, or -1 for padding
};

template <class T>
class Ic0Engine final : public Engine<T> {
 public:
  using Analyzed = Ic0Plan;

  Ic0Engine(const Ic0Plan& plan, const PreparedMatrix<T>& matrix, const Options& options, Statistics& statistics);

  void factor() override;
  void solve(DenseView<const T> b, DenseView<T> x) override;

  // For the fused iteration. M is (I + U)^H D (I + U) in the schedule's numbering.
  const Schedule& schedule() const { return schedule_; }
  const int* rowOrder() const { return rowOrder_; }
  /// Those of the schedule's pattern.
  const T* values() const { return padding_ ? padded_.data() : matrix_.values(); }
  const T* inverseDiagonal() const { return elimination_.inverseDiagonal(); }
  /// Calls body(PackedTriangles) with U^H and U, in whichever precision they are stored.
  template <class Body>
  void withTriangles(const Body& body) const {
    single_ ? body(singleTriangles_) : body(fullTriangles_);
  }

 private:
  /// Returns whether every entry fits.
  template <class Stored>
  bool pack(PackedTriangles<Stored>& triangles);

  const PreparedMatrix<T>& matrix_;
  Statistics& statistics_;
  const Executor& executor_;
  ShiftPolicy shifts_;
  const std::optional<Padding>& padding_;
  Schedule schedule_;
  Elimination<T> elimination_;
  const int* rowOrder_;
  bool singleWanted_;
  bool single_ = false;
  PackedTriangles<SingleOf<T>> singleTriangles_;
  PackedTriangles<T> fullTriangles_;
  Array<int> overflow_;
  Array<T> work_, padded_, paddedVectors_;
};

}  // namespace Trigon::core
