#include "mpi/near_null_space.hpp"

#include <array>
#include <cmath>
#include <complex>
#include <string>

#include "Trigon/core/errors.hpp"

namespace Trigon::mpi {
namespace {

/// Returns how many entries of x each of the rows stands for.
template <class Value>
int agreeOnShape(const HostVectors<Value>& given, const Layout& layout, bool byNodes) {
  const int rows = layout.domain.size();
  std::array<double, 2> most{1.0 * given.columns, byNodes && given.rows > 0 ? std::floor(1.0 * rows / given.rows) : 1};
  layout.comm.max(most.data(), most.size());
  const int repeats = std::max(static_cast<int>(most[1]), 1);
  layout.comm.together([&] {
    if (most[0] == 0 || (given.columns == most[0] && std::int64_t{given.rows} * repeats == rows)) return;
    throw InvalidArgument(std::string(byNodes ? "The coordinates are " : "The near null space is ") +
                          std::to_string(given.rows) + " by " + std::to_string(given.columns) + " on a rank that has " +
                          std::to_string(rows) + " unknowns. All ranks need the same columns, and a row for each " +
                          (byNodes ? "node, with equally many unknowns on each." : "unknown."));
  });
  return repeats;
}

/// Keeps one row for each node, unless a rank's rows have come out of step with the nodes.
template <class Value>
void mergeNodes(const Communicator& comm, HostVectors<Value>& vectors, int nodeSize) {
  std::vector<Value>& values = vectors.values;
  bool inStep = vectors.rows % nodeSize == 0;
  for (std::size_t k = 0; inStep && k < values.size(); ++k) inStep = values[k] == values[k - k % nodeSize];
  if (comm.any(!inStep)) return;
  vectors.rows /= nodeSize;
  for (std::size_t k = 0; k < values.size(); k += nodeSize) values[k / nodeSize] = values[k];
  values.resize(values.size() / nodeSize);
}

template <class Value>
void bringRows(HostVectors<Value>& vectors, const Layout& layout, const std::vector<std::int64_t>& shares,
               bool byNodes) {
  const int repeats = agreeOnShape(vectors, layout, byNodes);
  if (shares.empty() || vectors.columns == 0) return;
  const int rank = layout.comm.rank();
  HostVectors<Value> moved{static_cast<int>(shares[rank + 1] - shares[rank]), vectors.columns};
  std::vector<Value> column;
  layout.comm.together([&] {
    moved.values.resize(std::size_t{1} * moved.rows * moved.columns);
    column.resize(layout.domain.size());
  });
  Exchange<Value> exchange(layout.comm, shares, layout.domain);
  for (std::size_t j = 0; j < static_cast<std::size_t>(moved.columns); ++j) {
    for (std::size_t i = 0; i < column.size(); ++i) column[i] = vectors.values[j * vectors.rows + i / repeats];
    exchange.push(column.data(), moved.values.data() + j * moved.rows);
  }
  vectors = std::move(moved);
  if (repeats > 1) mergeNodes(layout.comm, vectors, repeats);
}

}  // namespace

template <class Scalar>
NearNullSpace<Scalar> bring(const FetchNearNullSpace<Scalar>& fetch, const Layout& layout,
                            const std::vector<std::int64_t>& shares) {
  NearNullSpace<Scalar> result;
  layout.comm.together([&] {
    if (fetch) result = fetch();
  });
  bringRows(result.vectors, layout, shares, false);
  bringRows(result.coordinates, layout, shares, true);
  return result;
}

#define INSTANTIATE(Scalar)                                                              \
  template NearNullSpace<Scalar> bring(const FetchNearNullSpace<Scalar>&, const Layout&, \
                                       const std::vector<std::int64_t>&)
INSTANTIATE(float);
INSTANTIATE(double);
INSTANTIATE(std::complex<float>);
INSTANTIATE(std::complex<double>);

}  // namespace Trigon::mpi
