#include "tools/driver/methods.hpp"

#include <BelosPseudoBlockCGSolMgr.hpp>
#include <BelosSolverFactory_Tpetra.hpp>
#include <BelosTpetraAdapter.hpp>
#include <Teuchos_ParameterListAcceptor.hpp>
#include <cmath>
#include <deque>
#include <iostream>

#include "Trigon/Views.hpp"
#include "tools/driver/factories.hpp"
#include "trilinos/names.hpp"

namespace Trigon::driver {
namespace {

using core::equalIgnoringCase;
using Teuchos::ParameterList;

template <class Scalar>
using Vectors = Tpetra::MultiVector<Scalar>;
template <class Scalar>
using LinearProblem = Belos::LinearProblem<Scalar, Vectors<Scalar>, Tpetra::Operator<Scalar>>;

/// Where the stock preconditioners that have an inner solver look for its name and its parameters. The first
/// can hold the second.
struct Nesting {
  const char* preconditioner;
  const char* nameKey;
  const char* sublist;
};
constexpr std::array<Nesting, 2> nestings{{{"SCHWARZ", "subdomain solver name", "subdomain solver parameters"},
                                           {"AMESOS2", "Amesos2 solver name", "Amesos2"}}};

const Nesting* findNesting(const std::string& preconditioner) {
  for (const Nesting& nesting : nestings) {
    if (equalIgnoringCase(nesting.preconditioner, preconditioner)) return &nesting;
  }
  return nullptr;
}

std::string namesOf(core::SolverInfo::Kind kind) {
  std::string names;
  for (const core::SolverInfo& solver : core::solvers()) names += solver.kind == kind ? solver.name + ", " : "";
  return names;
}

/// Times a phase up to the end of the work that it has queued on the device.
template <class Work>
void timePhase(Report& report, const char* phase, Work work) {
  report.time(phase, [&] {
    work();
    Kokkos::fence();
  });
}

/// Standard output belongs to the report.
Teuchos::RCP<std::ostream> standardError() { return Teuchos::rcpFromRef<std::ostream>(std::cerr); }

void reportOn(const Teuchos::Describable& method, Report& report) {
  const auto* reporter = dynamic_cast<const Reporter*>(&method);
  if (reporter == nullptr) return;
  const core::Statistics& statistics = reporter->statistics();
  report.device = statistics.device == core::Memory::host ? "host" : "cuda";
  report.description = method.description();
  report.factorEntries = statistics.factorEntries;
  report.factorFlops = statistics.factorFlops;
  report.peakBytes = statistics.peakBytes;
  report.shift = statistics.shift;
  report.coarseRows = statistics.coarseRows;
  if (statistics.conditionEstimate == 0) return;
  report.conditionEstimate = statistics.conditionEstimate;
  report.rank = statistics.rank;
  report.method = statistics.method;
  report.inertia = statistics.inertia;
}

template <class Scalar>
void solveDirectly(System<Scalar>& system, const Request& request, const Settings& settings, Report& report) {
  if (!Factories<Scalar>::hasSolver(request.solver)) {
    throw InvalidArgument("There is no solver \"" + request.solver + "\". The solvers are " +
                          namesOf(core::SolverInfo::Kind::direct) + "Trigon_CG, CG, " + Factories<Scalar>::stockNote +
                          ".");
  }
  if (!request.preconditioner.empty() && !equalIgnoringCase(request.preconditioner, "none")) {
    throw InvalidArgument("A direct solver takes no preconditioner. Add --solver=Trigon_CG or --solver=CG.");
  }
  const auto solver = Factories<Scalar>::solver(request.solver, system.a);
  report.solver = solver->name();
  // Some stock solvers return a wrong answer without a word, or a huge one for a singular matrix. Trigon's have judged
  // the matrix, and where it is nearly singular a large residual is the best that there is.
  report.allowed = {1e-8, isFactorization(request.solver) ? HUGE_VAL : 1e-4};
  Recipient recipient{solver->name(), solver->getValidParameters()->sublist(solver->name())};
  // The report's backward error is that of A x = b, and the exit status vouches for it.
  for (const char* key : {"Transpose", "Trans", core::inaccurateSolvesKey, core::schurRowsKey})
    recipient.valid.remove(key, false);
  settings.deliver({&recipient});
  const auto list = Teuchos::parameterList("Amesos2");
  if (!request.inverseDiagonal.empty() && recipient.valid.isParameter(core::gatherKey))
    list->sublist(solver->name()).set(core::gatherKey, "always");
  list->sublist(solver->name()).setParameters(recipient.values);
  solver->setParameters(list);

  auto* factors = dynamic_cast<DirectFactors<Scalar, Vectors<Scalar>>*>(solver.get());
  if (!request.schur.empty()) {
    timePhase(report, "schur", [&] {
      factors->setSchurRows(system.schurRows);
      solver->numericFactorization();
      system.schur = factors->schurComplement();
    });
  }
  if (request.solves()) {
    if (!request.schur.empty()) factors->setSchurRows({});
    timePhase(report, "analyze", [&] { solver->symbolicFactorization(); });
    timePhase(report, "factor", [&] { solver->numericFactorization(); });
    timePhase(report, "solve", [&] { solver->solve(system.x.get(), system.b.get()); });
  }
  if (!request.inverseDiagonal.empty())
    timePhase(report, "invert", [&] { factors->inverseDiagonal(*system.inverseDiagonal); });
  if (const std::size_t entries = solver->getStatus().getNnzLU(); entries > 0) report.factorEntries = entries;
  reportOn(*solver, report);
  // The determinant would give up a factor in single precision.
  if (factors != nullptr && request.json && !dynamic_cast<const Reporter&>(*solver).statistics().singleFactor)
    report.determinant = factors->logDeterminant();
}

template <class Scalar>
void solveWithTrigonCg(const System<Scalar>& system, const Request& request, const Settings& settings, Report& report) {
  Belos::SolverFactory<Scalar, Vectors<Scalar>, Tpetra::Operator<Scalar>> factory;
  const auto solver = factory.create(request.solver, Teuchos::null);
  Recipient recipient{adapters::cgName, *solver->getValidParameters()};
  const Settings::Names names = methodsInUse(request, settings);
  Recipient preconditioner{names.back()};
  settings.deliver({&recipient, &preconditioner});
  recipient.values.set("Preconditioner", names.at(1)).set("Output Stream", standardError());
  if (!system.coordinates.is_null()) recipient.values.set("Coordinates", system.coordinates);
  solver->setParameters(Teuchos::parameterList(recipient.values));

  auto& reporter = dynamic_cast<IterationReporter&>(*solver);
  ProgressLine line;
  if (system.a->getComm()->getRank() == 0) reporter.onProgress([&](const core::CgProgress& now) { line.show(now); });
  const auto problem = Teuchos::rcp(new LinearProblem<Scalar>(system.a, system.x, system.b));
  timePhase(report, "factor", [&] { solver->setProblem(problem); });
  timePhase(report, "solve", [&] { solver->solve(); });

  report.solver = adapters::cgName;
  if (reporter.statistics().solver != "none") report.preconditioner = reporter.statistics().solver;
  report.iterations = solver->getNumIters();
  reportOn(*solver, report);
  for (const core::CgResult& result : reporter.results()) {
    if (result.status == core::CgStatus::indefinite) {
      Failure{Failure::Kind::notPositiveDefinite, "The matrix is not positive definite: CG met p^H A p <= 0."}.raise();
    }
    if (result.status != core::CgStatus::converged) report.failure = core::toString(result.status);
  }
}

ParameterList validParametersOf(const Teuchos::Describable& preconditioner) {
  ParameterList valid;
  if (dynamic_cast<const Reporter*>(&preconditioner) == nullptr) ::Ifpack2::getValidParameters(valid);
  if (const auto* acceptor = dynamic_cast<const Teuchos::ParameterListAcceptor*>(&preconditioner)) {
    if (const auto own = acceptor->getValidParameters(); !own.is_null()) valid.setParameters(*own);
  }
  return valid;
}

/// Delivers the settings to Belos and to the preconditioner that it makes.
template <class Scalar>
auto makePreconditioner(const System<Scalar>& system, const Settings::Names& methods, const Settings& settings,
                        Recipient& belos) {
  const std::string& name = methods.at(1);
  if (!Factories<Scalar>::hasPreconditioner(name)) {
    throw InvalidArgument("There is no preconditioner \"" + name + "\". The preconditioners are " +
                          namesOf(core::SolverInfo::Kind::preconditioner) + "none, " + Factories<Scalar>::stockNote +
                          ".");
  }
  auto preconditioner = Factories<Scalar>::preconditioner(name, system.a);
  const core::SolverInfo* ours = adapters::findFactorization(name);
  std::deque<Recipient> chain{{ours != nullptr ? ours->name : name, validParametersOf(*preconditioner)}};
  std::vector<Recipient*> recipients{&belos, &chain.front()};
  for (std::size_t k = 2; k < methods.size(); ++k) {
    Recipient& outer = chain.back();
    Recipient inner{methods[k].empty() ? "its inner solver" : methods[k]};
    if (isFactorization(inner.name)) {
      inner.valid = validParametersOf(*createPreconditioner(inner.name, system.a));
    } else if (findNesting(outer.name) == &nestings.front()) {
      inner.valid = outer.valid;
    }
    outer.valid.set(findNesting(outer.name)->nameKey, "");
    recipients.push_back(&chain.emplace_back(std::move(inner)));
  }
  // The stock default, ZERO, is not symmetric once there is an overlap.
  if (findNesting(name) == &nestings.front()) chain.front().values.set("schwarz: combine mode", "ADD");
  settings.deliver(recipients);
  if (ours != nullptr && !system.coordinates.is_null()) chain.front().values.set("Coordinates", system.coordinates);
  for (; chain.size() > 1; chain.pop_back()) {
    Recipient& outer = chain[chain.size() - 2];
    outer.values.sublist(findNesting(outer.name)->sublist).setParameters(chain.back().values);
  }
  preconditioner->setParameters(chain.front().values);
  return preconditioner;
}

template <class Scalar>
void solveWithBelosCg(const System<Scalar>& system, const Request& request, const Settings& settings, Report& report) {
  Belos::PseudoBlockCGSolMgr<Scalar, Vectors<Scalar>, Tpetra::Operator<Scalar>> solver;
  const core::CgControl defaults;
  Recipient belos{"CG", *solver.getValidParameters()};
  belos.values.set("Convergence Tolerance", defaults.tolerance).set("Maximum Iterations", defaults.maxIterations);
  const auto problem = Teuchos::rcp(new LinearProblem<Scalar>(system.a, system.x, system.b));
  if (request.preconditioner.empty() || equalIgnoringCase(request.preconditioner, "none")) {
    settings.deliver({&belos});
  } else {
    const auto preconditioner = makePreconditioner(system, methodsInUse(request, settings), settings, belos);
    timePhase(report, "analyze", [&] { preconditioner->initialize(); });
    timePhase(report, "factor", [&] { preconditioner->compute(); });
    problem->setLeftPrec(preconditioner);
    const core::SolverInfo* ours = adapters::findFactorization(request.preconditioner);
    report.preconditioner = ours != nullptr ? ours->name : request.preconditioner;
    // Stock Ifpack2 shows its inner solver only in its description.
    if (preconditioner->description().find(" on cuda:") != std::string::npos) report.device = "cuda";
    reportOn(*preconditioner, report);
  }
  belos.values.set("Output Stream", standardError());

  // Belos's norm may not see the rows beside a penalty. Restarts, which measure against what is left, bring them in.
  constexpr int mostRestarts = 3;
  const double tolerance = belos.values.get<double>("Convergence Tolerance");
  const int mostIterations = belos.values.get<int>("Maximum Iterations");
  report.solver = "CG";
  report.allowed.residual = std::max(std::sqrt(tolerance), 1e-4);
  const double goal = std::min(1000 * std::max(tolerance, 1e-10), report.allowed.residual);
  timePhase(report, "solve", [&] {
    for (int restarts = 0;; ++restarts) {
      solver.setParameters(Teuchos::parameterList(belos.values));
      problem->setProblem();
      solver.setProblem(problem);
      const bool converged = solver.solve() == Belos::Converged;
      report.iterations += solver.getNumIters();
      if (!converged && restarts == 0) report.failure = core::toString(core::CgStatus::iterationLimit);
      if (!converged || restarts == mostRestarts || report.iterations == mostIterations) return;
      const double residual = system.residual();
      if (!(residual > goal)) return;
      belos.values.set("Convergence Tolerance", std::max(tolerance, tolerance / residual))
          .set("Maximum Iterations", mostIterations - report.iterations);
    }
  });
}

}  // namespace

bool isBelosCg(const std::string& solver) { return equalIgnoringCase(solver, "CG"); }

bool isMethod(const std::string& name) {
  // A sublist named Amesos2 is that package's. The preconditioner is AMESOS2.
  if (name == "Amesos2") return false;
  return isBelosCg(name) || equalIgnoringCase(name, "Jacobi") || adapters::isCg(name) || isFactorization(name) ||
         Factories<double>::hasSolver(name) || Factories<double>::hasPreconditioner(name);
}

Settings::Names methodsInUse(const Request& request, const Settings& settings) {
  Settings::Names names{request.solver};
  std::string preconditioner = request.preconditioner;
  if (adapters::isCg(request.solver)) {
    if (preconditioner.empty()) preconditioner = settings.textOf("Preconditioner", names);
    if (preconditioner.empty()) preconditioner = core::defaultCgPreconditioner;
  }
  if (!preconditioner.empty()) names.push_back(preconditioner);
  if (equalIgnoringCase(preconditioner, "auto")) names.emplace_back("Trigon_IC0");  // whose options it takes
  for (const Nesting& nesting : nestings) {
    if (findNesting(names.back()) == &nesting) names.push_back(settings.textOf(nesting.nameKey, names));
  }
  return names;
}

template <class Scalar>
void solveSystem(System<Scalar>& system, const Request& request, const Settings& settings, Report& report) {
  if ((!request.schur.empty() || !request.inverseDiagonal.empty()) && !isDirectSolver(request.solver))
    throw InvalidArgument("--schur and --inverse-diagonal need one of Trigon's direct solvers.");
  report.device = Trigon::detail::isCuda<tpetra::Map::execution_space> ? "cuda" : "host";
  if (isBelosCg(request.solver)) {
    solveWithBelosCg(system, request, settings, report);
  } else if (adapters::isCg(request.solver)) {
    solveWithTrigonCg(system, request, settings, report);
  } else {
    solveDirectly(system, request, settings, report);
  }
}

#define INSTANTIATE(Scalar) template void solveSystem(System<Scalar>&, const Request&, const Settings&, Report&);
TRIGON_IF_DOUBLE(INSTANTIATE)
TRIGON_IF_COMPLEX_DOUBLE(INSTANTIATE)

}  // namespace Trigon::driver
