#include <MueLu_CreateTpetraPreconditioner.hpp>
#include <Stratimikos_DefaultLinearSolverBuilder.hpp>
#include <Thyra_LinearOpWithSolveFactoryHelpers.hpp>
#include <Thyra_TpetraThyraWrappers.hpp>

#include "Trigon/Amesos2.hpp"
#include "Trigon/Ifpack2.hpp"
#include "Trigon/Stratimikos.hpp"
#include "interface.hpp"

namespace Trigon::benchmark {
namespace {

using List = Teuchos::ParameterList;
using Matrix = Tpetra::CrsMatrix<double>;

Preconditioner<double> stock(const System<double>& system, const std::string& name, const List& list = {}) {
  Preconditioner<double> made = ::Ifpack2::Factory::create(name, Teuchos::RCP<const Matrix>(system.a));
  made->setParameters(list);
  return made;
}

/// With one level, MueLu gives its coarse solver the whole problem.
Steps mueluSteps(const System<double>& system, const std::string& name) {
  List list = List().set("verbosity", "none").set("max levels", 1).set("coarse: type", name);
  const auto cycle = MueLu::CreateTpetraPreconditioner(Teuchos::RCP<Tpetra::Operator<double>>(system.a), list);
  return {{}, [cycle, &system] {
            cycle->apply(*system.b, *system.x);
            return 0;
          }};
}

Steps stratimikosSteps(const System<double>& system, const std::string& name) {
  Stratimikos::DefaultLinearSolverBuilder builder;
  enable(builder);
  builder.setParameterList(Teuchos::parameterList(List().set("Linear Solver Type", name)));
  const auto a = Thyra::createConstLinearOp(Teuchos::RCP<const Tpetra::Operator<double>>(system.a));
  const auto solver = Thyra::linearOpWithSolve(*builder.createLinearSolveStrategy(""), a);
  return {{}, [solver, b = Thyra::createMultiVector(system.b), x = Thyra::createMultiVector(system.x)] {
            solver->solve(Thyra::NOTRANS, *b, x.ptr());
            return 0;
          }};
}

}  // namespace

void addStockInterfaces(const System<double>& system, std::vector<Interface>& interfaces) {
  const auto add = [&](const std::string& solver, const char* route, Answer answer, auto setUp) {
    interfaces.push_back({solver, route, answer, [=, &system] { return setUp(system, solver); }});
  };
  using Name = const std::string&;
  using Given = const System<double>&;
  for (const char* inner : {"Trigon_Cholesky", "Trigon_IC0", "RILUK"}) {
    add(inner, "Schwarz", Answer::preconditioned, [](Given given, Name name) {
      return ifpack2Steps(given, stock(given, "SCHWARZ", List().set("subdomain solver name", name)));
    });
  }
  add("Trigon_Cholesky", "MueLu", Answer::exact, mueluSteps);
  add("Trigon_Cholesky", "Stratimikos", Answer::exact, stratimikosSteps);
  add("Trigon_CG", "Stratimikos", Answer::iterated, stratimikosSteps);
  add("RILUK", "Ifpack2", Answer::preconditioned,
      [](Given given, Name name) { return ifpack2Steps(given, stock(given, name)); });
  add("RILUK", "Belos CG", Answer::iterated,
      [](Given given, Name name) { return belosCgSteps(given, stock(given, name)); });
  add("KLU2", "Amesos2", Answer::exact, [](Given given, Name name) {
    return amesos2Steps(given, ::Amesos2::create<Matrix, Tpetra::MultiVector<double>>(name, given.a));
  });
}

}  // namespace Trigon::benchmark
