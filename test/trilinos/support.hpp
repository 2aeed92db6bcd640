// Systems with known solutions, laid out across the ranks in every way that Tpetra allows.
#pragma once

#include <Teuchos_DefaultMpiComm.hpp>
#include <Teuchos_TimeMonitor.hpp>
#include <Teuchos_UnitTestHarness.hpp>
#include <Tpetra_Core.hpp>
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "Trigon/Solvers.hpp"
#include "tools/gallery/gallery.hpp"
#include "tools/io/assemble.hpp"
#include "tools/tpetra/objects.hpp"

namespace Trigon::test {

using tpetra::GlobalId;
using tpetra::MapPointer;
using Kind = core::SolverInfo::Kind;

/// Where this run puts the work: "host" or "cuda".
std::string& device();

inline core::Memory expectedDevice() { return device() == "host" ? core::Memory::host : core::Memory::device; }

inline Teuchos::ParameterList onDevice() { return Teuchos::ParameterList().set("Device", device()); }

/// The names of that kind that can run on the device.
inline std::vector<std::string> namesOf(Kind kind) {
  std::vector<std::string> names;
  for (const core::SolverInfo& solver : core::solvers()) {
    if (solver.kind == kind && (device() == "cuda" || solver.name.rfind("Trigon", 0) == 0))
      names.push_back(solver.name);
  }
  return names;
}

/// Of a text that ends with a solver's name.
inline bool takesUnsymmetric(const std::string& name) {
  return name.find("_LU") != std::string::npos || name.find("_Direct") != std::string::npos;
}

/// How often a step of Trigon's, such as "Trigon_IC0: solve", has run in this process.
inline int callsOf(const std::string& timer) { return Teuchos::TimeMonitor::getNewCounter(timer)->numCalls(); }

/// The error of that class that the action throws.
template <class Expected, class Action>
std::optional<Expected> thrownBy(Action action) {
  try {
    action();
  } catch (const Expected& error) {
    return error;
  }
  return std::nullopt;
}

template <class Scalar>
Scalar number(double real, [[maybe_unused]] double imaginary) {
  if constexpr (io::isComplex<Scalar>) {
    return Scalar(std::complex<double>(real, imaginary));
  } else {
    return static_cast<Scalar>(real);
  }
}

template <class Scalar>
inline constexpr double tolerance = 300 * std::numeric_limits<decltype(std::abs(Scalar()))>::epsilon();

/// IC0 in the natural order is exact on this matrix, and on each of its diagonal blocks.
template <class Scalar>
io::Matrix<Scalar> tridiagonal(int rows, double shift = 0) {
  std::vector<io::Entry<Scalar>> entries;
  for (int i = 0; i < rows; ++i) {
    entries.push_back({i, i, number<Scalar>(4 + i % 3 + shift, 0)});
    if (i == 0) continue;
    entries.push_back({i, i - 1, number<Scalar>(1, 1)});
    entries.push_back({i - 1, i, number<Scalar>(1, -1)});
  }
  return io::assemble(rows, entries);
}

template <class Scalar>
Scalar& entry(io::Matrix<Scalar>& a, int row, int column) {
  return a.values[std::find(a.columns.begin() + a.offsets[row], a.columns.end(), column) - a.columns.begin()];
}

/// Every fourth row is replaced by its diagonal, and its column is left as it was.
template <class Scalar>
io::Matrix<Scalar> withBoundaryRows(io::Matrix<Scalar> a) {
  for (int row = 0; row < a.rows; row += 4) {
    for (int k = a.offsets[row]; k < a.offsets[row + 1]; ++k) a.values[k] = a.columns[k] == row ? 2 : 0;
  }
  return a;
}

/// The graph Laplacian of a square grid with nothing held. Edge (i, j) has the weight weight(i, j).
template <class Scalar, class Weight>
io::Matrix<Scalar> freeGrid(int side, Weight weight) {
  std::vector<io::Entry<Scalar>> entries;
  for (int i = 0; i < side * side; ++i) {
    for (const int j : {i % side > 0 ? i - 1 : -1, i - side}) {
      if (j < 0) continue;
      const Scalar w = number<Scalar>(weight(i, j), 0);
      entries.insert(entries.end(), {{i, i, w}, {j, j, w}, {i, j, -w}, {j, i, -w}});
    }
  }
  return io::assemble(side * side, entries);
}

/// The entries for which keep(row, column, value) holds.
template <class Scalar, class Keep>
io::Matrix<Scalar> filtered(const io::Matrix<Scalar>& a, Keep keep) {
  std::vector<io::Entry<Scalar>> entries;
  for (int row = 0; row < a.rows; ++row) {
    for (int k = a.offsets[row]; k < a.offsets[row + 1]; ++k) {
      if (keep(row, a.columns[k], a.values[k])) entries.push_back({row, a.columns[k], a.values[k]});
    }
  }
  return io::assemble(a.rows, entries);
}

enum class Spread {
  even,
  gaps,      ///< ids far apart, beyond 32 bits
  shuffled,  ///< dealt out three rows at a time, and listed backwards
  lastRankOnly,
  firstRankEmpty,
  reversedColumns,  ///< local column k is not local row k
  otherVectorMaps,  ///< the domain, range and row maps all differ
  random,           ///< any owners in any order, and any of the above, as the seed has it
};
/// Those that keep IC0 exact on a tridiagonal matrix.
inline const std::vector<Spread> allSpreads{Spread::even,           Spread::gaps,           Spread::shuffled,
                                            Spread::lastRankOnly,   Spread::firstRankEmpty, Spread::reversedColumns,
                                            Spread::otherVectorMaps};

/// Every rank knows the whole matrix, so right-hand sides and errors are worked out without Tpetra.
template <class Scalar>
class Example {
 public:
  using Objects = tpetra::TpetraObjects<Scalar>;
  using Matrix = typename Objects::Matrix;
  using Vectors = typename Objects::Vectors;

  explicit Example(io::Matrix<Scalar> whole, Spread spread = Spread::even,
                   const tpetra::CommPointer& comm = Tpetra::getDefaultComm(), unsigned seed = 1)
      : whole_(std::move(whole)), spread_(spread), comm_(comm), seed_(seed) {
    tpetra::MatrixMaps maps{mapOf(rowsOf(spread))};
    if (spread == Spread::otherVectorMaps || drawn(0)) {
      maps.domain = mapOf(rowsOf(Spread::shuffled));
      maps.range = mapOf(rowsOf(Spread::firstRankEmpty));
    }
    tpetra::LocalRows<Scalar> local;
    for (const int row : rowsOf(spread)) {
      for (int k = whole_.offsets[row]; k < whole_.offsets[row + 1]; ++k) {
        local.columns.push_back(id(whole_.columns[k]));
        local.values.push_back(whole_.values[k]);
      }
      local.offsets.push_back(local.columns.size());
    }
    if (spread == Spread::reversedColumns || drawn(1)) {
      const std::set<GlobalId> used(local.columns.begin(), local.columns.end());
      maps.columns = tpetra::listedMap({used.rbegin(), used.rend()}, comm);
    }
    a = Objects::matrix(maps, local);
  }

  GlobalId id(int row) const { return hasGaps() ? 3 + idStep * row : row; }

  static Scalar solution(int row, int column) { return number<Scalar>(1 + (row + 5 * column) % 7, 2 - row % 4); }

  /// op(A) times the solution. With `ownBlocks`, entries that couple two ranks are left out.
  Teuchos::RCP<Vectors> rhs(int columns = 1, bool ownBlocks = false, core::Mode mode = core::Mode::plain) const {
    std::vector<Scalar> product(static_cast<std::size_t>(whole_.rows) * columns);
    for (int i = 0; i < whole_.rows; ++i) {
      for (int k = whole_.offsets[i]; k < whole_.offsets[i + 1]; ++k) {
        const int j = whole_.columns[k];
        if (ownBlocks && owner(i, spread_) != owner(j, spread_)) continue;
        Scalar value = whole_.values[k];
        if (mode == core::Mode::conjugateTranspose) value = number<Scalar>(std::real(value), -std::imag(value));
        const auto [to, from] = mode == core::Mode::plain ? std::pair(i, j) : std::pair(j, i);
        for (int c = 0; c < columns; ++c) product[to + c * whole_.rows] += value * solution(from, c);
      }
    }
    return vectors(mode == core::Mode::plain ? a->getRangeMap() : a->getDomainMap(), columns,
                   [&](int row, int column) { return product[row + column * whole_.rows]; });
  }

  /// Room for the solution, filled with one value.
  Teuchos::RCP<Vectors> unknowns(int columns = 1, Scalar value = 0, core::Mode mode = core::Mode::plain) const {
    return vectors(mode == core::Mode::plain ? a->getDomainMap() : a->getRangeMap(), columns,
                   [&](int /*row*/, int /*column*/) { return value; });
  }

  /// The largest distance of this rank's entries from expected(row, column).
  template <class Expected>
  double distance(const Vectors& x, Expected expected) const {
    const io::Vectors<Scalar> local = Objects::localPart(x);
    double worst = 0;
    for (int k = 0; k < local.rows * local.columns; ++k) {
      const double gap = std::abs(local.values[k] - expected(rowAt(*x.getMap(), k % local.rows), k / local.rows));
      worst = std::isnan(gap) ? HUGE_VAL : std::max(worst, gap);
    }
    return worst;
  }
  double error(const Vectors& x) const { return distance(x, solution); }
  /// The largest entry of A times the error of the first column, which a null vector does not change. Collective.
  double residual(const Vectors& x) const {
    const io::Vectors<Scalar> local = Objects::localPart(x);
    std::vector<std::complex<double>> errors(whole_.rows);
    for (int k = 0; k < local.rows; ++k)
      errors[rowAt(*x.getMap(), k)] = local.values[k] - solution(rowAt(*x.getMap(), k), 0);
    MPI_Allreduce(MPI_IN_PLACE, errors.data(), 2 * whole_.rows, MPI_DOUBLE, MPI_SUM, Teuchos::getRawMpiComm(*comm_));
    double worst = 0;
    for (int i = 0; i < whole_.rows; ++i) {
      std::complex<double> sum = 0;
      for (int k = whole_.offsets[i]; k < whole_.offsets[i + 1]; ++k)
        sum += std::complex<double>(whole_.values[k]) * errors[whole_.columns[k]];
      worst = std::isnan(std::abs(sum)) ? HUGE_VAL : std::max(worst, std::abs(sum));
    }
    return worst;
  }

  Teuchos::RCP<Matrix> a;

 private:
  static constexpr GlobalId idStep = 200000003;

  unsigned draw(unsigned which) const {
    std::array<unsigned, 1> number{};
    std::seed_seq{seed_, which}.generate(number.begin(), number.end());
    return number[0];
  }
  bool drawn(unsigned feature) const { return spread_ == Spread::random && draw(~feature) % 2 == 1; }
  bool hasGaps() const { return spread_ == Spread::gaps || drawn(2); }

  int rowAt(const tpetra::Map& map, int local) const {
    const GlobalId found = map.getGlobalElement(local);
    return static_cast<int>(hasGaps() ? found / idStep : found);
  }

  int owner(int row, Spread spread) const {
    const int ranks = comm_->getSize();
    if (spread == Spread::random) return static_cast<int>(draw(row) % ranks);
    if (spread == Spread::shuffled) return row / 3 % ranks;
    if (spread == Spread::lastRankOnly || ranks == 1) return ranks - 1;
    return spread == Spread::firstRankEmpty ? 1 + row * (ranks - 1) / whole_.rows : row * ranks / whole_.rows;
  }

  std::vector<int> rowsOf(Spread spread) const {
    std::vector<int> rows;
    for (int row = 0; row < whole_.rows; ++row) {
      if (owner(row, spread) == comm_->getRank()) rows.push_back(row);
    }
    if (spread == Spread::shuffled) std::reverse(rows.begin(), rows.end());
    if (spread == Spread::random) std::shuffle(rows.begin(), rows.end(), std::mt19937(seed_));
    return rows;
  }

  MapPointer mapOf(const std::vector<int>& rows) const {
    std::vector<GlobalId> ids(rows.size());
    std::transform(rows.begin(), rows.end(), ids.begin(), [this](int row) { return id(row); });
    return tpetra::listedMap(ids, comm_);
  }

  template <class Value>
  Teuchos::RCP<Vectors> vectors(const MapPointer& map, int columns, Value value) const {
    io::Vectors<Scalar> local{map->getMaxLocalIndex() + 1, columns};
    for (int column = 0; column < columns; ++column) {
      for (int k = 0; k < local.rows; ++k) local.values.push_back(value(rowAt(*map, k), column));
    }
    return Objects::vectors(map, local);
  }

  io::Matrix<Scalar> whole_;
  Spread spread_;
  tpetra::CommPointer comm_;
  unsigned seed_;
};

}  // namespace Trigon::test

// Teuchos's comparisons evaluate their arguments twice.
#define TEST_SMALL(expression, bound)     \
  {                                       \
    const double measured = (expression); \
    TEST_COMPARE(measured, <=, bound);    \
  }
