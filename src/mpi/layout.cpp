#include "mpi/layout.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "Trigon/core/errors.hpp"

namespace Trigon::mpi {

Positions::Positions(std::vector<std::int64_t> list)
    : first_(list.empty() ? 0 : list[0]), size_(static_cast<int>(list.size())) {
  const auto gap = std::adjacent_find(list.begin(), list.end(), [](auto a, auto b) { return b != a + 1; });
  if (gap != list.end()) list_ = std::move(list);
}

bool Positions::operator==(const Positions& other) const {
  return size_ == other.size_ && (size_ == 0 || first_ == other.first_) && list_ == other.list_;
}

int ownerOf(const std::vector<std::int64_t>& starts, std::int64_t position) {
  return static_cast<int>(std::upper_bound(starts.begin(), starts.end(), position) - starts.begin()) - 1;
}

bool Layout::operator==(const Layout& other) const {
  return comm == other.comm && starts == other.starts && columns == other.columns && domain == other.domain &&
         range == other.range;
}

std::vector<int> Layout::positionsOf(const std::vector<std::int64_t>& ids) const {
  std::size_t hash = ids.size();
  for (const std::int64_t id : ids) hash = 31 * hash + id;
  std::size_t firstRanks = hash;
  comm.broadcast(0, firstRanks);
  if (comm.any(hash != firstRanks)) throw InvalidArgument("The ranks have named different rows.");
  std::unordered_map<std::int64_t, double> own;
  for (const std::int64_t id : ids) own[id] = -1;
  for (int row = 0; row < rows(); ++row) {
    if (const auto found = own.find(rowId(row)); found != own.end()) found->second = static_cast<double>(first() + row);
  }
  std::vector<double> positions(ids.size());
  std::transform(ids.begin(), ids.end(), positions.begin(), [&](std::int64_t id) { return own[id]; });
  comm.max(positions.data(), static_cast<int>(positions.size()));
  if (const auto missing = std::find(positions.begin(), positions.end(), -1); missing != positions.end())
    Failure{Failure::Kind::invalidArgument, "The matrix has no row {row}.", ids[missing - positions.begin()]}.raise();
  return {positions.begin(), positions.end()};
}

void Layout::together(std::int64_t origin, const std::function<void()>& step) const {
  const auto renumbered = [](const std::function<void()>& action, const auto& number) {
    try {
      action();
    } catch (const Error& error) {
      Failure failure = error.failure();
      if (failure.row >= 0) failure.row = number(failure.row);
      if (failure.column >= 0) failure.column = number(failure.column);
      failure.raise();
    }
  };
  const auto toPosition = [origin](std::int64_t row) { return origin + row; };
  const auto toId = [this](std::int64_t position) {
    if (position >= starts.back()) return position;
    const int owner = ownerOf(starts, position);
    std::int64_t id = owner == comm.rank() ? rowId(static_cast<int>(position - first())) : 0;
    comm.broadcast(owner, id);
    return id;
  };
  renumbered([&] { comm.together([&] { renumbered(step, toPosition); }); }, toId);
}

}  // namespace Trigon::mpi
