// The entry point of the core: a complete or incomplete factorization, chosen by name.
#pragma once

#include <complex>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "Trigon/core/analysis.hpp"
#include "Trigon/core/halo.hpp"

namespace Trigon::core {

/// det A = phase exp(logModulus). The phase of a real or a Hermitian matrix is 1 or -1, and that of a singular one 0.
struct LogDeterminant {
  double logModulus = 0;
  std::complex<double> phase = 1;
};

/// A(rows[i], columns[j]) = (L U)(i, j). U is L^H for Cholesky, diag(signs) L^H for LDL, L^T for a complex symmetric
/// matrix, and the adjoint of `adjointUpper` for LU.
template <class Scalar>
struct SparseFactors {
  /// Sorted compressed columns. A 2 by 2 pivot of LDL has one entry above the diagonal.
  struct Triangle {
    std::vector<std::int64_t> offsets{0};
    std::vector<int> indices;
    std::vector<Scalar> values;
  };

  Triangle lower, adjointUpper;
  std::vector<int> signs, rows, columns;
};

/// The factors of a matrix M, which is A for a direct solver and close to A for IC0.
///
/// Scalar is float, double or std::complex of either. Views may be in host or device memory, wherever the work runs,
/// and are not kept after a call. One object serves one thread at a time.
template <class Scalar>
class Factorization {
 public:
  explicit Factorization(std::string_view name, const Options& options = {}, Placement placement = {});
  /// Starts from an analysis, with its name, options and device. Of the placement, the stream and the allocator count.
  explicit Factorization(const Analysis& analysis, Placement placement = {});
  Factorization(Factorization&& other) noexcept;
  Factorization& operator=(Factorization&& other) noexcept;
  ~Factorization();

  /// Orders the rows and plans the work, from the pattern alone.
  void analyze(const PatternView& pattern);

  /// Checks and factors the values, after analyzing if that has not been done. Throws a MatrixError for values that
  /// cannot be factored, and PatternChanged if the pattern is not the one analyzed. Only Trigon_TwoLevel reads the near
  /// null space, and keeps it until another is given.
  void factor(const CsrView<Scalar>& matrix, const NearNullSpace<Scalar>& nearNullSpace = {});

  /// Like factor(), for new values of the analyzed pattern in the same order. Nothing checks that this is so, which
  /// saves copying a pattern from the host.
  void refactor(const Scalar* values, Memory memory = Memory::host, const NearNullSpace<Scalar>& nearNullSpace = {});
  /// Lets the coarse level of Trigon_TwoLevel span several ranks, each of which has just factored its own block as a
  /// `part`. The arguments are those of ConjugateGradient::setMatrix. This is collective, and so is solve() from now
  /// on.
  void connect(const CsrView<Scalar>& coupling, Halo<Scalar> halo);
  /// Host memory for the values of the analyzed pattern, which reach a GPU quickest from here. It lasts until the next
  /// analysis.
  Scalar* valueBuffer();

  /// x = alpha op(M)^-1 b + beta x. With beta = 0, x is not read. b and x may overlap.
  /// With device views the work is queued on the stream, and the call does not wait for it, unless the matrix is one
  /// whose solves have to be checked. Returns false if one fails that check and "Inaccurate solves" is "report".
  /// `meanwhile` is host work that should overlap with the GPU's. It is called before x is copied back to the host.
  bool solve(DenseView<const Scalar> b, DenseView<Scalar> x, Mode mode = Mode::plain, Scalar alpha = Scalar(1),
             Scalar beta = Scalar(0), const std::function<void()>& meanwhile = {});

  /// A basis of the null space, in rows - rank columns. Each is 1 in one row that was held, and 0 in the others.
  void nullSpace(DenseView<Scalar> basis);

  // What else a direct solver's factor gives (docs/queries.md). The first call may factor again, to make it accurate.

  LogDeterminant logDeterminant();
  /// With the names of SparseFactors, x = L^-1 b(rows), and x(columns) = U^-1 b. One after the other they solve.
  void forwardSolve(DenseView<const Scalar> b, DenseView<Scalar> x);
  void backwardSolve(DenseView<const Scalar> b, DenseView<Scalar> x);
  SparseFactors<Scalar> sparseFactors();
  void inverseDiagonal(DenseView<Scalar> diagonal);
  /// One for each stored entry of A, in the same order.
  void inverseEntries(Scalar* values, Memory memory = Memory::host);

  // With the option "Schur rows", which are the rows 2 of [A11 A12; A21 A22]. All other calls then see A11 with an
  // identity in those rows.

  /// A22 - A21 A11^-1 A12, in the order of the option.
  void schurComplement(DenseView<Scalar> complement);
  /// x is b, but with b2 - A21 A11^-1 b1 in the Schur rows.
  void condense(DenseView<const Scalar> b, DenseView<Scalar> x);
  /// Given x2 in the Schur rows of x, sets the others to A11^-1 (b1 - A12 x2).
  void expand(DenseView<const Scalar> b, DenseView<Scalar> x);

  /// Waits for all queued work.
  void synchronize() const;

  bool analyzed() const;
  bool factored() const;
  /// For other factorizations of the same pattern to share.
  Analysis analysis() const;
  const Statistics& statistics() const;
  /// Entry i is the row of A that is eliminated i-th.
  std::vector<int> permutation() const;
  /// One line: the solver, where it runs and what it has made.
  std::string describe() const;

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

/// The bytes that Trigon has moved between host and GPU in this process.
std::int64_t bytesStaged();

}  // namespace Trigon::core
