// The vector and matrix operations that the solvers are built from.
#pragma once

#include <complex>
#include <cstdint>
#include <memory>

#include "Trigon/core/errors.hpp"
#include "Trigon/core/views.hpp"

namespace Trigon::core {

/// Entries in any order. Those at one position are summed, in the order given.
template <class Scalar>
struct TripletView {
  std::int64_t entries = 0;
  const int* rows = nullptr;
  const int* columns = nullptr;
  const Scalar* values = nullptr;
  Memory memory = Memory::host;
};

/// The caller's room for a matrix in compressed rows: rows + 1 offsets, and as many entries as the input has.
template <class Scalar>
struct CsrOutput {
  int rows = 0;
  int* offsets = nullptr;
  int* columns = nullptr;
  Scalar* values = nullptr;
  Memory memory = Memory::host;
};

/// Each operation runs where its output lives (a reduction, where x does), and copies other arguments there if it must.
/// On a GPU it is queued on the stream, and waits only if it returns a number. Results have the same bits on every run.
///
/// Vectors of one call have one shape, with any number of columns. An output may be one of the inputs, except in a
/// matrix product. A matrix here may be rectangular. One object serves one thread at a time.
template <class Scalar>
class Algebra {
 public:
  using Real = decltype(std::abs(Scalar()));
  using In = DenseView<const Scalar>;
  using Out = DenseView<Scalar>;

  explicit Algebra(Placement placement = {});
  Algebra(Algebra&& other) noexcept;
  Algebra& operator=(Algebra&& other) noexcept;
  ~Algebra();

  // Reductions over all columns together, accumulated in double precision.
  Scalar dot(In x, In y);              ///< the sum of conj(x) y
  Scalar dotUnconjugated(In x, In y);  ///< the sum of x y
  Real norm(In x);                     ///< the 2-norm, free of overflow and underflow on the way

  void axpy(Scalar alpha, In x, Out y);  ///< y += alpha x
  void scale(Scalar alpha, Out x);
  void copy(In x, Out y);
  void fill(Scalar value, Out x);
  void addConstant(Scalar value, Out x);

  // Element by element.
  void add(In x, In y, Out z);
  void subtract(In x, In y, Out z);
  void multiply(In x, In y, Out z);
  void divide(In x, In y, Out z);
  void reciprocal(In x, Out y);
  void squareRoot(In x, Out y);
  void conjugate(In x, Out y);
  void decay(Scalar c, In x, Out y);  ///< y = exp(-c x)

  /// y = alpha A x + beta y. With beta = 0, y is not read. A's offsets and columns are not checked.
  void multiply(Scalar alpha, const CsrView<Scalar>& a, In x, Scalar beta, Out y);
  /// d(i) = A(i, i), which is 0 where nothing is stored. A's offsets are not checked.
  void diagonal(const CsrView<Scalar>& a, Out d);

  // These give sorted rows without repeats, and return the number of entries. They throw InvalidArgument for an index
  // out of range, before they write anything.
  std::int64_t transpose(const CsrView<Scalar>& a, const CsrOutput<Scalar>& result);
  std::int64_t conjugateTranspose(const CsrView<Scalar>& a, const CsrOutput<Scalar>& result);
  std::int64_t assemble(const TripletView<Scalar>& triplets, int columns, const CsrOutput<Scalar>& result);

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace Trigon::core
