#include "cli/config_file.h"

#include <cctype>

#include "loadgen/small_file.h"
#include "loadgen/toml_text.h"
#include "model/text.h"

namespace headroom::cli {
namespace {

constexpr std::size_t kMostBytes = 1'000'000;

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

class Reader {
 public:
  explicit Reader(std::string path) : path_(std::move(path)) {}

  Settings read(const Command& wanted) const {
    const toml::table file =
        loadgen::parse_toml(loadgen::read_small_file(path_, kMostBytes), path_);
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

 private:
  Settings read_top(const toml::table& file, const Command& wanted) const {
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
        refuse(node,
               node.is_table()
                   ? fmt::format("[{}] is not a command.{}", key, suggestion(key, tables))
                   : fmt::format("no command has a flag '{}'.{}", key, suggestion(key, known)));
      }
    }
    return settings;
  }

  Settings read_own(const toml::table& table, const Command& command) const {
    const std::vector<Flag> flags = settable_flags(command);
    std::vector<std::string> known;
    known.reserve(flags.size());
    for (const Flag& flag : flags) known.push_back(flag.long_name());
    Settings settings;
    for (const auto& [name, node] : table) {
      const std::string key(name.str());
      const auto flag = std::ranges::find(flags, key, &Flag::long_name);
      if (flag == flags.end()) {
        refuse(node,
               fmt::format("{} has no flag '{}'.{}", command.name, key, suggestion(key, known)));
      }
      settings[key] = setting_of(*flag, node);
    }
    return settings;
  }

  Setting setting_of(const Flag& flag, const toml::node& node) const {
    Setting setting{.place = place_of(node),
                    .assigns = flag.takes == Flag::Takes::many &&
                               std::string_view(flag.value).find('=') != std::string_view::npos};
    if (flag.takes == Flag::Takes::nothing) {
      if (!node.is_boolean()) refuse(node, flag.long_name() + " is true or false");
      if (node.value_or(false)) setting.values.emplace_back();
    } else if (node.is_table() && setting.assigns) {
      for (const auto& [name, value] : *node.as_table()) {
        setting.values.push_back(std::string(name.str()) + "=" + loadgen::text_of(value, path_));
      }
    } else if (node.is_array()) {
      setting.values = values_of(flag, *node.as_array());
    } else {
      setting.values = {value_of(flag, node)};
    }
    return setting;
  }

  std::vector<std::string> values_of(const Flag& flag, const toml::array& array) const {
    std::vector<std::string> values;
    for (const toml::node& item : array) values.push_back(value_of(flag, item));
    if (flag.takes == Flag::Takes::many) return values;
    if (std::string_view(flag.value).find(',') == std::string_view::npos) {
      refuse(array, flag.long_name() + " takes one value, not a list");
    }
    return {joined(values, ",")};
  }

  std::string value_of(const Flag& flag, const toml::node& node) const {
    std::string value = loadgen::text_of(node, path_);
    if (value.empty()) refuse(node, flag.long_name() + " needs a value");
    return value;
  }

  std::string place_of(const toml::node& node) const {
    return fmt::format("{}:{}", path_, node.source().begin.line);
  }
  [[noreturn]] void refuse(const toml::node& node, const std::string& cause) const {
    throw InputError(place_of(node) + ": " + cause);
  }

  std::string path_;
};

}  // namespace

ConfigFile::ConfigFile(const Command& command, Flags& flags) {
  const std::optional<std::string> path = flags.text("config");
  if (!path) return;
  for (const auto& [name, setting] : Reader(*path).read(command)) {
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
