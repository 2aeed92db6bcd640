#include "direct/spread/jobs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "direct/plan/arena.hpp"
#include "direct/spread/prediction.hpp"
#include "direct/spread/tuning.hpp"

namespace Trigon::core {
namespace {

/// Makes a chain of each dealt front, and numbers the portions' fronts anew.
void chainFronts(const AssemblyTree& tree, std::vector<Portion>& portions, Jobs& jobs) {
  std::vector<int> band(tree.fronts());
  for (const Portion& portion : portions) band[portion.firstFront] = portion.band;
  std::vector<int> first(tree.fronts() + 1);
  for (int f = 0; f < tree.fronts(); ++f)
    first[f + 1] = first[f] + (band[f] > 0 ? ceilDiv(tree.pivots(f), band[f]) : 1);
  AssemblyTree& chained = jobs.tree;
  chained.rowStart = {0};
  for (int f = 0; f < tree.fronts(); ++f) {
    for (int link = first[f]; link < first[f + 1]; ++link) {
      const bool last = link + 1 == first[f + 1];
      const int column = tree.firstColumn[f] + jobs.pivotsBefore.emplace_back((link - first[f]) * band[f]);
      chained.firstColumn.push_back(column);
      chained.parent.push_back(!last ? link + 1 : tree.parent[f] < 0 ? -1 : first[tree.parent[f]]);
      for (int row = column + band[f]; !last && row < tree.firstColumn[f + 1]; ++row) chained.rows.push_back(row);
      chained.rows.insert(chained.rows.end(), tree.rows.begin() + tree.rowStart[f],
                          tree.rows.begin() + tree.rowStart[f + 1]);
      chained.rowStart.push_back(static_cast<std::int64_t>(chained.rows.size()));
    }
  }
  chained.firstColumn.push_back(tree.firstColumn.back());
  for (Portion& portion : portions) {
    portion.firstFront = first[portion.firstFront];
    portion.endFront = first[portion.endFront];
  }
}

std::int64_t sizeOf(const Front& front, int begin, int end) {
  return front.updateColumn(end) + end - front.updateColumn(begin) - begin;
}

class Sequencer {
 public:
  explicit Sequencer(Jobs& jobs)
      : jobs_(jobs),
        fronts_(jobs.layout.fronts),
        parent_(jobs.tree.parent),
        children_(jobs.tree.fronts() + 1,
                  [&](const auto& emit) {
                    for (int f = 0; f < jobs.tree.fronts(); ++f)
                      emit(parent_[f] >= 0 ? parent_[f] : jobs.tree.fronts(), f);
                  }),
        held_(fronts_.size()) {
    jobs.owner.resize(fronts_.size());
    newBlock(0, std::count(parent_.begin(), parent_.end(), -1), true);
  }

  void run(const std::vector<Portion>& portions, bool several) {
    bool topReached = false;
    for (const Portion& portion : portions) {
      // The subtrees' ranks may be in other groups, which must not wait until they come by.
      if (several && portion.top && !std::exchange(topReached, true)) {
        for (const Portion& later : portions) deliverInputs(later);
      }
      deliverInputs(portion);
      portion.band > 0 ? addChain(portion) : addWhole(portion);
    }
  }

 private:
  /// Its columns count from the start of the chain.
  struct Band {
    int begin, end, rank;
  };

  /// They keep to the front's tiles, so the last with pivots may reach into the update matrix.
  std::vector<Band> bandsOf(const Portion& portion) const {
    const int size = fronts_[portion.firstFront].size;
    const int pivotsEnd = roundUp(size - fronts_[portion.endFront - 1].updateRows(), tileSize);
    std::vector<Band> bands;
    for (int begin = 0; begin < size; begin = bands.back().end) {
      const int end = std::min({begin + portion.band, begin < pivotsEnd ? pivotsEnd : size, size});
      bands.push_back({begin, end, portion.firstRank + static_cast<int>(bands.size()) % portion.ranks});
    }
    return bands;
  }

  int newBlock(int rank, std::int64_t size, bool lasts = false) {
    jobs_.blocks.push_back({rank, roundUp(size, 16), lasts});
    return static_cast<int>(jobs_.blocks.size()) - 1;
  }

  Job& move(Spot from, Spot to, std::int64_t size) {
    return jobs_.list.emplace_back(
        Job{Job::Kind::move, jobs_.blocks[from.block].rank, 0, 0, 0, 0, -1, {}, {}, from, to, size});
  }

  /// The columns in a block of their own on that rank.
  Columns gather(int f, int begin, int end, int rank) {
    Columns gathered{f, begin, end};
    for (const Columns& part : held_[f]) {
      const int first = std::max(begin, part.begin);
      const int last = std::min(end, part.end);
      if (first >= last) continue;
      const Spot from{part.spot.block, part.spot.offset + sizeOf(fronts_[f], part.begin, first)};
      if (part.begin == begin && part.end == end && jobs_.blocks[from.block].rank == rank) return part;
      if (gathered.spot.block < 0) gathered.spot.block = newBlock(rank, sizeOf(fronts_[f], begin, end));
      move(from, {gathered.spot.block, sizeOf(fronts_[f], begin, first)}, sizeOf(fronts_[f], first, last));
    }
    return gathered;
  }

  /// How many of a child's update rows come before this column of its parent.
  int rowsBefore(int child, int column) const {
    const Front& front = fronts_[parent_[child]];
    if (column == front.size) return fronts_[child].updateRows();
    const int* rows = jobs_.tree.rows.data();
    const int row =
        column < front.pivots ? front.firstColumn + column : rows[front.firstUpdateRow + column - front.pivots];
    return lowerBound(rows + fronts_[child].firstUpdateRow, 0, fronts_[child].updateRows(), row);
  }

  /// Adds those of a finished child's columns that fall into a band of its parent. Without an end it is the whole
  /// parent.
  void addInput(int child, Band band, std::vector<Columns>& inputs) {
    if (held_[child].empty()) return;
    const int first = rowsBefore(child, band.begin);
    const int last = band.end > 0 ? rowsBefore(child, band.end) : fronts_[child].updateRows();
    if (first < last) inputs.push_back(gather(child, first, last, band.rank));
  }

  void addInputs(Job& job) {
    for (int k = children_.start[job.firstFront]; k < children_.start[job.endFront]; ++k)
      addInput(children_.items[k], {job.begin, job.end, job.rank}, job.inputs);
  }

  /// Cuts the finished children's update matrices as the portion's jobs need them, and moves them there.
  void deliverInputs(const Portion& portion) {
    const std::vector<Band> bands = portion.band > 0 ? bandsOf(portion) : std::vector<Band>{{0, 0, portion.firstRank}};
    for (int k = children_.start[portion.firstFront]; k < children_.start[portion.endFront]; ++k) {
      std::vector<Columns> pieces;
      for (const Band& band : bands) addInput(children_.items[k], band, pieces);
      held_[children_.items[k]] = std::move(pieces);
    }
  }

  void addWhole(const Portion& portion) {
    Job job{Job::Kind::eliminate, portion.firstRank, portion.firstFront, portion.endFront};
    addInputs(job);
    const auto roots = std::count(parent_.begin() + job.firstFront, parent_.begin() + job.endFront, -1);
    Spot corner{roots > 0 ? newBlock(job.rank, roots) : -1};
    std::int64_t size = 0;
    for (int f = job.firstFront; f < job.endFront; ++f) {
      jobs_.owner[f] = job.rank;
      size += factorRoom(fronts_[f]);
      if (parent_[f] >= 0 && parent_[f] < job.endFront) continue;
      const Spot spot =
          parent_[f] < 0 ? Spot{corner.block, corner.offset++} : Spot{newBlock(job.rank, updateRoom(fronts_[f]))};
      held_[f].push_back(job.outputs.emplace_back(Columns{f, 0, fronts_[f].updateRows(), spot}));
    }
    job.factor = newBlock(job.rank, size, true);
    jobs_.list.push_back(std::move(job));
    if (roots > 0) move({corner.block}, {0, std::exchange(corners_, corners_ + roots)}, roots);
  }

  void addBand(int link, Band band, int panel) {
    const Front& front = fronts_[link];
    const int begin = band.begin - jobs_.pivotsBefore[link];
    const int end = band.end - jobs_.pivotsBefore[link];
    Job job{begin == 0 ? Job::Kind::eliminate : Job::Kind::update, band.rank, link, link + 1, begin, end, panel};
    addInputs(job);
    if (Columns made{link, std::max(begin - front.pivots, 0), end - front.pivots}; made.begin < made.end) {
      const bool inPlace = begin > 0 && jobs_.pivotsBefore[link] > 0;
      made.spot = inPlace ? job.inputs.front().spot : Spot{newBlock(band.rank, sizeOf(front, made.begin, made.end))};
      held_[link].push_back(job.outputs.emplace_back(made));
    }
    jobs_.list.push_back(std::move(job));
  }

  /// Eliminates band k, and returns the block in which each rank with a later band has the panel.
  std::vector<int> addPanel(const Portion& portion, const std::vector<Band>& bands, std::size_t k) {
    const int link = portion.firstFront + static_cast<int>(k);
    const Front& front = fronts_[link];
    std::vector<int> panels(portion.firstRank + portion.ranks, -1);
    const int own = panels[jobs_.owner[link] = bands[k].rank] = newBlock(bands[k].rank, factorRoom(front), true);
    addBand(link, bands[k], own);
    for (std::size_t later = k + 1; later < bands.size() && panels[bands[later].rank] < 0; ++later) {
      const int copy = panels[bands[later].rank] = newBlock(bands[later].rank, factorRoom(front));
      const std::int64_t needed = front.blockRowOffset((bands[later].begin - bands[k].begin) / tileSize);
      Job& job = move({own, needed}, {copy, needed}, front.factorSize() - needed);
      job.firstFront = link;
      job.endFront = link + 1;
    }
    return panels;
  }

  /// The next panel is made and sent before the bulk of this one's updates, behind which it then travels.
  void addChain(const Portion& portion) {
    const std::vector<Band> bands = bandsOf(portion);
    std::vector<int> next = addPanel(portion, bands, 0);
    for (int link = portion.firstFront; link < portion.endFront; ++link) {
      const std::vector<int> panels = next;
      const std::size_t k = link - portion.firstFront;
      for (std::size_t later = k + 1; later < bands.size(); ++later) {
        addBand(link, bands[later], panels[bands[later].rank]);
        if (later == k + 1 && link + 1 < portion.endFront) next = addPanel(portion, bands, later);
      }
    }
    if (const int last = portion.endFront - 1; parent_[last] < 0) move(held_[last].front().spot, {0, corners_++}, 1);
  }

  Jobs& jobs_;
  const std::vector<Front>& fronts_;
  const std::vector<int>& parent_;
  const Buckets<int> children_;
  std::vector<std::vector<Columns>> held_;  ///< where the update matrices are that have left their jobs
  std::int64_t corners_ = 0;
};

void numberTilesByRank(Jobs& jobs, int ranks) {
  std::vector<Front>& fronts = jobs.layout.fronts;
  std::vector<int>& start = jobs.tileStart = std::vector<int>(ranks + 1);
  for (std::size_t f = 0; f < fronts.size(); ++f) {
    fronts[f].firstTile = start[jobs.owner[f] + 1];
    start[jobs.owner[f] + 1] += fronts[f].blockRows() * fronts[f].pivotBlocks();
  }
  std::partial_sum(start.begin(), start.end(), start.begin());
  for (std::size_t f = 0; f < fronts.size(); ++f) fronts[f].firstTile += start[jobs.owner[f]];
}

}  // namespace

Jobs planJobs(const AssemblyTree& tree, const Resources& resources) {
  const std::vector<Front> fronts = layOut(tree).fronts;
  const double each = resources.secondsFor(fronts) / resources.ranks;
  Jobs best;
  for (const double share : tuning::subtreeShares) {
    std::vector<Portion> portions =
        dealOut(fronts, tree.parent, resources, resources.ranks > 1 ? share * each : HUGE_VAL);
    Jobs jobs;
    chainFronts(tree, portions, jobs);
    jobs.layout = layOut(jobs.tree);
    Sequencer(jobs).run(portions, resources.ranks > 1);
    jobs.seconds = predictSeconds(jobs, resources);
    if (best.list.empty() || jobs.seconds < best.seconds) best = std::move(jobs);
    if (resources.ranks == 1) break;
  }
  numberTilesByRank(best, resources.ranks);
  return best;
}

}  // namespace Trigon::core
