#include "direct/spread/share_plan.hpp"

#include <algorithm>
#include <set>

#include "direct/plan/plan.hpp"
#include "direct/spread/residence.hpp"

namespace Trigon::core {
namespace {

using Kind = Job::Kind;

class Planner {
 public:
  Planner(const Jobs& jobs, const Buckets<ChildSegment>& segments, int rank, const Machine& machine)
      : jobs_(jobs),
        segments_(segments),
        all_(jobs.layout.fronts),
        parent_(jobs.tree.parent),
        rank_(rank),
        machine_(machine),
        blocks_(jobs.blocks),
        localRows_(all_.size(), -1),
        local_(all_.size()) {}

  SharePlan run(std::int64_t window, int solveWidth) {
    for (const Job& job : jobs_.list) {
      if (job.rank == rank_ || (job.kind == Kind::move && blocks_[job.to.block].rank == rank_)) takeOn(job);
    }
    const auto rows = static_cast<std::int64_t>(plan_.updateRows.size());
    plan_.work.count = roundUp(solveWorkSize(4 * eliminations_, jobs_.tree.firstColumn.back(), rows, solveWidth), 16);
    const int work = newBlock(plan_.work.count);
    visits_.push_back({{{work, {true}}}});
    residence_ = placeBlocks(blocks_, visits_, window);
    plan_.work.first = visits_.back().uses.at(work).address;
    plan_.arenaSize = residence_.arenaSize;
    plan_.hostSize = residence_.hostSize;
    plan_.cornersStreamed = rank_ == 0 && residence_.inArena[0] < 0;
    if (rank_ == 0) plan_.corners = {homeOf(0), std::count(parent_.begin(), parent_.end(), -1)};

    // The block rows that are finished from the start come last.
    plan_.segmentStart = {0};
    for (const Kind kind : {Kind::eliminate, Kind::update}) {
      for (std::size_t v = 0; v < own_.size(); ++v) {
        if (own_[v].job->kind == kind) addTasks(own_[v], visits_[v]);
      }
    }
    for (std::size_t v = 0; v < own_.size(); ++v) addActions(v);
    addSolve();
    return std::move(plan_);
  }

 private:
  struct Own {
    const Job* job;
    std::vector<Front> fronts = {};
    std::vector<int> parent = {};  ///< among those
    std::set<int> children = {};   ///< that are not
    FactorSchedule schedule = {};
    int workspace = -1;
    std::vector<Launch> launches = {};
  };

  int newBlock(std::int64_t size) {
    blocks_.push_back({rank_, size});
    return static_cast<int>(blocks_.size()) - 1;
  }

  std::int64_t homeOf(int block) const {
    return residence_.inArena[block] >= 0 ? residence_.inArena[block] : residence_.onHost[block];
  }

  void keepRows(int f) {
    if (localRows_[f] >= 0) return;
    localRows_[f] = static_cast<int>(plan_.updateRows.size());
    const auto first = jobs_.tree.rows.begin() + all_[f].firstUpdateRow;
    plan_.updateRows.insert(plan_.updateRows.end(), first, first + all_[f].updateRows());
  }

  void takeOn(const Job& job) {
    Own& own = own_.emplace_back(Own{&job});
    Visit& visit = visits_.emplace_back(Visit{{}, job.kind == Kind::move});
    const auto use = [&](int block, bool writes) {
      if (blocks_[block].rank == rank_) visit.uses[block].writes |= writes;
    };
    if (job.kind == Kind::move) {
      use(job.from.block, false);
      return use(job.to.block, true);
    }
    for (const Columns& input : job.inputs) use(input.spot.block, false);
    for (const Columns& output : job.outputs) use(output.spot.block, true);
    use(job.factor, job.kind == Kind::eliminate);
    own.fronts.assign(all_.begin() + job.firstFront, all_.begin() + job.endFront);
    const int endRow = own.fronts.back().firstBlockRow + own.fronts.back().blockRows();
    for (int s = segments_.start[own.fronts.front().firstBlockRow]; s < segments_.start[endRow]; ++s) {
      if (segments_.items[s].child < job.firstFront) own.children.insert(segments_.items[s].child);
    }
    if (job.kind == Kind::update) return;

    ++eliminations_;
    for (const int child : own.children) keepRows(child);
    for (int f = job.firstFront; f < job.endFront; ++f) {
      keepRows(f);
      own.parent.push_back(parent_[f] >= 0 && parent_[f] < job.endFront ? parent_[f] - job.firstFront : -1);
    }
    own.schedule = scheduleFactorization(own.fronts, own.parent, machine_, false);
    if (own.schedule.workspace > 0) use(own.workspace = newBlock(own.schedule.workspace), true);
  }

  /// Gives the front block rows of its own, with its children's segments.
  void addFront(Front& front, int number) {
    const int firstBlockRow = std::exchange(front.firstBlockRow, static_cast<int>(plan_.segmentStart.size()) - 1);
    for (int row = firstBlockRow; row < firstBlockRow + front.blockRows(); ++row) {
      for (int s = segments_.start[row]; s < segments_.start[row + 1]; ++s) {
        const ChildSegment& segment = segments_.items[s];
        const int child = local_[segment.child];
        const int shift = plan_.fronts[child].firstUpdateRow - all_[segment.child].firstUpdateRow;
        plan_.segments.push_back({segment.mask, segment.first + shift, child});
      }
      plan_.segmentStart.push_back(static_cast<int>(plan_.segments.size()));
    }
    local_[number] = static_cast<int>(plan_.fronts.size());
    plan_.fronts.push_back(front);
  }

  void addTasks(Own& own, const Visit& visit) {
    const Job& job = *own.job;
    // The update matrix starts where it would if all of it were there.
    const auto bind = [&](Front& front, const Columns& columns) {
      front.update = 0;
      front.update = visit.uses.at(columns.spot.block).address + columns.spot.offset -
                     front.updateColumn(columns.begin) - columns.begin;
    };
    for (const int child : own.children) {
      local_[child] = static_cast<int>(plan_.fronts.size());
      plan_.fronts.push_back({0, 0, 0, 0, 0, all_[child].updateRows(), std::max(localRows_[child], 0)});
    }
    for (const Columns& input : job.inputs) bind(plan_.fronts[local_[input.front]], input);
    const std::int64_t shift =
        own.workspace < 0 ? 0
                          : visit.uses.at(own.workspace).address - (own.schedule.arenaSize - own.schedule.workspace);
    for (Front& front : own.fronts) {
      front.factor += visit.uses.at(job.factor).address;
      front.update += shift;
      front.diagonals += shift;
      front.firstTile -= jobs_.tileStart[rank_];
    }
    for (const Columns& output : job.outputs) bind(own.fronts[output.front - job.firstFront], output);
    const int first = static_cast<int>(plan_.fronts.size());
    for (int f = job.firstFront; f < job.endFront; ++f) {
      own.fronts[f - job.firstFront].firstUpdateRow = std::max(localRows_[f], 0);
      addFront(own.fronts[f - job.firstFront], f);
    }

    std::vector<TileTask>& tasks = plan_.factorTasks;
    auto endLaunch = [&, begin = static_cast<int>(tasks.size())]() mutable {
      const int end = static_cast<int>(tasks.size());
      if (begin < end) own.launches.push_back({std::exchange(begin, end), end});
    };
    for (const Phase& phase : own.schedule.phases) {
      for (const Launch& launch : phase.launches) {
        for (int t = launch.begin; t < launch.end; ++t) {
          const TileTask task = own.schedule.tasks[t];
          if (job.end == 0 || task.column * tileSize < job.end)
            tasks.push_back({first + task.front, task.row, task.column});
        }
        endLaunch();
      }
    }
    if (job.kind == Kind::eliminate) return;
    const int rows = own.fronts.front().blockRows();
    plan_.finishedBlockRows += rows;
    for (int row = job.begin / tileSize; row < rows; ++row) {
      for (int column = job.begin / tileSize; column <= row && column * tileSize < job.end; ++column)
        tasks.push_back({first, static_cast<std::uint16_t>(row), static_cast<std::uint16_t>(column)});
    }
    endLaunch();
  }

  bool updatesInPlace(const Job& job) const {
    return job.kind == Kind::update && jobs_.pivotsBefore[job.firstFront] > 0;
  }

  void addActions(std::size_t v) {
    const Job& job = *own_[v].job;
    const Visit& visit = visits_[v];
    std::vector<Action>& actions = plan_.actions;
    for (const Visit::Copy& load : visit.loads)
      actions.push_back({Action::Kind::load, residence_.onHost[load.block], load.address, blocks_[load.block].size});
    const bool ofPanel = job.kind != Kind::eliminate && job.firstFront < job.endFront;
    const Extent masks =
        ofPanel ? Extent{all_[job.firstFront].firstColumn, all_[job.firstFront].pivotBlocks()} : Extent{};
    if (job.kind == Kind::move) {
      const int to = blocks_[job.to.block].rank;
      const auto address = [&](Spot spot) {
        return blocks_[spot.block].rank == rank_ ? visit.uses.at(spot.block).address + spot.offset : 0;
      };
      const auto kind = to == job.rank ? Action::Kind::copy : to == rank_ ? Action::Kind::receive : Action::Kind::send;
      actions.push_back({kind, address(job.from), address(job.to), job.size, to == rank_ ? job.rank : to, masks});
    }
    for (const Launch& launch : own_[v].launches) {
      // One panel's updates take no new memory, and so can share a launch.
      const Job& before = *own_[v > 0 ? v - 1 : 0].job;
      const bool joins = updatesInPlace(job) && updatesInPlace(before) && before.firstFront == job.firstFront &&
                         actions.back().kind == Action::Kind::launch;
      Action& action =
          joins ? actions.back() : actions.emplace_back(Action{Action::Kind::launch, 0, 0, 0, 0, masks, launch});
      action.tasks.end = launch.end;
      for (const auto& [block, use] : visit.uses)
        (use.writes ? action.writes : action.reads).push_back({use.address, blocks_[block].size});
    }
    for (const Visit::Copy& store : visit.stores)
      actions.push_back(
          {Action::Kind::store, store.address, residence_.onHost[store.block], blocks_[store.block].size});
  }

  void addSolve() {
    for (std::size_t v = 0; v < own_.size(); ++v) {
      Own& own = own_[v];
      if (own.job->kind != Kind::eliminate) continue;
      for (Front& front : own.fronts)
        front.factor += homeOf(own.job->factor) - visits_[v].uses.at(own.job->factor).address;
      const SolveSchedule schedule = scheduleSolve(own.fronts, own.parent, plan_.segmentStart, machine_);
      const auto isForward = [](const SolveTask& task) { return task.backward == 0; };
      const int turn = static_cast<int>(std::count_if(schedule.tasks.begin(), schedule.tasks.end(), isForward));
      const int first = static_cast<int>(plan_.solveTasks.size());
      plan_.solveTasks.insert(plan_.solveTasks.end(), schedule.tasks.begin(), schedule.tasks.end());
      for (const bool backward : {false, true}) {
        Sweep::Stage& stage = plan_.sweeps[backward ? 1 : 0].stages.emplace_back();
        stage.streamed = residence_.inArena[own.job->factor] < 0;
        for (const Launch& launch : halfOf(schedule.launches, turn, backward))
          stage.launches.push_back({first + launch.begin, first + launch.end, launch.light});
      }
    }
    connectSweeps(jobs_, rank_, localRows_, plan_.sweeps);
  }

  const Jobs& jobs_;
  const Buckets<ChildSegment>& segments_;
  const std::vector<Front>& all_;
  const std::vector<int>& parent_;
  const int rank_;
  const Machine& machine_;
  std::vector<Block> blocks_;
  std::vector<int> localRows_;  ///< for each front, its first among this rank's update rows, if it has any
  std::vector<int> local_;      ///< for each front, the latest that stands for it
  std::vector<Own> own_;
  std::vector<Visit> visits_;  ///< one for each of those, and one for the solve
  int eliminations_ = 0;
  Residence residence_;
  SharePlan plan_;
};

}  // namespace

std::int64_t SharePlan::arrayBytes() const {
  const auto bytes = [](const auto&... arrays) { return ((arrays.size() * sizeof(arrays[0])) + ...); };
  return static_cast<std::int64_t>(bytes(updateRows, segmentStart, fronts, segments, factorTasks, solveTasks));
}

SharePlan planShare(const Jobs& jobs, const Buckets<ChildSegment>& segments, int rank, const Machine& machine,
                    std::int64_t window, int solveWidth) {
  return Planner(jobs, segments, rank, machine).run(window, solveWidth);
}

}  // namespace Trigon::core
