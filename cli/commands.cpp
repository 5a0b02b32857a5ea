#include "cli/commands.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "base/text_stream.h"
#include "cli/flags/config_file.h"
#include "cli/flags/server_flags.h"

namespace headroom::cli {
namespace {

constexpr std::array kCommands{
    Command{"tune", "Load a store, analyze it, and verify advice on copies", tune_usage, tune},
    Command{"stress", "Load a store and analyze it, with faults and thresholds", stress_usage,
            stress},
    Command{"digest", "Rank the statements in server logs, and find what went wrong", digest_usage,
            digest},
    Command{"inspect", "Diagnose a store that is slow now, reading only", inspect_usage, inspect},
    Command{"capture", "Learn a live store's load and the shape of its data, reading only",
            capture_usage, capture_store},
    Command{"check", "Judge a schema change under load, for CI", check_usage, check},
    Command{"capacity", "Find the limit and what causes it, project growth, and size the server",
            capacity_usage, capacity},
    Command{"trace", "Summarise a scheduler's job history, and fit a scenario to it", trace_usage,
            trace},
    Command{"scenario", "List the built-in scenarios, or print one to copy and edit",
            scenario_usage, scenario},
    Command{"report", "Render, compare or merge saved reports", report_usage, report},
    Command{"explain", "Explain a rule: when it fires, and what it advises", explain_usage,
            explain},
    Command{"manual", "Print the manual page", manual_usage, manual},
    Command{"completion", "Print a shell's completion script", completion_usage, completion},
};

void print_help(std::FILE* to) {
  fmt::print(to,
             "Headroom tunes and sizes the SQL database behind a job scheduler.\n\n"
             "Usage: headroom COMMAND [FLAGS]\n\n");
  for (const Command& command : kCommands)
    fmt::print(to, "  {:<12}{}\n", command.name, command.purpose);
  fmt::print(to,
             "\nStart with `headroom tune`. `headroom COMMAND --help` lists a command's flags.\n");
}

Exit run(const Command& command, const Arguments& arguments) {
  std::optional<Flags> flags = Flags::parse(arguments, command.usage());
  if (!flags) return Exit::done;
  const ConfigFile config(command, *flags);
  try {
    if (const auto encoding = flags->text("encoding")) set_input_encoding(*encoding);
    return command.run(with_store_as_backup(*flags));
  } catch (const InputError& error) {
    throw InputError(config.located(error.what()));
  }
}

}  // namespace

std::string_view version() { return HEADROOM_VERSION; }

std::span<const Command> commands() { return kCommands; }

Exit dispatch(const Arguments& arguments) {
  if (arguments.empty()) {
    print_help(stderr);
    return Exit::bad_input;
  }
  const std::string& name = arguments.front();
  if (name == "help" && arguments.size() == 2) return dispatch({arguments[1], "--help"});
  if (name == "--help" || name == "-h" || name == "help") {
    print_help(stdout);
    return Exit::done;
  }
  if (name == "--version") {
    fmt::print("headroom {}\n", version());
    return Exit::done;
  }
  const auto* command = std::ranges::find(kCommands, name, &Command::name);
  if (command != kCommands.end()) return run(*command, {arguments.begin() + 1, arguments.end()});
  if (name.starts_with('-')) {
    throw InputError(fmt::format("the command comes first, as in: headroom tune {}.{}",
                                 name.substr(0, name.find('=')),
                                 suggestion(name, {"--help", "--version"})));
  }
  std::vector<std::string> names;
  names.reserve(kCommands.size());
  for (const Command& known : kCommands) names.emplace_back(known.name);
  throw InputError(fmt::format("unknown command '{}'.{} The commands are {}.", name,
                               suggestion(name, names), joined(names)));
}

}  // namespace headroom::cli
