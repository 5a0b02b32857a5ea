#include "cli/help/completion.h"

#include <sstream>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/help/files.h"

namespace headroom::cli {
namespace {

// What can stand in one place of a command line.
struct Offer {
  enum class Paths { none, files, folders };
  std::string words;  // separated by spaces
  Paths paths = Paths::none;

  const char* paths_as(const char* files, const char* folders) const {
    return paths == Paths::files ? files : paths == Paths::folders ? folders : "";
  }
};

// By the value's name in the help: "FILE[@WEIGHT]", "DIR", "simple|extended".
Offer offer_for(const std::string& name, std::vector<std::string> choices) {
  const auto names = [&](const char* word) { return name.find(word) != std::string::npos; };
  if (names("|") && lower_case(name) == name) {
    std::istringstream words(name);
    for (std::string word; std::getline(words, word, '|');) choices.push_back(word);
  }
  using enum Offer::Paths;
  return {joined(choices, " "), names("FILE") || names("LOG") ? files
                                : names("DIR")                ? folders
                                                              : none};
}

Offer offer_for(const Flag& flag) { return offer_for(flag.value, flag.choices); }

Offer offer_for(const Usage& usage) {
  if (usage.operands == Flag::Takes::nothing) return {};
  return offer_for(usage.synopsis.substr(0, usage.synopsis.find("--")), usage.choices);
}

std::string escaped(std::string_view text, std::string_view special) {
  std::string safe;
  for (const char letter : on_one_line(text)) {
    if (special.find(letter) != std::string_view::npos) safe += '\\';
    safe += letter;
  }
  return safe;
}

std::string bash_script(std::span<const Command> commands) {
  const auto offering = [](const Offer& offer) {
    return fmt::format("words='{}' paths='{}'", offer.words, offer.paths_as("file", "directory"));
  };
  std::vector<std::string> names;
  std::string cases;
  for (const Command& command : commands) {
    const Usage usage = command.usage();
    names.emplace_back(command.name);
    std::vector<std::string> flags;
    for (const Flag& flag : usage.all_flags()) {
      flags.push_back("--" + flag.long_name());
      if (flag.takes == Flag::Takes::nothing) continue;
      cases += fmt::format("    '{} {} '*", command.name, flags.back());
      if (!flag.short_name().empty()) {
        cases += fmt::format(" | '{} -{} '*", command.name, flag.short_name());
      }
      cases += fmt::format(") {} ;;\n", offering(offer_for(flag)));
    }
    cases += fmt::format("    '{} '*' -'*) words='{}' ;;\n", command.name, joined(flags, " "));
    Offer operands = offer_for(usage);
    if (usage.operands == Flag::Takes::nothing) operands.words = joined(flags, " ");
    cases += fmt::format("    '{} '*) {} ;;\n", command.name, offering(operands));
  }
  return filled("help/completion.bash.in", {{"commands", joined(names, " ")}, {"cases", cases}});
}

std::string zsh_action(const Offer& offer) {
  const std::string paths = offer.paths_as("_files", "_files -/");
  if (offer.words.empty()) return paths.empty() ? " " : paths;
  if (paths.empty()) return "(" + offer.words + ")";
  return fmt::format("{{compadd {}; {}}}", offer.words, paths);
}

std::string zsh_quoted(const std::string& text) { return '"' + escaped(text, "\"\\$`") + '"'; }

std::string zsh_script(std::span<const Command> commands) {
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    const Usage usage = command.usage();
    names += fmt::format("  {}\n", zsh_quoted(fmt::format("{}:{}", command.name, command.purpose)));
    std::vector<std::string> specs;
    for (const Flag& flag : usage.all_flags()) {
      const bool is_switch = flag.takes == Flag::Takes::nothing;
      specs.push_back(zsh_quoted(fmt::format(
          "{}--{}{}[{}]{}", flag.takes == Flag::Takes::many ? "*" : "", flag.long_name(),
          is_switch ? "" : "=", escaped(flag.help, "[]:"),
          is_switch ? "" : ":" + escaped(flag.value, ":") + ":" + zsh_action(offer_for(flag)))));
    }
    if (usage.operands != Flag::Takes::nothing) {
      specs.push_back(zsh_quoted("*:argument:" + zsh_action(offer_for(usage))));
    }
    cases +=
        fmt::format("  {}) _arguments \\\n    {} ;;\n", command.name, joined(specs, " \\\n    "));
  }
  return filled("help/completion.zsh.in", {{"commands", names}, {"cases", cases}});
}

std::string fish_script(std::span<const Command> commands) {
  const auto quoted = [](std::string_view text) { return "'" + escaped(text, "'\\") + "'"; };
  const auto offering = [&](const Offer& offer) {
    return (offer.words.empty() ? "" : " -a " + quoted(offer.words)) +
           (offer.paths == Offer::Paths::files ? " -F" : " -f") +
           offer.paths_as("", " -a '(__fish_complete_directories)'");
  };
  std::string script = "complete -c headroom -n __fish_use_subcommand -f\n";
  for (const Command& command : commands) {
    const Usage usage = command.usage();
    script += fmt::format("complete -c headroom -n __fish_use_subcommand -a {} -d {}\n",
                          command.name, quoted(command.purpose));
    const std::string within =
        fmt::format("complete -c headroom -n 'contains -- {} (commandline -opc)[2]'", command.name);
    script += within + offering(offer_for(usage)) + '\n';
    for (const Flag& flag : usage.all_flags()) {
      script +=
          fmt::format("{} -l {}{}{} -d {}\n", within, flag.long_name(),
                      flag.short_name().empty() ? "" : " -s " + flag.short_name(),
                      flag.takes == Flag::Takes::nothing ? "" : " -r" + offering(offer_for(flag)),
                      quoted(flag.help));
    }
  }
  return script;
}

}  // namespace

std::vector<std::string> shells() { return {"bash", "zsh", "fish"}; }

std::string completion_script(const std::string& shell, std::span<const Command> commands) {
  if (shell == "bash") return bash_script(commands);
  if (shell == "zsh") return zsh_script(commands);
  if (shell == "fish") return fish_script(commands);
  throw InputError(fmt::format("no completion for '{}'.{} The shells are {}.", shell,
                               suggestion(shell, shells()), joined(shells())));
}

}  // namespace headroom::cli
