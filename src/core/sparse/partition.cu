#include "Trigon/core/errors.hpp"
#include "runtime/algorithms.hpp"
#include "runtime/for_each.cuh"
#include "sparse/partition.hpp"

namespace Trigon::core {
namespace {

/// Counts the entries that each row keeps or, once there is room, stores them.
struct Select {
  const int *offsets, *columns, *places;
  const int* rows;  ///< of the margin, or null for the interior
  int* starts;
  int* kept = nullptr;
  int* sources = nullptr;

  TRIGON_HOST_DEVICE void operator()(int i) const {
    const int row = rows != nullptr ? rows[i] : i;
    const bool onlyDiagonal = rows == nullptr && places[row] >= 0;
    int next = kept != nullptr ? starts[i] : 0;
    for (int k = offsets[row]; k < offsets[row + 1]; ++k) {
      if (onlyDiagonal ? columns[k] != row : places[columns[k]] >= 0) continue;
      if (kept != nullptr) kept[next] = columns[sources[next] = k];
      ++next;
    }
    if (kept == nullptr) starts[i] = next;
  }
};

Margin select(const Pattern& whole, const int* places, const int* rows, int count, Array<int>& sources) {
  const Executor& executor = *whole.executor;
  Margin part{count, {executor, count + std::size_t{1}}};
  part.offsets.fillBytes(0);
  Select select{whole.offsets.data(), whole.columns.data(), places, rows, part.offsets.data()};
  forEach(executor, count, select);
  exclusiveScan(executor, part.offsets.data(), part.offsets.size());
  const std::size_t entries = part.offsets.read(count);
  select.kept = part.columns.reserve(executor, entries);
  select.sources = sources.reserve(executor, entries);
  if (entries > 0) forEach(executor, count, select);
  return part;
}

}  // namespace

OptionSpec schurOption() {
  return {schurRowsKey,
          std::vector<int>(),
          {},
          "Rows, counted from 0, that are left out of the factorization for a Schur complement."};
}

Partition::Partition(const Pattern& whole, const std::vector<int>& given) : rows(*whole.executor, given) {
  const Executor& executor = *whole.executor;
  std::vector<int> placeOf(whole.rows, -1);
  for (std::size_t k = 0; k < given.size(); ++k) {
    const int row = given[k];
    if (row < 0 || row >= whole.rows)
      throw InvalidArgument("The Schur rows are not all among the matrix's " + std::to_string(whole.rows) + ".");
    if (std::exchange(placeOf[row], static_cast<int>(k)) >= 0)
      Failure{Failure::Kind::invalidArgument, "The Schur rows have row {row} twice.", row}.raise();
  }
  places = {executor, placeOf};
  const Margin inner = select(whole, places.data(), nullptr, whole.rows, sources);
  interior = readPattern(executor,
                         {whole.rows, inner.entries(), inner.offsets.data(), inner.columns.data(), executor.memory()});
  interior.pattern.margin = select(whole, places.data(), rows.data(), static_cast<int>(given.size()), marginSources);
}

}  // namespace Trigon::core
