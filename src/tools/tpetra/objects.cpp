#include "tools/tpetra/objects.hpp"

#include <algorithm>
#include <utility>

#include "Trigon/Views.hpp"
#include "trilinos/compatibility.hpp"

namespace Trigon::tpetra {
namespace {

MapPointer columnMap(const MapPointer& rowMap, const std::vector<GlobalId>& columns) {
  const Map& rows = *rowMap;
  std::vector<GlobalId> ids(adapters::localSize(rows));
  for (int row = 0; row < adapters::localSize(rows); ++row) ids[row] = rows.getGlobalElement(row);
  std::copy_if(columns.begin(), columns.end(), std::back_inserter(ids),
               [&](GlobalId id) { return rows.getLocalElement(id) < 0; });
  const auto ghosts = ids.begin() + adapters::localSize(rows);
  std::sort(ghosts, ids.end());
  ids.erase(std::unique(ghosts, ids.end()), ids.end());
  // As fillComplete does.
  if (rows.getComm()->getSize() == 1 && ids.size() == rows.getGlobalNumElements()) return rowMap;
  return listedMap(ids, rows.getComm());
}

}  // namespace

MapPointer uniformMap(GlobalId size, const CommPointer& comm) { return Teuchos::rcp(new Map(size, 0, comm)); }

MapPointer consecutiveMap(std::size_t own, const CommPointer& comm) {
  return Teuchos::rcp(new Map(Teuchos::OrdinalTraits<Tpetra::global_size_t>::invalid(), own, 0, comm));
}

MapPointer listedMap(const std::vector<GlobalId>& ids, const CommPointer& comm) {
  const auto unknownSize = Teuchos::OrdinalTraits<Tpetra::global_size_t>::invalid();
  return Teuchos::rcp(new Map(unknownSize, ids.data(), static_cast<int>(ids.size()), 0, comm));
}

template <class Scalar>
auto TpetraObjects<Scalar>::matrix(MatrixMaps maps, const LocalRows<Scalar>& rows) -> Teuchos::RCP<Matrix> {
  if (maps.columns.is_null()) maps.columns = columnMap(maps.rows, rows.columns);
  Teuchos::ArrayRCP<std::size_t> offsets;
  offsets.assign(rows.offsets.begin(), rows.offsets.end());
  Teuchos::ArrayRCP<int> columns(rows.columns.size());
  Teuchos::ArrayRCP<Scalar> values(rows.values.size());
  std::vector<std::pair<int, std::size_t>> sorted;
  for (std::size_t row = 0; row + 1 < rows.offsets.size(); ++row) {
    sorted.clear();
    for (std::size_t k = rows.offsets[row]; k < rows.offsets[row + 1]; ++k) {
      sorted.emplace_back(maps.columns->getLocalElement(rows.columns[k]), k);
    }
    std::sort(sorted.begin(), sorted.end());
    auto target = static_cast<std::ptrdiff_t>(rows.offsets[row]);
    for (const auto& [column, source] : sorted) {
      columns[target] = column;
      values[target++] = rows.values[source];
    }
  }
  auto a = Teuchos::rcp(new Matrix(maps.rows, maps.columns, offsets, columns, values));
  a->fillComplete(maps.domain, maps.range);
  return a;
}

template <class Scalar>
auto TpetraObjects<Scalar>::vectors(const MapPointer& map, const io::Vectors<Scalar>& local) -> Teuchos::RCP<Vectors> {
  auto result = Teuchos::rcp(new Vectors(map, local.columns));
  const auto view = denseView(result->getLocalViewHost(Tpetra::Access::ReadWrite));
  for (std::ptrdiff_t j = 0; j < local.columns; ++j) {
    std::copy_n(local.values.begin() + j * local.rows, local.rows, view.data + j * view.stride);
  }
  return result;
}

template <class Scalar>
io::Vectors<Scalar> TpetraObjects<Scalar>::localPart(const Vectors& vectors) {
  const auto view = denseView(vectors.getLocalViewHost(Tpetra::Access::ReadOnly));
  io::Vectors<Scalar> local{view.rows, view.columns};
  for (int j = 0; j < view.columns; ++j) {
    local.values.insert(local.values.end(), view.data + j * view.stride, view.data + j * view.stride + view.rows);
  }
  return local;
}

#define INSTANTIATE(Scalar) template struct TpetraObjects<Scalar>;
TRIGON_FOR_TPETRA_SCALARS(INSTANTIATE)

}  // namespace Trigon::tpetra

#ifndef HAVE_TPETRA_EXPLICIT_INSTANTIATION
template class Tpetra::Map<>;
#define INSTANTIATE_VECTORS(Scalar) template class Tpetra::MultiVector<Scalar>;
TRIGON_FOR_TPETRA_SCALARS(INSTANTIATE_VECTORS)
#endif
