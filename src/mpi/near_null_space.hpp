// The application's near null space, on its way to the ranks that work.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "mpi/exchange.hpp"

namespace Trigon::mpi {

/// Columns without gaps.
template <class Value>
struct HostVectors {
  int rows = 0, columns = 0;
  std::vector<Value> values;

  core::DenseView<const Value> view() const { return {values.data(), rows, columns}; }
};

/// As the core's. A rank's part lies like its part of x.
template <class Scalar>
struct NearNullSpace {
  HostVectors<Scalar> vectors;
  HostVectors<double> coordinates;

  core::NearNullSpace<Scalar> view() const { return {vectors.view(), coordinates.view()}; }
};

/// Is not collective, and may be empty.
template <class Scalar>
using FetchNearNullSpace = std::function<NearNullSpace<Scalar>()>;

/// Checks the shapes, and moves the rows to the ranks that own their positions by `shares`, if those are given.
/// Collective.
template <class Scalar>
NearNullSpace<Scalar> bring(const FetchNearNullSpace<Scalar>& fetch, const Layout& layout,
                            const std::vector<std::int64_t>& shares);

}  // namespace Trigon::mpi
