#include "petsc/factor.hpp"

#include <petsc/private/matimpl.h>

#include <optional>

#include "mpi/solvers.hpp"
#include "petsc/operands.hpp"
#include "petsc/options.hpp"
#include "petsc/schur.hpp"

namespace Trigon::petsc {
namespace {

constexpr const char* stem = "mat_trigon";

/// What a factored Mat holds.
class Factor {
 public:
  explicit Factor(Mat self) : self_(self), schur_(self) {}

  void analyze(Mat a, const MatFactorInfo& info) {
    if (info.levels > 0 && self_->factortype == MAT_FACTOR_ICC)
      throw InvalidArgument("The incomplete Cholesky factorization has no fill, so -pc_factor_levels must be 0.");
    factorization_.reset();
    matrix_.follow(a);
    chooseSolver(a, info);
    reporting(a, [&] { analyzeNow(); });
  }

  void factor(Mat a, const MatFactorInfo& info) {
    factored_ = false;
    matrix_.follow(a);
    if (solver_ == nullptr || singular_ != (a->nullsp != nullptr)) {
      factorization_.reset();
      chooseSolver(a, info);
    }
    reporting(a, [&] {
      try {
        factorNow(a);
      } catch (const PatternChanged&) {
        factorization_.reset();
        factorNow(a);
      }
      if (self_->factortype == MAT_FACTOR_CHOLESKY && statistics().method == "LU") {
        throw InvalidArgument(
            "The matrix is not symmetric. Use -pc_type lu, or -mat_trigon_one_triangle if only one triangle is "
            "stored.");
      }
      schur_.update(*factorization_);
      factored_ = true;
    });
    keep(nullSpaces_[0], a->nullsp);
    keep(nullSpaces_[1], a->transnullsp != nullptr || !factored_ || !statistics().inertia ? a->transnullsp : a->nullsp);
    self_->assembled = PETSC_TRUE;
  }

  /// With null spaces this is the pseudo-inverse, so that the noise in a Krylov method's residual is no error.
  void solve(Vec b, Vec x, core::Mode mode) {
    const bool plain = mode == core::Mode::plain;
    if (!schur_.rows().empty()) {
      if (!plain) throw InvalidArgument("A factor with a Schur complement has no transposed solve.");
      requireFactor();
      return logged(Event::solve, [&] { schur_.solve(*factorization_, b, x, matrix_.placement()); });
    }
    // PETSc's transposed null space is that of the adjoint.
    const bool projects = plain || std::is_same_v<PetscScalar, PetscReal>;
    MatNullSpace ofB = projects ? nullSpaces_[plain ? 1 : 0].get() : nullptr;
    MatNullSpace ofX = projects ? nullSpaces_[plain ? 0 : 1].get() : nullptr;
    if (ofB != nullptr) {
      Vec projected = projected_.get();
      if (projected == nullptr) {
        call(VecDuplicate(b, &projected));
        projected_.reset(projected);
      }
      call(VecCopy(b, projected));
      call(MatNullSpaceRemove(ofB, projected));
      b = projected;
    }
    withOperands(b, x, matrix_.placement(), false, solving(mode, ofB != nullptr && isWhole(ofB)));
    if (ofX != nullptr) call(MatNullSpaceRemove(ofX, x));
  }

  void solve(Mat b, Mat x, core::Mode mode) { withOperands(b, x, matrix_.placement(), solving(mode, false)); }

  void solveHalf(Vec b, Vec x, bool backward) {
    using Core = core::Factorization<PetscScalar>;
    requireFactor();
    withOperands(b, x, matrix_.placement(), false, [&](const auto& fetch) {
      factorization_->apply(backward ? &Core::backwardSolve : &Core::forwardSolve, fetch);
    });
  }

  void setSchurRows(IS rows) {
    if (self_->factortype == MAT_FACTOR_ICC)
      throw InvalidArgument("Only a complete factorization has a Schur complement.");
    schur_.setRows(rows);
    factored_ = false;
    solver_ = nullptr;
  }

  core::Inertia inertia() const {
    const std::optional<core::Inertia>& found = requireFactor().summary().statistics.inertia;
    if (!found)
      throw InvalidState("Only a Hermitian matrix has an inertia, and only a complete factorization shows it.");
    if (!found->certain) throw InvalidState("The matrix is so near to singular that its inertia is not certain.");
    return *found;
  }

  MatInfo info() const {
    MatInfo info{};
    info.block_size = 1;
    if (!factorization_) return info;
    const core::Statistics& found = statistics();
    const double triangle = static_cast<double>(found.factorEntries);
    info.nz_allocated = info.nz_used = found.method == "LU" ? 2 * triangle - found.rows : triangle;
    info.memory = static_cast<double>(found.peakBytes);
    info.fill_ratio_needed = found.entries > 0 ? (2 * triangle - found.rows) / static_cast<double>(found.entries) : 0;
    return info;
  }

  void view(PetscViewer viewer) const {
    const bool ready = failure_.empty() && factorization_;
    viewOptions(viewer, ready ? factorization_->summary().description : "Trigon has no factor. " + failure_, options_);
  }

  bool solvesBlocks() const { return !nullSpaces_[0] && !nullSpaces_[1] && schur_.rows().empty(); }

 private:
  static void keep(Owned<MatNullSpace>& kept, MatNullSpace space) {
    call(PetscObjectReference(objectOf(space)));
    kept.reset(space);
  }

  bool isWhole(MatNullSpace space) const {
    PetscBool constants = PETSC_FALSE;
    PetscInt others = 0;
    call(MatNullSpaceGetVecs(space, &constants, &others, nullptr));
    return factored_ && others + (constants == PETSC_TRUE ? 1 : 0) >= statistics().rows - statistics().rank;
  }

  /// PETSc asks for a shift where an outer iteration judges the answer, as for the coarse solver of multigrid.
  void chooseSolver(Mat a, const MatFactorInfo& info) {
    const bool direct = self_->factortype != MAT_FACTOR_ICC;
    core::OptionSpec name{"Solver", std::string(direct ? "Trigon_Direct" : "Trigon_IC0"), {}, "The engine."};
    for (const core::SolverInfo& solver : core::solvers()) {
      if ((solver.kind == core::SolverInfo::Kind::direct) == direct) name.choices.push_back(solver.name);
    }
    solver_ = core::findSolver(std::get<std::string>(readOptions(objectOf(self_), stem, {name}).at(name.name)));
    singular_ = a->nullsp != nullptr;
    const bool shifted = info.shifttype != static_cast<PetscReal>(MAT_SHIFT_NONE);
    options_ =
        readOptions(objectOf(self_), stem, singular_ || shifted ? mpi::judgedByCaller(*solver_) : solver_->options);
    if (!schur_.rows().empty()) options_[core::schurRowsKey] = schur_.rows();
    lenient_ = shifted || !singular_;
  }

  void analyzeNow() {
    logged(Event::analyze, [&] { factorization_.emplace(*solver_, options_, matrix_); });
  }

  void factorNow(Mat a) {
    if (!factorization_) analyzeNow();
    logged(Event::factor, [&] { factorization_->factor(matrix_, nearNullSpaceOf(a)); });
  }

  /// What the values or the memory rule out is a state of the factor, as in PETSc's own, unless errors were asked for.
  void reporting(Mat a, const std::function<void()>& step) {
    self_->factorerrortype = MAT_FACTOR_NOERROR;
    failure_.clear();
    try {
      step();
    } catch (const Error& error) {
      failure_ = error.what();
      const bool pivot = dynamic_cast<const NotPositiveDefinite*>(&error) != nullptr;
      const Failure::Kind kind = error.failure().kind;
      self_->factorerrortype = pivot                                ? MAT_FACTOR_NUMERIC_ZEROPIVOT
                               : kind == Failure::Kind::outOfMemory ? MAT_FACTOR_OUTMEMORY
                                                                    : MAT_FACTOR_OTHER;
      self_->factorerror_zeropivot_row = static_cast<PetscInt>(error.row());
      if (a->erroriffailure || !(pivot || kind == Failure::Kind::outOfMemory || kind == Failure::Kind::notFinite))
        throw;
      call(PetscInfo(self_, "%s\n", error.what()));
    }
  }

  Solve solving(core::Mode mode, bool consistent) {
    requireFactor();
    return [this, mode, consistent](const mpi::FetchOperands<PetscScalar>& fetch) {
      bool solved = true;
      logged(Event::solve, [&] { solved = factorization_->solve(fetch, mode, 1, 0); });
      if (!solved && !lenient_ && !consistent) {
        Failure{Failure::Kind::inaccurate,
                "The right-hand side is not in the range of the singular matrix. Give its whole null space, and its "
                "transposed one if that differs."}
            .raise();
      }
    };
  }

  const mpi::Factorization<PetscScalar>& requireFactor() const {
    if (!factored_) throw InvalidState("There is no factor. " + failure_);
    return *factorization_;
  }
  const core::Statistics& statistics() const { return factorization_->summary().statistics; }

  Mat self_;
  Schur schur_;
  MatrixFollower matrix_;
  const core::SolverInfo* solver_ = nullptr;
  core::Options options_;
  std::optional<mpi::Factorization<PetscScalar>> factorization_;
  std::array<Owned<MatNullSpace>, 2> nullSpaces_;  ///< the right one and the left one
  Owned<Vec> projected_;
  std::string failure_;
  bool singular_ = false;  ///< the options are those for a matrix with a null space
  bool lenient_ = false;   ///< a solve that the core reports as inaccurate is no error
  bool factored_ = false;
};

PetscErrorCode with(Mat f, const char* function, const std::function<void(Factor&)>& work) {
  return guarded(PetscObjectComm(objectOf(f)), function, [&] { work(*static_cast<Factor*>(f->data)); });
}

template <class Operand, core::Mode mode>
PetscErrorCode solve(Mat f, Operand b, Operand x) {
  return with(f, "MatSolve_Trigon", [&](Factor& factor) { factor.solve(b, x, mode); });
}

template <bool backward>
PetscErrorCode solveHalf(Mat f, Vec b, Vec x) {
  return with(f, "MatSolveHalf_Trigon", [&](Factor& factor) { factor.solveHalf(b, x, backward); });
}

PetscErrorCode setSchurRows(Mat f, IS rows) {
  return with(f, "MatFactorSetSchurIS_Trigon", [&](Factor& factor) { factor.setSchurRows(rows); });
}

PetscErrorCode factorNumeric(Mat f, Mat a, const MatFactorInfo* info) {
  return with(f, "MatFactorNumeric_Trigon", [&](Factor& factor) {
    factor.factor(a, *info);
    // Without these PETSc solves column by column, which null spaces and Schur rows need, and flags the solutions of a
    // failed factor.
    const bool blocks = factor.solvesBlocks() && f->factorerrortype == MAT_FACTOR_NOERROR;
    f->ops->matsolve = blocks ? solve<Mat, core::Mode::plain> : nullptr;
    f->ops->matsolvetranspose = blocks ? solve<Mat, core::Mode::transpose> : nullptr;
  });
}

PetscErrorCode factorSymbolic(Mat f, Mat a, IS /*order*/, const MatFactorInfo* info) {
  return with(f, "MatFactorSymbolic_Trigon", [&](Factor& factor) { factor.analyze(a, *info); });
}

PetscErrorCode getSolverType(Mat /*factor*/, MatSolverType* type) {
  *type = solverType;
  return {};
}

void fillOperations(Mat f) {
  f->ops->choleskyfactorsymbolic = f->ops->iccfactorsymbolic = factorSymbolic;
  f->ops->lufactorsymbolic = [](Mat f, Mat a, IS rows, IS /*columns*/, const MatFactorInfo* info) {
    return factorSymbolic(f, a, rows, info);
  };
  f->ops->choleskyfactornumeric = f->ops->lufactornumeric = factorNumeric;
  f->ops->solve = solve<Vec, core::Mode::plain>;
  f->ops->solvetranspose = solve<Vec, core::Mode::transpose>;
  f->ops->forwardsolve = solveHalf<false>;
  f->ops->backwardsolve = solveHalf<true>;
  f->ops->getinertia = [](Mat f, PetscInt* negative, PetscInt* zero, PetscInt* positive) {
    return with(f, "MatGetInertia_Trigon", [&](Factor& factor) {
      const core::Inertia inertia = factor.inertia();
      if (negative != nullptr) *negative = inertia.negative;
      if (zero != nullptr) *zero = inertia.zero;
      if (positive != nullptr) *positive = inertia.positive;
    });
  };
  f->ops->getinfo = [](Mat f, MatInfoType /*scope*/, MatInfo* info) {
    return with(f, "MatGetInfo_Trigon", [&](Factor& factor) { *info = factor.info(); });
  };
  f->ops->view = [](Mat f, PetscViewer viewer) {
    return with(f, "MatView_Trigon", [&](Factor& factor) { factor.view(viewer); });
  };
  f->ops->destroy = [](Mat f) -> PetscErrorCode {
    delete static_cast<Factor*>(std::exchange(f->data, nullptr));
    PetscCall(PetscObjectComposeFunction(objectOf(f), "MatFactorSetSchurIS_C", nullptr));
    return PetscObjectComposeFunction(objectOf(f), "MatFactorGetSolverType_C", nullptr);
  };
}

}  // namespace

PetscErrorCode getFactor(Mat a, MatFactorType type, Mat* factor) {
  return guarded(PetscObjectComm(objectOf(a)), "MatGetFactor_Trigon", [&] {
    Mat f = nullptr;
    call(MatCreate(PetscObjectComm(objectOf(a)), &f));
    Owned<Mat> owned(f);
    call(MatSetSizes(f, a->rmap->n, a->cmap->n, a->rmap->N, a->cmap->N));
    call(PetscStrallocpy(solverType, &objectOf(f)->type_name));
    call(MatSetUp(f));
    call(PetscFree(f->solvertype));
    call(PetscStrallocpy(solverType, &f->solvertype));
    call(PetscObjectComposeFunction(objectOf(f), "MatFactorGetSolverType_C", getSolverType));
    call(PetscObjectComposeFunction(objectOf(f), "MatFactorSetSchurIS_C", setSchurRows));
    f->factortype = type;
    f->data = new Factor(f);
    fillOperations(f);
    *factor = owned.release();
  });
}

}  // namespace Trigon::petsc
