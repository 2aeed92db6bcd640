// The command line of trigon-solve.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace Trigon::driver {

enum ExitStatus { solved = 0, refused = 2, notConverged = 3 };

struct Request {
  std::string matrix;  ///< a path, unless `gallery` is set
  std::string gallery;
  std::string rhs;
  std::string output;
  std::string solver = "Trigon_Cholesky";
  std::string preconditioner;
  std::string parameters;
  std::vector<std::string> settings;  ///< each KEY=VALUE
  bool json = false;
};

/// Fills in the request, or gives the status to exit with, after help or a complaint that only a speaker prints.
std::optional<ExitStatus> parseCommandLine(int argc, char** argv, bool speaker, Request& request);

}  // namespace Trigon::driver
