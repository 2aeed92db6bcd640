#include "direct/spread/share.hpp"

#include <algorithm>
#include <numeric>

#include "direct/spread/packing.hpp"
#include "direct/spread/tuning.hpp"

namespace Trigon::core {

template <class T>
Share<T>::Share(const Executor& executor, Crew crew, const Command& command, Source source)
    : executor_(executor),
      crew_(crew),
      form_(command.form),
      forPeers_(several() && executor.onGpu() && crew.ranks()->takesDeviceMemory() &&
                executor.placement().allocator == nullptr),
      pattern_(source.pattern),
      whole_(source.plan),
      courier_(executor, crew.ranks()) {
  const Jobs jobs = agreeOnJobs(command, source.tree);
  dealEntries(jobs);
  crew_.together([&] { planOwn(jobs, command); });
  footprints_ =
      crew_.collect(Footprint{bytesBesideArrays() + arrays_->bytes(), plan_.hostSize * command.resources.scalarBytes});
}

template <class T>
Jobs Share<T>::agreeOnJobs(const Command& command, AssemblyTree& tree) {
  crew_.together([&] {
    tree.parent.resize(command.fronts);
    tree.firstColumn.resize(command.fronts + 1);
    tree.rowStart.resize(command.fronts + 1);
    tree.rows.resize(command.updateRows);
  });
  const auto tell = [&](auto&... arrays) { (crew_.tell(arrays.data(), arrays.size()), ...); };
  tell(tree.parent, tree.firstColumn, tree.rowStart, tree.rows);
  tasks_.rows = tree.firstColumn.back();
  Jobs jobs;
  crew_.together([&] {
    jobs = planJobs(tree, command.resources);
    for (const Job& job : jobs.list) {
      if (job.kind != Job::Kind::eliminate) continue;
      const int first = jobs.tree.firstColumn[job.firstFront];
      columns_.push_back(
          {job.rank, first, jobs.tree.firstColumn[job.endFront] - first, jobs.pivotsBefore[job.firstFront]});
    }
  });
  return jobs;
}

template <class T>
void Share<T>::dealEntries(const Jobs& jobs) {
  FactorPlan all;
  std::vector<int> starts(crew_.size() + 1);
  crew_.together([&] {
    if (!crew_.leads()) return;
    all.order = whole_->order.lendTo(executor_);
    all.updateRows = {executor_, jobs.tree.rows};
    all.fronts = {executor_, jobs.layout.fronts};
    distributeEntries(all, *pattern_, jobs.tileStart.back());
    for (int rank = 0; rank <= crew_.size(); ++rank) starts[rank] = all.entryStart.read(jobs.tileStart[rank]);
  });
  if (!several()) {
    std::tie(tasks_.order, tasks_.entryStart, tasks_.entries) =
        std::tuple(std::move(all.order), std::move(all.entryStart), std::move(all.entries));
    return;
  }

  crew_.tell(starts.data(), starts.size());
  const auto entriesOf = [&](int rank) { return starts[rank + 1] - starts[rank]; };
  const auto tilesOf = [&](int rank) { return jobs.tileStart[rank + 1] - jobs.tileStart[rank] + 1; };
  const int own = crew_.rank();
  crew_.together([&] {
    tasks_.order = {executor_, static_cast<std::size_t>(tasks_.rows)};
    tasks_.entryStart = {executor_, static_cast<std::size_t>(tilesOf(own))};
    tasks_.entries = {executor_, static_cast<std::size_t>(entriesOf(own))};
    sources_ = {executor_, tasks_.entries.size()};
    for (int rank = 0; rank < crew_.size(); ++rank) entryCounts_.push_back(entriesOf(rank));
  });
  for (int rank = 0; rank < crew_.size(); ++rank) {
    const int* entryStart = crew_.leads() ? all.entryStart.data() + jobs.tileStart[rank] : nullptr;
    const TileEntry* entries = crew_.leads() ? all.entries.data() + starts[rank] : nullptr;
    courier_.move(0, entryStart, rank, tasks_.entryStart.data(), tilesOf(rank) * sizeof(int));
    courier_.move(0, entries, rank, tasks_.entries.data(), entriesOf(rank) * sizeof(TileEntry));
    courier_.settleAll();
  }
  courier_.attempt([&] {
    subtractFrom(executor_, tasks_.entryStart.data(), tilesOf(own), starts[own]);
    detachSources(executor_, tasks_.entries.data(), entriesOf(own), sources_.data());
  });
  finish();
}

template <class T>
std::int64_t Share<T>::bytesBesideArrays() const {
  if (!several()) return tasks_.bytes() - static_cast<std::int64_t>(tasks_.order.bytes());
  const std::size_t scalars = sidesOf(form_) * tasks_.entries.size() + tasks_.rows;
  return tasks_.bytes() +
         static_cast<std::int64_t>(sources_.bytes() + scalars * sizeof(T) + pieceSize() * (sizeof(T) + sizeof(int)));
}

template <class T>
std::size_t Share<T>::pieceSize() const {
  return crew_.leads() ? std::min(tuning::valuesPerMessage, *std::max_element(entryCounts_.begin(), entryCounts_.end()))
                       : 0;
}

template <class T>
void Share<T>::planOwn(const Jobs& jobs, const Command& command) {
  const Buckets<ChildSegment> segments = findSegments(jobs.tree, jobs.layout);
  const int scalarBytes = command.resources.scalarBytes;
  const auto plan = [&](std::int64_t window, int width) {
    plan_ = planShare(jobs, segments, crew_.rank(), command.resources.machine, window, width);
    tasks_.fronts = {executor_, plan_.fronts};
    tasks_.blockRows = static_cast<int>(plan_.segmentStart.size()) - 1;
    tasks_.factorLaunches = static_cast<int>(plan_.actions.size());
    tasks_.arenaSize = plan_.arenaSize;
  };
  arrays_.emplace(executor_, tasks_, form_, forPeers_);
  plan(unlimitedBytes, 1);
  if (const std::int64_t bytes = bytesBesideArrays() + plan_.arrayBytes() + arrays_->bytes(); bytes > command.bytes) {
    // Streaming needs more actions, and each has a counter.
    const std::int64_t window =
        (plan_.arenaSize - ceilDiv(bytes - command.bytes, scalarBytes) - 2 * std::int64_t{tasks_.factorLaunches}) / 16 *
            16 -
        16;
    // Each pass over a streamed factor is slow, so it keeps room for many right-hand sides.
    int width = solveWidth<T>;
    while (width > 1 && 2 * width * plan_.work.count > window) width = width > 8 ? 8 : 1;
    plan(window, width);
  }
  tasks_.updateRows = {executor_, std::exchange(plan_.updateRows, {})};
  tasks_.segmentStart = {executor_, std::exchange(plan_.segmentStart, {})};
  tasks_.segments = {executor_, std::exchange(plan_.segments, {})};
  tasks_.factorTasks = {executor_, std::exchange(plan_.factorTasks, {})};
  tasks_.solveTasks = {executor_, std::exchange(plan_.solveTasks, {})};
  for (const Sweep& sweep : plan_.sweeps) {
    for (const Sweep::Stage& stage : sweep.stages)
      tasks_.solveLaunches.insert(tasks_.solveLaunches.end(), stage.launches.begin(), stage.launches.end());
  }
  std::vector<std::int64_t> corners(plan_.corners.count);
  std::iota(corners.begin(), corners.end(), plan_.corners.first);
  tasks_.corners = {executor_, corners};
  tasks_.finishedBlockRows = plan_.finishedBlockRows;
  tasks_.factorSize = plan_.arenaSize;
  tasks_.workStart = plan_.work.first;
  tasks_.workEnd = plan_.work.first + plan_.work.count;
}

template <class T>
std::int64_t Share<T>::peakBytes(std::int64_t held) const {
  std::int64_t most = held + footprints_.front().device;
  for (const Footprint& footprint : footprints_) most = std::max(most, footprint.device);
  return most;
}

template <class T>
std::int64_t Share<T>::streamedBytes() const {
  std::int64_t most = 0;
  for (const Footprint& footprint : footprints_) most = std::max(most, footprint.host);
  return most;
}

template <class T>
Pivots<T> Share<T>::pivots() {
  return {arrays_->pivots(),       whole_->order.data(),
          arrays_->inverseSizes(), plan_.cornersStreamed ? streamed(0) : arrays_->arena(0),
          tasks_.corners.data(),   static_cast<int>(tasks_.corners.size())};
}

template <class T>
void Share<T>::obey(const Command& command) {
  if (command.kind == Command::Kind::factor) return factor({}, static_cast<RealOf<T>>(command.leastPivot));
  solve({nullptr, tasks_.rows, command.columns}, {}, command.forwardSide);
}

template <class T>
void Share<T>::finish() {
  courier_.settleAll();
  crew_.together([&] { courier_.report(); });
}

template <class T>
void Share<T>::allocate() {
  arrays_->allocate();
  if (const std::int64_t bytes = plan_.hostSize * arrays_->sides() * std::int64_t{sizeof(T)}; bytes > 0 && !host_) {
    requireFreeMemory(Executor::host(), bytes, "Beyond the device's memory, the factor");
    host_ = executor_.allocateForTransfers(bytes);
  }
  if (!several()) return;
  values_.reserve(executor_, arrays_->sides() * tasks_.entries.size());
  asked_.reserve(executor_, pieceSize());
  outgoing_.reserve(executor_, pieceSize());
}

// Each rank asks for its values, piece by piece, so that rank 0 need not keep the lists of all.
template <class T>
EntryValues<T> Share<T>::dealValues(const EntryValues<T>& entries) {
  const std::size_t own = tasks_.entries.size();
  // The others come first, and can then start.
  for (int rank = crew_.size() - 1; rank >= 0; --rank) {
    for (int side = 0; side < arrays_->sides() && (crew_.leads() || rank == crew_.rank()); ++side) {
      for (int first = 0, count = 0; first < entryCounts_[rank]; first += count) {
        count = std::min(tuning::valuesPerMessage, entryCounts_[rank] - first);
        const bool asks = rank == crew_.rank();
        courier_.move(rank, asks ? sources_.data() + first : nullptr, 0, asked_.data(), count * sizeof(int));
        if (crew_.leads()) {
          courier_.settleAll();
          courier_.attempt([&] {
            gatherValues(executor_, asked_.data(), count, entries.values[0],
                         side == 1 ? pattern_->mirror.data() : nullptr, entries.borderEnds[side], outgoing_.data());
          });
        }
        courier_.move(0, outgoing_.data(), rank, asks ? values_.data() + side * own + first : nullptr,
                      count * sizeof(T));
      }
    }
  }
  courier_.settleAll();
  return {{values_.data(), values_.data() + (arrays_->sides() - 1) * own}};
}

template <class T>
void Share<T>::run(const Action& action, const BothSides<T>& arguments) {
  using Kind = Action::Kind;
  const std::size_t bytes = action.count * sizeof(T);
  for (int side = 0; side < arrays_->sides(); ++side) {
    T* arena = arrays_->arena(side);
    for (const Extent& read : action.reads) courier_.settle(arena + read.first, read.count * sizeof(T), false);
    for (const Extent& written : action.writes) courier_.settle(arena + written.first, written.count * sizeof(T), true);
    if (action.kind == Kind::send) courier_.send(action.peer, arena + action.from, bytes, forPeers_);
    if (action.kind == Kind::receive) courier_.receive(action.peer, arena + action.to, bytes, forPeers_);
    if (action.kind == Kind::copy)
      courier_.move(crew_.rank(), arena + action.from, crew_.rank(), arena + action.to, bytes);
    if (action.kind == Kind::store) courier_.store(streamed(side) + action.to, arena + action.from, bytes);
    if (action.kind == Kind::load) courier_.load(arena + action.to, streamed(side) + action.from, bytes);
  }
  if (action.masks.count > 0 && form_ != Form::definite && form_ != Form::general) {
    PivotMasks* masks = arrays_->masks() + action.masks.first;
    const std::size_t maskBytes = action.masks.count * sizeof(PivotMasks);
    action.kind == Kind::send      ? courier_.send(action.peer, masks, maskBytes)
    : action.kind == Kind::receive ? courier_.receive(action.peer, masks, maskBytes)
                                   : courier_.settle(masks, maskBytes, false);
  }
  // Most MPIs move a long message only while both ranks call them.
  if (action.kind == Kind::launch)
    courier_.attempt([&] { arrays_->launch(arguments, action.tasks, [&] { courier_.poll(); }); });
  courier_.poll();
}

template <class T>
void Share<T>::collectPivots() {
  for (const Columns& columns : columns_) {
    const auto collect = [&](auto* values) {
      courier_.move(columns.rank, values + columns.first, 0, values + columns.first, columns.count * sizeof(*values));
    };
    collect(arrays_->pivots());
    if (form_ == Form::definite) {
      collect(arrays_->inverseSizes());
      continue;
    }
    PivotRecord* records = arrays_->records().data();
    if (columns.rank == crew_.rank() && columns.pivotsBefore > 0)
      courier_.attempt([&] { shiftPartners(executor_, records + columns.first, columns.count, columns.pivotsBefore); });
    collect(records);
    collect(arrays_->determinants());
  }
}

template <class T>
void Share<T>::factor(const EntryValues<T>& entries, RealOf<T> leastPivot) {
  Command command{Command::Kind::factor};
  command.leastPivot = leastPivot;
  if (crew_.leads()) crew_.tell(&command);
  crew_.together([&] { allocate(); });
  const EntryValues<T> own = several() ? dealValues(entries) : entries;
  BothSides<T> arguments{};
  courier_.attempt([&] { arguments = arrays_->startFactor(own, leastPivot); });
  for (const Action& action : plan_.actions) run(action, arguments);
  collectPivots();
  finish();
}

template <class T>
void Share<T>::run(const Sweep& sweep, const SolveArguments<T>& arguments, T* vectors, int forwardSide) {
  const auto start = [&](Extent rows) { return vectors + rows.first * arguments.width; };
  const auto bytes = [&](Extent rows) { return rows.count * arguments.width * sizeof(T); };
  // A GPU reads pinned memory as fast as it could copy it.
  SolveArguments<T> fromHost = arguments;
  for (const int k : {0, 1}) fromHost.factors[k] = streamed(forwardSide + k);
  for (const Sweep::Transfer& in : sweep.received) courier_.receive(in.peer, start(in.rows), bytes(in.rows));
  for (const Sweep::Stage& stage : sweep.stages) {
    for (const Extent& rows : stage.awaited) courier_.settle(start(rows), bytes(rows), false);
    for (const Launch& launch : stage.launches)
      courier_.attempt([&] { arrays_->launch(stage.streamed ? fromHost : arguments, launch); });
    for (const Sweep::Transfer& out : stage.sent) courier_.send(out.peer, start(out.rows), bytes(out.rows));
    courier_.poll();
  }
}

template <class T>
void Share<T>::solve(DenseView<const T> b, DenseView<T> x, int forwardSide) {
  Command command{Command::Kind::solve};
  std::tie(command.columns, command.forwardSide) = std::pair(b.columns, forwardSide);
  if (crew_.leads()) crew_.tell(&command);
  SolveArguments<T> arguments{};
  crew_.together([&] {
    DenseView<T> rows{nullptr, b.rows, b.columns, 1};
    if (several()) {
      rows.data = vectors_.reserve(executor_, std::size_t{1} * b.rows * b.columns);
      countUp(executor_, tasks_.order.data(), b.rows, b.columns);
      if (crew_.leads())
        interleave<T>(executor_, whole_->order.data(), {const_cast<T*>(b.data), b.rows, b.columns, b.stride}, rows.data,
                      false);
    }
    arguments =
        several() ? arrays_->startSolve(rows.readOnly(), rows, forwardSide) : arrays_->startSolve(b, x, forwardSide);
  });
  const auto moveRows = [&](bool back) {
    for (const Columns& columns : columns_) {
      if (columns.rank == 0) continue;
      T* rows = vectors_.data() + std::int64_t{columns.first} * b.columns;
      courier_.move(back ? columns.rank : 0, rows, back ? 0 : columns.rank, rows,
                    columns.count * sizeof(T) * b.columns);
    }
    courier_.settleAll();
  };
  moveRows(false);
  run(plan_.sweeps[0], arguments, arguments.contributions, forwardSide);
  run(plan_.sweeps[1], arguments, arguments.backward, forwardSide);
  moveRows(true);
  if (several() && crew_.leads())
    courier_.attempt([&] { interleave(executor_, whole_->order.data(), x, vectors_.data(), true); });
  finish();
}

#define INSTANTIATE(T) template class Share<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
