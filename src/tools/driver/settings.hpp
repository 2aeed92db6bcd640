// The parameters from --parameters and --set, and their way to whichever method takes them.
#pragma once

#include <Teuchos_ParameterList.hpp>
#include <string>
#include <vector>

#include "mpi/communicator.hpp"
#include "tools/driver/request.hpp"

namespace Trigon::driver {

/// A solver or a preconditioner, as something that takes parameters.
struct Recipient {
  std::string name;
  Teuchos::ParameterList valid;
  Teuchos::ParameterList values;
};

class Settings {
 public:
  using Names = std::vector<std::string>;

  /// Collective. Rank 0 reads the file. What stands within a sublist whose name `isMethod` counts only if that method
  /// is in use.
  Settings(const Request& request, const mpi::Communicator& comm, bool (*isMethod)(const std::string&));

  /// Removes the settings of a bool, and returns the last, or false.
  bool takeFlag(const std::string& key, const Names& inUse);

  /// The text that was last given for the key, or an empty string.
  std::string textOf(const std::string& key, const Names& inUse) const;

  /// Gives each setting to all that take its key, with the type that they need. A setting that none takes is an error.
  void deliver(const std::vector<Recipient*>& recipients) const;

 private:
  struct Setting {
    std::string key;
    Teuchos::ParameterEntry value;
    Names methods;     ///< that the sublists around it are named after
    std::string file;  ///< empty for --set, whose value is text that has no type yet

    bool counts(const Names& inUse) const;
    /// Returns whether the recipient takes the key.
    bool giveTo(Recipient& recipient) const;
    std::string subject() const { return (file.empty() ? "--set" : file) + ": \"" + key + "\""; }
  };

  template <class Value>
  Value lastOf(const std::string& key, const Value& otherwise, const Names& inUse) const;
  void flatten(const Teuchos::ParameterList& list, const Names& methods, const std::string& file);

  bool (*isMethod_)(const std::string&);
  std::vector<Setting> settings_;
};

}  // namespace Trigon::driver
