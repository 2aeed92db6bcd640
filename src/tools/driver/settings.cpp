#include "tools/driver/settings.hpp"

#include <Teuchos_XMLParameterListCoreHelpers.hpp>
#include <Teuchos_YamlParameterListCoreHelpers.hpp>
#include <algorithm>
#include <filesystem>
#include <optional>
#include <regex>
#include <sstream>

#include "Trigon/core/errors.hpp"
#include "Trigon/core/options.hpp"
#include "tools/driver/report.hpp"
#include "tools/io/files.hpp"
#include "trilinos/names.hpp"

namespace Trigon::driver {
namespace {

using core::equalIgnoringCase;
using Teuchos::getValue;
using Teuchos::ParameterEntry;

/// Room for a Permutation of millions of rows, and an end for a small compressed file that unpacks to terabytes.
constexpr std::size_t largestFileMebibytes = 256;

std::string readText(const std::string& path) {
  io::LineReader file(path);
  std::string text;
  while (const auto line = file.next()) {
    text.append(*line) += '\n';
    if (text.size() > largestFileMebibytes << 20) {
      file.failInFile("a parameter file may have " + std::to_string(largestFileMebibytes) + " MiB at most");
    }
  }
  return text;
}

/// Teuchos wants all of a YAML document under one key, and only ASCII, even in comments.
class YamlForTeuchos {
 public:
  explicit YamlForTeuchos(const std::string& yaml) {
    std::istringstream lines(yaml);
    int number = 0;
    for (std::string line; std::getline(lines, line);) {
      ++number;
      const auto comment = std::find(line.begin(), line.end(), '#');
      std::replace_if(
          comment, line.end(), [](unsigned char c) { return c > '~'; }, '?');
      const bool marker = line.rfind('%', 0) == 0 || line.rfind("---", 0) == 0 || line.rfind("...", 0) == 0;
      if (marker || line.find_first_not_of(" \t\r") == std::string::npos) continue;
      text_.append("  ").append(line) += '\n';
      sourceLines_.push_back(number);
    }
  }

  const std::string& text() const { return text_; }

  /// Teuchos's message, with the line counted as in the user's file.
  std::string relocated(const std::string& message) const {
    std::smatch place;
    if (!std::regex_search(message, place, std::regex(R"(line (\d+) column \d+ of \w+)"))) return message;
    const auto line = std::clamp<std::size_t>(std::stoul(place[1]), 1, sourceLines_.size());
    return place.prefix().str() + "line " + std::to_string(sourceLines_[line - 1]) + place.suffix().str();
  }

 private:
  std::string text_ = "Parameters:\n";
  std::vector<int> sourceLines_{1};
};

Teuchos::ParameterList parseList(const std::string& text, const std::string& path) {
  const bool xml =
      std::filesystem::path(path).extension() == ".xml" || text.find_first_not_of(" \t\r\n") == text.find('<');
  const YamlForTeuchos yaml(xml ? "" : text);
  try {
    return xml ? *Teuchos::getParametersFromXmlString(text) : *Teuchos::getParametersFromYamlString(yaml.text());
  } catch (const std::exception& error) {
    throw InvalidArgument(path + ": not a parameter list in " +
                          (xml ? "XML: " + messageOf(error) : "YAML: " + yaml.relocated(messageOf(error))));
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

Settings::Settings(const Request& request, const mpi::Communicator& comm, bool (*isMethod)(const std::string&))
    : isMethod_(isMethod) {
  if (!request.parameters.empty()) {
    std::string text;
    comm.together([&] {
      if (comm.rank() == 0) text = readText(request.parameters);
    });
    comm.broadcast(0, text);
    flatten(parseList(text, request.parameters), {}, request.parameters);
  }
  for (const std::string& setting : request.settings) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string::npos) throw InvalidArgument("--set takes KEY=VALUE, not \"" + setting + "\".");
    settings_.push_back({setting.substr(0, equals), ParameterEntry(setting.substr(equals + 1))});
  }
}

void Settings::flatten(const Teuchos::ParameterList& list, const Names& methods, const std::string& file) {
  for (const auto& item : list) {
    if (item.second.isList()) {
      Names within = methods;
      if (isMethod_(item.first)) within.push_back(item.first);
      flatten(list.sublist(item.first), within, file);
    } else {
      settings_.push_back({item.first, item.second, methods, file});
    }
  }
}

bool Settings::Setting::counts(const Names& inUse) const {
  return std::all_of(methods.begin(), methods.end(), [&](const std::string& method) {
    return std::any_of(inUse.begin(), inUse.end(), [&](const std::string& name) {
      return adapters::isNameOf(method, name) || adapters::isNameOf(name, method);
    });
  });
}

bool Settings::Setting::giveTo(Recipient& recipient) const {
  const ParameterEntry* valid = recipient.valid.getEntryPtr(key);
  if (valid == nullptr || valid->isList()) return false;
  const auto typed = file.empty() ? fromText(getValue<std::string>(value), *valid) : fromFile(value, *valid);
  if (!typed) {
    throw InvalidArgument(subject() + " of " + recipient.name + " takes the type " + valid->getAny().typeName() +
                          ", not the " + value.getAny().typeName() + " \"" + Teuchos::toString(value.getAny()) +
                          "\". " + valid->docString());
  }
  recipient.values.setEntry(key, *typed);
  return true;
}

template <class Value>
Value Settings::lastOf(const std::string& key, const Value& otherwise, const Names& inUse) const {
  Recipient driver{"trigon-solve", Teuchos::ParameterList().set(key, otherwise)};
  for (const Setting& setting : settings_) {
    if (setting.counts(inUse)) setting.giveTo(driver);
  }
  return driver.values.get(key, otherwise);
}

bool Settings::takeFlag(const std::string& key, const Names& inUse) {
  const bool flag = lastOf(key, false, inUse);
  const auto taken = [&](const Setting& setting) { return setting.key == key; };
  settings_.erase(std::remove_if(settings_.begin(), settings_.end(), taken), settings_.end());
  return flag;
}

std::string Settings::textOf(const std::string& key, const Names& inUse) const {
  return lastOf(key, std::string(), inUse);
}

void Settings::deliver(const std::vector<Recipient*>& recipients) const {
  Names inUse;
  inUse.reserve(recipients.size());
  for (const Recipient* recipient : recipients) inUse.push_back(recipient->name);
  for (const Setting& setting : settings_) {
    if (!setting.counts(inUse)) continue;
    bool taken = false;
    for (Recipient* recipient : recipients) taken |= setting.giveTo(*recipient);
    if (!taken) throw InvalidArgument(setting.subject() + " is not a parameter." + keysOf(recipients));
  }
}

}  // namespace Trigon::driver
