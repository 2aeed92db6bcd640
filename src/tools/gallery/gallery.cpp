#include "tools/gallery/gallery.hpp"

#include <array>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string_view>

#include "tools/gallery/families.hpp"
#include "tools/io/files.hpp"
#include "tools/io/matrix_market.hpp"

namespace Trigon::gallery {
namespace {

namespace fs = std::filesystem;
using Matrix = io::Matrix<double>;

struct Family {
  std::string_view prefix;
  int largestSize;  ///< keeps the entries within 32-bit offsets
  bool slow;
  Matrix (*generate)(int size);
};

constexpr std::array<Family, 12> families = {{
    {"lap2d-", 20000, false, [](int size) { return laplacian(size, 2); }},
    {"lap3d-", 670, false, [](int size) { return laplacian(size, 3); }},
    {"lshape-", 700, false, layeredLShape},
    {"elast-", 200, false, [](int size) { return elasticity(size, size); }},
    {"shell-", 1800, false, [](int size) { return elasticity(size, 2); }},
    {"tri-", 100000, true, [](int size) { return delaunayMesh(1000 * size, 2); }},
    {"tet-", 50000, true, [](int size) { return delaunayMesh(1000 * size, 3); }},
    {"net-", 100000, true, [](int size) { return network(1000 * size); }},
    {"helm-", 670, false, helmholtz},
    {"stokes-", 2000, false, stokes},
    {"kkt-", 10000, false, lateKkt},
    {"conv-", 670, false, convectionDiffusion},
}};

const Family* findFamily(std::string_view name) {
  for (const Family& family : families) {
    if (name.substr(0, family.prefix.size()) == family.prefix) return &family;
  }
  return nullptr;
}

bool isDeck(const fs::path& path) { return path.filename().string().find(".nas") != std::string::npos; }

int parseSize(const std::string& name, const Family& family) {
  int size = 0;
  const char* end = name.data() + name.size();
  if (std::from_chars(name.data() + family.prefix.size(), end, size).ptr != end || size < 1 ||
      size > family.largestSize) {
    throw InvalidArgument("the size in \"" + name + "\" must be a whole number from 1 to " +
                          std::to_string(family.largestSize));
  }
  return size;
}

// A cached matrix is its rows and entries, then its three arrays, all as raw bytes.
template <class Array>
std::string_view bytesOf(const Array& array) {
  return {reinterpret_cast<const char*>(array.data()), array.size() * sizeof(array[0])};
}

void writeCached(const fs::path& path, const Matrix& a) {
  const std::array<int, 2> sizes{a.rows, a.offsets.back()};
  fs::create_directories(path.parent_path());
  io::FileWriter file(path);
  for (const auto bytes : {bytesOf(sizes), bytesOf(a.offsets), bytesOf(a.columns), bytesOf(a.values)}) {
    file.write(bytes);
  }
  file.commit();
}

std::optional<Matrix> readCached(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  const auto read = [&file](auto& array) {
    file.read(reinterpret_cast<char*>(array.data()), static_cast<std::streamsize>(bytesOf(array).size()));
    return file.good();
  };
  std::array<int, 2> sizes{};
  if (!read(sizes)) return std::nullopt;
  Matrix a{sizes[0], std::vector<int>(sizes[0] + 1), std::vector<int>(sizes[1]), std::vector<double>(sizes[1])};
  if (!read(a.offsets) || !read(a.columns) || !read(a.values)) return std::nullopt;
  return a;
}

template <class Make>
Matrix cached(const fs::path& folder, const fs::path& name, const Make& make) {
  if (folder.empty()) return make();
  if (auto kept = readCached(folder / name)) return std::move(*kept);
  Matrix a = make();
  writeCached(folder / name, a);
  return a;
}

Matrix generate(const std::string& name, const fs::path& cacheFolder) {
  const Family* family = findFamily(name);
  if (family == nullptr) {
    std::string valid;
    for (const Family& other : families) valid.append(valid.empty() ? "" : ", ").append(other.prefix).append("SIZE");
    throw InvalidArgument("the gallery has no matrix \"" + name + "\"; it has " + valid);
  }
  const int size = parseSize(name, *family);
  return cached(family->slow ? cacheFolder : fs::path(), name, [&] { return family->generate(size); });
}

/// D A D^H, where D's phases advance by the golden angle and so never repeat.
io::Matrix<io::Complex> withPhases(Matrix real) {
  constexpr double goldenAngle = 2.399963229728653;
  io::Matrix<io::Complex> a = io::convert<io::Complex>(std::move(real));
  std::vector<io::Complex> phases(a.rows);
  for (int row = 0; row < a.rows; ++row) phases[row] = std::polar(1.0, goldenAngle * row);
  for (int row = 0; row < a.rows; ++row) {
    for (int k = a.offsets[row]; k < a.offsets[row + 1]; ++k) {
      if (a.columns[k] != row) a.values[k] *= phases[row] * std::conj(phases[a.columns[k]]);
    }
  }
  return a;
}

template <class Scalar>
io::Matrix<Scalar> fromReal(Matrix a) {
  if constexpr (io::isComplex<Scalar>) {
    return io::convert<Scalar>(withPhases(std::move(a)));
  } else {
    return io::convert<Scalar>(std::move(a));
  }
}

}  // namespace

template <class Scalar>
io::Matrix<Scalar> make(const std::string& name, const std::string& cacheFolder) {
  if (isDeck(name)) {
    const std::string file = fs::path(name).filename();
    return fromReal<Scalar>(cached(cacheFolder, file.substr(0, file.find(".nas")), [&] { return cadPart(name); }));
  }
  Matrix a = generate(name, cacheFolder);
  if constexpr (io::isComplex<Scalar>) {
    if (findFamily(name)->generate == helmholtz) return io::convert<Scalar>(absorbing(std::move(a)));
  }
  return fromReal<Scalar>(std::move(a));
}

template <class Scalar>
io::Matrix<Scalar> load(const std::string& nameOrPath, const std::string& cacheFolder) {
  if (isDeck(nameOrPath) || (findFamily(nameOrPath) != nullptr && !fs::path(nameOrPath).has_extension()))
    return make<Scalar>(nameOrPath, cacheFolder);
  io::AnyMatrix a = io::readMatrix(nameOrPath).matrix;
  if (auto* real = std::get_if<Matrix>(&a)) return fromReal<Scalar>(std::move(*real));
  return io::convert<Scalar>(std::move(a));
}

template io::Matrix<float> make(const std::string&, const std::string&);
template io::Matrix<double> make(const std::string&, const std::string&);
template io::Matrix<std::complex<float>> make(const std::string&, const std::string&);
template io::Matrix<std::complex<double>> make(const std::string&, const std::string&);
template io::Matrix<float> load(const std::string&, const std::string&);
template io::Matrix<double> load(const std::string&, const std::string&);
template io::Matrix<std::complex<float>> load(const std::string&, const std::string&);
template io::Matrix<std::complex<double>> load(const std::string&, const std::string&);

io::Vectors<double> coordinates(const std::string& nameOrPath) {
  if (isDeck(nameOrPath)) return cadPoints(nameOrPath);
  const Family* family = fs::path(nameOrPath).has_extension() ? nullptr : findFamily(nameOrPath);
  if (family == nullptr || (family->prefix != "elast-" && family->prefix != "shell-")) return {};
  const int size = parseSize(nameOrPath, *family);
  return elasticityPoints(size, family->prefix == "elast-" ? size : 2);
}

std::vector<int> axes(const std::string& nameOrPath) {
  if (isDeck(nameOrPath)) return cadAxes(nameOrPath);
  std::vector<int> result(std::size_t{3} * coordinates(nameOrPath).rows);
  for (std::size_t row = 0; row < result.size(); ++row) result[row] = static_cast<int>(row % 3);
  return result;
}

std::string shortName(const std::string& source) {
  const std::string file = std::filesystem::path(source).filename();
  return file.substr(0, std::min(file.find(".mtx"), file.find("_g.nas")));
}

}  // namespace Trigon::gallery
