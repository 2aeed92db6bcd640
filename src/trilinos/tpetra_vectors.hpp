// Core views of Tpetra multivectors.
#pragma once

#include <Tpetra_MultiVector.hpp>
#include <cstddef>

#include "Trigon/Views.hpp"

namespace Trigon::adapters {

/// The core's view of a multivector, on either side of its dual view. Columns that were picked from a larger
/// multivector at uneven distances are packed into a buffer.
template <class Vectors, class Scalar>
class LocalVectors {
 public:
  explicit LocalVectors(Vectors& vectors) : vectors_(vectors) {}

  core::DenseView<Scalar> open(core::Memory wanted) {
    using Access =
        std::conditional_t<std::is_const_v<Vectors>, Tpetra::Access::ReadOnlyStruct, Tpetra::Access::ReadWriteStruct>;
    whole_ = wanted == core::Memory::host ? denseView(vectors_.getLocalViewHost(Access()))
                                          : denseView(vectors_.getLocalViewDevice(Access()));
    const int columns = static_cast<int>(vectors_.getNumVectors());
    if (vectors_.isConstantStride()) return {whole_.data, whole_.rows, columns, whole_.stride, whole_.memory};
    char* packed = whole_.memory == core::Memory::host ? allocate(onHost_) : allocate(onDevice_);
    forEachColumn([&](auto column, auto copy) { Kokkos::deep_copy(copy, column); });
    return {reinterpret_cast<Scalar*>(packed), whole_.rows, columns, whole_.rows, whole_.memory};
  }

  void writeBack() {
    if (!vectors_.isConstantStride()) forEachColumn([&](auto column, auto copy) { Kokkos::deep_copy(column, copy); });
  }

 private:
  std::size_t columnBytes() const { return sizeof(Scalar) * whole_.rows; }

  template <class Buffer>
  char* allocate(Buffer& buffer) {
    buffer = Buffer(Kokkos::view_alloc(Kokkos::WithoutInitializing, "Trigon::packed"),
                    columnBytes() * vectors_.getNumVectors());
    return buffer.data();
  }

  template <class Copy>
  void forEachColumn(Copy copy) {
    const auto through = [&](const auto& buffer) {
      using Bytes = std::decay_t<decltype(buffer)>;
      char* packed = buffer.data();
      for (const std::size_t column : Tpetra::getMultiVectorWhichVectors(vectors_)) {
        auto* first = const_cast<std::remove_const_t<Scalar>*>(whole_.data + column * whole_.stride);
        copy(Bytes(reinterpret_cast<char*>(first), columnBytes()), Bytes(packed, columnBytes()));
        packed += columnBytes();
      }
    };
    whole_.memory == core::Memory::host ? through(onHost_) : through(onDevice_);
  }

  Vectors& vectors_;
  core::DenseView<Scalar> whole_;
  Kokkos::View<char*, Kokkos::HostSpace> onHost_;
  Kokkos::View<char*, typename Vectors::device_type::memory_space> onDevice_;
};

}  // namespace Trigon::adapters
