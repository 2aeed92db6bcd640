// A square grid of unit springs, each node also tied to the ground.
#pragma once

#include <Trigon/core/views.hpp>
#include <vector>

namespace example {

struct Grid {
  Grid(int side, double ground) : rows(side * side) {
    for (int i = 0; i < rows; ++i) {
      const std::size_t diagonal = values.size();
      columns.push_back(i);
      values.push_back(ground);
      for (const int j : {i - side, i % side > 0 ? i - 1 : -1, (i + 1) % side > 0 ? i + 1 : -1, i + side}) {
        if (j < 0 || j >= rows) continue;
        columns.push_back(j);
        values.push_back(-1);
        values[diagonal] += 1;
      }
      offsets.push_back(static_cast<int>(columns.size()));
    }
  }

  Trigon::core::CsrView<double> view() const {
    return {{rows, offsets.back(), offsets.data(), columns.data()}, values.data()};
  }

  int rows;
  std::vector<int> offsets{0}, columns;
  std::vector<double> values;
};

}  // namespace example
