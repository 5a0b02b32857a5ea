#include "cli/flags/config_file.h"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "base/text.h"
#include "base/text_stream.h"
#include "base/toml_file.h"

namespace headroom::cli {
namespace {

constexpr std::size_t kMostConfigBytes = 1'000'000;

struct Setting {
  std::string place;
  std::vector<std::string> values;  // none for a switch that is off
  bool assigns = false;             // NAME=VALUE, so that settings from several places add up
};
using Settings = std::map<std::string, Setting>;

std::vector<Flag> settable_flags(const Command& command) {
  std::vector<Flag> flags = command.usage().all_flags();
  std::erase_if(flags, [](const Flag& flag) {
    return flag.long_name() == "help" || flag.long_name() == "config";
  });
  return flags;
}

std::string value_of(const Flag& flag, const toml::node& node) {
  std::string value = text_of(node);
  if (value.empty()) refuse_at(node, flag.long_name() + " needs a value");
  return value;
}

std::vector<std::string> values_of(const Flag& flag, const toml::array& array) {
  std::vector<std::string> values;
  for (const toml::node& item : array) values.push_back(value_of(flag, item));
  if (flag.takes == Flag::Takes::many) return values;
  if (std::string_view(flag.value).find(',') == std::string_view::npos) {
    refuse_at(array, flag.long_name() + " takes one value, not a list");
  }
  return {joined(values, ",")};
}

Setting setting_of(const Flag& flag, const toml::node& node) {
  Setting setting{.place = place_of(node),
                  .assigns = flag.takes == Flag::Takes::many &&
                             std::string_view(flag.value).find('=') != std::string_view::npos};
  if (flag.takes == Flag::Takes::nothing) {
    if (!node.is_boolean()) refuse_at(node, flag.long_name() + " is true or false");
    if (node.value_or(false)) setting.values.emplace_back();
  } else if (node.is_table() && setting.assigns) {
    for (const auto& [name, value] : *node.as_table()) {
      setting.values.push_back(std::string(name.str()) + "=" + text_of(value));
    }
  } else if (node.is_array()) {
    setting.values = values_of(flag, *node.as_array());
  } else {
    setting.values = {value_of(flag, node)};
  }
  return setting;
}

Settings read_own(const toml::table& table, const Command& command) {
  const std::vector<Flag> flags = settable_flags(command);
  std::vector<std::string> known;
  known.reserve(flags.size());
  for (const Flag& flag : flags) known.push_back(flag.long_name());
  Settings settings;
  for (const auto& [name, node] : table) {
    const std::string key(name.str());
    const auto flag = std::ranges::find(flags, key, &Flag::long_name);
    if (flag == flags.end()) {
      refuse_at(node,
                fmt::format("{} has no flag '{}'.{}", command.name, key, suggestion(key, known)));
    }
    settings[key] = setting_of(*flag, node);
  }
  return settings;
}

Settings read_top(const toml::table& file, const Command& wanted) {
  std::vector<std::string> known;
  for (const Command& command : commands()) {
    for (const Flag& flag : settable_flags(command)) known.push_back(flag.long_name());
  }
  std::vector<std::string> tables;
  for (const Command& command : commands()) tables.emplace_back(command.name);
  const std::vector<Flag> flags = settable_flags(wanted);
  Settings settings;
  for (const auto& [name, node] : file) {
    const std::string key(name.str());
    // `scenario` and `trace` are commands as well as flags.
    if (node.is_table() && std::ranges::count(tables, key) > 0) continue;
    if (const auto flag = std::ranges::find(flags, key, &Flag::long_name); flag != flags.end()) {
      settings[key] = setting_of(*flag, node);
    } else if (std::ranges::count(known, key) == 0) {
      refuse_at(node,
                node.is_table()
                    ? fmt::format("[{}] is not a command.{}", key, suggestion(key, tables))
                    : fmt::format("no command has a flag '{}'.{}", key, suggestion(key, known)));
    }
  }
  return settings;
}

Settings read_settings(const std::string& path, const Command& wanted) {
  const toml::table file = parse_toml(read_small_file(path, kMostConfigBytes), path);
  Settings settings = read_top(file, wanted);
  for (const Command& command : commands()) {
    const toml::table* own = file[command.name].as_table();
    if (own == nullptr) continue;
    for (auto& [key, setting] : read_own(*own, command)) {
      if (command.name != wanted.name) continue;
      const std::vector<std::string>& shared = settings[key].values;
      if (setting.assigns)
        setting.values.insert(setting.values.begin(), shared.begin(), shared.end());
      settings[key] = std::move(setting);
    }
  }
  return settings;
}

}  // namespace

ConfigFile::ConfigFile(const Command& command, Flags& flags) {
  const std::optional<std::string> path = flags.text("config");
  if (!path) return;
  for (const auto& [name, setting] : read_settings(*path, command)) {
    if (setting.values.empty() || (flags.has(name) && !setting.assigns)) continue;
    if (!flags.has(name)) places_[name] = setting.place;
    flags.prepend(name, setting.values);
  }
}

std::string ConfigFile::located(const std::string& complaint) const {
  for (const auto& [name, place] : places_) {
    if (!complaint.starts_with("--" + name)) continue;
    const auto next = static_cast<unsigned char>(complaint[name.size() + 2]);
    if (std::isalnum(next) == 0 && next != '-') return fmt::format("{}: {}", place, complaint);
  }
  return complaint;
}

}  // namespace headroom::cli
