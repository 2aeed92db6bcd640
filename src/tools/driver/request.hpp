// The command line of trigon-solve.
#pragma once

#include <string>
#include <vector>

namespace Trigon::driver {

enum ExitStatus { solved = 0, refused = 2, notConverged = 3 };

struct Request {
  std::string matrix;  ///< a path, unless `gallery` is set
  std::string gallery;
  std::string rhs;
  std::string coordinates;
  std::string output;
  std::string inverseDiagonal;
  std::string schurRows, schur;
  std::string solver = "Trigon_Direct";
  std::string preconditioner;
  std::string parameters;
  std::vector<std::string> settings;  ///< each KEY=VALUE
  bool json = false;

  /// A matrix that is only there for its Schur complement may be singular.
  bool solves() const { return schur.empty() || !rhs.empty() || !output.empty() || !inverseDiagonal.empty(); }
};

/// Fills in the request. False if it asked only for the help or the version, which a speaker prints.
/// Throws InvalidArgument, with `json` set as the command line has it.
bool parseCommandLine(int argc, char** argv, bool speaker, Request& request);

}  // namespace Trigon::driver
