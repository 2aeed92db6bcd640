// This rank's rows of the coarse matrix P^H A P, from the diagonal blocks on to the right.
//
// A link joins a fine row to an aggregate that it has entries in. A P is formed link by link, and each block sums the
// links of its pair of aggregates in a fixed order.
#pragma once

#include "iterative/coarse/prolongator.hpp"

namespace Trigon::core {

template <class T>
class Galerkin {
 public:
  /// `aggregates` counts those of all ranks. The other arguments must outlive it. Waits for the device.
  Galerkin(const PreparedMatrix<T>& matrix, const Ties<T>& ties, const Prolongator<T>& p, int aggregates);

  /// Follows the values of A and P.
  void update();

  /// Of the rows.
  const Array<int>& lengths() const { return lengths_; }
  const Array<int>& columns() const { return columns_; }
  const Array<T>& values() const { return values_; }
  std::int64_t bytes() const;

  /// The work of the constructor, which nvcc wants public for its loop bodies.
  void findPattern(int aggregates);

 private:
  const PreparedMatrix<T>& matrix_;
  const Ties<T>& ties_;
  const Prolongator<T>& p_;
  const Executor& executor_;
  Array<int> linkRows_, linkTargets_;
  MergedPattern blocks_;  ///< of the links
  Array<int> lengths_, columns_;
  Array<T> products_, values_;
};

}  // namespace Trigon::core
