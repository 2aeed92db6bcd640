// Gives short nodes rows of the identity, so that all blocks have one size.
#pragma once

#include "sparse/nodes.hpp"

namespace Trigon::core {

struct Padding {
  Padding(const Pattern& given, const Nodes& nodes);

  template <class T>
  void padValues(const Executor& executor, const T* given, T* padded) const;
  /// Moves vectors to the padded rows, or `back`.
  template <class T>
  void move(const Executor& executor, DenseView<const T> from, DenseView<T> to, bool back) const;
  /// Replaces padded rows by given ones, or by -1.
  void translate(Array<int>& rows) const;
  std::int64_t bytes() const;

  Pattern pattern;       ///< without mirror images
  Array<int> givenRows;  ///< for each padded row, or -1
  Array<int> sources;    ///< for each entry, its position in the given pattern, or a negative code
};

}  // namespace Trigon::core
