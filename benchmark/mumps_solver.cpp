// Sequential MUMPS on a threaded BLAS, the peer of LDL and LU on the host.
#include <dmumps_c.h>

#include <stdexcept>

#include "direct_solver.hpp"

namespace Trigon::benchmark {
namespace {

class Mumps final : public DirectSolver {
 public:
  Mumps(System<double>& system, core::Form form) : system_(system) {
    const io::Matrix<double>& a = system.host;
    state_.sym = form == core::Form::general ? 0 : form == core::Form::definite ? 1 : 2;
    state_.par = 1;
    run(start);
    for (int row = 0; row < a.rows; ++row) {
      for (int k = a.offsets[row]; k < a.offsets[row + 1] && (state_.sym == 0 || a.columns[k] <= row); ++k) {
        rows_.push_back(row + 1);
        columns_.push_back(a.columns[k] + 1);
        values_.push_back(a.values[k]);
      }
    }
    state_.n = state_.lrhs = a.rows;
    state_.nnz = static_cast<std::int64_t>(values_.size());
    state_.irn = rows_.data();
    state_.jcn = columns_.data();
    state_.a = values_.data();
    std::fill_n(state_.icntl, 4, 0);  // no output
    control(14) = 200;                // percent of room for delayed pivots
  }
  Mumps(const Mumps&) = delete;
  Mumps& operator=(const Mumps&) = delete;
  ~Mumps() override {
    state_.job = end;
    dmumps_c(&state_);
  }

  void analyze() override { run(analysis); }
  void factor() override { run(factorization); }
  void solve(int columns) override {
    // It refines only single columns.
    state_.nrhs = control(10) == 0 ? columns : 1;
    std::copy_n(system_.b(columns).data, std::size_t{1} * columns * state_.n, system_.x(columns).data);
    for (std::ptrdiff_t c = 0; c < columns; c += state_.nrhs) {
      state_.rhs = system_.x(columns).data + c * state_.n;
      run(solution);
    }
  }
  bool refineMore() override {
    --control(10);
    return true;
  }

  Json facts() const override {
    const double entries = state_.infog[28] < 0 ? -1e6 * state_.infog[28] : state_.infog[28];
    return {{"version", MUMPS_VERSION}, {"factor_entries", entries}, {"refinement_steps", -state_.icntl[9]}};
  }

 private:
  enum Job { end = -2, start = -1, analysis = 1, factorization, solution };

  int& control(int number) { return state_.icntl[number - 1]; }
  void run(Job job) {
    state_.job = job;
    dmumps_c(&state_);
    if (state_.infog[0] < 0) throw std::runtime_error("MUMPS status " + std::to_string(state_.infog[0]));
  }

  System<double>& system_;
  DMUMPS_STRUC_C state_{};
  std::vector<int> rows_, columns_;
  std::vector<double> values_;
};

}  // namespace

std::unique_ptr<DirectSolver> makeMumps(System<double>& system, core::Form form) {
  return std::make_unique<Mumps>(system, form);
}

}  // namespace Trigon::benchmark
