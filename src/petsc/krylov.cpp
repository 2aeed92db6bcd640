#include "petsc/krylov.hpp"

#include <petsc/private/kspimpl.h>

#include <algorithm>
#include <optional>

#include "mpi/solvers.hpp"
#include "petsc/operands.hpp"
#include "petsc/options.hpp"

namespace Trigon::petsc {
namespace {

constexpr const char* stem = "ksp_trigoncg";

KSPConvergedReason reasonFor(core::CgStatus status, bool absolute) {
  switch (status) {
    case core::CgStatus::converged: return absolute ? KSP_CONVERGED_ATOL : KSP_CONVERGED_RTOL;
    case core::CgStatus::iterationLimit: return KSP_DIVERGED_ITS;
    case core::CgStatus::indefinite: return KSP_DIVERGED_INDEFINITE_MAT;
    default: return KSP_DIVERGED_BREAKDOWN;
  }
}

class FusedCg {
 public:
  explicit FusedCg(KSP self) : self_(self) {}

  /// The fused iteration cannot call a PC, so it takes the PC's type as a wish and leaves it with nothing to do.
  void setUp() {
    PC pc = nullptr;
    PCType given = nullptr;
    call(KSPGetPC(self_, &pc));
    call(PCGetType(pc, &given));
    const std::string type = given != nullptr ? given : PCICC;
    if (type == PCICC || type == PCILU || type == PCBJACOBI) {  // PETSc's defaults
      wish_ = core::defaultCgPreconditioner;
    } else if (type == PCJACOBI) {
      wish_ = "Jacobi";
    } else if (type != PCNONE) {
      throw InvalidArgument("trigoncg cannot apply a PC of type " + type + ". Use -ksp_type cg with it.");
    }
    call(PCSetType(pc, PCNONE));

    core::OptionSpec name{"Preconditioner", wish_, {}, "auto is IC0, and a coarse level if that will pay."};
    for (const core::SolverInfo& info : core::cgPreconditioners()) name.choices.push_back(info.name);
    const auto chosen = std::get<std::string>(readOptions(objectOf(self_), stem, {name}).at(name.name));
    options_ = readOptions(objectOf(self_), stem, mpi::cgOptions(chosen));
    cg_.emplace(chosen, options_);
    loaded_ = {};
  }

  void solve() {
    if (self_->transpose_solve)
      throw InvalidArgument("trigoncg has no transposed solve. Use -ksp_use_explicittranspose.");
    if (!cg_) setUp();
    Mat a = nullptr;
    call(KSPGetOperators(self_, &a, nullptr));
    self_->its = 0;
    try {
      load(a);
      iterate();
    } catch (const MatrixError& error) {
      if (self_->errorifnotconverged || error.failure().kind == Failure::Kind::notHermitian) throw;
      call(PetscInfo(self_, "%s\n", error.what()));
      self_->reason =
          error.failure().kind == Failure::Kind::notFinite ? KSP_DIVERGED_NANORINF : KSP_DIVERGED_INDEFINITE_MAT;
      return;
    }
    MatNullSpace nullSpace = nullptr;
    call(MatGetNullSpace(a, &nullSpace));
    if (nullSpace != nullptr) call(MatNullSpaceRemove(nullSpace, self_->vec_sol));
  }

  void view(PetscViewer viewer) const {
    viewOptions(viewer, loaded_.first != 0 ? cg_->summary().description : "Trigon_CG, not set up", options_);
  }

  void reset() {
    cg_.reset();
    matrix_ = {};
    loaded_ = {};
  }

 private:
  void load(Mat a) {
    if (stampOf(a) == loaded_) return;
    loaded_ = {};
    matrix_.follow(a);
    logged(Event::factor, [&] { cg_->setMatrix(matrix_, nearNullSpaceOf(a)); });
    loaded_ = stampOf(a);
  }

  void iterate() {
    PetscReal norm = 0;
    call(VecNorm(self_->vec_rhs, NORM_2, &norm));
    const bool absolute = self_->abstol > self_->rtol * norm;
    core::CgControl control{absolute ? self_->abstol : self_->rtol,
                            static_cast<int>(std::min<PetscInt64>(self_->max_it, INT_MAX)),
                            absolute ? core::CgScaling::none : core::CgScaling::rightHandSide};
    const double scale = absolute ? 1 : norm;
    std::vector<double> history;
    const bool watched = self_->numbermonitors > 0 || self_->res_hist != nullptr;
    if (watched) {
      control.progressInterval = 1;
      control.progress = [&](const core::CgProgress& now) {
        history.resize(now.iterations + 1);
        history.back() = now.residual * scale;
      };
    }
    const double first = watched ? initialResidual() : 0;
    core::CgResult result;
    withOperands(self_->vec_rhs, self_->vec_sol, matrix_.placement(), true, [&](const auto& fetch) {
      logged(Event::solve, [&] { result = cg_->solve(fetch, control).front(); });
    });
    if (watched) {
      // Some ranks may not have iterated, so the monitors get the residuals afterwards.
      history.resize(result.iterations + 1);
      matrix_.layout()->comm.max(history.data(), result.iterations + 1);
      history.front() = first;
      history.back() = result.residual * scale;
      for (int k = 0; k <= result.iterations; ++k) record(k, history[k]);
    }
    self_->its = result.iterations;
    self_->rnorm = static_cast<PetscReal>(result.residual * scale);
    self_->reason = reasonFor(result.status, absolute);
  }

  double initialResidual() const {
    Vec residual = nullptr;
    call(KSPBuildResidual(self_, nullptr, nullptr, &residual));
    const Owned<Vec> owned(residual);
    PetscReal norm = 0;
    call(VecNorm(residual, NORM_2, &norm));
    return norm;
  }

  void record(int iteration, double residual) const {
    self_->its = iteration;
    call(KSPLogResidualHistory(self_, static_cast<PetscReal>(residual)));
    call(KSPMonitor(self_, iteration, static_cast<PetscReal>(residual)));
  }

  KSP self_;
  std::string wish_ = "none";
  core::Options options_;
  MatrixFollower matrix_;
  std::optional<mpi::ConjugateGradient<PetscScalar>> cg_;
  Stamp loaded_;
};

PetscErrorCode with(KSP ksp, const char* function, const std::function<void(FusedCg&)>& work) {
  return guarded(PetscObjectComm(objectOf(ksp)), function, [&] { work(*static_cast<FusedCg*>(ksp->data)); });
}

}  // namespace

PetscErrorCode createCg(KSP ksp) {
  return guarded(PetscObjectComm(objectOf(ksp)), "KSPCreate_TrigonCG", [&] {
    call(KSPSetSupportedNorm(ksp, KSP_NORM_UNPRECONDITIONED, PC_LEFT, 1));
    ksp->data = new FusedCg(ksp);
    ksp->ops->setup = [](KSP ksp) { return with(ksp, "KSPSetUp_TrigonCG", &FusedCg::setUp); };
    ksp->ops->solve = [](KSP ksp) { return with(ksp, "KSPSolve_TrigonCG", &FusedCg::solve); };
    ksp->ops->reset = [](KSP ksp) { return with(ksp, "KSPReset_TrigonCG", &FusedCg::reset); };
    ksp->ops->view = [](KSP ksp, PetscViewer viewer) {
      return with(ksp, "KSPView_TrigonCG", [&](FusedCg& cg) { cg.view(viewer); });
    };
    ksp->ops->destroy = [](KSP ksp) -> PetscErrorCode {
      delete static_cast<FusedCg*>(std::exchange(ksp->data, nullptr));
      return {};
    };
    ksp->ops->buildsolution = KSPBuildSolutionDefault;
    ksp->ops->buildresidual = KSPBuildResidualDefault;
  });
}

}  // namespace Trigon::petsc
