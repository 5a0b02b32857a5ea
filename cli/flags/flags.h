#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.h"

namespace headroom::cli {

enum class Exit { done = 0, failed_check = 1, bad_input = 2, could_not_measure = 3 };

using Arguments = std::vector<std::string>;  // those after the command's name

std::string_view version();

struct Flag {
  enum class Takes { nothing, one, many };

  const char* name;   // "out", or "clients,c" with a short form
  const char* value;  // for the help: "DIR"
  const char* help;
  Takes takes = Takes::one;
  std::vector<std::string> choices;  // for the shell to offer

  std::string long_name() const;
  std::string short_name() const;  // empty where it has none
};

struct FlagGroup {
  const char* title;
  std::vector<Flag> flags;
};

// Every command takes --help, --quiet and --config without listing them.
struct Usage {
  std::string synopsis;  // "headroom trace FILE [FLAGS]"
  std::string about;
  std::vector<FlagGroup> groups;
  Flag::Takes operands = Flag::Takes::nothing;
  std::vector<std::string> examples;  // whole command lines
  std::vector<std::string> choices;   // of operands, for the shell to offer

  // `groups`, and last the flags that every command takes.
  std::vector<FlagGroup> all_groups() const;
  std::vector<Flag> all_flags() const;
};

// A parsed command line. Every member throws InputError, naming the flag.
class Flags {
 public:
  // Empty where --help was asked for, and has been printed.
  static std::optional<Flags> parse(const Arguments& arguments, const Usage& usage);

  const std::vector<std::string>& operands() const { return operands_; }
  std::optional<std::string> operand() const {
    return operands_.empty() ? std::nullopt : std::optional(operands_.front());
  }
  bool has(const std::string& name) const { return values_.contains(name); }
  std::vector<std::string> all(const std::string& name) const;
  std::optional<std::string> text(const std::string& name) const;
  std::vector<std::string> list(const std::string& name) const;  // separated by commas
  std::vector<std::pair<std::string, std::string>> assignments(const std::string& name) const;
  std::optional<Duration> duration(const std::string& name) const;  // above zero
  std::optional<std::uint64_t> whole(const std::string& name, std::uint64_t least,
                                     std::uint64_t most) const;

  // A copy in which `name` has these values. With none, it was not given.
  Flags with(const std::string& name, std::vector<std::string> values) const;

  // Refuses the first of `names` that was given, as "--NAME reason".
  void refuse(const std::vector<std::string>& names, std::string_view reason) const;
  // Puts values from elsewhere before those that were typed.
  void prepend(const std::string& name, const std::vector<std::string>& values);

 private:
  std::map<std::string, std::vector<std::string>> values_;
  std::vector<std::string> operands_;
};

}  // namespace headroom::cli
