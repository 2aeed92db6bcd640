// Trigon_TwoLevel, and when Trigon_CG takes it.
#include "Trigon/core/conjugate_gradient.hpp"
#include "iterative_support.hpp"
#include "models.hpp"
#include "thread_ranks.hpp"

namespace Trigon::test {
namespace {

/// The same order on the host as on a GPU.
Options colored(const char* device) {
  return {{"Device", std::string(device)}, {"Ordering", std::string("multicolor")}};
}

/// A slender elastic plate on springs at one end, which bends easily.
template <class Scalar>
struct Cantilever {
  static constexpr int width = 12, length = 100, nodes = width * length;

  Cantilever() : model(Models(1).plate(width, length, 2)), coordinates(2 * nodes), motions(6 * nodes) {
    for (int i = 0; i < 2 * width; ++i) model.entries[{i, i}] += 10;
    for (int i = 0; i < 2 * nodes; ++i) {
      coordinates[i % 2 * nodes + i / 2] = 1e4 + model.points[i / 2][i % 2];
      motions[i % 2 * 2 * nodes + i] = 1;
      motions[4 * nodes + i] = rounded<Scalar>(i % 2 == 0 ? -model.points[i / 2][1] : model.points[i / 2][0]);
    }
  }

  Model model;
  std::vector<double> coordinates;
  std::vector<Scalar> motions;
};

/// For a solution that is smooth but for some noise.
template <class Scalar>
int iterationsOf(ConjugateGradient<Scalar>& solver, const Matrix<Scalar>& a, const NearNullSpace<Scalar>& given = {}) {
  constexpr double tolerance = defaultCgTolerance<Scalar>;
  std::vector<Scalar> x = randomVector<Scalar>(a.rows);
  for (int i = 0; i < a.rows; ++i) x[i] += rounded<Scalar>(3 * std::sin(5.0 * i / a.rows));
  const std::vector<Scalar> b = product(a, x);
  x.assign(a.rows, 0);
  solver.setMatrix(a.view(), given);
  const CgResult result = solver.solve({b.data(), a.rows}, {x.data(), a.rows}).at(0);
  EXPECT_EQ(result.status, CgStatus::converged);
  EXPECT_LE(relativeResidual(a, x.data(), b.data()), 1.1 * tolerance);
  return result.iterations;
}

template <class C>
class Coarse : public OnDevice<C> {};
TYPED_TEST_SUITE(Coarse, AllCases, CaseNames);

TYPED_TEST(Coarse, AddsAProjectionThatHoldsTheRigidMotions) {
  using Scalar = typename TypeParam::Scalar;
  Cantilever<Scalar> plate;
  const int n = plate.model.rows;
  for (int i = 0; i < n; ++i) plate.model.entries[{i, i}] += 0.01;
  const Matrix<Scalar> a(n, plate.model.entries);
  auto fine = this->make("Trigon_IC0");
  auto both = this->make("Trigon_TwoLevel");
  fine.factor(a.view());
  both.factor(a.view(), {{}, {plate.coordinates.data(), n / 2, 2}});
  EXPECT_GT(both.statistics().coarseRows, 0);
  EXPECT_LT(both.statistics().coarseRows, n / 10);
  for (int k = 0; k < 3; ++k) {
    const std::vector<Scalar> motion(plate.motions.begin() + k * n, plate.motions.begin() + (k + 1) * n);
    const std::vector<Scalar> b = product(a, motion);
    std::vector<Scalar> correction = solutionOf(both, b);
    const std::vector<Scalar> smoothed = solutionOf(fine, b);
    for (int i = 0; i < n; ++i) correction[i] -= smoothed[i];
    EXPECT_LE(relativeDistance(correction, {motion.begin(), motion.end()}), 1000 * errorBound<Scalar>);
  }
}

TYPED_TEST(Coarse, KeepsTheIterationsFromGrowingWithTheMesh) {
  using Scalar = typename TypeParam::Scalar;
  ConjugateGradient<Scalar> both("Trigon_TwoLevel", colored(this->device));
  const int onSmall = iterationsOf(both, Matrix<Scalar>(2500, laplacian(50)));
  EXPECT_LE(iterationsOf(both, Matrix<Scalar>(25600, laplacian(160))), 1.3 * onSmall);
}

template <class C>
class CoarseInDouble : public OnDevice<C> {};
TYPED_TEST_SUITE(CoarseInDouble, DoubleCases, CaseNames);

TYPED_TEST(CoarseInDouble, TakesRotationsFromCoordinatesOrVectorsAndKeepsThem) {
  const Cantilever<double> plate;
  const int n = plate.model.rows;
  Matrix<double> a(n, plate.model.entries);
  ConjugateGradient<double> fine("Trigon_IC0", colored(this->device));
  ConjugateGradient<double> both("Trigon_TwoLevel", colored(this->device));
  const int withShifts = iterationsOf(both, a);
  EXPECT_LT(withShifts, 0.8 * iterationsOf(fine, a));
  const int withRotations = iterationsOf(both, a, {{}, {plate.coordinates.data(), n / 2, 2}});
  EXPECT_LT(withRotations, 0.9 * withShifts);
  const int coarseRows = both.statistics().coarseRows;

  for (double& value : a.values) value *= 4;
  EXPECT_EQ(iterationsOf(both, a), withRotations);
  EXPECT_EQ(both.statistics().coarseRows, coarseRows);
  EXPECT_NEAR(iterationsOf(both, a, {{plate.motions.data(), n, 3}}), withRotations, 2);
  std::vector<double> byRow;
  for (const double value : plate.coordinates) byRow.insert(byRow.end(), 2, value);
  EXPECT_NEAR(iterationsOf(both, a, {{}, {byRow.data(), n, 2}}), withRotations, 2);
}

TYPED_TEST(CoarseInDouble, SurvivesUselessVectorsAndRefusesWrongOnes) {
  const Matrix<double> a(900, laplacian(30));
  ConjugateGradient<double> both("Trigon_TwoLevel", colored(this->device));
  std::vector<double> vectors(2700, 1);
  std::fill_n(vectors.begin(), 900, 0);
  EXPECT_LT(iterationsOf(both, a, {{vectors.data(), 900, 3}}), 70);
  EXPECT_THROW(both.setMatrix(a.view(), {{vectors.data(), 899, 3}}), InvalidArgument);
  EXPECT_THROW(both.setMatrix(a.view(), {{}, {vectors.data(), 400, 2}}), InvalidArgument);
  vectors[5] = NAN;
  EXPECT_THROW(both.setMatrix(a.view(), {{}, {vectors.data(), 900, 2}}), NotFinite);
  EXPECT_LT(iterationsOf(both, a), 70);
}

TYPED_TEST(CoarseInDouble, SolvesConsistentSingularSystems) {
  ConjugateGradient<double> both("Trigon_TwoLevel", colored(this->device));
  for (unsigned seed = 0; seed < 6; ++seed) {
    Models models(seed);
    const int unknowns = 1 + static_cast<int>(seed % 2);
    const Model model = Models::beside(models.plate(30, 25, unknowns, 100), models.plate(4, 3, unknowns));
    EXPECT_LT(iterationsOf(both, Matrix<double>(model.rows, model.entries)), 250) << seed;
  }
}

TYPED_TEST(CoarseInDouble, StaysSmallOnAGraphWithoutSeparators) {
  const Matrix<double> a(20000, randomGraph(20000, 40000, 1));
  auto fine = this->make("Trigon_IC0");
  auto both = this->make("Trigon_TwoLevel");
  fine.factor(a.view());
  both.factor(a.view());
  EXPECT_GT(both.statistics().coarseRows, 0);
  EXPECT_LT(both.statistics().peakBytes, 3 * fine.statistics().peakBytes);
}

TYPED_TEST(CoarseInDouble, ComesInOnlyWhereItPays) {
  ConjugateGradient<double> chooser(defaultCgPreconditioner, colored(this->device));
  ConjugateGradient<double> fine("Trigon_IC0", colored(this->device));
  constexpr int side = TypeParam::memory == Memory::host ? 200 : 400;
  const Matrix<double> slow(side * side, laplacian(side));
  const auto b = randomVector<double>(4 * slow.rows);
  std::vector<double> x(b.size());
  chooser.setMatrix(slow.view());
  EXPECT_EQ(chooser.statistics().solver, "Trigon_IC0");
  const CgResult last = chooser.solve({b.data(), slow.rows, 4}, {x.data(), slow.rows, 4}).back();
  EXPECT_EQ(chooser.statistics().solver, "Trigon_TwoLevel");
  EXPECT_LT(last.iterations, 150);
  EXPECT_LE(relativeResidual(slow, x.data(), b.data()), 1.1e-8);

  // With every other sign turned, the slow vectors are far from the coarse space.
  Entries checkered = laplacian(side);
  for (auto& [at, value] : checkered) value = std::abs(value);
  for (const Matrix<double>& a : {Matrix<double>(8000, grid(20, 20, 20)), Matrix<double>(side * side, checkered)}) {
    EXPECT_EQ(iterationsOf(chooser, a), iterationsOf(fine, a));
    EXPECT_EQ(chooser.statistics().solver, "Trigon_IC0");
    EXPECT_EQ(chooser.statistics().coarseRows, 0);
  }
}

TYPED_TEST(CoarseInDouble, SpansRanksOfWhichOneIsEmpty) {
  constexpr int n = 6400;
  Entries entries = laplacian(80);
  for (int row = 0; row < 80; ++row) makeBoundaryRow(entries, row, 1);
  const Matrix<double> a(n, entries);
  const auto b = randomVector<double>(n);
  const auto iterationsOn = [&](const std::vector<int>& starts, const char* preconditioner) {
    std::vector<double> x(n);
    int iterations = 0;
    const bool onDevice = TypeParam::memory == Memory::device && starts.size() > 4;
    ThreadRanks(starts).run(entries, onDevice, [&](const ThreadRanks::Part& own) {
      ConjugateGradient<double> solver(preconditioner, {{"Device", std::string(this->device)}});
      solver.setMatrix(own.block.view(), own.coupling.view(), own.halo);
      const DenseView<double> solution{x.data() + own.first, own.rows};
      EXPECT_THROW(solver.solve({&b[own.first], own.rank == 0 ? 1 : own.rows}, solution), InvalidArgument);
      const CgResult result = solver.solve({&b[own.first], own.rows}, solution).at(0);
      EXPECT_EQ(result.status, CgStatus::converged);
      if (own.rank == 0) iterations = result.iterations;
    });
    EXPECT_LE(relativeResidual(a, x.data(), b.data()), 1.01e-8) << preconditioner;
    return iterations;
  };
  const std::vector<int> eight{0, 900, 1800, 1800, 2700, 3600, 4500, 5400, n};
  EXPECT_LE(iterationsOn(eight, "Trigon_TwoLevel"), 1.3 * iterationsOn({0, n}, "Trigon_TwoLevel"));
  const std::vector<int> three{0, 2500, 2500, n};
  EXPECT_LT(iterationsOn(three, "Trigon_TwoLevel"), iterationsOn(three, "Trigon_IC0"));
  EXPECT_LT(iterationsOn(three, "auto"), iterationsOn(three, "Jacobi"));
}

}  // namespace
}  // namespace Trigon::test
