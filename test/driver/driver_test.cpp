// Runs trigon-solve as a user does. Its arguments are the program, and the command that takes a number of ranks.
#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cstdlib>
#include <nlohmann/json.hpp>
#include <sstream>

#include "../io/scratch.hpp"
#include "tools/io/matrix_market.hpp"

namespace Trigon::test {
namespace {

using Json = nlohmann::json;

std::string program;
std::string launcher;

const std::string smallMatrix = "%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n1 1 4\n2 1 -1\n2 2 3\n";

class Driver : public testing::Test {
 protected:
  int run(const std::string& arguments, int ranks = 1) {
    const std::string start = ranks == 1 ? "" : launcher + " " + std::to_string(ranks);
    const int status = std::system(
        ("cd " + scratch.path("") + " && " + start + " '" + program + "' " + arguments + " >out 2>err").c_str());
    return WEXITSTATUS(status);
  }

  Json solve(const std::string& arguments, int ranks = 1) {
    EXPECT_EQ(run(arguments + " --json", ranks), 0) << arguments << ": " << scratch.read("err");
    return Json::parse(scratch.read("out"));
  }

  void expectRefusal(const std::string& arguments, const std::string& reason, int ranks = 1) {
    EXPECT_EQ(run(arguments, ranks), 2) << arguments;
    const std::string message = scratch.read("err");
    EXPECT_NE(message.find(reason), std::string::npos) << message;
    EXPECT_EQ(message.find(reason), message.rfind(reason)) << "said more than once: " << message;
  }

  /// Writes a.mtx and b.mtx: a chain of springs of this stiffness, whose ends are held at 0 and 1 by `diagonal`, as a
  /// penalty or as a boundary row. The solution is linear. With a diagonal of 0 the chain is free, and pulled at one
  /// end.
  void writeChain(double spring, double diagonal, bool penalty, double load = 1) {
    std::ostringstream a;
    std::ostringstream b;
    a << "%%MatrixMarket matrix coordinate real general\n41 41 " << (penalty ? 162 : 158) << '\n';
    a << "1 1 " << diagonal << "\n41 41 " << diagonal << '\n';
    b << "%%MatrixMarket matrix array real general\n41 1\n";
    for (int i = 1; i <= 41; ++i) {
      b << (i < 41 ? 0 : load * (diagonal == 0 ? 1 : diagonal)) << '\n';
      for (const int j : {i - 1, i + 1}) {
        if (j < 1 || j > 41 || (!penalty && (i == 1 || i == 41))) continue;
        const double value = spring * (diagonal == 0 ? 1 + 0.013 * (i + j) : 1);
        a << i << ' ' << i << ' ' << value << '\n' << i << ' ' << j << ' ' << -value << '\n';
      }
    }
    scratch.write("a.mtx", a.str());
    scratch.write("b.mtx", b.str());
  }

  Scratch scratch;
};

TEST_F(Driver, ReportsADirectSolve) {
  for (const int ranks : {1, 3}) {
    const Json report = solve("--gallery=lap2d-2 --set=Ordering=natural --solver=trigon_cholesky", ranks);
    EXPECT_EQ(report["rows"], 4);
    EXPECT_EQ(report["entries"], 12);
    EXPECT_EQ(report["ranks"], ranks);
    EXPECT_EQ(report["solver"], "Trigon_Cholesky");
    EXPECT_TRUE(report["preconditioner"].is_null());
    EXPECT_EQ(report["factor_entries"], 3 + 3 + 2 + 1);
    EXPECT_EQ(report["factor_flops"], 9 + 9 + 4 + 1);
    EXPECT_LE(report["backward_error"].get<double>(), 1e-15);
    EXPECT_GT(report["seconds"]["factor"].get<double>(), 0);
  }
}

TEST_F(Driver, SpreadsAFactorAndReportsTheLargestPeak) {
  const Json one = solve("--gallery=lap3d-24");
  const Json four = solve("--gallery=lap3d-24 --set=Gather=never", 4);
  EXPECT_LT(four["peak_bytes"].get<double>(), 0.5 * one["peak_bytes"].get<double>());
  EXPECT_NEAR(four["log_determinant"].get<double>(), one["log_determinant"].get<double>(), 1e-8);
  EXPECT_LE(four["backward_error"].get<double>(), 1e-14);
}

TEST_F(Driver, WritesTheInversesDiagonalAndASchurComplement) {
  const auto valuesOf = [&](const char* file, int rows) {
    return io::convert<double>(io::readVectors(scratch.path(file), rows)).values;
  };
  scratch.write("a.mtx", smallMatrix);
  scratch.write("rows.mtx", "%%MatrixMarket matrix array integer general\n1 1\n2\n");
  const Json report = solve("a.mtx --inverse-diagonal=d.mtx --schur-rows=rows.mtx --schur=s.mtx", 2);
  EXPECT_NEAR(report["log_determinant"].get<double>(), std::log(11), 1e-15);
  EXPECT_EQ(report["determinant_phase"], 1);
  EXPECT_NEAR(valuesOf("d.mtx", 2)[1], 4.0 / 11, 1e-15);
  EXPECT_NEAR(valuesOf("s.mtx", 1)[0], 2.75, 1e-15);

  writeChain(1, 0, true);
  scratch.write("rows.mtx", "%%MatrixMarket matrix array real general\n2 1\n41\n1\n");
  EXPECT_TRUE(solve("a.mtx --schur-rows=rows.mtx --schur=s.mtx", 3)["backward_error"].is_null());
  const std::vector<double> floating = valuesOf("s.mtx", 2);
  EXPECT_TRUE(floating[0] > 0.01 && std::abs(floating[0] + floating[1]) < 1e-14);

  expectRefusal("a.mtx --schur=s.mtx", "--schur-rows");
  expectRefusal("a.mtx --schur-rows=rows.mtx --schur=rows.mtx", "would replace the input");
  expectRefusal("a.mtx --output=new.mtx --inverse-diagonal=./new.mtx", "would replace the output");
  expectRefusal("--gallery=lap2d-3 --schur-rows=rows.mtx --schur=s.mtx", "not a row from 1 to 9");
  expectRefusal("--gallery=lap2d-3 --inverse-diagonal=d.mtx --solver=Trigon_CG", "direct solvers");
}

TEST_F(Driver, SolvesFromFileToFile) {
  const std::string name = "a \"quoted\" \xff name.mtx";
  scratch.write(name, smallMatrix);
  scratch.write("b.mtx", "%%MatrixMarket matrix array real general\n2 2\n2\n5\n4\n-1\n");
  for (const auto& [solver, ranks] : {std::pair("Trigon_Cholesky", 3), std::pair("Trigon_CG", 2), std::pair("CG", 1)}) {
    solve("'" + name + "' --rhs=b.mtx --output=x.mtx.gz --solver=" + solver, ranks);
    const auto x = io::convert<double>(io::readVectors(scratch.path("x.mtx.gz"), 2));
    ASSERT_EQ(x.columns, 2);
    for (int k = 0; k < 4; ++k) EXPECT_NEAR(x.values[k], (std::vector{1, 2, 1, 0})[k], 1e-7) << solver;
    std::filesystem::remove(scratch.path("x.mtx.gz"));
  }
}

TEST_F(Driver, AComplexRightHandSideMakesTheSystemComplex) {
  scratch.write("a.mtx", smallMatrix);
  scratch.write("b.mtx", "%%MatrixMarket matrix array complex general\n2 1\n3 4\n2 -1\n");
#ifdef TRILINOS_HAS_COMPLEX_DOUBLE
  EXPECT_EQ(solve("a.mtx --rhs=b.mtx --output=x.mtx", 2)["scalar"], "complex");
  const auto x = io::convert<io::Complex>(io::readVectors(scratch.path("x.mtx"), 2));
  EXPECT_LT(std::abs(x.values[0] - io::Complex(1, 1)) + std::abs(x.values[1] - 1.0), 1e-15);
#else
  expectRefusal("a.mtx --rhs=b.mtx", "built without std::complex<double>", 2);
#endif
}

TEST_F(Driver, EverySolverReachesTheRowsBesidePenaltiesAndBoundaryRows) {
  int ranks = 1;
  for (const auto& [spring, diagonal, penalty] :
       {std::tuple(1.0, 1e12, true), {1e-12, 1.0, false}, {2e11, 1.0, false}, {1.0, -1.0, false}}) {
    writeChain(spring, diagonal, penalty);
    ranks = 3 - ranks;
    for (const std::string solver :
         {"Trigon_Cholesky", "Trigon_CG --preconditioner=Jacobi", "CG --preconditioner=Trigon_IC0"}) {
      solve("a.mtx --rhs=b.mtx --output=x.mtx --solver=" + solver, ranks);
      EXPECT_NEAR(io::convert<double>(io::readVectors(scratch.path("x.mtx"), 41)).values[10], 0.25, 1e-6)
          << solver << ", " << diagonal;
    }
  }
}

TEST_F(Driver, NeverExitsWithZeroOnAWrongAnswer) {
  writeChain(1, 0, true);
  expectRefusal("a.mtx --rhs=b.mtx", "singular to working precision");
  expectRefusal("a.mtx --rhs=b.mtx --set='Null pivots=fix'", "no solution", 2);
  EXPECT_EQ(run("a.mtx --rhs=b.mtx --solver=Trigon_CG"), 3);
  EXPECT_NE(scratch.read("err").find("may be singular"), std::string::npos);
#ifdef TRILINOS_HAS_STOCK
  EXPECT_NE(run("a.mtx --rhs=b.mtx --solver=KLU2"), 0);
#endif
  writeChain(1, 1, true, 1e-170);
  EXPECT_EQ(run("a.mtx --rhs=b.mtx --solver=CG --preconditioner=Trigon_IC0"), 3);
  EXPECT_EQ(WEXITSTATUS(std::system(("'" + program + "' --gallery=lap2d-3 >/dev/full 2>/dev/null").c_str())), 2);
}

TEST_F(Driver, ReportsTheConditionAndTheRank) {
  // The least eigenvalue of this Laplacian with a unit diagonal is 1 - cos(pi / 31).
  const Json report = solve("--gallery=lap2d-30", 2);
  EXPECT_NEAR(std::log2(report["condition_estimate"].get<double>() * (1 - std::cos(M_PI / 31))), -0.5, 0.5);
  EXPECT_EQ(report["rank"], 900);
  EXPECT_TRUE(solve("--gallery=lap2d-30 --solver=Trigon_CG")["condition_estimate"].is_null());
}

TEST_F(Driver, TakesAnySquareMatrixAndSaysHow) {
  scratch.write("b.mtx", "%%MatrixMarket matrix array real general\n2 1\n2\n6\n");
  const auto expect = [&](const std::string& body, const char* method, const Json& inertia, io::Complex first) {
    scratch.write("a.mtx", "%%MatrixMarket matrix coordinate " + body);
    const Json report = solve("a.mtx --rhs=b.mtx --output=x.mtx", 2);
    EXPECT_EQ(report["method"], method);
    EXPECT_EQ(report["inertia"], inertia);
    EXPECT_LT(std::abs(io::convert<io::Complex>(io::readVectors(scratch.path("x.mtx"), 2)).values[0] - first), 1e-15);
  };
  const auto counts = [](int positive) {
    return Json{{"positive", positive}, {"negative", 2 - positive}, {"zero", 0}, {"certain", true}};
  };
  expect("real symmetric\n2 2 3\n1 1 2\n2 1 1\n2 2 2\n", "Cholesky", counts(2), -2.0 / 3);
  expect("real symmetric\n2 2 1\n2 1 2\n", "LDL", counts(1), 3);
  expect("real skew-symmetric\n2 2 1\n2 1 -2\n", "LU", nullptr, -3);
#ifdef TRILINOS_HAS_COMPLEX_DOUBLE
  expect("complex symmetric\n2 2 1\n2 1 0 2\n", "LDL", nullptr, {0, -3});
#endif
}

TEST_F(Driver, AssemblesADeck) {
  scratch.write("part.nas",
                "GRID,1,,0,0,0\nGRID,2,,1,0,0\nGRID,3,,0,1,0\nGRID,4,,0,0,1\nCTETRA,1,1,1,2,3,4\n"
                "SPC,1,1,123\nSPC,1,2,123\nSPC,1,3,123\n");
  // The free corner's stiffness is a sixth of mu, mu, and lambda + 2 mu.
  const double mu = 1 / 2.6;
  const double determinant = mu * mu * (0.3 / 0.52 + 2 * mu) / 216;
  EXPECT_NEAR(solve("--gallery=part.nas")["log_determinant"], std::log(determinant), 1e-13);
  expectRefusal("--gallery=part.nas --output=part.nas", "would replace the input");
}

TEST_F(Driver, GivesCoordinatesToTheCoarseLevel) {
  constexpr int nodes = 12 * 13 * 3;
  std::string zeros = "%%MatrixMarket matrix array real general\n" + std::to_string(nodes) + " 3\n";
  for (int k = 0; k < 3 * nodes; ++k) zeros += "0\n";
  scratch.write("zeros.mtx", zeros);
  for (const auto& [solver, ranks] : {std::pair("Trigon_CG", 1), {"CG", 3}}) {
    const std::string problem = std::string("--gallery=shell-12 --preconditioner=Trigon_TwoLevel --solver=") + solver;
    const Json withOwn = solve(problem, ranks);
    EXPECT_EQ(withOwn["preconditioner"], "Trigon_TwoLevel");
    EXPECT_GT(withOwn["coarse_rows"], 0);
    EXPECT_LT(withOwn["iterations"], solve(problem + " --coordinates=zeros.mtx", ranks)["iterations"]);
  }
  expectRefusal("--gallery=lap2d-5 --solver=Trigon_CG --coordinates=zeros.mtx", "the coordinates are 468 by 3", 2);
}

TEST_F(Driver, BothCgsAgreeAndIc0Helps) {
  const std::string problem = "--gallery=elast-4 ";
  const int plain = solve(problem + "--solver=CG")["iterations"];
  for (const int ranks : {1, 3}) {
    const std::string ic0 = problem + "--preconditioner=Trigon_IC0 --set=Ordering=natural --solver=";
    const int belos = solve(ic0 + "CG", ranks)["iterations"];
    EXPECT_NEAR(solve(ic0 + "Trigon_CG --set=Gather=never", ranks)["iterations"].get<int>(), belos, 1);
    EXPECT_LT(belos, plain);
  }
}

TEST_F(Driver, ParametersComeFromFilesAndTheCommandLine) {
  const std::string cg = "--gallery=lap2d-20 --solver=CG --preconditioner=Trigon_IC0 ";
  const Json expected = solve(cg + "--set='Convergence Tolerance=1e-2' --set=Ordering=multicolor --set=Device=host");
  EXPECT_GT(expected["backward_error"].get<double>(), 1e-6);
  scratch.write("p.yaml",
                "# Maß\nConvergence Tolerance: 1.0e-2 # ε\nTrigon_IC0:\n  Ordering: multicolor\n  Device: host\n");
  scratch.write("p.xml", R"(<ParameterList name="all">
    <ParameterList name="Belos"><Parameter name="Convergence Tolerance" type="double" value="1e-2"/></ParameterList>
    <ParameterList name="Trigon_Cholesky"><Parameter name="Ordering" type="string" value="natural"/></ParameterList>
    <Parameter name="Ordering" type="string" value="multicolor"/></ParameterList>)");
  EXPECT_EQ(solve(cg + "--parameters=p.yaml")["backward_error"], expected["backward_error"]);
  EXPECT_EQ(solve(cg + "--parameters=p.xml --set=Device=host")["backward_error"], expected["backward_error"]);
}

TEST_F(Driver, SublistsCountOnlyForTheMethodsInUse) {
  const std::string problem = "--gallery=lap2d-20 --parameters=p.yaml ";
  scratch.write("p.yaml",
                "\xEF\xBB\xBFTrigon_CG:\n  Preconditioner: Jacobi\n"
                "CG:\n  Inner:\n    Maximum Iterations: 1\n"
                "Trigon_IC0:\n  Shift: 0.5\n  One triangle: true\n");
  EXPECT_EQ(solve(problem + "--solver=Trigon_CG")["preconditioner"], "Jacobi");
  for (const char* choice : {"--preconditioner=Trigon_IC0", "--set=Preconditioner=Trigon_IC0"}) {
    EXPECT_EQ(solve(problem + "--solver=Trigon_CG " + choice)["shift"], 0.5);
  }
  EXPECT_EQ(run(problem + "--solver=CG"), 3);
  EXPECT_EQ(solve(problem)["iterations"], 0);
  scratch.write("half.mtx", "%%MatrixMarket matrix array real general\n2 2\n4\n-1\n0\n3\n");
  expectRefusal("half.mtx --parameters=p.yaml", "one triangle is empty");
}

TEST_F(Driver, TheOutputReplacesNeitherAnInputNorTheReport) {
  scratch.write("a.mtx", smallMatrix);
  expectRefusal("a.mtx --output=./a.mtx", "would replace the input a.mtx");
  EXPECT_EQ(scratch.read("a.mtx"), smallMatrix);
  EXPECT_EQ(run("a.mtx --output=/dev/stdout"), 0);
  for (const char* part : {"%%MatrixMarket", "Trigon_Direct"}) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, part, scratch.read("out"));
  }
}

TEST_F(Driver, AFailedRunKeepsTheEarlierOutput) {
  scratch.write("x.mtx", "earlier");
  for (const char* solver : {"CG", "Trigon_CG"}) {
    EXPECT_EQ(
        run(std::string("--gallery=lap2d-30 --output=x.mtx --json --set='Maximum Iterations=2' --solver=") + solver),
        3);
    EXPECT_EQ(Json::parse(scratch.read("out"))["converged"], false);
  }
  scratch.write("a.mtx", "%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n1 1 4\n2 2 -3\n");
  expectRefusal("a.mtx --output=x.mtx --solver=Trigon_Cholesky", "row 2", 3);
  EXPECT_EQ(scratch.read("x.mtx"), "earlier");
  EXPECT_EQ(scratch.files(), 4);
}

TEST_F(Driver, SaysWhatIsWrong) {
  scratch.write("half.mtx",
                "%%MatrixMarket matrix coordinate real general\n3 3 5\n1 1 4\n2 1 -1\n2 2 3\n3 2 1\n3 3 3\n1 1 0\n");
  expectRefusal("half.mtx", "half.mtx: the header declares 5 entries", 2);
  scratch.write("half.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 3\n1 1 4\n2 1 -1\n2 2 3\n");
  expectRefusal("half.mtx", "one triangle is empty");
  EXPECT_EQ(solve("half.mtx --set='One triangle=true'")["entries"], 4);
  EXPECT_EQ(solve("half.mtx --solver=Trigon_LU")["entries"], 3);
  scratch.write("p.yaml", "Device: 3\n");
  expectRefusal("--gallery=lap2d-3 --parameters=p.yaml", "p.yaml: \"Device\" of Trigon_Direct takes the type string");
  expectRefusal("--gallery=lap2d-3 --set=Odering=natural", "\"Ordering\"", 2);
  expectRefusal("--gallery=lap2d-3 --set=Ordering=best", "\"natural\"");
  expectRefusal("--gallery=lap2d-3 --solver=Trigon_QR", "Trigon_Cholesky");
  expectRefusal("--gallery=lap2d-3 --preconditioner=Trigon_IC0", "takes no preconditioner");
  expectRefusal("--gallery=lap2d-3 --output=absent/x.mtx", "cannot write");
  scratch.write("p.yaml", "---\n\n\nDevice: host\n\nOrdering: é\n");
  expectRefusal("--gallery=lap2d-3 --parameters=p.yaml", "at line 6\n");
  expectRefusal("", "MATRIX or --gallery is required");
  expectRefusal("half.mtx --bogus --json", "--bogus");
  EXPECT_TRUE(Json::parse(scratch.read("out")).contains("error"));
  EXPECT_EQ(run("--help"), 0);
}

#ifdef TRILINOS_HAS_STOCK
TEST_F(Driver, RunsStockMethodsAndOursInsideThem) {
  const std::string problem = "--gallery=lap2d-12 ";
  EXPECT_LE(solve(problem + "--solver=KLU2")["backward_error"].get<double>(), 1e-14);
  const std::string cg = problem + "--solver=CG --preconditioner=";
  EXPECT_LT(solve(cg + "RILUK --set='fact: iluk level-of-fill=3'")["iterations"], solve(cg + "RILUK")["iterations"]);
  const std::string schwarz = cg + "SCHWARZ --set='subdomain solver name=Trigon_Cholesky' --set=Device=host";
  EXPECT_EQ(solve(schwarz)["iterations"], 1);
  EXPECT_EQ(solve(cg + "SCHWARZ --set='subdomain solver name=AMESOS2'")["iterations"], 1);
  expectRefusal(problem + "--solver=KLU2 --set=Trans=TRANS", "is not a parameter");
  EXPECT_LT(solve(schwarz + " --set='schwarz: overlap level=2'", 3)["iterations"], solve(schwarz, 3)["iterations"]);
}

TEST_F(Driver, AnErrorInOneSubdomainEndsTheRun) {
  scratch.write("a.mtx", "%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n1 1 4\n2 1 1\n2 2 -3\n");
  expectRefusal("a.mtx --solver=CG --preconditioner=SCHWARZ --set='subdomain solver name=Trigon_Cholesky'",
                "not positive definite", 2);
}
#endif

}  // namespace
}  // namespace Trigon::test

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (argc != 3) return EXIT_FAILURE;
#ifdef TRILINOS_HAS_CUDA
  if (Trigon::core::gpuCount() == 0) return std::getenv("TRIGON_REQUIRE_GPU") != nullptr ? EXIT_FAILURE : 77;
#endif
  Trigon::test::program = argv[1];
  Trigon::test::launcher = argv[2];
  return RUN_ALL_TESTS();
}
