#include "tools/io/matrix_market.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>

#include "Trigon/core/hermitian_rules.hpp"
#include "tools/io/assemble.hpp"
#include "tools/io/matrix_market_syntax.hpp"

namespace Trigon::io {
namespace {

using std::to_string;
using Symmetry = Header::Symmetry;

/// The header is trusted with this many entries of memory; the file must deliver more to get more.
constexpr std::int64_t reservedAtMost = 1 << 24;
/// A short coordinate file can claim any number of right-hand sides, which are stored densely.
constexpr int mostVectors = 1 << 16;

template <class Scalar>
Scalar mirrored(Scalar value, Symmetry symmetry) {
  if constexpr (isComplex<Scalar>) {
    if (symmetry == Symmetry::hermitian) return std::conj(value);
  }
  return symmetry == Symmetry::skew ? -value : value;
}

template <class Scalar>
std::vector<Entry<Scalar>> readEntries(Scanner& scanner) {
  const Header& header = scanner.header();
  std::vector<Entry<Scalar>> entries;
  entries.reserve(std::clamp<std::int64_t>(2 * header.entries, 0, reservedAtMost));
  std::int64_t found = 0;
  const int firstRow = header.symmetry == Symmetry::skew ? 1 : 0;  // of an array's column, from the diagonal
  int row = firstRow;
  int column = 0;
  while (scanner.nextLine()) {
    if (++found > (header.entries < 0 ? largestCount : header.entries)) continue;
    if (header.coordinate) {
      row = scanner.index("row", header.rows);
      if (!header.vector) column = scanner.index("column", header.columns);
    }
    Scalar value = scanner.number("value");
    if constexpr (isComplex<Scalar>) value.imag(scanner.number("imaginary part"));
    scanner.endEntry();
    if (firstRow == 1 && row == column && value != Scalar(0))
      scanner.file().failAtLine("a skew-symmetric matrix has only zeros on its diagonal");
    entries.push_back({row, column, value});
    if (!header.coordinate && ++row == header.rows) {
      ++column;
      row = header.symmetry == Symmetry::general ? 0 : column + firstRow;
    }
  }
  if (header.entries >= 0 && found != header.entries) {
    scanner.file().failInFile("the header declares " + to_string(header.entries) + " entries, but the file has " +
                              to_string(found));
  }
  return entries;
}

/// Zeros do not count, since a dense array stores them for a triangle that is not there.
template <class Scalar>
int countTriangles(const std::vector<Entry<Scalar>>& entries) {
  const auto lower = [](const Entry<Scalar>& e) { return e.row > e.column && e.value != Scalar(0); };
  const auto upper = [](const Entry<Scalar>& e) { return e.row < e.column && e.value != Scalar(0); };
  return int{std::any_of(entries.begin(), entries.end(), lower)} +
         int{std::any_of(entries.begin(), entries.end(), upper)};
}

/// Null if the entry is not stored.
template <class Scalar>
const Scalar* findEntry(const Matrix<Scalar>& a, int row, int column) {
  const auto last = a.columns.begin() + a.offsets[row + 1];
  const auto found = std::lower_bound(a.columns.begin() + a.offsets[row], last, column);
  return found != last && *found == column ? &a.values[found - a.columns.begin()] : nullptr;
}

/// Keeps one of each pair of entries that mirror each other, and returns whether there was any.
template <class Scalar>
bool dropMirrorImages(const Scanner& scanner, std::vector<Entry<Scalar>>& entries) {
  const Matrix<Scalar> a = assemble(scanner.header().rows, entries);
  const auto scaleOf = [&](int row) {
    const Scalar* diagonal = findEntry(a, row, row);
    return diagonal != nullptr ? std::sqrt(std::abs(*diagonal)) : 0;
  };
  entries.clear();
  for (int row = 0; row < a.rows; ++row) {
    for (int k = a.offsets[row]; k < a.offsets[row + 1]; ++k) {
      const int column = a.columns[k];
      const Scalar* image = column > row ? findEntry(a, column, row) : nullptr;
      if (image == nullptr) {
        entries.push_back({row, column, a.values[k]});
        continue;
      }
      const Scalar other = mirrored(*image, scanner.header().symmetry);
      const double scale = std::max(std::abs(other), scaleOf(row) * scaleOf(column));
      if (std::abs(a.values[k] - other) > core::assemblyNoise<double> * scale) {
        scanner.file().failInFile("one triangle is expected, but entries (" + to_string(row + 1) + ", " +
                                  to_string(column + 1) + ") and (" + to_string(column + 1) + ", " +
                                  to_string(row + 1) + ") are both stored and disagree");
      }
    }
  }
  return entries.size() != a.values.size();
}

template <class Scalar>
void addMirrorImages(const Scanner& scanner, std::vector<Entry<Scalar>>& entries) {
  const std::size_t stored = entries.size();
  for (std::size_t k = 0; k < stored; ++k) {
    const auto [row, column, value] = entries[k];
    if (row != column) entries.push_back({column, row, mirrored(value, scanner.header().symmetry)});
  }
  if (entries.size() > largestCount) {
    scanner.file().failInFile("both triangles have " + to_string(entries.size()) + " entries, beyond the limit of " +
                              to_string(largestCount));
  }
}

template <class Scalar>
MatrixFile readMatrixBody(Scanner& scanner, const std::string& path, Triangle triangle) {
  const Header& header = scanner.header();
  std::vector<Entry<Scalar>> entries = readEntries<Scalar>(scanner);
  if (triangle == Triangle::implied && header.symmetry == Symmetry::general) scanner.assumeHermitian();
  MatrixFile result;
  const int triangles = countTriangles(entries);
  if (header.symmetry == Symmetry::general) {
    if (triangles == 1 && triangle == Triangle::refused) {
      scanner.file().failInFile(
          "one triangle is empty; if it is implied, write symmetric or hermitian in the header, or set \"One "
          "triangle\" to "
          "true. If the matrix is triangular, name the solver Trigon_LU");
    }
  } else {
    if (triangles == 2 && dropMirrorImages(scanner, entries)) {
      result.warnings.push_back(path + ": one triangle is expected, but both are stored; using one");
    }
    addMirrorImages(scanner, entries);
  }
  // This also keeps a small file from claiming the memory of a vast matrix.
  if (entries.size() < static_cast<std::size_t>(header.rows)) {
    scanner.file().failInFile(to_string(entries.size()) + " entries cannot fill " + to_string(header.rows) +
                              " rows, so the matrix is singular");
  }
  result.matrix = assemble(header.rows, entries);
  return result;
}

template <class Scalar>
AnyVectors readVectorsBody(Scanner& scanner) {
  const Header& header = scanner.header();
  std::vector<Entry<Scalar>> entries = readEntries<Scalar>(scanner);
  if (header.symmetry != Symmetry::general) {
    dropMirrorImages(scanner, entries);
    addMirrorImages(scanner, entries);
  }
  const std::size_t rows = header.rows;
  Vectors<Scalar> vectors{header.rows, header.columns, std::vector<Scalar>(rows * header.columns)};
  for (const auto& entry : entries) vectors.values[entry.row + rows * entry.column] += entry.value;
  return vectors;
}

void appendNumber(std::string& text, double value, char separator) {
  std::array<char, 32> digits{};
  text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
  text += separator;
}

}  // namespace

MatrixFile readMatrix(const std::string& path, Triangle triangle) {
  Scanner scanner(path);
  const Header& header = scanner.header();
  if (header.rows != header.columns) {
    scanner.file().failAtLine(to_string(header.rows) + " by " + to_string(header.columns) + " is not square");
  }
  return header.complex ? readMatrixBody<Complex>(scanner, path, triangle)
                        : readMatrixBody<double>(scanner, path, triangle);
}

AnyVectors readVectors(const std::string& path, int rows) {
  Scanner scanner(path);
  const Header& header = scanner.header();
  if (header.rows != rows) {
    scanner.file().failAtLine("the right-hand side has " + to_string(header.rows) + " rows, but the matrix has " +
                              to_string(rows));
  }
  const int most = std::min(mostVectors, largestCount / std::max(rows, 1));
  if (header.columns < 1 || header.columns > most) {
    scanner.file().failAtLine("there are " + to_string(header.columns) + " right-hand sides; there must be 1 to " +
                              to_string(most));
  }
  return header.complex ? readVectorsBody<Complex>(scanner) : readVectorsBody<double>(scanner);
}

Vectors<double> readCoordinates(const std::string& path, int unknowns) {
  constexpr int largestNode = 6;
  Scanner scanner(path);
  const Header& header = scanner.header();
  if (header.complex) scanner.file().failAtLine("coordinates must be real");
  if (header.columns < 1 || header.columns > 3 || header.rows < 1 || unknowns % header.rows != 0 ||
      unknowns / header.rows > largestNode || unknowns < header.rows) {
    scanner.file().failAtLine("the coordinates are " + to_string(header.rows) + " by " + to_string(header.columns) +
                              "; they need a column for each axis, and a row for each of the " + to_string(unknowns) +
                              " unknowns or for each node of up to six");
  }
  return std::get<Vectors<double>>(readVectorsBody<double>(scanner));
}

std::vector<std::int64_t> readRows(const std::string& path, int rows) {
  Scanner scanner(path);
  const Header& header = scanner.header();
  if (header.complex || std::min(header.rows, header.columns) != 1 || std::max(header.rows, header.columns) > rows)
    scanner.file().failAtLine("a list of rows is one column of 1 to " + to_string(rows) + " integers");
  const AnyVectors numbers = readVectorsBody<double>(scanner);
  std::vector<std::int64_t> list;
  for (const double number : std::get<Vectors<double>>(numbers).values) {
    if (number < 1 || number > rows || number != std::floor(number))
      throw InvalidArgument(path + ": entry " + to_string(list.size() + 1) + " is not a row from 1 to " +
                            to_string(rows));
    list.push_back(static_cast<std::int64_t>(number) - 1);
  }
  return list;
}

template <class Scalar>
void writeVectors(FileWriter& file, const Vectors<Scalar>& vectors) {
  constexpr std::size_t chunkBytes = 1 << 16;
  std::string text = std::string("%%MatrixMarket matrix array ") + (isComplex<Scalar> ? "complex" : "real") +
                     " general\n" + to_string(vectors.rows) + " " + to_string(vectors.columns) + "\n";
  for (const Scalar value : vectors.values) {
    if (text.size() > chunkBytes) file.write(std::exchange(text, {}));
    appendNumber(text, std::real(value), isComplex<Scalar> ? ' ' : '\n');
    if constexpr (isComplex<Scalar>) appendNumber(text, value.imag(), '\n');
  }
  file.write(text);
}

template void writeVectors(FileWriter&, const Vectors<double>&);
template void writeVectors(FileWriter&, const Vectors<Complex>&);

}  // namespace Trigon::io
