// The core's views of Kokkos data, with which the core's classes and building blocks work on it in place.
#pragma once

#include <Kokkos_Complex.hpp>
#include <Kokkos_Core.hpp>
#include <complex>
#include <limits>
#include <type_traits>

#include "Trigon/core/errors.hpp"
#include "Trigon/core/views.hpp"

namespace Trigon {
namespace detail {

template <class T>
struct CoreScalar {
  using type = T;
};
template <class Real>
struct CoreScalar<Kokkos::complex<Real>> {
  using type = std::complex<Real>;
};
template <class T>
struct CoreScalar<const T> {
  using type = const typename CoreScalar<T>::type;
};

template <class Space>
inline constexpr bool isCuda = false;
#ifdef KOKKOS_ENABLE_CUDA
template <>
inline constexpr bool isCuda<Kokkos::Cuda> = true;
#endif

template <class View>
constexpr core::Memory memoryOf() {
  constexpr bool cuda = isCuda<typename View::execution_space>;
  static_assert(cuda || Kokkos::SpaceAccessibility<Kokkos::HostSpace, typename View::memory_space>::accessible,
                "Trigon takes views in host or CUDA memory");
  return cuda ? core::Memory::device : core::Memory::host;
}

}  // namespace detail

/// std::complex for Kokkos::complex, and any other type unchanged.
template <class T>
using CoreScalar = typename detail::CoreScalar<T>::type;

/// The GPU and the stream of a CUDA execution space, and the defaults for any other.
template <class ExecutionSpace>
core::Placement placementOf([[maybe_unused]] const ExecutionSpace& space) {
  if constexpr (detail::isCuda<ExecutionSpace>) {
    return {space.cuda_stream(), space.cuda_device(), 0, true};
  } else {
    return {};
  }
}

/// A view of rank 1 or 2 whose columns are contiguous.
template <class View, class Scalar = CoreScalar<typename View::value_type>>
core::DenseView<Scalar> denseView(const View& view) {
  static_assert(View::traits::rank == 1 || View::traits::rank == 2, "Trigon takes views of rank 1 or 2");
  const std::size_t rows = view.extent(0);
  if (rows > 1 && view.stride(0) != 1) throw InvalidArgument("The view's columns are not contiguous. Use LayoutLeft.");
  if (rows > static_cast<std::size_t>(std::numeric_limits<int>::max())) {
    throw InvalidArgument("The view has 2^31 rows or more.");
  }
  const int columns = View::traits::rank == 2 ? static_cast<int>(view.extent(1)) : 1;
  return {reinterpret_cast<Scalar*>(view.data()), static_cast<int>(rows), columns,
          static_cast<std::int64_t>(columns > 1 ? view.stride(1) : rows), detail::memoryOf<View>()};
}

/// A KokkosSparse::CrsMatrix with int columns, such as the local matrix of a Tpetra::CrsMatrix.
template <class Matrix, class Scalar = CoreScalar<typename Matrix::non_const_value_type>>
core::CsrView<Scalar> csrView(const Matrix& a) {
  return {{static_cast<int>(a.numRows()), static_cast<std::int64_t>(a.nnz()), a.graph.row_map.data(),
           a.graph.entries.data(), detail::memoryOf<typename Matrix::values_type>()},
          reinterpret_cast<const Scalar*>(a.values.data())};
}

}  // namespace Trigon
