#include "driver/settings.hpp"

#include <Teuchos_XMLParameterListCoreHelpers.hpp>
#include <Teuchos_YamlParameterListCoreHelpers.hpp>
#include <algorithm>
#include <filesystem>
#include <optional>
#include <sstream>

#include "Trigon/core/errors.hpp"
#include "Trigon/core/options.hpp"
#include "driver/report.hpp"
#include "io/files.hpp"
#include "trilinos/names.hpp"

namespace Trigon::driver {
namespace {

using core::equalIgnoringCase;
using Teuchos::getValue;
using Teuchos::ParameterEntry;

constexpr std::size_t largestParameterFile = std::size_t{256} << 20;

std::string readText(const std::string& path) {
  io::LineReader file(path);
  std::string text;
  while (const auto line = file.next()) {
    text.append(*line) += '\n';
    if (text.size() > largestParameterFile) file.failInFile("a parameter file may have 256 MiB at most");
  }
  return text;
}

/// Teuchos wants all of a YAML document under one key, and only ASCII, even in comments.
std::string underOneKey(const std::string& yaml) {
  std::istringstream lines(yaml);
  std::string nested = "Parameters:\n";
  for (std::string line; std::getline(lines, line);) {
    const auto comment = std::find(line.begin(), line.end(), '#');
    std::replace_if(
        comment, line.end(), [](unsigned char c) { return c > '~'; }, '?');
    const bool marker = line.rfind('%', 0) == 0 || line.rfind("---", 0) == 0 || line.rfind("...", 0) == 0;
    if (!marker && line.find_first_not_of(" \t\r") != std::string::npos) nested.append("  ").append(line) += '\n';
  }
  return nested;
}

Teuchos::ParameterList parseList(const std::string& text, const std::string& path) {
  const bool xml =
      std::filesystem::path(path).extension() == ".xml" || text.find_first_not_of(" \t\r\n") == text.find('<');
  try {
    return xml ? *Teuchos::getParametersFromXmlString(text) : *Teuchos::getParametersFromYamlString(underOneKey(text));
  } catch (const std::exception& error) {
    throw InvalidArgument(path + ": not a parameter list in " + (xml ? "XML: " : "YAML: ") + messageOf(error));
  }
}

template <class Number>
std::optional<ParameterEntry> toNumber(const std::string& text) {
  std::istringstream stream(text);
  Number value{};
  if (!(stream >> value) || !stream.eof()) return std::nullopt;
  return ParameterEntry(value);
}

std::optional<ParameterEntry> toIntegers(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c == ',' || c == '{' || c == '}'; }, ' ');
  std::istringstream stream(text);
  Teuchos::Array<int> values;
  for (std::string word; stream >> word;) {
    const auto number = toNumber<int>(word);
    if (!number) return std::nullopt;
    values.push_back(getValue<int>(*number));
  }
  return ParameterEntry(values);
}

std::optional<ParameterEntry> fromText(const std::string& text, const ParameterEntry& valid) {
  if (valid.isType<bool>()) {
    if (equalIgnoringCase(text, "true") || text == "1") return ParameterEntry(true);
    if (equalIgnoringCase(text, "false") || text == "0") return ParameterEntry(false);
    return std::nullopt;
  }
  if (valid.isType<int>()) return toNumber<int>(text);
  if (valid.isType<double>()) return toNumber<double>(text);
  if (valid.isType<Teuchos::Array<int>>()) return toIntegers(text);
  return ParameterEntry(text);
}

std::optional<ParameterEntry> fromFile(const ParameterEntry& given, const ParameterEntry& valid) {
  if (valid.isType<double>() && given.isType<int>()) return ParameterEntry(1.0 * getValue<int>(given));
  if (given.getAny().type() == valid.getAny().type()) return given;
  return std::nullopt;
}

std::string keysOf(const std::vector<Recipient*>& recipients) {
  std::string text;
  for (const Recipient* recipient : recipients) {
    text += " " + recipient->name + " takes";
    const char* separator = " \"";
    for (const auto& item : recipient->valid) {
      if (!item.second.isList()) text.append(std::exchange(separator, ", \"")).append(item.first) += '"';
    }
    text += '.';
  }
  return text;
}

}  // namespace

Settings::Settings(const Request& request, const distributed::Communicator& comm) {
  if (!request.parameters.empty()) {
    std::string text;
    comm.together([&] {
      if (comm.rank() == 0) text = readText(request.parameters);
    });
    comm.broadcast(0, text);
    flatten(parseList(text, request.parameters), "", request.parameters);
  }
  for (const std::string& setting : request.settings) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string::npos) throw InvalidArgument("--set takes KEY=VALUE, not \"" + setting + "\".");
    settings_.push_back({setting.substr(0, equals), ParameterEntry(setting.substr(equals + 1))});
  }
}

void Settings::flatten(const Teuchos::ParameterList& list, const std::string& sublist, const std::string& file) {
  for (const auto& item : list) {
    if (item.second.isList()) {
      flatten(list.sublist(item.first), item.first, file);
    } else {
      settings_.push_back({item.first, item.second, sublist, file});
    }
  }
}

bool Settings::takeFlag(const std::string& key) {
  const auto others = [&](const Setting& setting) { return setting.key != key; };
  const auto first = std::stable_partition(settings_.begin(), settings_.end(), others);
  Settings taken = *this;
  taken.settings_.assign(first, settings_.end());
  settings_.erase(first, settings_.end());
  Recipient driver{"trigon-solve", Teuchos::ParameterList().set(key, false)};
  taken.deliver({&driver}, [](const std::string& /*sublist*/) { return false; });
  return driver.values.get(key, false);
}

std::string Settings::textOf(const std::string& key) const {
  std::string text;
  for (const Setting& setting : settings_) {
    if (setting.key == key && setting.value.isType<std::string>()) text = getValue<std::string>(setting.value);
  }
  return text;
}

void Settings::deliver(const std::vector<Recipient*>& recipients,
                       const std::function<bool(const std::string&)>& isSolver) const {
  for (const Setting& setting : settings_) {
    const auto named = [&](const Recipient* recipient) { return adapters::isNameOf(setting.sublist, recipient->name); };
    if (isSolver(setting.sublist) && std::none_of(recipients.begin(), recipients.end(), named)) continue;
    const std::string subject = (setting.file.empty() ? "--set" : setting.file) + ": \"" + setting.key + "\"";
    bool taken = false;
    for (Recipient* recipient : recipients) {
      const ParameterEntry* valid = recipient->valid.getEntryPtr(setting.key);
      if (valid == nullptr || valid->isList()) continue;
      const auto value = setting.file.empty() ? fromText(getValue<std::string>(setting.value), *valid)
                                              : fromFile(setting.value, *valid);
      if (!value) {
        throw InvalidArgument(subject + " of " + recipient->name + " takes the type " + valid->getAny().typeName() +
                              ", not the " + setting.value.getAny().typeName() + " \"" +
                              Teuchos::toString(setting.value.getAny()) + "\". " + valid->docString());
      }
      recipient->values.setEntry(setting.key, *value);
      taken = true;
    }
    if (!taken) throw InvalidArgument(subject + " is not a parameter." + keysOf(recipients));
  }
}

}  // namespace Trigon::driver
