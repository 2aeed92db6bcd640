// The exceptions that Trigon throws. After any of them the object that threw is still usable.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>

namespace Trigon {

/// An error as plain data, so that it can be renumbered, sent to other ranks and raised there.
struct Failure {
  enum class Kind {
    invalidArgument,
    invalidState,
    patternChanged,
    device,
    outOfMemory,
    notFinite,
    notHermitian,
    notPositiveDefinite,
    singular,
    inaccurate,
    other
  };

  Kind kind;
  std::string text;  ///< "{row}" and "{column}" stand for the two fields below
  std::int64_t row = -1;
  std::int64_t column = -1;

  std::string message() const;
  /// Throws the exception class that belongs to `kind`.
  [[noreturn]] void raise() const;
  /// Runs a step, and returns whatever it throws.
  static std::optional<Failure> of(const std::function<void()>& step) noexcept;
};

class Error : public std::runtime_error {
 public:
  explicit Error(const Failure& failure) : std::runtime_error(failure.message()), failure_(failure) {}

  const Failure& failure() const { return failure_; }
  /// The row at fault in the caller's numbering, or -1.
  std::int64_t row() const { return failure_.row; }
  std::int64_t column() const { return failure_.column; }

 private:
  Failure failure_;
};

/// A malformed matrix, vector, name or option.
struct InvalidArgument : Error {
  using Error::Error;
  explicit InvalidArgument(const std::string& text) : Error({Failure::Kind::invalidArgument, text}) {}
};

/// A step was called before the step that it needs had succeeded.
struct InvalidState : Error {
  using Error::Error;
  explicit InvalidState(const std::string& text) : Error({Failure::Kind::invalidState, text}) {}
};

/// The matrix to factor has another pattern than the one analyzed.
struct PatternChanged : InvalidArgument {
  using InvalidArgument::InvalidArgument;
};

/// A GPU was needed and is absent, or a CUDA call failed.
struct DeviceError : Error {
  using Error::Error;
  explicit DeviceError(const std::string& text) : Error({Failure::Kind::device, text}) {}
};

struct OutOfMemory : Error {
  using Error::Error;
  explicit OutOfMemory(const std::string& text) : Error({Failure::Kind::outOfMemory, text}) {}
};

/// The values rule out the factorization. row() says where.
struct MatrixError : Error {
  using Error::Error;
};

struct NotFinite : MatrixError {
  using MatrixError::MatrixError;
};

struct NotHermitian : MatrixError {
  using MatrixError::MatrixError;
};

struct NotPositiveDefinite : MatrixError {
  using MatrixError::MatrixError;
};

/// The scaled matrix has a singular value that is zero to working precision.
struct Singular : NotPositiveDefinite {
  using NotPositiveDefinite::NotPositiveDefinite;
};

/// A direct solve could not meet its bound on the backward error.
struct Inaccurate : MatrixError {
  using MatrixError::MatrixError;
};

}  // namespace Trigon
