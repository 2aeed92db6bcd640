// CHOLMOD with its default settings, the peer on the host.
#include <cholmod.h>

#include <stdexcept>

#include "direct_solver.hpp"

namespace Trigon::benchmark {
namespace {

class Cholmod final : public DirectSolver {
 public:
  explicit Cholmod(System<double>& system) : system_(system) {
    cholmod_start(&common_);
    const auto [pattern, values] = system.a();
    a_.nrow = a_.ncol = pattern.rows;
    a_.nzmax = pattern.entries;
    a_.p = const_cast<void*>(pattern.offsets.data());
    a_.i = const_cast<int*>(pattern.columns);
    a_.x = const_cast<double*>(values);
    a_.stype = a_.sorted = a_.packed = 1;
    a_.xtype = CHOLMOD_REAL;
  }
  Cholmod(const Cholmod&) = delete;
  Cholmod& operator=(const Cholmod&) = delete;
  ~Cholmod() override {
    cholmod_free_factor(&factor_, &common_);
    cholmod_finish(&common_);
  }

  void analyze() override {
    factor_ = cholmod_analyze(&a_, &common_);
    requireSuccess();
  }
  void factor() override {
    cholmod_factorize(&a_, factor_, &common_);
    requireSuccess();
  }
  void solve(int columns) override {
    cholmod_dense b{};
    b.nrow = b.d = a_.nrow;
    b.ncol = columns;
    b.nzmax = b.nrow * b.ncol;
    b.x = const_cast<double*>(system_.b(columns).data);
    b.xtype = CHOLMOD_REAL;
    cholmod_dense* x = cholmod_solve(CHOLMOD_A, factor_, &b, &common_);
    requireSuccess();
    std::copy_n(static_cast<const double*>(x->x), b.nzmax, system_.x(columns).data);
    cholmod_free_dense(&x, &common_);
  }

  Json facts() const override {
    const std::string version = std::to_string(CHOLMOD_MAIN_VERSION) + "." + std::to_string(CHOLMOD_SUB_VERSION);
    return {{"version", version}, {"factor_entries", common_.lnz}, {"factor_flops", common_.fl}};
  }

 private:
  void requireSuccess() const {
    if (common_.status != CHOLMOD_OK) throw std::runtime_error("CHOLMOD status " + std::to_string(common_.status));
  }

  System<double>& system_;
  cholmod_common common_{};
  cholmod_sparse a_{};
  cholmod_factor* factor_ = nullptr;
};

}  // namespace

std::unique_ptr<DirectSolver> makeCholmod(System<double>& system) { return std::make_unique<Cholmod>(system); }

}  // namespace Trigon::benchmark
