#include "tools/driver/request.hpp"

#include <CLI/CLI.hpp>

#include "Trigon/core/errors.hpp"

namespace Trigon::driver {

bool parseCommandLine(int argc, char** argv, bool speaker, Request& request) {
  CLI::App app("Solves a sparse linear system through Trilinos.", "trigon-solve");
  app.footer("Exit status: 0 solved, 2 bad input or refused matrix, 3 not converged.");
  app.set_version_flag("--version", TRIGON_VERSION);
  const CLI::Validator notEmpty([](const std::string& text) { return text.empty() ? "the value is empty" : ""; }, "");
  const auto add = [&](const char* name, auto& target, const char* type, const char* help) {
    return app.add_option(name, target, help)->type_name(type)->check(notEmpty);
  };
  CLI::Option* matrix = add("MATRIX", request.matrix, "FILE", "Matrix Market file, plain or compressed");
  add("--gallery", request.gallery, "FAMILY-SIZE",
      "A built-in matrix: lap2d, lap3d, lshape, elast, shell, tri, tet, net, helm, stokes, kkt or conv, as in "
      "elast-20; "
      "or a Nastran deck of z88-data")
      ->excludes(matrix);
  add("--rhs", request.rhs, "FILE", "Right-hand sides; by default the matrix times a vector of ones");
  add("--coordinates", request.coordinates, "FILE",
      "For a coarse level: a row for each node or unknown, and a column for each axis");
  add("--output", request.output, "FILE", "Where to write the solution");
  add("--inverse-diagonal", request.inverseDiagonal, "FILE", "Where to write the diagonal of the inverse");
  CLI::Option* schurRows = add("--schur-rows", request.schurRows, "FILE", "An array of rows, counted from 1");
  schurRows->needs(
      add("--schur", request.schur, "FILE", "Where to write the Schur complement on those rows")->needs(schurRows));
  add("--solver", request.solver, "NAME", "A direct solver, Trigon's or Amesos2's; Trigon_CG; or CG for Belos")
      ->capture_default_str();
  add("--preconditioner", request.preconditioner, "NAME", "For either CG: Trigon's, Ifpack2's, or none");
  add("--parameters", request.parameters, "FILE", "A Teuchos parameter list, in XML or YAML");
  add("--set", request.settings, "KEY=VALUE", "A parameter of the solver or the preconditioner; may be repeated")
      ->allow_extra_args(false);
  app.add_flag("--json", request.json, "Print the report as one JSON object");
  try {
    app.parse(argc, argv);
    if (request.matrix.empty() && request.gallery.empty()) throw CLI::RequiredError("MATRIX or --gallery");
    return true;
  } catch (const CLI::Success& answer) {
    if (speaker) app.exit(answer);
    return false;
  } catch (const CLI::ParseError& error) {
    request.json = app.count("--json") > 0;
    throw InvalidArgument(std::string(error.what()) + ". See --help.");
  }
}

}  // namespace Trigon::driver
