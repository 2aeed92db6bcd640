#include "tools/gallery/gallery.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "Trigon/core/factorization.hpp"
#include "scratch.hpp"

namespace Trigon::gallery {
namespace {

TEST(Gallery, TheDefiniteFamiliesAreHermitianPositiveDefinite) {
  for (const char* name : {"lap2d-1", "lap2d-9", "lap3d-5", "elast-1", "elast-3", "shell-5", "lshape-1", "lshape-6",
                           "lshape-7", "tri-1", "tet-1", "net-1"}) {
    const auto a = make<io::Complex>(name);
    core::Factorization<io::Complex> cholesky("Trigon_Cholesky", {{"Device", std::string("host")}});
    EXPECT_NO_THROW(cholesky.factor(a.view())) << name;
  }
  EXPECT_GT(std::abs(make<io::Complex>("lap2d-2").values[1].imag()), 0.1);
}

TEST(Gallery, LaplacianHasItsKnownEigenvector) {
  const auto a = make("lap3d-4");
  const auto wave = [](int row) {
    return std::sin((row % 4 + 1) * M_PI / 5) * std::sin((row / 4 % 4 + 1) * M_PI / 5) *
           std::sin((row >> 4) * M_PI / 5 + M_PI / 5);
  };
  for (int row = 0; row < a.rows; ++row) {
    double sum = 0;
    for (int k = a.offsets[row]; k < a.offsets[row + 1]; ++k) sum += a.values[k] * wave(a.columns[k]);
    EXPECT_NEAR(sum, (6 - 6 * std::cos(M_PI / 5)) * wave(row), 1e-14);
  }
}

TEST(Gallery, ElasticityStoresTheEnergyOfAUniformStrain) {
  // Stretching along z, and shearing, by a strain of 1 leave the clamped face at rest.
  const auto a = make("elast-3");
  const double lambda = 0.3 / (1.3 * 0.4);
  const double mu = 1 / 2.6;
  for (const auto& [axis, density] : {std::pair(0, lambda + 2 * mu), std::pair(2, mu)}) {
    const auto u = [axis = axis](int row) { return row % 3 == axis ? 1 + row / (3 * 16) : 0; };
    double energy = 0;
    for (int row = 0; row < a.rows; ++row) {
      for (int k = a.offsets[row]; k < a.offsets[row + 1]; ++k) energy += u(row) * a.values[k] * u(a.columns[k]);
    }
    EXPECT_NEAR(energy, 27 * density, 1e-11);
  }
}

TEST(Gallery, TriangulationObeysEulersFormula) {
  // A triangulation of n points, h of them on the hull, has 3 n - 3 - h edges.
  const auto a = make("tri-2");
  const auto hull = 3 * a.rows - 3 - (a.entries() - a.rows) / 2;
  EXPECT_GE(hull, 3);
  EXPECT_LE(hull, 50);
}

TEST(Gallery, ANetworkHasATreeAndAThirdAsManyLinksAgain) {
  EXPECT_NEAR(make("net-3").entries(), 3000 + 2 * (2999 + 1000), 20);
}

TEST(Gallery, CacheGivesTheSameMatrix) {
  const test::Scratch scratch;
  const auto made = make("tet-1", scratch.path(""));
  EXPECT_EQ(scratch.files(), 1);
  const auto cached = make("tet-1", scratch.path(""));
  EXPECT_TRUE(cached.offsets == made.offsets && cached.columns == made.columns && cached.values == made.values);
}

TEST(Gallery, CadPartsHaveTheEnergyOfAUniformStretch) {
  // The unit tetrahedron, held in z = 0, with u = (0, 0, z). Nodes 5 to 10 are the middles of the edges.
  const std::string nodes =
      "GRID,1,,0.,0.,0.\nGRID,2,,1.,0.,0.\nGRID,3,,0.,1.,0.\nGRID,4,,0.,0.,1.\nGRID,5,,.5,0.,0.\nGRID,6,,.5,.5,0.\n"
      "GRID,7,,0.,.5,0.\nGRID,8,,0.,0.,.5\nGRID,9,,.5,0.,.5\nGRID,10,,0.,.5,.5\n"
      "SPC,1,1,123\nSPC,1,2,123\nSPC,1,3,123\nSPC,1,5,123\nSPC,1,6,123\nSPC,1,7,123\n";
  const test::Scratch scratch;
  for (const auto& [cell, rows] :
       {std::pair("CTETRA,1,1,1,2,3,4\n", 3), {"CTETRA,1,1,1,2,3,4,5,6\r\n,7,8,9,10\r\n", 12}}) {
    const auto a = load(scratch.write("part.nas", nodes + cell));
    ASSERT_EQ(a.rows, rows);
    const auto u = [](int row) { return row % 3 != 2 ? 0 : row == 2 ? 1 : 0.5; };
    double energy = 0;
    for (int i = 0; i < a.rows; ++i) {
      for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) energy += u(i) * a.values[k] * u(a.columns[k]);
    }
    EXPECT_NEAR(energy, 0.7 / (1.3 * 0.4) / 6, 1e-14);
  }
}

TEST(Gallery, RefusesOtherNames) {
  for (const char* name : {"lap4d-3", "lap2d", "lap2d-", "lap2d-0", "lap2d--1", "lap2d-3x", "lap3d-9999"}) {
    EXPECT_THROW(make(name), InvalidArgument) << name;
  }
}

}  // namespace
}  // namespace Trigon::gallery
