// What the benchmarks of the Trilinos adapters share.
#pragma once

#include <Teuchos_CommHelpers.hpp>
#include <Tpetra_Core.hpp>
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "tools/gallery/gallery.hpp"
#include "tools/tpetra/objects.hpp"

namespace Trigon::benchmark {

/// What a solve is held to.
enum class Answer { exact, iterated, preconditioned };

/// A gallery matrix or a file in even shares, with a random right-hand side.
template <class Scalar>
class System {
 public:
  using Objects = tpetra::TpetraObjects<Scalar>;

  explicit System(const std::string& name) : name(name) {
    const char* cache = std::getenv("TRIGON_MATRIX_CACHE");
    whole_ = gallery::load<Scalar>(name, cache != nullptr ? cache : "");
    std::minstd_rand random(1);
    std::uniform_real_distribution<float> uniform(-1, 1);
    std::generate_n(std::back_inserter(wholeB_), whole_.rows, [&] { return uniform(random); });

    const tpetra::MapPointer map = tpetra::uniformMap(whole_.rows, Tpetra::getDefaultComm());
    const auto first = map->getMinGlobalIndex();
    const auto end = map->getMaxGlobalIndex() + 1;
    tpetra::LocalRows<Scalar> rows;
    for (auto row = first; row < end; ++row) rows.offsets.push_back(whole_.offsets[row + 1] - whole_.offsets[first]);
    rows.columns.assign(whole_.columns.begin() + whole_.offsets[first], whole_.columns.begin() + whole_.offsets[end]);
    rows.values.assign(whole_.values.begin() + whole_.offsets[first], whole_.values.begin() + whole_.offsets[end]);
    a = Objects::matrix({map}, rows);
    b = Objects::vectors(map, {static_cast<int>(end - first), 1, {wholeB_.begin() + first, wholeB_.begin() + end}});
    x = Objects::vectors(map, {0, 1});
  }

  /// Throws unless x is such an answer, and then clears it. Tpetra has no part in the verdict.
  void check(Answer answer) const {
    using Wide = std::complex<double>;
    const std::vector<Scalar> own = Objects::localPart(*x).values;
    std::vector<Wide> padded(whole_.rows);
    std::vector<Wide> solution(whole_.rows);
    std::copy(own.begin(), own.end(), padded.begin() + x->getMap()->getMinGlobalIndex());
    Teuchos::reduceAll(*a->getComm(), Teuchos::REDUCE_SUM, 2 * whole_.rows, reinterpret_cast<double*>(padded.data()),
                       reinterpret_cast<double*>(solution.data()));
    double residual = 0;
    double terms = 0;
    double normB = 0;
    double energy = 0;
    for (int i = 0; i < whole_.rows; ++i) {
      Wide sum = wholeB_[i];
      for (int k = whole_.offsets[i]; k < whole_.offsets[i + 1]; ++k) {
        const Wide term = Wide(whole_.values[k]) * solution[whole_.columns[k]];
        sum -= term;
        terms += std::norm(term);
      }
      residual += std::norm(sum);
      normB += std::norm(wholeB_[i]);
      energy += std::real(std::conj(solution[i]) * Wide(wholeB_[i]));
    }
    const double rounding = 100 * Teuchos::ScalarTraits<Scalar>::eps() * std::sqrt(terms);
    const double allowed = answer == Answer::exact ? rounding : 1e-6 * std::sqrt(normB);
    if (!(energy > 0) || (answer != Answer::preconditioned && !(std::sqrt(residual) <= allowed))) {
      throw std::runtime_error("The answer is wrong.");
    }
    x->putScalar(0);
  }

  const std::string name;
  Teuchos::RCP<typename Objects::Matrix> a;
  Teuchos::RCP<typename Objects::Vectors> b, x;

 private:
  io::Matrix<Scalar> whole_;
  std::vector<Scalar> wholeB_;
};

/// The time up to the moment when all ranks and the device have finished. It is the same on every rank.
template <class Work>
double milliseconds(Work work) {
  const auto comm = Tpetra::getDefaultComm();
  Kokkos::fence();
  comm->barrier();
  const auto start = std::chrono::steady_clock::now();
  work();
  Kokkos::fence();
  const double own = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  double longest = 0;
  Teuchos::reduceAll(*comm, Teuchos::REDUCE_MAX, own, Teuchos::outArg(longest));
  return longest;
}

}  // namespace Trigon::benchmark
