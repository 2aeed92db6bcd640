// Solver names and their options. One table per solver gives the defaults, the checks and the documentation.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace Trigon::core {

using OptionValue = std::variant<bool, int, double, std::string, std::vector<int>>;
using Options = std::map<std::string, OptionValue>;

struct OptionSpec {
  std::string name;
  OptionValue defaultValue;          ///< also fixes the type; numbers are not negative unless this is
  std::vector<std::string> choices;  ///< the values that a string may take, in any letter case
  std::string description;
};

struct SolverInfo {
  enum class Kind { direct, preconditioner };

  std::string name;
  Kind kind;
  std::vector<OptionSpec> options;
  bool coarseLevel = false;  ///< it may have one, which takes a near null space and spans the ranks
};

/// The options of the direct solvers whose defaults the adapters change where an outer iteration judges the answer.
inline constexpr const char* nullPivotsKey = "Null pivots";
inline constexpr const char* inaccurateSolvesKey = "Inaccurate solves";

inline constexpr const char* schurRowsKey = "Schur rows";
inline constexpr const char* gatherKey = "Gather";

/// Every name that a Factorization accepts.
const std::vector<SolverInfo>& solvers();

/// The solver with this name in any letter case, or null.
const SolverInfo* findSolver(std::string_view name);

bool equalIgnoringCase(std::string_view a, std::string_view b);

bool isSetTo(const Options& options, const std::string& key, const OptionValue& value);

/// Checks `given` against the table and adds the defaults. Choices come back spelt as in the table.
/// Throws InvalidArgument, naming `owner`, the key and what would be valid.
Options resolveOptions(const std::string& owner, const std::vector<OptionSpec>& table, const Options& given);

}  // namespace Trigon::core
