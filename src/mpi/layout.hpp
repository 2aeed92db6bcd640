// How a square matrix lies across the ranks, in terms that do not depend on the application's matrix class.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "Trigon/core/views.hpp"
#include "mpi/communicator.hpp"

namespace Trigon::mpi {

/// Rows are numbered through, rank after rank, and that number is a row's position. This is a list of positions.
class Positions {
 public:
  Positions() = default;
  Positions(std::int64_t first, int size) : first_(first), size_(size) {}
  explicit Positions(std::vector<std::int64_t> list);

  int size() const { return size_; }
  std::int64_t operator[](int k) const { return list_.empty() ? first_ + k : list_[k]; }
  bool operator==(const Positions& other) const;

 private:
  std::int64_t first_ = 0;
  int size_ = 0;
  std::vector<std::int64_t> list_;  ///< empty if the positions are consecutive
};

/// The rank whose share, from starts[rank] to starts[rank + 1], holds the position.
int ownerOf(const std::vector<std::int64_t>& starts, std::int64_t position);

struct Layout {
  Communicator comm;
  std::vector<std::int64_t> starts;        ///< each rank's first position, then the number of rows
  Positions columns;                       ///< of this rank's column indices
  Positions domain;                        ///< of this rank's entries of x in A x = b
  Positions range;                         ///< of this rank's entries of b
  std::function<std::int64_t(int)> rowId;  ///< the application's number for a local row

  std::int64_t first() const { return starts[comm.rank()]; }
  int rows() const { return static_cast<int>(starts[comm.rank() + 1] - first()); }
  Positions own() const { return {first(), rows()}; }
  bool operator==(const Layout& other) const;

  /// Collective, with the same ids on every rank. Throws InvalidArgument for one that is no row's.
  std::vector<int> positionsOf(const std::vector<std::int64_t>& ids) const;

  /// Communicator::together for a step whose errors count rows from position `origin`. They come out with row ids.
  void together(std::int64_t origin, const std::function<void()>& step) const;
};

/// The application's matrix.
template <class Scalar>
class MatrixSource {
 public:
  virtual ~MatrixSource() = default;

  /// Collective. Gives the same object for as long as the matrix keeps its maps.
  virtual std::shared_ptr<const Layout> layout() = 0;
  /// This rank's rows as they are now, valid until the next call. They are in host memory if `wanted` says so, and
  /// otherwise wherever they can be had without a copy.
  virtual core::CsrView<Scalar> rows(core::Memory wanted) = 0;
  /// The GPU and stream that the matrix and its vectors belong to, if any.
  virtual core::Placement placement() const = 0;
};

}  // namespace Trigon::mpi
