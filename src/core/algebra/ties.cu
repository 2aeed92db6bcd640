#include <algorithm>
#include <array>
#include <numeric>
#include <optional>

#include "algebra/ties.hpp"
#include "runtime/for_each.cuh"
#include "runtime/type_map.hpp"

namespace Trigon::core {

template <class T>
void Ties<T>::connect(const PatternView& coupling, const void* values, Halo<T> halo) {
  if (!halo.exchange || !halo.sum) throw InvalidArgument("A halo needs both its functions.");
  if (halo.ghosts < 0) throw InvalidArgument("The halo has a negative number of ghosts.");
  if (coupling.rows != rows_) throw InvalidArgument("The coupling and the block differ in their number of rows.");
  for (const int row : halo.sentRows) {
    if (row < 0 || row >= rows_)
      throw InvalidArgument("The halo sends row " + std::to_string(row) + ", which the block lacks.");
  }
  coupling_ = StagedRows<T>(executor_, coupling, values, true);
  checkIndices(executor_, coupling_.view(), halo.ghosts);

  const std::size_t offsetBytes = rows_ > 0 ? (rows_ + std::size_t{1}) * coupling.offsets.bytesEach() : 0;
  std::vector<char> pattern(offsetBytes + coupling.entries * sizeof(int));
  executor_.copy(pattern.data(), Memory::host, coupling.offsets.data(), coupling.memory, offsetBytes);
  executor_.copy(pattern.data() + offsetBytes, Memory::host, coupling.columns, coupling.memory,
                 pattern.size() - offsetBytes);
  if (!distributed() || pattern != pattern_ || halo.ghosts != halo_.ghosts || halo.sentRows != halo_.sentRows) {
    halo_ = {};
    ++version_;
    pattern_ = std::move(pattern);
    sentRows_ = Array<int>(executor_, halo.sentRows);
    messagesOnHost_.resize(sentRows_.size() + halo.ghosts);
    messages_ = executor_.allocateForPeers((messagesOnHost_.size() + 1) * sizeof(T));
  }
  halo_ = std::move(halo);
}

void agreeOnFailure(const std::function<void(double*, int)>& sum, const std::function<void()>& step) {
  if (!sum) return step();
  using Kind = Failure::Kind;
  constexpr std::array kinds{Kind::device, Kind::outOfMemory, Kind::notPositiveDefinite, Kind::notFinite,
                             Kind::invalidArgument};
  constexpr std::array causes{"has a GPU that failed", "is out of memory",
                              "found that the matrix is not positive definite", "was given values that are not finite",
                              "was given arguments that it refuses"};
  std::array<double, kinds.size()> failed{};
  std::optional<Failure> own;
  try {
    step();
  } catch (const Error& error) {
    own = error.failure();
    failed[std::find(kinds.begin(), kinds.end() - 1, own->kind) - kinds.begin()] = 1;
  }
  sum(failed.data(), failed.size());
  for (std::size_t k = 0; k < kinds.size(); ++k) {
    if (failed[k] == 0) continue;
    if (own && (own->kind == kinds[k] || k + 1 == kinds.size())) own->raise();
    Failure{kinds[k], std::string("Another rank ") + causes[k] + "."}.raise();
  }
}

template <class T>
void Ties<T>::sum(double* values, int count) const {
  if (distributed()) halo_.sum(values, count);
}

template <class T>
const T* Ties<T>::exchange(const T* x, const int* places, int stride) {
  if (!distributed()) return nullptr;
  const std::size_t count = sentRows_.size();
  const int* rows = sentRows_.data();
  T* sent = static_cast<T*>(messages_.get());
  T* ghosts = sent + count;
  forEach(
      executor_, static_cast<int>(count),
      TRIGON_LAMBDA(int k) { sent[k] = x[std::int64_t{stride} * (places != nullptr ? places[rows[k]] : rows[k])]; });
  if (!executor_.onGpu() || halo_.exchangesOnDevice) {
    executor_.synchronize();
    halo_.exchange(sent, ghosts);
    return ghosts;
  }
  executor_.copy(messagesOnHost_.data(), Memory::host, sent, Memory::device, count * sizeof(T));
  halo_.exchange(messagesOnHost_.data(), messagesOnHost_.data() + count);
  executor_.copy(ghosts, Memory::device, messagesOnHost_.data() + count, Memory::host, halo_.ghosts * sizeof(T));
  return ghosts;
}

template <class T>
Shares Ties<T>::shares(std::int64_t count) const {
  std::vector<double> counts(distributed() ? halo_.ranks : 1);
  counts[rank()] = static_cast<double>(count);
  sum(counts.data(), static_cast<int>(counts.size()));
  Shares result{static_cast<int>(std::max_element(counts.begin(), counts.end()) - counts.begin()), {0}};
  for (const double each : counts) result.starts.push_back(result.starts.back() + static_cast<std::int64_t>(each));
  return result;
}

template <class T>
void Ties<T>::moveBytes(const Shares& shares, std::size_t bytesEach, bool toRoot, const void* from, void* to) {
  if (!executor_.onGpu()) return halo_.move(shares, bytesEach, toRoot, from, to);
  ownShare_.resize((shares.starts[rank() + 1] - shares.starts[rank()]) * bytesEach);
  allShares_.resize(rank() == shares.root ? shares.starts.back() * bytesEach : 0);
  std::vector<char>& sent = toRoot ? ownShare_ : allShares_;
  std::vector<char>& received = toRoot ? allShares_ : ownShare_;
  executor_.copy(sent.data(), Memory::host, from, Memory::device, sent.size());
  halo_.move(shares, bytesEach, toRoot, sent.data(), received.data());
  executor_.copy(to, Memory::device, received.data(), Memory::host, received.size());
}

#define INSTANTIATE(T) template class Ties<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
