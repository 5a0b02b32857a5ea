#include "cli/help/manual_page.h"

#include <map>

#include <fmt/core.h>

#include "base/text.h"
#include "base/utf8.h"
#include "cli/help/files.h"

namespace headroom::cli {
namespace {

// So that what is copied from the page can be typed as it is.
std::string escaped(std::string_view text) {
  static const std::map<char32_t, const char*> special{
      {'\\', "\\e"},  {'-', "\\-"},   {'\'', "\\(aq"}, {'"', "\\(dq"},
      {'`', "\\(ga"}, {'~', "\\(ti"}, {'^', "\\(ha"}};
  std::string roff = text.starts_with('.') ? "\\&" : "";
  while (!text.empty()) {
    const char32_t character = take_character(text);
    if (special.contains(character)) {
      roff += special.at(character);
    } else if (character > '~') {
      roff += fmt::format("\\[u{:04X}]", static_cast<unsigned>(character));
    } else {
      roff += static_cast<char>(character);
    }
  }
  return roff;
}

std::string entries_of(const FlagGroup& group) {
  std::string roff;
  for (const Flag& flag : group.flags) {
    roff += ".TP\n";
    if (!flag.short_name().empty()) roff += fmt::format("\\fB\\-{}\\fR, ", flag.short_name());
    roff += fmt::format("\\fB{}\\fR", escaped("--" + flag.long_name()));
    if (flag.takes != Flag::Takes::nothing) roff += fmt::format(" \\fI{}\\fR", escaped(flag.value));
    roff += '\n' + escaped(on_one_line(flag.help)) + '\n';
  }
  return roff;
}

// `told` holds the groups of flags so far, each with the command that it stands under.
std::string section_of(const Command& command, std::map<std::string, std::string_view>& told) {
  const Usage usage = command.usage();
  std::string roff =
      fmt::format(".SS \"{}\"\n{}\n", escaped(usage.synopsis), escaped(on_one_line(usage.about)));
  for (const FlagGroup& group : usage.groups) {
    const std::string entries = entries_of(group);
    const auto [first, is_new] = told.try_emplace(entries, command.name);
    roff += fmt::format(".PP\n{}:", escaped(group.title));
    roff += is_new || group.flags.size() < 3 ? '\n' + entries
                                             : fmt::format(" as for \\fB{}\\fR.\n", first->second);
  }
  if (usage.examples.empty()) return roff;
  roff += ".PP\nExamples:\n.PP\n.RS 4\n.EX\n";
  for (const std::string& example : usage.examples) roff += escaped(example) + '\n';
  return roff + ".EE\n.RE\n";
}

}  // namespace

std::string manual_page(std::span<const Command> commands) {
  std::string overview;
  std::string sections;
  std::map<std::string, std::string_view> told;
  for (const Command& command : commands) {
    overview += fmt::format(".TP 12\n.B {}\n{}\n", command.name, escaped(command.purpose));
    sections += section_of(command, told);
  }
  return filled("help/headroom.1.in", {{"version", std::string(version())},
                                       {"overview", overview},
                                       {"common_flags", entries_of(Usage{}.all_groups().back())},
                                       {"commands", sections}});
}

}  // namespace headroom::cli
