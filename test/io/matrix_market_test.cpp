#include "tools/io/matrix_market.hpp"

#include <gtest/gtest.h>

#include <cstdlib>

#include "scratch.hpp"

namespace Trigon::io {
namespace {

const std::string symmetric = "%%MatrixMarket matrix coordinate real symmetric\n";
const std::string lower = "2 2 3\n1 1 4\n2 1 -1\n2 2 3\n";

std::string banner(const std::string& words) { return "%%MatrixMarket " + words + "\n"; }
std::string withFirstValue(const std::string& value) { return symmetric + "2 2 3\n1 1 " + value + "\n2 1 -1\n2 2 3\n"; }

class MatrixMarket : public testing::Test {
 protected:
  MatrixFile read(const std::string& text) { return readMatrix(scratch.write("a.mtx", text)); }
  template <class Scalar = double>
  std::vector<Scalar> valuesOf(const std::string& text) {
    return convert<Scalar>(read(text).matrix).values;
  }
  template <class Scalar = double>
  std::vector<Scalar> vectorsOf(const std::string& text) {
    return convert<Scalar>(readVectors(scratch.write("b.mtx", text), 2)).values;
  }
  template <class Action>
  static void expectRefusal(const std::string& reason, Action action) {
    try {
      action();
      ADD_FAILURE() << "accepted in place of: " << reason;
    } catch (const InvalidArgument& error) {
      EXPECT_PRED_FORMAT2(testing::IsSubstring, reason, error.what());
    }
  }

  test::Scratch scratch;
};

TEST_F(MatrixMarket, ReadsTheFormsThatPeopleSave) {
  for (const std::string& text : {
           banner("MATRIX Coordinate Real SYMMETRIC") + lower,
           "%%matrixmarket matrix coordinate real symmetric\n" + lower,
           symmetric.substr(1) + lower,
           "  " + symmetric + " % comment\n" + lower,
           std::string("%%MatrixMarket matrix coordinate real symmetric\r\n2 2 3\r\n1 1 4\r\n2 1 -1\r\n2 2 3\r\n"),
           "\xEF\xBB\xBF" + symmetric + lower,
           symmetric + "\n%\n\n 2\t2   3 \n\n1\t1\t4\n% among\n  2  1  -1 % beside\n2 2 3\n\n% after\n",
           symmetric + "%" + std::string(3 << 20, 'x') + "\n" + lower,
           symmetric + "2 2 3\n2 2 3\n1 1 4\n2 1 -1",
           banner("matrix coordinate integer hermitian") + lower,
           banner("matrix coordinate double symmetric") + lower,
           symmetric + "2 2 3\n1 1 4\n1 2 -1\n2 2 3\n",
           banner("matrix coordinate real general") + "2 2 4\n1 1 4\n1 2 -1\n2 1 -1\n2 2 3\n",
           symmetric + "2 2 5\n1 1 1\n2 1 -0.5\n1 1 3\n2 2 3\n2 1 -0.5\n",
           banner("matrix array real symmetric") + "2 2\n4\n-1\n3\n",
           banner("matrix array real general") + "2 2\n4\n-1\n-1\n3\n",
       }) {
    SCOPED_TRACE(text.substr(0, 200));
    const MatrixFile file = read(text);
    const auto& a = std::get<Matrix<double>>(file.matrix);
    EXPECT_EQ(a.offsets, (std::vector{0, 2, 4}));
    EXPECT_EQ(a.columns, (std::vector{0, 1, 0, 1}));
    EXPECT_EQ(a.values, (std::vector<double>{4, -1, -1, 3}));
    EXPECT_TRUE(file.warnings.empty());
  }
}

TEST_F(MatrixMarket, ReadsEverySpellingOfANumber) {
  for (const char* four :
       {"4.", ".4e1", "4.0E+00", "+4.0", "0.4D+01", "0.4d1", "0.4+001", "40.0-001", "4.00000000000000000001"}) {
    EXPECT_EQ(valuesOf(withFirstValue(four))[0], 4) << four;
  }
  EXPECT_EQ(valuesOf(withFirstValue("1e-400")), (std::vector<double>{0, -1, -1, 3}));
}

TEST_F(MatrixMarket, ConjugatesOnlyWhatIsHermitian) {
  const std::string entries = "2 2 3\n1 1 4 0\n1 2 1 -2\n2 2 3 0\n";
  EXPECT_EQ(valuesOf<Complex>(banner("matrix coordinate complex Hermitian") + entries)[2], Complex(1, 2));
  EXPECT_EQ(valuesOf<Complex>(banner("matrix coordinate complex symmetric") + entries)[2], Complex(1, -2));
  expectRefusal("complex", [&] { valuesOf(banner("matrix coordinate complex hermitian") + entries); });
}

TEST_F(MatrixMarket, NeverDoublesATriangle) {
  const MatrixFile file = read(symmetric + "2 2 4\n1 1 4\n1 2 -1\n2 1 -1\n2 2 3\n");
  EXPECT_EQ(convert<double>(file.matrix).values, (std::vector<double>{4, -1, -1, 3}));
  EXPECT_EQ(file.warnings.size(), 1);
  EXPECT_TRUE(read(symmetric + "3 3 3\n1 2 1\n3 2 1\n1 1 1\n").warnings.empty());
  EXPECT_EQ(read(symmetric + "2 2 4\n1 1 4\n1 2 -1.0000000000001\n2 1 -1\n2 2 3\n").warnings.size(), 1);
}

TEST_F(MatrixMarket, TakesOneTriangleOfAGeneralFileOnlyIfItIsImplied) {
  for (const std::string& text :
       {banner("matrix coordinate real general") + lower, banner("matrix array real general") + "2 2\n4\n-1\n0\n3\n"}) {
    expectRefusal("one triangle is empty", [&] { read(text); });
    EXPECT_EQ(convert<double>(readMatrix(scratch.path("a.mtx"), Triangle::implied).matrix).values,
              (std::vector<double>{4, -1, -1, 3}));
  }
}

TEST_F(MatrixMarket, NegatesTheMirrorImagesOfASkewSymmetricFile) {
  for (const std::string& text : {banner("matrix coordinate real skew-symmetric") + "3 3 3\n2 1 1\n1 3 -2\n3 2 3\n",
                                  banner("matrix array real skew-symmetric") + "3 3\n1\n2\n3\n"}) {
    EXPECT_EQ(valuesOf(text), (std::vector<double>{-1, -2, 1, -3, 2, 3}));
  }
}

TEST_F(MatrixMarket, SaysWhatIsWrongAndWhere) {
  for (const auto& [text, reason] : std::vector<std::pair<std::string, std::string>>{
           {symmetric + "2 2 4\n1 1 4\n1 2 -2\n2 1 -1\n2 2 3\n", "(1, 2) and (2, 1) are both stored and disagree"},
           {banner("matrix coordinate pattern symmetric") + lower, "a.mtx:1: a pattern file has no values"},
           {banner("matrix coordinate real skew-symmetric") + lower, "only zeros on its diagonal"},
           {banner("matrix coordinate real general") + "2 3 0\n", "a.mtx:2: 2 by 3 is not square"},
           {banner("matrix sparse real general"), "\"sparse\" is not one of coordinate, array"},
           {symmetric + "2 2 1\n0 0 4\n", "a.mtx:3: the row 0 is outside 1 to 2; Matrix Market indices start at 1"},
           {symmetric + "2 2 1\n2 3 4\n", "a.mtx:3: the column 3 is outside 1 to 2"},
           {symmetric + "2 2 3\n1 1 4\n", "declares 3 entries, but the file has 1"},
           {symmetric + lower + "1 1 1\n1 1 1\n", "declares 3 entries, but the file has 5"},
           {withFirstValue("4,5"), "a.mtx:3: \"4,5\" is not a number; the decimal mark must be a point"},
           {withFirstValue("4 0"), "look complex"},
           {withFirstValue("4-1"), "is not a number"},
           {withFirstValue("d1"), "is not a number"},
           {withFirstValue(""), "a.mtx:3: the value is missing"},
           {withFirstValue("nan"), "a.mtx:3: \"nan\" is not finite"},
           {withFirstValue("-inf"), "is not finite"},
           {withFirstValue("1e400"), "is not finite"},
           {withFirstValue("\x1b[2J"), "\"?[2J\""},
           {symmetric + "2 2 1\n2.0 1.0 4\n", "a.mtx:3: the row \"2.0\" is not a whole number"},
           {lower, "not a Matrix Market file"},
           {"%%MatrixMarket matrix array real general\r1 1\r4\r", "bare carriage return"},
           {std::string("\xFF\xFE%\0%\0", 6), "UTF-16"},
           {"", "the file is empty"},
           {"\n\n", "the file is empty"},
           {symmetric, "ends before"},
           {"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"},
           {symmetric + "4294967298 4294967298 3\n", "a.mtx:2: the number of rows \"4294967298\" is beyond the limit"},
           {symmetric + "2 2 99999999999999999999\n", "beyond the limit"},
           {banner("matrix array real general") + "100000 100000\n", "beyond the limit"},
           {symmetric + "2000000000 2000000000 1\n1 1 1\n", "1 entries cannot fill 2000000000 rows"},
       }) {
    expectRefusal(reason, [&, &text = text] { read(text); });
  }
  expectRefusal("No such file", [&] { readMatrix(scratch.path("absent.mtx")); });
  read(symmetric + lower);
  ASSERT_EQ(std::system(("tar czf " + scratch.path("a.tar.gz") + " -C " + scratch.path("") + " a.mtx").c_str()), 0);
  expectRefusal("tar archive", [&] { readMatrix(scratch.path("a.tar.gz")); });
}

TEST_F(MatrixMarket, ReadsRightHandSides) {
  using Values = std::vector<double>;
  EXPECT_EQ(vectorsOf(banner("matrix array real general") + "2 2\n1\n2\n3\n4\n"), (Values{1, 2, 3, 4}));
  EXPECT_EQ(vectorsOf(banner("matrix coordinate real general") + "2 1 1\n2 1 5\n"), (Values{0, 5}));
  EXPECT_EQ(vectorsOf(banner("vector array real general") + "2\n3\n2\n"), (Values{3, 2}));
  EXPECT_EQ(vectorsOf(banner("vector coordinate real general") + "2 1\n1 3\n"), (Values{3, 0}));
  EXPECT_EQ(vectorsOf(banner("vector coordinate real") + "2\n2 3\n"), (Values{0, 3}));
  expectRefusal("has 3 rows, but the matrix has 2", [&] { vectorsOf(banner("vector array real general") + "3\n"); });
  expectRefusal("right-hand sides", [&] { vectorsOf(banner("matrix coordinate real general") + "2 900000000 0\n"); });
}

TEST_F(MatrixMarket, WritesWhatItReadsBack) {
  const Vectors<Complex> x{2, 2, {{0.1, -1.0 / 3}, {1e-310, 1e300}, {-2, 0}, {1.0000000000000002, 7}}};
  for (const char* name : {"x.mtx", "x.mtx.gz", "x.mtx.bz2", "x.mtx.xz", "x.mtx.zst"}) {
    FileWriter file(scratch.path(name));
    writeVectors(file, x);
    file.commit();
    EXPECT_EQ(convert<Complex>(readVectors(scratch.path(name), 2)).values, x.values);
    EXPECT_EQ(scratch.read(name)[0] == '%', name == std::string("x.mtx"));
  }
  const std::string packed = scratch.read("x.mtx.xz");
  expectRefusal("cannot read", [&] { vectorsOf(packed.substr(0, packed.size() / 2)); });
}

TEST_F(MatrixMarket, WritesThroughALinkToAFileThatIsNotThereYet) {
  std::filesystem::create_symlink("x.mtx", scratch.path("link"));
  FileWriter file(scratch.path("link"));
  file.write("text");
  file.commit();
  EXPECT_EQ(scratch.read("x.mtx"), "text");
}

TEST_F(MatrixMarket, AnUnfinishedWriteLeavesTheEarlierFile) {
  scratch.write("x.mtx", "earlier");
  FileWriter(scratch.path("x.mtx")).write("later");
  EXPECT_EQ(scratch.read("x.mtx"), "earlier");
  EXPECT_EQ(scratch.files(), 1);
  expectRefusal("No space left", [] {
    FileWriter full("/dev/full");
    full.write("text");
    full.commit();
  });
}

}  // namespace
}  // namespace Trigon::io
