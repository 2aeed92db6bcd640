// Many small systems in each call.
#pragma once

#include <map>
#include <memory>
#include <string_view>
#include <vector>

#include "Trigon/core/analysis.hpp"

namespace Trigon::core {

/// The members that failed, by their number. Rows count within the member.
using BatchFailures = std::map<int, Failure>;

/// One of Trigon's direct solvers, for all members side by side. Their values follow one another in one array, and
/// their rows in each column of the vectors. One object serves one thread at a time.
template <class Scalar>
class Batch {
 public:
  explicit Batch(std::string_view name = "Trigon_Direct", const Options& options = {}, Placement placement = {});
  Batch(Batch&& other) noexcept;
  Batch& operator=(Batch&& other) noexcept;
  ~Batch();

  /// So many members of one pattern, which is analyzed once.
  void analyze(const PatternView& pattern, int members);
  /// A member for each pattern. These are in host memory.
  void analyze(const std::vector<PatternView>& patterns);

  /// A member whose values cannot be factored costs one more factorization of all, and leaves the others usable.
  BatchFailures factor(const Scalar* values, Memory memory = Memory::host);
  /// A member that has no factor, or whose solve misses its bound, is listed and gets NaN.
  BatchFailures solve(DenseView<const Scalar> b, DenseView<Scalar> x, Mode mode = Mode::plain);

  /// Waits for all queued work.
  void synchronize() const;
  /// Of all members together.
  const Statistics& statistics() const;

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace Trigon::core
