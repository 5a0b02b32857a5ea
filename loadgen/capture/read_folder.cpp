#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text_stream.h"
#include "base/toml_file.h"
#include "base/units.h"
#include "loadgen/capture/folder.h"
#include "loadgen/capture/script.h"

namespace headroom::capture {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostFileBytes = 64'000'000;
constexpr std::size_t kMostKinds = 2000;

// One table of the file.
class Entry {
 public:
  Entry(const toml::node& node, const std::vector<std::string>& keys) : table_(node.as_table()) {
    if (!table_) refuse_at(node, "expected a table");
    refuse_other_keys(*table_, keys);
  }

  const toml::node* find(const char* key) const { return table_->get(key); }
  const toml::node& require(const char* key) const {
    if (!find(key)) refuse_at(*table_, fmt::format("'{}' is missing", key));
    return *find(key);
  }

  std::string text(const char* key) const {
    if (find(key) && !find(key)->is_string())
      refuse_at(*find(key), fmt::format("{}: expected text in quotes", key));
    return find(key) ? text_of(*find(key)) : "";
  }

  double number(const char* key, double otherwise, double least, double most) const {
    if (!find(key)) return otherwise;
    const std::optional<double> value =
        find(key)->is_number() ? find(key)->value<double>() : std::nullopt;
    if (!(value >= least && value <= most))
      refuse_at(*find(key), fmt::format("{}: expected a number from {} to {}", key,
                                        format_number(least), format_number(most)));
    return *value;
  }

  bool flag(const char* key) const {
    if (find(key) && !find(key)->is_boolean())
      refuse_at(*find(key), fmt::format("{}: expected true or false", key));
    return find(key) && find(key)->value_or(false);
  }

  std::vector<std::string> texts(const char* key) const {
    std::vector<std::string> all;
    if (find(key) && !find(key)->is_array())
      refuse_at(*find(key), fmt::format("{}: expected a list", key));
    if (!find(key)) return all;
    for (const toml::node& item : *find(key)->as_array()) all.push_back(text_of(item));
    return all;
  }

 private:
  const toml::table* table_;
};

Kind kind_in(const toml::node& node, const fs::path& folder) {
  const Entry entry(node, {"script", "per_second", "burstiness", "periodic", "follows", "after",
                           "share", "client", "tasks"});
  entry.require("per_second");
  const toml::node& script = entry.require("script");
  const fs::path path = folder / entry.text("script");
  if (std::error_code unknown; !fs::is_regular_file(path, unknown))
    refuse_at(script, fmt::format("the script {} is missing", path.string()));
  const toml::node* after = entry.find("after");
  return {
      .name = path.stem().string(),
      .path = path.string(),
      .script = read_small_file(path, kMostFileBytes),
      .per_second = entry.number("per_second", 0, 0, 1e7),
      .burstiness = entry.number("burstiness", 1, 0, 100),
      .periodic = entry.flag("periodic"),
      .follows = entry.text("follows"),
      .after_ms = after ? to_ms(parse_duration(text_of(*after), place_of(*after) + ": after")) : 0,
      .share = entry.number("share", 1, 0, 1),
      .client = entry.text("client"),
      .tasks = entry.number("tasks", 0, 0, 1e9)};
}

NamedValue value_in(const toml::node& node) {
  const Entry entry(node, {"token", "table", "column", "share", "place", "of", "real"});
  if (!entry.find("real")) entry.require("token");
  if (entry.find("table")) entry.require("column");
  const double of = entry.number("of", 0, 0, 1e6);
  return {.token = entry.text(entry.find("token") ? "token" : "real"),
          .table = entry.text("table"),
          .column = entry.text("column"),
          .place = static_cast<int>(entry.number("place", 0, 0, of)),
          .of = static_cast<int>(of),
          .share = entry.number("share", 0, 0, 1),
          .real = entry.find("real") ? std::optional(entry.text("real")) : std::nullopt};
}

void require_format(const toml::table& file, const std::string& path) {
  const toml::node* format = file.get("format");
  if (!format || format->value_or(0) < 1)
    throw InputError(path + ": it has no format number, so it is not of a capture");
  if (format->value_or(0) > kFormat)
    refuse_at(*format, fmt::format("format {} needs a newer Headroom; this one reads up to {}",
                                   text_of(*format), kFormat));
}

// A kind that follows a stage which nothing fills would never run.
void require_stages(const LoadModel& load, const toml::array& entries) {
  std::set<std::string> filled;
  for (const Kind& kind : load.kinds) {
    for (const Command& command : parse_script(kind, load).commands) {
      if (command.verb == Command::Verb::put) filled.insert(command.name);
    }
  }
  for (std::size_t at = 0; at < load.kinds.size(); ++at) {
    const std::string& stage = load.kinds[at].follows;
    if (!stage.empty() && !filled.contains(stage))
      refuse_at(*entries[at].as_table()->get("follows"),
                fmt::format("no script has \\put {}", stage));
  }
}

LoadModel load_in(const fs::path& folder) {
  const std::string path = (folder / kLoadFile).string();
  const toml::table file = parse_toml(read_small_file(path, kMostFileBytes), path);
  require_format(file, path);
  const Entry entry(file, {"format", "seconds", "connections", "closed_loop", "on_connect", "notes",
                           "transactions", "values"});
  LoadModel load{.seconds = entry.number("seconds", 60, 1e-3, 1e10),
                 .connections = static_cast<int>(entry.number("connections", 1, 1, 2000)),
                 .closed_loop = entry.flag("closed_loop"),
                 .on_connect = entry.texts("on_connect"),
                 .notes = entry.texts("notes")};
  if (const toml::node* values = entry.find("values")) {
    if (!values->is_table()) refuse_at(*values, "values: expected a table");
    for (const auto& [name, node] : *values->as_table())
      load.values[std::string(name.str())] = value_in(node);
  }
  const toml::array* kinds = file["transactions"].as_array();
  if (!kinds || kinds->size() > kMostKinds)
    throw InputError(fmt::format("{}: it needs from 1 to {} [[transactions]]", path, kMostKinds));
  for (const toml::node& node : *kinds) {
    Kind kind = kind_in(node, folder);
    if (kind.name == "load" || std::ranges::count(load.kinds, kind.name, &Kind::name) > 0)
      refuse_at(node, fmt::format("the name {} is taken. Give the script another", kind.name));
    load.kinds.push_back(std::move(kind));
  }
  require_stages(load, *kinds);
  std::erase_if(load.kinds, [](const Kind& kind) { return kind.per_second == 0; });
  if (std::ranges::all_of(load.kinds, [](const Kind& kind) { return !kind.follows.empty(); }))
    throw InputError(path + ": no kind of transaction has a rate of its own");
  return load;
}

}  // namespace

Capture read_capture(const fs::path& folder) {
  if (std::error_code unknown; !fs::exists(folder / kLoadFile, unknown)) {
    throw InputError(
        fmt::format("--capture: {} has no {}. Give the folder that `headroom capture --out` wrote",
                    folder.string(), kLoadFile));
  }
  Capture capture{.folder = folder.string(),
                  .load = load_in(folder),
                  .schema = read_small_file(folder / "schema.sql", kMostFileBytes)};
  const std::string shape = read_small_file(folder / "shape.json", kMostFileBytes);
  try {
    capture.shape = shape_from_json(shape);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", (folder / "shape.json").string(), error.what()));
  }
  for (const auto& [name, value] : capture.load.values) {
    if (!value.table.empty() && !capture.shape.find(value.table))
      throw InputError(fmt::format("{}: the value {} is of {}, which shape.json lacks",
                                   (folder / kLoadFile).string(), name, value.table));
  }
  return capture;
}

}  // namespace headroom::capture
