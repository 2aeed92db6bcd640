// Runs test files in the formats of Amesos2's Solver_Test and of Ifpack2's Belos tests, with Trigon's names:
//
//   trigon-xml-tests --xml-params=FILE [--filedir=DIR] [--name=Trigon_Cholesky]
//   trigon-xml-tests --xml_file=FILE [--filedir=DIR] [--name=Trigon_IC0]
//
// A solver in the file that is not Trigon's is replaced by the name, and its own parameters are left out.
#include <BelosSolverFactory_Tpetra.hpp>
#include <BelosTpetraAdapter.hpp>
#include <Teuchos_UnitTestRepository.hpp>
#include <Teuchos_XMLParameterListHelpers.hpp>
#include <Tpetra_MatrixIO.hpp>
#include <filesystem>
#include <map>

#include "support.hpp"
#include "tools/io/matrix_market.hpp"

namespace Trigon::test {
namespace {

using List = Teuchos::ParameterList;

struct Arguments {
  std::string amesos2File, ifpack2File, folder, name;
} arguments;

TEUCHOS_STATIC_SETUP() {
  Teuchos::CommandLineProcessor& commandLine = Teuchos::UnitTestRepository::getCLP();
  commandLine.setOption("xml-params", &arguments.amesos2File, "A file for Amesos2's Solver_Test");
  commandLine.setOption("xml_file", &arguments.ifpack2File, "A file for Ifpack2's Belos tests");
  commandLine.setOption("filedir", &arguments.folder, "The folder of the matrices");
  commandLine.setOption("name", &arguments.name, "What replaces a solver that is not Trigon's");
}

std::string pathOf(const std::string& file) { return std::filesystem::path(arguments.folder) / file; }

std::string oursFor(const std::string& named, const char* fallback) {
  return isFactorization(named) ? named : arguments.name.empty() ? fallback : arguments.name;
}

/// The largest |b - A x| / |b| of the columns.
template <class Scalar>
double residual(const Tpetra::CrsMatrix<Scalar>& a, const Tpetra::MultiVector<Scalar>& x,
                const Tpetra::MultiVector<Scalar>& b) {
  Tpetra::MultiVector<Scalar> r(b, Teuchos::Copy);
  a.apply(x, r, Teuchos::NO_TRANS, Scalar(-1), Scalar(1));
  double worst = 0;
  for (std::size_t j = 0; j < b.getNumVectors(); ++j) {
    const double ratio = r.getVector(j)->norm2() / b.getVector(j)->norm2();
    worst = std::isnan(ratio) ? HUGE_VAL : std::max(worst, ratio);
  }
  return worst;
}

/// Solves, then gives the solver the matrix times three and solves again. Returns the larger residual in units of the
/// scalar's tolerance.
template <class Scalar>
double solveDirectly(const std::string& file, const std::string& name, const List& parameters) {
  io::Matrix<Scalar> whole = io::convert<Scalar>(io::readMatrix(pathOf(file)).matrix);
  const auto solver =
      createSolver<Tpetra::CrsMatrix<Scalar>, Tpetra::MultiVector<Scalar>>(name, Example<Scalar>(whole).a);
  solver->setParameters(Teuchos::parameterList(parameters));
  solver->symbolicFactorization();
  double worst = 0;
  for (int round = 0; round < 2; ++round) {
    const Example<Scalar> example(whole);
    solver->setA(example.a, ::Amesos2::SYMBFACT);
    const auto x = example.unknowns(5);
    const auto b = example.rhs(5);
    solver->solve(x.get(), b.get());
    worst = std::max(worst, residual(*example.a, *x, *b));
    for (Scalar& value : whole.values) value *= 3;
  }
  return worst / tolerance<Scalar>;
}

/// Nothing if this Trilinos lacks the run's scalar. Its ordinals and node are this build's.
std::optional<double> solveRun(const std::string& file, const std::string& name, const List& parameters, List run) {
  const bool complex = run.get("Scalar", "double") == "complex";
  const bool single = run.get(complex ? "Magnitude" : "Scalar", "double") == "float";
#define TRY(Scalar)                                                                                  \
  if (complex == io::isComplex<Scalar> && single == (sizeof(std::abs(Scalar())) == sizeof(float))) { \
    return solveDirectly<Scalar>(file, name, parameters);                                            \
  }
  TRIGON_FOR_TPETRA_SCALARS(TRY)
  return std::nullopt;
}

std::vector<std::string> sublistsOf(const List& list) {
  std::vector<std::string> names;
  for (const auto& item : list) {
    if (item.second.isList() && item.first.find("solver_params") == std::string::npos) names.push_back(item.first);
  }
  return names;
}

void runAmesos2File(Teuchos::FancyOStream& out, bool& success) {
  List matrices = *Teuchos::getParametersFromXmlFile(arguments.amesos2File);
  int runs = 0;
  for (const std::string& file : sublistsOf(matrices)) {
    for (const std::string& named : sublistsOf(matrices.sublist(file))) {
      List& solver = matrices.sublist(file).sublist(named);
      List parameters = onDevice().setParameters(matrices.sublist(file).sublist("all_solver_params"));
      if (isFactorization(named)) parameters.setParameters(solver.sublist("solver_params"));
      for (const std::string& label : sublistsOf(solver.sublist("tpetra"))) {
        List& run = solver.sublist("tpetra").sublist(label);
        const List own = isFactorization(named) ? run.sublist("solver_run_params") : List();
        const auto error = solveRun(file, oursFor(named, "Trigon_Cholesky"), List(parameters).setParameters(own), run);
        out << file << ", " << label << (error ? "\n" : ": skipped, since this Trilinos lacks the scalar\n");
        if (error) TEST_SMALL(*error, 1);
        runs += error ? 1 : 0;
      }
    }
  }
  TEST_COMPARE(runs, >, 0);
}

void runIfpack2File(Teuchos::FancyOStream& out, bool& success) {
  using Vectors = Tpetra::MultiVector<double>;
  using Operator = Tpetra::Operator<double>;
  List list = *Teuchos::getParametersFromXmlFile(arguments.ifpack2File);
  Teuchos::RCP<Tpetra::CrsMatrix<double>> a;
  if (list.isParameter("hb_file")) {
    Tpetra::Utils::readHBMatrix(pathOf(list.get<std::string>("hb_file")), Tpetra::getDefaultComm(), a);
  } else {
    a = Example<double>(gallery::load(pathOf(list.get<std::string>("mm_file")))).a;
  }
  const auto x = Teuchos::rcp(new Vectors(a->getDomainMap(), 1));
  const auto b = Teuchos::rcp(new Vectors(a->getRangeMap(), 1));
  if (list.isParameter("rhs_mm_file")) {
    const auto whole = io::convert<double>(
        io::readVectors(pathOf(list.get<std::string>("rhs_mm_file")), static_cast<int>(a->getGlobalNumRows())));
    for (int row = 0; row <= b->getMap()->getMaxLocalIndex(); ++row) {
      b->replaceLocalValue(row, 0, whole.values[b->getMap()->getGlobalElement(row)]);
    }
  } else {
    x->putScalar(1);
    a->apply(*x, *b);
    x->putScalar(0);
  }

  const std::string named = list.get("Ifpack2::Preconditioner", "");
  const auto preconditioner = createPreconditioner(oursFor(named, "Trigon_IC0"), a);
  preconditioner->setParameters(onDevice().setParameters(list.sublist("Ifpack2")));
  preconditioner->compute();
  if (list.get("Reuse Pattern", false)) preconditioner->compute();
  const auto problem = Teuchos::rcp(new Belos::LinearProblem<double, Vectors, Operator>(a, x, b));
  list.get("Preconditioner Side", "Left") == "Left" ? problem->setLeftPrec(preconditioner)
                                                    : problem->setRightPrec(preconditioner);
  problem->setProblem();

  // Ifpack2's files spell Belos's names without spaces.
  const std::map<std::string, std::string> spellings{{"PseudoBlockGmres", "Pseudo Block GMRES"},
                                                     {"BlockGmres", "Block GMRES"},
                                                     {"PseudoBlockCG", "Pseudo Block CG"},
                                                     {"BlockCG", "Block CG"}};
  const std::string type = list.get("solver_type", "PseudoBlockCG");
  const auto solver = Belos::SolverFactory<double, Vectors, Operator>().create(
      spellings.count(type) > 0 ? spellings.at(type) : type, Teuchos::parameterList(list.sublist("Belos")));
  solver->setProblem(problem);
  TEST_ASSERT(solver->solve() == Belos::Converged);
  TEST_SMALL(residual(*a, *x, *b), 1e-7);
  // The count that a file expects is that of the preconditioner it names.
  if (isFactorization(named) && list.isParameter("expectNumIters")) {
    TEST_COMPARE(solver->getNumIters(), <=, list.get<int>("expectNumIters"));
  }
}

TEUCHOS_UNIT_TEST(Xml, File) {
  TEST_ASSERT(!arguments.amesos2File.empty() || !arguments.ifpack2File.empty());
  if (!arguments.amesos2File.empty()) runAmesos2File(out, success);
  if (!arguments.ifpack2File.empty()) runIfpack2File(out, success);
}

}  // namespace
}  // namespace Trigon::test
