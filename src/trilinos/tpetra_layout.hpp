// From Tpetra's maps to a Layout.
#pragma once

#include <Teuchos_DefaultMpiComm.hpp>
#include <Tpetra_Map.hpp>
#include <memory>
#include <string>
#include <vector>

#include "Trigon/core/errors.hpp"
#include "mpi/layout.hpp"
#include "trilinos/compatibility.hpp"

namespace Trigon::adapters {

template <class Map>
struct Maps {
  Teuchos::RCP<const Map> rows, columns, domain, range;
  int blockSize = 1;  ///< each id of these maps stands for this many rows

  bool operator==(const Maps& other) const {
    return rows.get() == other.rows.get() && columns.get() == other.columns.get() &&
           domain.get() == other.domain.get() && range.get() == other.range.get() && blockSize == other.blockSize;
  }
};

/// Where every rank has the whole map, each works by itself.
template <class Map>
mpi::Communicator communicatorOf(const Map& map) {
  if (!map.isDistributed() || map.getComm()->getSize() == 1) return {};
  return mpi::Communicator(Teuchos::getRawMpiComm(*map.getComm()));
}

/// The positions of the ids that this rank has in `map`. Collective.
template <class Map>
mpi::Positions locate(const Map& map, const char* name, const Maps<Map>& maps, const mpi::Layout& layout) {
  using GO = typename Map::global_ordinal_type;
  const Map& rows = *maps.rows;
  if (!layout.comm.any(!map.locallySameAs(rows))) return layout.own();

  const int size = localSize(map);
  std::vector<int> locals(size);
  Teuchos::Array<GO> remoteIds;
  for (int k = 0; k < size; ++k) {
    locals[k] = rows.getLocalElement(map.getGlobalElement(k));
    if (locals[k] < 0) remoteIds.push_back(map.getGlobalElement(k));
  }
  Teuchos::Array<int> owners(remoteIds.size(), -1);
  Teuchos::Array<int> remoteLocals(remoteIds.size());
  if (layout.comm.size() > 1) rows.getRemoteIndexList(remoteIds(), owners(), remoteLocals());

  std::vector<std::int64_t> positions;
  layout.comm.together([&] {
    for (int k = 0, remote = 0; k < size; ++k) {
      const int owner = locals[k] >= 0 ? layout.comm.rank() : owners[remote];
      const std::int64_t local = locals[k] >= 0 ? locals[k] : remoteLocals[remote++];
      if (owner < 0) {
        throw InvalidArgument("The matrix is not square: its " + std::string(name) + " map has the id " +
                              std::to_string(map.getGlobalElement(k)) + ", and its row map does not.");
      }
      for (int i = 0; i < maps.blockSize; ++i) positions.push_back(layout.starts[owner] + local * maps.blockSize + i);
    }
  });
  return mpi::Positions(std::move(positions));
}

/// Collective.
template <class Map>
std::shared_ptr<const mpi::Layout> makeLayout(const Maps<Map>& maps) {
  auto layout = std::make_shared<mpi::Layout>();
  layout->comm = communicatorOf(*maps.rows);
  if (layout->comm.size() > 1 && !maps.rows->isOneToOne()) {
    throw InvalidArgument("The matrix's row map is not one-to-one. Export the matrix to a map that is.");
  }
  const auto rows = maps.rows->getGlobalNumElements();
  if (maps.domain->getGlobalNumElements() != rows || maps.range->getGlobalNumElements() != rows) {
    throw InvalidArgument("The matrix is not square: its row, range and domain maps have " + std::to_string(rows) +
                          ", " + std::to_string(maps.range->getGlobalNumElements()) + " and " +
                          std::to_string(maps.domain->getGlobalNumElements()) + " ids.");
  }
  layout->starts = layout->comm.startsOf(std::int64_t{localSize(*maps.rows)} * maps.blockSize);
  layout->columns = locate(*maps.columns, "column", maps, *layout);
  layout->domain = locate(*maps.domain, "domain", maps, *layout);
  layout->range = locate(*maps.range, "range", maps, *layout);
  layout->rowId = [map = maps.rows, block = maps.blockSize](int row) {
    const std::int64_t base = map->getIndexBase();
    return base + (map->getGlobalElement(row / block) - base) * block + row % block;
  };
  return layout;
}

}  // namespace Trigon::adapters
