#include "iterative/ic0/ic0_engine.hpp"

#include <algorithm>
#include <limits>

#include "iterative/ic0/factor_size.hpp"
#include "runtime/staging.hpp"

namespace Trigon::core {
namespace {

BlockPattern findBlocks(const Pattern& pattern, std::optional<Padding>& padding) {
  const Runs runs(pattern);
  const Nodes nodes = runs.cut(chooseNodeSize(runs.counts(), largestBlock));
  if (nodes.uniform()) return {pattern, nodes.size};
  // Padded positions must fit 32 bits too.
  const bool fits = pattern.entries() < std::numeric_limits<int>::max() / (nodes.size * nodes.size);
  return fits ? BlockPattern(padding.emplace(pattern, nodes).pattern, nodes.size) : BlockPattern(pattern, 1);
}

Schedule scheduleRows(const Pattern& pattern, const BlockPattern& blocks, const Options& options, Memory vectors,
                      Statistics& statistics) {
  const Ic0Ordering ordering =
      chooseIc0Ordering(*pattern.executor, blocks, std::get<std::string>(options.at("Ordering")), vectors);
  statistics.ordering = ordering.name;
  return {*pattern.executor, blocks, ordering.levels};
}

}  // namespace

std::vector<OptionSpec> ic0Options() {
  std::vector<OptionSpec> options = shiftOptions();
  options.insert(options.begin(),
                 {ic0OrderingOption(),
                  {"Factor precision",
                   std::string("auto"),
                   {"auto", "full", "single"},
                   "How the factor's off-diagonal entries are stored; arithmetic is always in full precision. auto is "
                   "single for the multicolor ordering and full for the natural one."}});
  return options;
}

Ic0Plan::Ic0Plan(const Pattern& pattern, const Options& options, const Usage& usage, Statistics& statistics)
    : schedule(scheduleRows(pattern, findBlocks(pattern, padding), options, usage.vectors, statistics)),
      rowOrder(schedule.scalarOrder()) {
  countFactor(*pattern.executor, schedule.upper.offsets, schedule.pattern.blockSize, false, statistics);
  statistics.factorEntries = (std::int64_t{pattern.entries()} + pattern.rows) / 2;
  if (padding) padding->translate(rowOrder);
}

std::vector<int> Ic0Plan::permutation() const {
  std::vector<int> order = rowOrder.toVector();
  order.erase(std::remove(order.begin(), order.end(), -1), order.end());
  return order;
}

std::int64_t Ic0Plan::bytes() const {
  return schedule.bytes() + static_cast<std::int64_t>(rowOrder.bytes()) + (padding ? padding->bytes() : 0);
}

template <class T>
Ic0Engine<T>::Ic0Engine(const Ic0Plan& plan, const PreparedMatrix<T>& matrix, const Options& options,
                        Statistics& statistics)
    : matrix_(matrix),
      statistics_(statistics),
      executor_(matrix.executor()),
      shifts_(options),
      padding_(plan.padding),
      schedule_(plan.schedule, executor_),
      elimination_(schedule_),
      rowOrder_(plan.rowOrder.data()),
      overflow_(executor_, 1) {
  const Pattern& pattern = matrix.pattern();
  const auto& precision = std::get<std::string>(options.at("Factor precision"));
  singleWanted_ = !std::is_same_v<T, SingleOf<T>> &&
                  (precision == "single" || (precision == "auto" && statistics.ordering != "natural"));
  work_.reserve(executor_, 2 * plan.rowOrder.size());
  if (padding_) padded_.reserve(executor_, padding_->pattern.entries());
  const std::size_t triangleBytes =
      static_cast<std::size_t>(pattern.entries()) / 2 * (singleWanted_ ? sizeof(SingleOf<T>) : sizeof(T));
  statistics.peakBytes = matrix.given().bytes() + plan.bytes() + elimination_.bytes() +
                         static_cast<std::int64_t>(2 * triangleBytes + work_.bytes() + padded_.bytes());
}

template <class T>
void Ic0Engine<T>::factor() {
  if (padding_) padding_->padValues(executor_, matrix_.values(), padded_.data());
  statistics_.shift = shifts_.factor(matrix_, [&](double shift) {
    elimination_.run(values(), shift);
    return findBadPivot(matrix_, elimination_.pivots(), rowOrder_, schedule_.rows());
  });
  single_ = singleWanted_ && pack(singleTriangles_);
  if (!single_) pack(fullTriangles_);
}

template <class T>
template <class Stored>
bool Ic0Engine<T>::pack(PackedTriangles<Stored>& triangles) {
  overflow_.fillBytes(0);
  const int blockValues = schedule_.pattern.blockSize * schedule_.pattern.blockSize;
  elimination_.pack(schedule_.reserveSlots(triangles.lower, blockValues),
                    schedule_.reserveSlots(triangles.upper, blockValues), overflow_.data());
  return overflow_.read(0) == 0;
}

template <class T>
void Ic0Engine<T>::solve(DenseView<const T> b, DenseView<T> x) {
  const DenseView<T> own = padding_ ? vectorsIn(executor_, paddedVectors_, schedule_.rows(), b.columns) : x;
  if (padding_) padding_->move(executor_, b, own, false);
  withTriangles([&](const auto& triangles) {
    using Stored = typename std::decay_t<decltype(triangles)>::Value;
    substitute<T, Stored>(schedule_,
                          {{Direction::forward, triangles.lower.data(), nullptr},
                           {Direction::backward, triangles.upper.data(), inverseDiagonal()}},
                          padding_ ? own.readOnly() : b, own, work_);
  });
  if (padding_) padding_->move(executor_, own.readOnly(), x, true);
}

#define INSTANTIATE(T) template class Ic0Engine<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
