#include "Trigon/core/errors.hpp"

#include <string_view>

#include "runtime/cuda_check.hpp"

namespace Trigon {
namespace {

void substitute(std::string& text, std::string_view field, std::int64_t value) {
  for (auto at = text.find(field); at != std::string::npos; at = text.find(field, at)) {
    text.replace(at, field.size(), std::to_string(value));
  }
}

}  // namespace

std::string Failure::message() const {
  std::string result = text;
  substitute(result, "{row}", row);
  substitute(result, "{column}", column);
  return result;
}

std::optional<Failure> Failure::of(const std::function<void()>& step) noexcept {
  try {
    step();
    return std::nullopt;
  } catch (const Error& error) {
    return error.failure();
  } catch (const std::bad_alloc&) {
    return Failure{Failure::Kind::outOfMemory, "The host is out of memory."};
  } catch (const std::exception& error) {
    return Failure{Failure::Kind::other, error.what()};
  } catch (...) {
    return Failure{Failure::Kind::other, "An exception of an unknown type was thrown."};
  }
}

void Failure::raise() const {
  switch (kind) {
    case Kind::invalidArgument: throw InvalidArgument(*this);
    case Kind::invalidState: throw InvalidState(*this);
    case Kind::patternChanged: throw PatternChanged(*this);
    case Kind::device: throw DeviceError(*this);
    case Kind::outOfMemory: throw OutOfMemory(*this);
    case Kind::notFinite: throw NotFinite(*this);
    case Kind::notHermitian: throw NotHermitian(*this);
    case Kind::notPositiveDefinite: throw NotPositiveDefinite(*this);
    case Kind::singular: throw Singular(*this);
    case Kind::inaccurate: throw Inaccurate(*this);
    case Kind::other: break;
  }
  throw Error(*this);
}

void core::check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the next launch would be blamed for this error
  const std::string text = std::string("CUDA failed while ") + action + ": " + cudaGetErrorString(status);
  if (status == cudaErrorMemoryAllocation) throw OutOfMemory(text);
  if (status == cudaErrorNoKernelImageForDevice) {
    throw DeviceError(text + ". Build Trigon with this card's architecture in CMAKE_CUDA_ARCHITECTURES.");
  }
  throw DeviceError(text);
}

}  // namespace Trigon
