#include "Trigon/Stratimikos.hpp"

#include <Teuchos_AbstractFactory.hpp>
#include <Thyra_DefaultPreconditioner.hpp>
#include <Thyra_PreconditionerFactoryBase.hpp>

#include "Trigon/Register.hpp"
#include "Trigon/Solvers.hpp"
#include "trilinos/ifpack2_preconditioner.hpp"
#include "trilinos/thyra_solver.hpp"

namespace Trigon {
namespace adapters {
namespace {

/// Keeps its analysis from one matrix to the next while the pattern stays the same.
template <class Scalar, class Types = ThyraTypes<Scalar>>
struct ThyraPreconditioner final : Thyra::DefaultPreconditioner<Scalar> {
  using Inverse = Ifpack2Preconditioner<Scalar, typename Types::LO, typename Types::GO, typename Types::Node>;

  Teuchos::RCP<Inverse> inverse;
  typename Types::Source source;
};

template <class Scalar>
class ThyraPreconditionerFactory final : public Thyra::PreconditionerFactoryBase<Scalar>,
                                         public ThyraFactoryParameters<Scalar> {
 public:
  using Source = typename ThyraTypes<Scalar>::Source;
  using Base = Thyra::PreconditionerBase<Scalar>;
  using Ours = ThyraPreconditioner<Scalar>;

  explicit ThyraPreconditionerFactory(std::string name)
      : ThyraFactoryParameters<Scalar>(std::move(name), Judge::caller) {}

  bool isCompatible(const Thyra::LinearOpSourceBase<Scalar>& source) const override {
    return !ThyraTypes<Scalar>::findMatrix(source).is_null();
  }

  Teuchos::RCP<Base> createPrec() const override {
    const auto made = Teuchos::rcp(new Ours);
    made->inverse = Teuchos::rcp(new typename Ours::Inverse(requireFactorization(this->name())));
    return made;
  }

  void initializePrec(const Source& source, Base* base, const Thyra::ESupportSolveUse /*use*/) const override {
    auto& ours = dynamic_cast<Ours&>(*base);
    if (const auto list = this->getParameterList(); !list.is_null()) ours.inverse->setParameters(*list);
    ours.inverse->follow(ThyraTypes<Scalar>::matrixOf(*source));
    ours.initializeUnspecified(Thyra::createLinearOp(Teuchos::RCP<Tpetra::Operator<Scalar>>(ours.inverse),
                                                     source->getOp()->domain(), source->getOp()->range()));
    ours.source = source;
  }

  void uninitializePrec(Base* base, Source* source, Thyra::ESupportSolveUse* use) const override {
    auto& ours = dynamic_cast<Ours&>(*base);
    ours.uninitialize();
    if (source != nullptr) *source = ours.source;
    ours.source = Teuchos::null;
    if (use != nullptr) *use = Thyra::SUPPORT_SOLVE_UNSPECIFIED;
  }

  std::string description() const override { return this->name(); }
};

template <class Interface, class Factory>
class MakerOf final : public Teuchos::AbstractFactory<Interface> {
 public:
  explicit MakerOf(std::string name) : name_(std::move(name)) {}
  Teuchos::RCP<Interface> create() const override { return Teuchos::rcp(new Factory(name_)); }

 private:
  std::string name_;
};

}  // namespace
}  // namespace adapters

void enable(Stratimikos::DefaultLinearSolverBuilder& builder) {
  using namespace adapters;
  using SolverMaker = MakerOf<Thyra::LinearOpWithSolveFactoryBase<double>, ThyraSolverFactory<double>>;
  using PreconditionerMaker = MakerOf<Thyra::PreconditionerFactoryBase<double>, ThyraPreconditionerFactory<double>>;
  registerSolvers();
  if (builder.getValidParameters()->sublist("Linear Solver Types").isSublist(cgName)) return;
  for (const std::string& name : allNames()) {
    if (isCg(name) || isDirectSolver(name))
      builder.setLinearSolveStrategyFactory(Teuchos::rcp(new SolverMaker(name)), name);
    if (!isCg(name)) builder.setPreconditioningStrategyFactory(Teuchos::rcp(new PreconditionerMaker(name)), name);
  }
}

}  // namespace Trigon
