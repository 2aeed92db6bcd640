// Random square matrices that are hard on pivoting.
#pragma once

#include <algorithm>
#include <numeric>

#include "support.hpp"

namespace Trigon::test {

enum class Symmetry { hermitian, symmetric, none };

class SquareModel {
 public:
  SquareModel(unsigned seed, Symmetry symmetry) : symmetry_(symmetry), random_(seed) {
    rows = between(0, 5) == 0 ? between(130, 330) : between(1, 130);
    // Small integers cancel exactly, which leaves many leading blocks singular.
    integers_ = between(0, 2) == 0;
    const int degree = between(0, 4) == 0 ? rows / 3 + 1 : between(1, 4);
    switch (kind = between(0, 6)) {
      case 0: scatter(degree, 0.5); break;
      case 1: scatter(degree + 2, 0); break;
      case 2: saddlePoint(degree, rows / 2, 0); break;
      case 3: saddlePoint(degree, between(0, rows / 2), 1); break;
      case 4: saddlePoint(degree, between(0, rows / 2), 0.5); break;
      case 5: shiftedGrid(); break;
      default: lowRankCorner();
    }
    if (between(0, 1) == 0) shuffle(symmetry == Symmetry::none && between(0, 1) == 0);
  }

  int between(int least, int most) { return std::uniform_int_distribution(least, most)(random_); }

  int rows, kind;
  Entries entries;

 private:
  double uniform() { return std::uniform_real_distribution(-1.0, 1.0)(random_); }
  Exact value() {
    const double real = integers_ ? (between(0, 1) * 2 - 1) * between(1, 2) : uniform();
    return {real, integers_ ? between(-1, 1) : uniform()};
  }

  void set(int i, int j, Exact given) {
    if (i == j && symmetry_ == Symmetry::hermitian) given = given.real();
    if (symmetry_ != Symmetry::none) entries[{j, i}] = symmetry_ == Symmetry::hermitian ? std::conj(given) : given;
    entries[{i, j}] = given;
  }

  void link(int i, int j, bool bothWays = false) {
    set(i, j, value());
    if (symmetry_ == Symmetry::none && (bothWays || between(0, 2) > 0)) set(j, i, value());
  }

  void scatter(int degree, double diagonalShare) {
    for (int i = 0; i < rows; ++i) {
      if (std::abs(uniform()) < diagonalShare) link(i, i);
      for (int k = 0; k < degree; ++k) link(i, between(0, rows - 1));
    }
  }

  void saddlePoint(int degree, int constraints, double diagonalShare) {
    const int unknowns = rows - constraints;
    for (int i = 0; i < unknowns; ++i) {
      if (i >= constraints || std::abs(uniform()) < diagonalShare) link(i, i);
      if (diagonalShare > 0) link(i, between(0, unknowns - 1));
    }
    for (int c = 0; c < constraints; ++c) {
      link(unknowns + c, c, true);
      for (int k = 0; k < degree; ++k) link(unknowns + c, between(0, unknowns - 1));
    }
  }

  void shiftedGrid() {
    const int width = between(1, 18);
    const double diagonal =
        integers_ ? between(-1, 2) : 4 * uniform() * std::pow(10.0, -between(0, 1) * between(0, 12));
    for (int i = 0; i < rows; ++i) {
      set(i, i, diagonal);
      for (const int j : {i % width > 0 ? i - 1 : -1, i - width}) {
        if (j < 0) continue;
        set(i, j, -1);
        set(j, i, symmetry_ == Symmetry::none ? 2 : -1);
      }
    }
  }

  /// Dense, with a leading half of rank one.
  void lowRankCorner() {
    rows = std::min(rows, 200);
    for (int i = 0; i < rows; ++i) {
      for (int j = 0; j <= i; ++j) {
        link(i, j, true);
        if (i < rows / 2) entries[{i, j}] = entries[{j, i}] = (1 + i % 2) * (1 + j % 2);
      }
    }
  }

  void shuffle(bool onlyRows) {
    std::vector<int> order(rows);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), random_);
    Entries shuffled;
    for (const auto& [at, entry] : entries)
      shuffled[{order[at.first], onlyRows ? at.second : order[at.second]}] = entry;
    entries = std::move(shuffled);
  }

  Symmetry symmetry_;
  std::mt19937 random_;
  bool integers_;
};

}  // namespace Trigon::test
