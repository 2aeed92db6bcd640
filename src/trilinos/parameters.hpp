// Teuchos parameter lists to and from the core's options.
#pragma once

#include <Teuchos_ParameterList.hpp>
#include <string>
#include <vector>

#include "Trigon/core/options.hpp"

namespace Trigon::adapters {

using OptionTable = std::vector<core::OptionSpec>;

/// MueLu's keys for multivectors, which are no options and are passed over here.
inline constexpr const char* coordinatesKey = "Coordinates";
inline constexpr const char* nullspaceKey = "Nullspace";

enum class OtherKeys {
  refuse,
  /// For lists that Trilinos shares between solvers. A key that looks like a misspelling of ours is still refused.
  tolerate
};

/// `given`, overridden by the list's entries, then by those of its sublists "Amesos2" and `owner`, in which other keys
/// are always refused. The result has been checked against the table, but has no defaults added.
core::Options readParameters(const Teuchos::ParameterList& list, const std::string& owner, const OptionTable& table,
                             OtherKeys otherKeys, core::Options given);

/// The table as a documented list, with `given` in place of the defaults.
Teuchos::ParameterList toParameters(const std::string& owner, const OptionTable& table,
                                    const core::Options& given = {});

/// The given options that the table has, and its defaults for the rest.
core::Options selectOptions(const std::string& owner, const OptionTable& table, const core::Options& given);

}  // namespace Trigon::adapters
