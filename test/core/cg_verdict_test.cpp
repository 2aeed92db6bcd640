// What Trigon_CG's statuses mean on systems that fool a plain residual norm.
#include "Trigon/core/conjugate_gradient.hpp"
#include "models.hpp"

namespace Trigon::test {
namespace {

template <class C>
class CgVerdict : public OnDevice<C> {
 protected:
  template <class Test>
  static void forEachPreconditioner(const Test& test) {
    for (const char* name : {"Trigon_IC0", "Jacobi"}) {
      SCOPED_TRACE(name);
      ConjugateGradient<typename C::Scalar> solver(name, {{"Device", std::string(OnDevice<C>::device)}});
      test(solver);
      EXPECT_EQ(solver.statistics().device, C::memory);
    }
  }
};
TYPED_TEST_SUITE(CgVerdict, AllCases, CaseNames);

constexpr int side = 12;
constexpr int n = side * side;

TYPED_TEST(CgVerdict, ConvergedCoversTheRowsBesidePenaltiesAndBoundaryRows) {
  using Scalar = typename TypeParam::Scalar;
  struct Variant {
    double coefficient, diagonal;
    bool penalty;
  };
  for (const Variant variant : {Variant{1, 1e9, true},
                                {1, 1e30, true},
                                {1e-12, 1, false},
                                {2e11, 1, false},
                                {1, -1, false},
                                {1, 1e30, false}}) {
    SCOPED_TRACE(testing::Message() << variant.coefficient << " beside " << variant.diagonal);
    Entries entries = freeGrid(side, variant.coefficient);
    std::vector<Scalar> b(n);
    for (int row = 0; row < n; ++row) {
      if (row % side != 0 && row % side != side - 1) continue;
      variant.penalty ? void(entries[{row, row}] += variant.diagonal) : makeBoundaryRow(entries, row, variant.diagonal);
      b[row] = rounded<Scalar>(row % side == 0 ? 0 : 0.7 * variant.diagonal);
    }
    this->forEachPreconditioner([&](auto& solver) {
      std::vector<Scalar> x(n);
      solver.setMatrix(Matrix<Scalar>(n, entries).view());
      EXPECT_EQ(solver.solve({b.data(), n}, {x.data(), n}).at(0).status, CgStatus::converged);
      for (int row = 0; row < n; ++row)
        ASSERT_NEAR(std::real(x[row]), 0.7 * (row % side) / (side - 1), 1000 * defaultCgTolerance<Scalar>);
    });
  }
}

TYPED_TEST(CgVerdict, AResidualAtTheRoundingFloorIsConverged) {
  using Scalar = typename TypeParam::Scalar;
  constexpr double eps = std::numeric_limits<RealOf<Scalar>>::epsilon();
  const auto b = randomVector<Scalar>(n);
  Entries lumped;
  for (int i = 0; i < n; ++i) lumped[{i, i}] = 1 + 0.01 * i;
  for (const Entries& entries :
       {Models::pinned({n + 1, Models::gradedChain(n + 1, 1).entries}, 1).entries, grid(side, side), lumped}) {
    const Matrix<Scalar> a(n, entries);
    this->forEachPreconditioner([&](auto& solver) {
      std::vector<Scalar> x(n);
      solver.setMatrix(a.view());
      for (const double tolerance : {1e-8, 1e-8, 1e-8, 0.0}) {
        EXPECT_EQ(
            solver.solve({b.data(), n}, {x.data(), n}, {tolerance, 2000, CgScaling::initialResidual}).at(0).status,
            CgStatus::converged);
      }
      EXPECT_LE(backwardError(a, x.data(), b.data()), 4 * eps);
    });
  }
}

TYPED_TEST(CgVerdict, ASingularSystemConvergesOnlyIfItHasASolution) {
  using Scalar = typename TypeParam::Scalar;
  for (int seed = 0; seed < 6; ++seed) {
    const Model plate = Models(seed).plate(side + seed, side, 1);
    const Matrix<Scalar> a(plate.rows, seed == 0 ? freeGrid(side) : plate.entries);
    const auto consistent = product(a, randomVector<Scalar>(a.rows));
    auto inconsistent = consistent;
    for (Scalar& value : inconsistent) value += RealOf<Scalar>(seed % 2 == 0 ? 1 : 0.01);
    this->forEachPreconditioner([&](auto& solver) {
      std::vector<Scalar> x(a.rows);
      solver.setMatrix(a.view());
      EXPECT_EQ(solver.solve({consistent.data(), a.rows}, {x.data(), a.rows}).at(0).status, CgStatus::converged)
          << seed;
      EXPECT_EQ(solver.solve({inconsistent.data(), a.rows}, {x.data(), a.rows}).at(0).status, CgStatus::singular)
          << seed;
    });
  }
}

TYPED_TEST(CgVerdict, IsAboutTheMatrixAsGiven) {
  using Scalar = typename TypeParam::Scalar;
  const double eps = std::numeric_limits<RealOf<Scalar>>::epsilon();
  Entries entries = grid(side, side);
  Models models(1);
  for (auto& [at, value] : entries) value *= 1 + std::sqrt(eps) * models.uniform(-0.5, 0.5);
  const Matrix<Scalar> a(n, entries);
  const auto b = randomVector<Scalar>(n);
  this->forEachPreconditioner([&](auto& solver) {
    std::vector<Scalar> x(n);
    solver.setMatrix(a.view());
    EXPECT_EQ(solver.solve({b.data(), n}, {x.data(), n}, {20 * eps}).at(0).status, CgStatus::converged);
    EXPECT_LE(backwardError(a, x.data(), b.data()), errorBound<Scalar>);
  });
}

}  // namespace
}  // namespace Trigon::test
