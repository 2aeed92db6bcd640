#include "mpi/split_checks.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>

#include "Trigon/core/hermitian_rules.hpp"
#include "mpi/instantiate.hpp"

namespace Trigon::mpi {
namespace {

template <class Scalar>
Positions mirrorRows(const Layout& layout, const SplitMatrix<Scalar>& matrix) {
  std::vector<std::int64_t> rows;
  layout.comm.together([&] {
    for (const int ghost : matrix.coupling().pattern.columns) rows.push_back(matrix.ghosts()[ghost]);
  });
  return Positions(std::move(rows));
}

template <class Scalar>
[[noreturn]] void refuseAsymmetry(std::int64_t row, std::int64_t column, const char* advice = "") {
  const std::string property = std::is_floating_point_v<Scalar> ? "symmetric" : "Hermitian";
  Failure{
      Failure::Kind::notHermitian,
      "The matrix is not " + property + ": entry ({row}, {column}) does not mirror entry ({column}, {row})." + advice,
      row, column}
      .raise();
}

/// This rank's rows, with positions for columns.
template <class Scalar>
struct Rows {
  using Entry = typename SplitChecks<Scalar>::Entry;

  const SplitMatrix<Scalar>& matrix;
  const Scalar* block;
  std::int64_t first;

  int count() const { return matrix.block().rows(); }

  /// These call visit(column, value).
  template <class Visit>
  void forBlock(int row, const Visit& visit) const {
    const auto& [offsets, columns] = matrix.block();
    for (std::int64_t k = offsets[row]; k < offsets[row + 1]; ++k) visit(first + columns[k], block[k]);
  }
  template <class Visit>
  void forCoupling(int row, const Visit& visit) const {
    const auto& [pattern, values] = matrix.coupling();
    for (std::int64_t k = pattern.offsets[row]; k < pattern.offsets[row + 1]; ++k)
      visit(matrix.ghosts()[pattern.columns[k]], values[k]);
  }

  bool aloneInBlock(int row) const {
    bool alone = true;
    forBlock(row, [&](std::int64_t column, Scalar value) { alone &= column == first + row || value == Scalar(0); });
    return alone;
  }

  Entry describe(int row) const {
    Entry entry{Scalar(0), Scalar(0), first + row, aloneInBlock(row)};
    forBlock(row,
             [&](std::int64_t column, Scalar value) { entry.diagonal += column == entry.row ? value : Scalar(0); });
    forCoupling(row, [&](std::int64_t /*column*/, Scalar value) { entry.boundaryRow &= value == Scalar(0); });
    return entry;
  }

  Scalar couplingAt(int row, std::int64_t position) const {
    const auto& [offsets, columns] = matrix.coupling().pattern;
    const auto last = columns.begin() + offsets[row + 1];
    const auto found = std::partition_point(columns.begin() + offsets[row], last,
                                            [&](int ghost) { return matrix.ghosts()[ghost] < position; });
    return found != last && matrix.ghosts()[*found] == position ? matrix.coupling().values[found - columns.begin()]
                                                                : Scalar(0);
  }

  static void checkMirror(const Entry& entry, const Entry& mirror) {
    if (entry.boundaryRow || mirror.boundaryRow) return;
    if (core::isTooAsymmetric(std::real(entry.value) - std::real(mirror.value),
                              std::imag(entry.value) + std::imag(mirror.value), std::real(entry.diagonal),
                              std::real(mirror.diagonal))) {
      refuseAsymmetry<Scalar>(entry.row, mirror.row);
    }
  }

  static void checkDiagonal(Entry entry) {
    entry.value = entry.diagonal;
    entry.boundaryRow = false;
    checkMirror(entry, entry);
    if (!(std::real(entry.diagonal) < 0)) return;  // the core refuses a zero
    Failure{Failure::Kind::notPositiveDefinite,
            "The matrix is not positive definite: the diagonal entry of row {row} is negative.", entry.row, entry.row}
        .raise();
  }

  /// The entries of the coupling, for the owners of their mirror images.
  std::vector<Entry> listCoupling() const {
    const std::vector<std::int64_t>& offsets = matrix.coupling().pattern.offsets;
    std::vector<Entry> entries;
    std::vector<bool> mistaken;  // rows that the core takes for boundary rows, and lets pass with their columns
    for (int row = 0; row < count(); ++row) {
      if (offsets[row] == offsets[row + 1]) continue;
      Entry entry = describe(row);
      forCoupling(row, [&](std::int64_t column, Scalar value) {
        if (!std::isfinite(std::real(value)) || !std::isfinite(std::imag(value))) {
          Failure{Failure::Kind::notFinite, "The matrix is not finite in entry ({row}, {column}).", entry.row, column}
              .raise();
        }
        entry.value = value;
        entries.push_back(entry);
      });
      if (entry.boundaryRow || !aloneInBlock(row)) continue;
      checkDiagonal(entry);
      mistaken.resize(count());
      mistaken[row] = true;
    }
    for (int row = 0; !mistaken.empty() && row < count(); ++row) {
      forBlock(row, [&](std::int64_t column, Scalar value) {
        if (!mistaken[column - first] || column == first + row || value == Scalar(0)) return;
        Entry entry = describe(row);
        entry.value = value;
        checkMirror(entry, describe(static_cast<int>(column - first)));
      });
    }
    return entries;
  }

  /// Calls visit(row, column) for values off the diagonal, row after row for as long as it returns true.
  template <class Visit>
  void forValues(const Visit& visit) const {
    bool more = true;
    for (int row = 0; more && row < count(); ++row) {
      const auto one = [&](std::int64_t column, Scalar value) {
        if (column != first + row && value != Scalar(0)) more = visit(first + row, column);
      };
      forBlock(row, one);
      forCoupling(row, one);
    }
  }
};

}  // namespace

template <class Scalar>
SplitChecks<Scalar>::SplitChecks(std::shared_ptr<const Layout> layout, const SplitMatrix<Scalar>& matrix)
    : layout_(std::move(layout)), toMirrors_(layout_->comm, layout_->starts, mirrorRows(*layout_, matrix)) {}

template <class Scalar>
void SplitChecks<Scalar>::run(const SplitMatrix<Scalar>& matrix, const Scalar* block) {
  const Rows<Scalar> rows{matrix, block, layout_->first()};
  std::array<double, 2> seen{};
  rows.forValues([&](std::int64_t row, std::int64_t column) {
    seen[column < row ? 0 : 1] = 1;
    return seen[0] == 0 || seen[1] == 0;
  });
  layout_->comm.max(seen.data(), seen.size());
  const core::Sides sides{seen[0] > 0, seen[1] > 0};

  std::vector<Entry> sent;
  std::vector<Entry> arrived;
  layout_->together(0, [&] {
    arrived.resize(toMirrors_.rows().size());
    sent = rows.listCoupling();
    if (sides.isTriangle()) {
      rows.forValues([](std::int64_t row, std::int64_t column) -> bool {
        refuseAsymmetry<Scalar>(row, column, core::triangleAdvice);
      });
    }
    for (int row = 0; !sides.hasInterior() && row < rows.count(); ++row) rows.checkDiagonal(rows.describe(row));
  });

  toMirrors_.toOwners(sent.data(), arrived.data());
  layout_->together(0, [&] {
    std::unordered_map<int, Entry> known;
    for (std::size_t k = 0; k < arrived.size(); ++k) {
      const Entry& theirs = arrived[k];
      const int row = toMirrors_.rows()[k];
      const Scalar mirror = rows.couplingAt(row, theirs.row);
      if (std::real(theirs.value) == std::real(mirror) && std::imag(theirs.value) == -std::imag(mirror)) continue;
      if (known.count(row) == 0) known.emplace(row, rows.describe(row));
      Entry& ours = known.at(row);
      ours.value = mirror;
      rows.checkMirror(theirs, ours);
    }
  });
}

TRIGON_INSTANTIATE_CLASS(SplitChecks);

}  // namespace Trigon::mpi
