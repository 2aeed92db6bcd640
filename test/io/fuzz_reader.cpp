// libFuzzer's entry point for the Matrix Market reader: any bytes give a well-formed matrix or an InvalidArgument.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <functional>

#include "tools/io/matrix_market.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace Trigon;
  static const int file = memfd_create("input", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, data, size, 0) < 0) std::abort();
  const std::string path = "/proc/self/fd/" + std::to_string(file);
  try {
    const auto a = io::convert<io::Complex>(io::readMatrix(path).matrix);
    for (int row = 0; row < a.rows; ++row) {
      const auto first = a.columns.begin() + a.offsets[row];
      const auto last = a.columns.begin() + a.offsets[row + 1];
      if (std::adjacent_find(first, last, std::greater_equal<>()) != last) std::abort();
      if (first != last && (*first < 0 || last[-1] >= a.rows)) std::abort();
    }
  } catch (const InvalidArgument&) {
  }
  try {
    io::readVectors(path, 2);
  } catch (const InvalidArgument&) {
  }
  return 0;
}
