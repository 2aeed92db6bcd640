// What the benchmarks of the Trilinos adapters share.
#pragma once

#include <Tpetra_Core.hpp>
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <vector>

#include "driver/tpetra_objects.hpp"
#include "gallery/gallery.hpp"

namespace Trigon::benchmark {

using Objects = driver::TpetraObjects<double>;

/// A gallery matrix or a file in even shares, with b = A times a vector of ones.
struct System {
  explicit System(const std::string& name) {
    const char* cache = std::getenv("TRIGON_MATRIX_CACHE");
    const io::Matrix<double> whole = gallery::load(name, cache != nullptr ? cache : "");
    const driver::MapPointer map = driver::uniformMap(whole.rows, Tpetra::getDefaultComm());
    driver::LocalRows<double> rows;
    io::Vectors<double> sums{map->getMaxLocalIndex() + 1, 1};
    for (auto row = map->getMinGlobalIndex(); row <= map->getMaxGlobalIndex(); ++row) {
      sums.values.push_back(0);
      for (int k = whole.offsets[row]; k < whole.offsets[row + 1]; ++k) {
        rows.columns.push_back(whole.columns[k]);
        rows.values.push_back(whole.values[k]);
        sums.values.back() += whole.values[k];
      }
      rows.offsets.push_back(rows.columns.size());
    }
    a = Objects::matrix({map}, rows);
    b = Objects::vectors(map, sums);
    x = Objects::vectors(map, {0, 1});
  }

  /// Throws unless x is the solution, and then clears it.
  void check() const {
    for (const double value : Objects::localPart(*x).values) {
      if (!(std::abs(value - 1) < 1e-4)) throw std::runtime_error("The answer is wrong.");
    }
    x->putScalar(0);
  }

  Teuchos::RCP<Objects::Matrix> a;
  Teuchos::RCP<Objects::Vectors> b, x;
};

/// The median of some runs, each up to the moment when all ranks and the device have finished.
template <class Work>
double milliseconds(int runs, Work work) {
  const auto comm = Tpetra::getDefaultComm();
  std::vector<double> times;
  for (int run = 0; run < runs; ++run) {
    comm->barrier();
    const auto start = std::chrono::steady_clock::now();
    work();
    Kokkos::fence();
    comm->barrier();
    times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

}  // namespace Trigon::benchmark
