// The parameters from --parameters and --set, and their way to whichever method takes them.
#pragma once

#include <Teuchos_ParameterList.hpp>
#include <functional>
#include <string>
#include <vector>

#include "distributed/communicator.hpp"
#include "driver/request.hpp"

namespace Trigon::driver {

/// A solver or a preconditioner, as something that takes parameters.
struct Recipient {
  std::string name;
  Teuchos::ParameterList valid;
  Teuchos::ParameterList values;
};

class Settings {
 public:
  /// Collective. Rank 0 reads the file.
  Settings(const Request& request, const distributed::Communicator& comm);

  /// Removes the settings of a bool, and returns the last, or false.
  bool takeFlag(const std::string& key);

  /// The text that was last given for the key, or an empty string.
  std::string textOf(const std::string& key) const;

  /// Gives each setting to all that take its key, with the type that they need. A setting that none takes is an error,
  /// unless it stands in a sublist that is named after a solver that is not in use.
  void deliver(const std::vector<Recipient*>& recipients,
               const std::function<bool(const std::string&)>& isSolver) const;

 private:
  struct Setting {
    std::string key;
    Teuchos::ParameterEntry value;
    std::string sublist;
    std::string file;  ///< empty for --set, whose value is text that has no type yet
  };

  void flatten(const Teuchos::ParameterList& list, const std::string& sublist, const std::string& file);

  std::vector<Setting> settings_;
};

}  // namespace Trigon::driver
