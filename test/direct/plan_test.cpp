// The GPU's plan, built on the host with thresholds so small that small matrices have wide bands, light launches,
// phases and reused memory. Its order and its buffers are checked against what the tasks read and write.
#include <climits>
#include <numeric>
#include <set>

#include "../core/support.hpp"
#include "direct/multifrontal.hpp"
#include "direct/plan/arena.hpp"
#include "tools/gallery/gallery.hpp"

namespace Trigon::test {
namespace {

Machine smallGpu() {
  Machine machine = Machine::gpu();
  machine.updateBand = 2;
  machine.phaseFlops = 1e6;
  machine.spareScalars = 0;
  machine.lightTasks = 1;
  return machine;
}

class Planned : public testing::TestWithParam<const char*> {
 protected:
  const Executor& host = Executor::host();
  const io::Matrix<double> a = gallery::make(GetParam());
  const InputPattern input = readPattern(host, a.pattern());
  const AssemblyTree tree =
      buildAssemblyTree(input.pattern, resolveOptions("the test", assemblyTreeOptions(), {}), true);
  const FactorPlan plan{input.pattern, tree, smallGpu(), true};
  const std::vector<Front> fronts = plan.fronts.toVector();

  /// Calls visit(task, number of its launch) in order.
  template <class Visit>
  void forEachTask(const Visit& visit) const {
    int next = 0;
    int number = 0;
    for (const Phase& phase : plan.phases) {
      for (const Launch& launch : phase.launches) {
        ASSERT_EQ(launch.begin, next);
        for (; next < launch.end; ++next) {
          const TileTask task = plan.factorTasks.data()[next];
          ASSERT_TRUE(phase.firstFront <= task.front && task.front < phase.endFront);
          visit(task, number);
        }
        ++number;
      }
    }
    EXPECT_EQ(next, static_cast<int>(plan.factorTasks.size()));
  }
};
INSTANTIATE_TEST_SUITE_P(Plan, Planned, testing::Values("lap2d-100", "elast-13", "tet-8", "shell-30"));

TEST_P(Planned, EachTileIsFinishedOnceAndAfterAllThatItReads) {
  std::vector<int> finishedInRow(plan.blockRows);
  std::vector<int> updateTilesLeft(fronts.size());  // of all children together
  std::set<std::tuple<int, int, int>> seen;
  std::size_t tiles = 0;
  for (std::size_t f = 0; f < fronts.size(); ++f) {
    tiles += fronts[f].blockRows() * (fronts[f].blockRows() + 1) / 2;
    if (tree.parent[f] >= 0) updateTilesLeft[tree.parent[f]] += fronts[f].updateTiles();
  }
  forEachTask([&](TileTask task, int /*launch*/) {
    const Front& front = fronts[task.front];
    int* finished = &finishedInRow[front.firstBlockRow];
    ASSERT_TRUE(task.column <= task.row && task.row < front.blockRows());
    ASSERT_TRUE(seen.emplace(task.front, task.row, task.column).second);
    ASSERT_EQ(updateTilesLeft[task.front], 0);
    const bool hasPivots = task.column < front.pivotBlocks();
    ASSERT_EQ(finished[task.row], std::min<int>(task.column, front.pivotBlocks()));
    ASSERT_EQ(finished[task.column], hasPivots ? task.column + (task.row != task.column) : front.pivotBlocks());
    finished[task.row] += hasPivots ? 1 : 0;
    if (front.pivotsIn(task.column) < tileSize && tree.parent[task.front] >= 0)
      --updateTilesLeft[tree.parent[task.front]];
  });
  EXPECT_EQ(seen.size(), tiles);
}

TEST_P(Planned, NoBuffersOverlapWhileBothAreAlive) {
  const int count = static_cast<int>(fronts.size());
  std::vector<int> first(count, INT_MAX);
  std::vector<int> firstUpdate(count, INT_MAX);
  std::vector<int> last(count, 0);
  forEachTask([&](TileTask task, int launch) {
    first[task.front] = std::min(first[task.front], launch);
    last[task.front] = launch;
    if ((task.column + 1) * tileSize > fronts[task.front].pivots)
      firstUpdate[task.front] = std::min(firstUpdate[task.front], launch);
  });
  std::int64_t apart = 0;
  for (int launch = 0; launch < plan.factorLaunches; ++launch) {
    std::vector<std::pair<std::int64_t, std::int64_t>> alive;
    for (int f = 0; f < count; ++f) {
      const Front& front = fronts[f];
      if (first[f] == launch) apart += factorRoom(front) + updateRoom(front);
      if (first[f] > launch) continue;
      EXPECT_LE(front.factor + front.factorSize(), plan.factorSize);
      alive.emplace_back(front.factor, front.factorSize());
      if (launch <= last[f] && diagonalsRoom(front) > 0) alive.emplace_back(front.diagonals, diagonalsRoom(front));
      const std::int64_t rows = front.updateRows();
      if (launch >= firstUpdate[f] && (tree.parent[f] < 0 || launch <= last[tree.parent[f]]))
        alive.emplace_back(front.update, rows * (rows + 1) / 2);
    }
    std::sort(alive.begin(), alive.end());
    std::int64_t end = 0;
    for (const auto& [begin, size] : alive) {
      ASSERT_GE(begin, end) << "in launch " << launch;
      end = begin + size;
    }
    ASSERT_LE(end, plan.arenaSize);
  }
  EXPECT_LT(plan.arenaSize - plan.factorSize, (apart - plan.factorSize) / 3) << "memory is reused";
}

TEST_P(Planned, PhasesShareOnlyTheUpdateMatricesThatTheyName) {
  ASSERT_GT(plan.phases.size(), 2U);
  std::set<int> waiting;
  int next = 0;
  for (const Phase& phase : plan.phases) {
    ASSERT_EQ(phase.firstFront, std::exchange(next, phase.endFront));
    std::vector<int> inputs;
    std::vector<int> outputs;
    for (int f = 0; f < phase.endFront; ++f) {
      const bool parentInside = phase.firstFront <= tree.parent[f] && tree.parent[f] < phase.endFront;
      if (f < phase.firstFront && parentInside) inputs.push_back(f);
      if (f >= phase.firstFront && !parentInside) outputs.push_back(f);
    }
    EXPECT_EQ(phase.inputs, inputs);
    EXPECT_EQ(phase.outputs, outputs);
    for (const int f : inputs) EXPECT_EQ(waiting.erase(f), 1U);
    waiting.insert(outputs.begin(), outputs.end());
  }
  EXPECT_EQ(next, tree.fronts());
  EXPECT_EQ(waiting.size(), plan.corners.size());
}

TEST_P(Planned, EachSolveTaskFollowsTheRowsThatItReads) {
  ASSERT_EQ(plan.solveLaunches.size(), 3U);
  std::vector<char> forward(a.rows);
  std::vector<char> backward(a.rows);
  std::vector<char> contributed(plan.updateRows.size());
  const SolveArguments<double> where{nullptr, plan.updateRows.data()};
  for (const Launch& launch : plan.solveLaunches) {
    for (int t = launch.begin; t < launch.end; ++t) {
      const SolveTask& task = plan.solveTasks.data()[t];
      const Front& front = task.front;
      const int begin = task.block * tileSize;
      ASSERT_TRUE(!launch.light || front.pivots * front.size <= smallGpu().lightFrontEntries);
      if (task.backward != 0) {
        const int end = begin + front.pivotsIn(task.block);
        for (int row = end; row + 1 < front.size; ++row) ASSERT_TRUE(backward[where.permutedRow(front, row)]);
        for (int row = begin; row < end; ++row)
          ASSERT_TRUE(forward[front.firstColumn + row] && !backward[front.firstColumn + row]++);
        continue;
      }
      for (int column = 0; column < front.pivotsBefore(task.block); ++column)
        ASSERT_TRUE(forward[front.firstColumn + column]);
      for (int s = task.segmentBegin; s < task.segmentEnd; ++s) {
        const ChildSegment segment = plan.segments.data()[s];
        for (int row = 0; row < tileSize; ++row) ASSERT_TRUE(!segment.has(row) || contributed[segment.source(row)]);
      }
      for (int row = begin; row < begin + front.rowsIn(task.block); ++row) {
        ++(row < front.pivots ? forward[front.firstColumn + row]
                              : contributed[front.firstUpdateRow + row - front.pivots]);
      }
    }
  }
  EXPECT_EQ(std::count(backward.begin(), backward.end(), 1), a.rows);
}

TEST_P(Planned, RunsOnTheHostAndGivesTheBorderItsResponse) {
  core::Matrix<double> given(host, input, {});
  PreparedMatrix<double> matrix(given, {});
  Statistics statistics;
  const Options options;
  Multifrontal<double> engine(plan, matrix, options, statistics);
  given.load(a.values.data(), Memory::host);
  matrix.update();
  const auto g = randomVector<double>(a.rows);
  std::copy(g.begin(), g.end(), engine.border(0));
  engine.factor();
  const Pivots<double> pivots = engine.pivots();
  double response = 0;
  for (int k = 0; k < pivots.cornerCount; ++k) response -= pivots.base[pivots.corners[k]];

  std::vector<double> x(a.rows);
  engine.solve({g.data(), a.rows}, {x.data(), a.rows});
  Matrix<double> plain(0, {});
  std::tie(plain.rows, plain.offsets, plain.columns, plain.values) = std::tie(a.rows, a.offsets, a.columns, a.values);
  EXPECT_LE(backwardError(plain, x.data(), g.data()), errorBound<double>);
  EXPECT_NEAR(std::inner_product(g.begin(), g.end(), x.begin(), 0.0) / response, 1, 1e-8);
}

}  // namespace
}  // namespace Trigon::test
