#include "tools/driver/problem.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>

#include "Trigon/core/options.hpp"
#include "tools/gallery/gallery.hpp"
#include "tools/io/matrix_market.hpp"

namespace Trigon::driver {

Input readInput(const Request& request, bool impliedTriangle) {
  std::vector<std::string> taken{request.matrix,     request.rhs,       request.coordinates,
                                 request.parameters, request.schurRows, request.gallery};
  const std::size_t inputs = taken.size();
  for (const auto& [option, output] : {std::pair("--output", request.output),
                                       {"--inverse-diagonal", request.inverseDiagonal},
                                       {"--schur", request.schur}}) {
    if (output.empty()) continue;
    for (std::size_t k = 0; k < taken.size(); ++k) {
      const bool same = io::isSameFile(output, taken[k]) ||
                        (k >= inputs && std::filesystem::absolute(output).lexically_normal() ==
                                            std::filesystem::absolute(taken[k]).lexically_normal());
      if (same)
        throw InvalidArgument(option +
                              (k < inputs ? " would replace the input " : std::string(" would replace the output ")) +
                              taken[k] + ".");
    }
    io::FileWriter::probe(taken.emplace_back(output));
  }
  Input input;
  if (request.gallery.empty()) {
    const bool asGiven = core::equalIgnoringCase(request.solver, "Trigon_LU");
    const auto triangle = impliedTriangle ? io::Triangle::implied
                          : asGiven       ? io::Triangle::asGiven
                                          : io::Triangle::refused;
    io::MatrixFile file = io::readMatrix(request.matrix, triangle);
    input.matrix = std::move(file.matrix);
    input.warnings = std::move(file.warnings);
  } else {
    input.matrix = gallery::make(request.gallery);
    input.coordinates = gallery::coordinates(request.gallery);
  }
  const int rows = std::visit([](const auto& a) { return a.rows; }, input.matrix);
  if (!request.rhs.empty()) input.rhs = io::readVectors(request.rhs, rows);
  if (!request.coordinates.empty()) input.coordinates = io::readCoordinates(request.coordinates, rows);
  if (!request.schurRows.empty()) input.schurRows = io::readRows(request.schurRows, rows);
  return input;
}

template <class Scalar>
Problem<Scalar>::Problem(Input input) : a(io::convert<Scalar>(std::move(input.matrix))), b{a.rows, 1} {
  if (input.rhs) {
    b = io::convert<Scalar>(std::move(*input.rhs));
    return;
  }
  for (int row = 0; row < a.rows; ++row) {
    b.values.push_back(
        std::accumulate(a.values.begin() + a.offsets[row], a.values.begin() + a.offsets[row + 1], Scalar(0)));
  }
}

template <class Scalar>
Errors Problem<Scalar>::errorsOf(const io::Vectors<Scalar>& x) const {
  // The longer type keeps the check's own rounding and overflow out of the figures.
  using Wide = std::conditional_t<io::isComplex<Scalar>, std::complex<long double>, long double>;
  std::vector<long double> rowSums(a.rows);
  long double normA = 0;
  for (int row = 0; row < a.rows; ++row) {
    for (int k = a.offsets[row]; k < a.offsets[row + 1]; ++k) rowSums[row] += std::abs(a.values[k]);
    normA = std::max(normA, rowSums[row]);
  }
  Errors worst;
  for (std::size_t first = 0; first < b.values.size(); first += a.rows) {
    long double normR = 0;
    long double normX = 0;
    long double normB = 0;
    long double squaresR = 0;
    long double squaresB = 0;
    for (int row = 0; row < a.rows; ++row) {
      if (!std::isfinite(std::abs(x.values[first + row]))) return {NAN, NAN};
      const Wide given = b.values[first + row];
      Wide residual = given;
      for (int k = a.offsets[row]; k < a.offsets[row + 1]; ++k) {
        residual -= Wide(a.values[k]) * Wide(x.values[first + a.columns[k]]);
      }
      normB = std::max(normB, std::abs(given));
      normR = std::max(normR, std::abs(residual));
      normX = std::max<long double>(normX, std::abs(x.values[first + row]));
      const long double size = rowSums[row] > 0 ? rowSums[row] : 1;
      squaresR += std::norm(residual / size);
      squaresB += std::norm(given / size);
    }
    if (normR == 0) continue;
    worst.backward = std::max(worst.backward, static_cast<double>(normR / (normA * normX + normB)));
    worst.residual = std::max(worst.residual, static_cast<double>(std::sqrt(squaresR / squaresB)));
  }
  return worst;
}

template <class Scalar>
io::Vectors<Scalar> Problem<Scalar>::initialGuess() const {
  std::vector<Scalar> lone(a.rows);  // a boundary row's diagonal entry, or zero
  for (int row = 0; row < a.rows; ++row) {
    bool alone = true;
    for (int k = a.offsets[row]; k < a.offsets[row + 1]; ++k) {
      if (a.columns[k] == row) lone[row] = a.values[k];
      alone &= a.columns[k] == row || a.values[k] == Scalar(0);
    }
    if (!alone) lone[row] = 0;
  }
  bool keptColumn = false;
  for (int row = 0; row < a.rows; ++row) {
    for (int k = a.offsets[row]; k < a.offsets[row + 1]; ++k) {
      keptColumn |= a.columns[k] != row && a.values[k] != Scalar(0) && lone[a.columns[k]] != Scalar(0);
    }
  }
  io::Vectors<Scalar> x{b.rows, b.columns, std::vector<Scalar>(b.values.size())};
  for (std::size_t k = 0; keptColumn && k < x.values.size(); ++k) {
    if (const Scalar diagonal = lone[k % a.rows]; diagonal != Scalar(0)) x.values[k] = b.values[k] / diagonal;
  }
  return x;
}

template struct Problem<double>;
template struct Problem<io::Complex>;

}  // namespace Trigon::driver
