// Non-owning views of the caller's matrices and vectors.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace Trigon::core {

/// Where data lives, or where work runs.
enum class Memory { host, device };

/// A source of memory in place of Trigon's own, such as the application's pool. `stream` is a cudaStream_t.
class Allocator {
 public:
  virtual ~Allocator() = default;

  /// Memory that is aligned to 64 bytes and ready for work on the stream. Null if there is none left.
  virtual void* allocate(std::size_t bytes, Memory memory, void* stream) = 0;
  /// Work that is queued on the stream may still use the memory.
  virtual void release(void* data, std::size_t bytes, Memory memory, void* stream) noexcept = 0;
};

class Ranks;

/// The GPU and the stream that an object works on.
struct Placement {
  void* stream = nullptr;          ///< A cudaStream_t. Null is the default stream.
  int gpu = -1;                    ///< A CUDA device number, or -1 for the device that is current at the analysis.
  int turn = 0;                    ///< If positive, -1 above means this number modulo that of the GPUs.
  bool deviceVectors = false;      ///< The vectors will be in device memory, wherever the matrix is.
  Allocator* allocator = nullptr;  ///< For the memory where the work runs. It must outlive the object.
  Ranks* ranks = nullptr;          ///< Those that a direct solver may spread its factor over (ranks.hpp). Likewise.
};

/// The number of GPUs that this process can use. Throws DeviceError if a driver is present but fails.
int gpuCount();

/// Row offsets of 32 or 64 bits, signed or not.
class Offsets {
 public:
  Offsets() = default;
  template <class Integer, class = std::enable_if_t<std::is_integral_v<Integer>>>
  Offsets(const Integer* data) : data_(data), bytes_(sizeof(Integer)) {  // NOLINT(google-explicit-constructor)
    static_assert(sizeof(Integer) == 4 || sizeof(Integer) == 8, "Row offsets have 32 or 64 bits");
  }

  const void* data() const { return data_; }
  int bytesEach() const { return bytes_; }

 private:
  const void* data_ = nullptr;
  int bytes_ = 4;
};

/// The pattern of a square matrix in compressed rows, counted from 0. Rows may be unsorted, and repeats are summed.
struct PatternView {
  int rows = 0;
  std::int64_t entries = 0;
  Offsets offsets;               ///< rows + 1 of them
  const int* columns = nullptr;  ///< one for each entry
  Memory memory = Memory::host;
  bool part = false;  ///< it is one rank's block, and what only the whole matrix can show is checked elsewhere
};

/// A square sparse matrix. The values live in the same memory as the pattern.
template <class Scalar>
struct CsrView {
  PatternView pattern;
  const Scalar* values = nullptr;
};

/// Vectors stored as the columns of a column-major array.
template <class Scalar>
struct DenseView {
  Scalar* data = nullptr;
  int rows = 0;
  int columns = 1;
  std::int64_t stride = rows;  ///< from the start of one column to the start of the next
  Memory memory = Memory::host;

  DenseView<const Scalar> readOnly() const { return {data, rows, columns, stride, memory}; }
};

/// What tells a coarse level which smooth vectors A hardly resists. One of the two is enough, and `vectors` comes
/// first. With neither, those are a constant for each unknown of a node.
template <class Scalar>
struct NearNullSpace {
  DenseView<const Scalar> vectors;
  /// A row for each node, or for each row of A, and a column for each axis. They add the rotations of a solid or a
  /// shell.
  DenseView<const double> coordinates;
};

enum class Mode { plain, transpose, conjugateTranspose };

}  // namespace Trigon::core
