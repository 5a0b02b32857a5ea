#include "cli/flags/flags.h"

#include <cmath>
#include <cstring>
#include <iostream>
#include <sstream>

#include <boost/program_options.hpp>
#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"

namespace headroom::cli {
namespace {

namespace po = boost::program_options;

po::options_description options_of(const Usage& usage) {
  constexpr unsigned kWidth = 100;
  po::options_description all(kWidth);
  for (const FlagGroup& group : usage.all_groups()) {
    po::options_description options(group.title, kWidth);
    for (const Flag& flag : group.flags) {
      if (flag.takes == Flag::Takes::nothing) {
        options.add_options()(flag.name, flag.help);
      } else if (flag.takes == Flag::Takes::one) {
        options.add_options()(flag.name, po::value<std::string>()->value_name(flag.value),
                              flag.help);
      } else {
        options.add_options()(
            flag.name, po::value<std::vector<std::string>>()->value_name(flag.value), flag.help);
      }
    }
    all.add(options);
  }
  return all;
}

std::vector<po::option> split(const Arguments& arguments, const po::options_description& options) {
  // An abbreviation that works today would break when a later release adds a flag.
  const int style = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
  try {
    const po::parsed_options parsed =
        po::command_line_parser(arguments).options(options).style(style).run();
    po::variables_map refuses_repeats;
    po::store(parsed, refuses_repeats);
    return parsed.options;
  } catch (const po::unknown_option& error) {
    // Its value may be a password, as in mysql's -psecret.
    const std::string whole = error.get_option_name();
    const std::string typed = whole.substr(0, whole.starts_with("-p") ? 2 : whole.find('='));
    std::vector<std::string> known;
    for (const auto& option : options.options()) known.push_back("--" + option->long_name());
    throw InputError(fmt::format("unknown flag '{}'.{} --help lists the flags.", typed,
                                 suggestion(typed, known)));
  } catch (const po::error& error) {
    throw InputError(error.what());
  }
}

}  // namespace

std::string Flag::long_name() const { return {name, std::strcspn(name, ",")}; }

std::string Flag::short_name() const {
  const char* comma = std::strchr(name, ',');
  return comma == nullptr ? "" : comma + 1;
}

std::vector<FlagGroup> Usage::all_groups() const {
  std::vector<FlagGroup> all = groups;
  all.push_back(
      {"Every command",
       {{"config", "FILE", "Take flags from this TOML file; the command line overrides it"},
        {"encoding", "NAME", "The encoding of input files that are not Unicode, such as CP1252"},
        {"quiet,q", "", "Show no progress", Flag::Takes::nothing},
        {"help,h", "", "Print the command's flags and examples", Flag::Takes::nothing}}});
  return all;
}

std::vector<Flag> Usage::all_flags() const {
  std::vector<Flag> all;
  for (const FlagGroup& group : all_groups()) {
    all.insert(all.end(), group.flags.begin(), group.flags.end());
  }
  return all;
}

std::optional<Flags> Flags::parse(const Arguments& arguments, const Usage& usage) {
  const po::options_description options = options_of(usage);
  Flags flags;
  for (const po::option& option : split(arguments, options)) {
    const std::string value = option.value.empty() ? "" : option.value.front();
    if (option.position_key < 0) {
      if (!option.value.empty() && (value.empty() || value.starts_with("--"))) {
        throw InputError(fmt::format("--{} needs a value", option.string_key));
      }
      flags.values_[option.string_key].push_back(value);
    } else if (usage.operands == Flag::Takes::many ||
               (usage.operands == Flag::Takes::one && flags.operands_.empty())) {
      flags.operands_.push_back(value);
    } else {
      throw InputError(fmt::format(
          "unexpected argument '{}'. A flag takes one value, so repeat it for more. Usage: {}",
          value, usage.synopsis));
    }
  }
  if (!flags.has("help")) return flags;
  std::cout << "Usage: " << usage.synopsis << "\n\n" << usage.about << "\n" << options;
  if (!usage.examples.empty())
    std::cout << "\nExamples:\n  " << joined(usage.examples, "\n  ") << '\n';
  return std::nullopt;
}

std::vector<std::string> Flags::all(const std::string& name) const {
  return has(name) ? values_.at(name) : std::vector<std::string>();
}

std::optional<std::string> Flags::text(const std::string& name) const {
  return has(name) ? std::optional(values_.at(name).back()) : std::nullopt;
}

std::vector<std::string> Flags::list(const std::string& name) const {
  std::vector<std::string> items;
  std::istringstream stream(text(name).value_or(""));
  for (std::string item; std::getline(stream, item, ',');) items.emplace_back(trimmed(item));
  return items;
}

std::vector<std::pair<std::string, std::string>> Flags::assignments(const std::string& name) const {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const std::string& one : all(name)) {
    const std::size_t equals = one.find('=');
    if (equals == 0 || equals == std::string::npos) {
      throw InputError(fmt::format("--{}: expected NAME=VALUE, not '{}'", name, one));
    }
    pairs.emplace_back(one.substr(0, equals), one.substr(equals + 1));
  }
  return pairs;
}

std::optional<Duration> Flags::duration(const std::string& name) const {
  if (!has(name)) return std::nullopt;
  const Duration time = parse_duration(*text(name), "--" + name);
  if (time.count() <= 0) throw InputError(fmt::format("--{} must be above zero", name));
  return time;
}

std::optional<std::uint64_t> Flags::whole(const std::string& name, std::uint64_t least,
                                          std::uint64_t most) const {
  if (!has(name)) return std::nullopt;
  const bool has_digit = text(name)->find_first_of("0123456789") != std::string::npos;
  const double value = has_digit ? parse_number(*text(name), "--" + name) : -1;
  if (value != std::floor(value) || value < static_cast<double>(least) ||
      value > static_cast<double>(most)) {
    throw InputError(fmt::format("--{}: '{}' is not a whole number from {} to {}", name,
                                 *text(name), least, most));
  }
  return static_cast<std::uint64_t>(value);
}

Flags Flags::with(const std::string& name, std::vector<std::string> values) const {
  Flags copy = *this;
  copy.values_.erase(name);
  if (!values.empty()) copy.values_[name] = std::move(values);
  return copy;
}

void Flags::prepend(const std::string& name, const std::vector<std::string>& values) {
  std::vector<std::string>& all = values_[name];
  all.insert(all.begin(), values.begin(), values.end());
}

void Flags::refuse(const std::vector<std::string>& names, std::string_view reason) const {
  for (const std::string& name : names) {
    if (has(name)) throw InputError(fmt::format("--{} {}", name, reason));
  }
}

}  // namespace headroom::cli
