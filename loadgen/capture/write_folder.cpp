#include <sstream>

#include <fmt/core.h>

#include "base/toml_file.h"
#include "base/units.h"
#include "loadgen/capture/folder.h"

namespace headroom::capture {
namespace {

std::string toml_string(const std::string& text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value<std::string>(text),
                              toml::format_flags::allow_unicode_strings);
  return out.str();
}

std::string toml_list(const std::vector<std::string>& items) {
  std::string text = "[";
  for (const std::string& item : items) text += "\n  " + toml_string(item) + ",";
  return text + (items.empty() ? "]" : "\n]");
}

std::string entry_for(const Kind& kind) {
  std::string text =
      fmt::format("\n[[transactions]]\nscript = \"scripts/{}.sql\"\nper_second = {}\n", kind.name,
                  kind.per_second);
  if (!kind.follows.empty()) {
    text +=
        fmt::format("follows = {}\nafter = \"{}ms\"\n", toml_string(kind.follows), kind.after_ms);
    if (kind.share < 1) text += fmt::format("share = {}\n", kind.share);
  } else {
    text += kind.periodic ? "periodic = true\n" : fmt::format("burstiness = {}\n", kind.burstiness);
  }
  if (!kind.client.empty()) text += fmt::format("client = {}\n", toml_string(kind.client));
  if (kind.tasks > 0) text += fmt::format("tasks = {}\n", kind.tasks);
  return text;
}

std::string entry_for(const std::string& name, const NamedValue& value) {
  std::string text = fmt::format("{} = {{ token = {}", name, toml_string(value.token));
  if (!value.table.empty())
    text += fmt::format(", table = {}, column = {}, share = {}", toml_string(value.table),
                        toml_string(value.column), value.share);
  if (value.of > 0) text += fmt::format(", place = {}, of = {}", value.place, value.of);
  return text + " }\n";
}

std::string load_file(const LoadModel& load) {
  std::string text = fmt::format(
      R"(# A store's load, as `headroom capture` learnt it. You may edit it, and its scripts.
format = {}

seconds = {}  # that it was learnt from
connections = {}  # the most that were at work at once
closed_loop = {}  # the clients never waited for work, so without --speed it runs flat out
on_connect = {}
notes = {}

# One for each kind of transaction.
#   per_second   its rate at --speed 1
#   burstiness   how much its gaps vary: 0 is even, 1 is random, more comes in bursts
#   periodic     a poll or a purge, which --speed leaves alone
#   follows      it starts `after` rows are put in this stage, for a `share` of them
#   client       kinds that have the same never overlap
#   tasks        how many tasks each pass ends, for `capacity`
)",
      kFormat, load.seconds, load.connections, load.closed_loop, toml_list(load.on_connect),
      toml_list(load.notes));
  for (const Kind& kind : load.kinds) text += entry_for(kind);
  text += R"(
# Private values that the scripts name. A stand-in has the token. On real rows, the value is the one
# at that place in the column's order, or else with the nearest share of its rows. To choose it
# yourself, add: real = "..."
[values]
)";
  for (const auto& [name, value] : load.values) text += entry_for(name, value);
  return text;
}

}  // namespace

std::map<std::string, std::string> files_of(const Capture& capture) {
  std::map<std::string, std::string> files{{kLoadFile, load_file(capture.load)},
                                           {"schema.sql", capture.schema},
                                           {"shape.json", to_json(capture.shape)}};
  for (const Kind& kind : capture.load.kinds) files["scripts/" + kind.name + ".sql"] = kind.script;
  return files;
}

}  // namespace headroom::capture
