#include "loadgen/scenario/scenario_file.h"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "base/embedded.h"
#include "base/error.h"
#include "base/text.h"
#include "base/text_stream.h"
#include "base/toml_file.h"

namespace headroom::loadgen {

const EmbeddedFiles& scenario_files();

namespace {

void check_format(const toml::node& node) {
  if (node.value_or(0) == kScenarioFormat) return;
  if (node.is_string()) refuse_at(node, "format is a number, without quotes");
  refuse_at(node,
            fmt::format("this release reads format {}, not {}", kScenarioFormat, text_of(node)));
}

const toml::array& tables_in(const toml::node& node, std::string_view key) {
  if (!node.is_array_of_tables()) refuse_at(node, fmt::format("write each {0} under [[{0}]]", key));
  return *node.as_array();
}

[[noreturn]] void refuse_key(const toml::node& node, std::string_view key, std::string_view table,
                             std::string_view known) {
  refuse_at(node,
            fmt::format("a {0} has no key '{1}', only {2}. The scenario's own keys go above the "
                        "first [[{0}]].",
                        table, key, known));
}

Phase read_phase(const toml::table& table) {
  Phase phase{.name = "phase"};
  for (const auto& [key, node] : table) {
    const std::string what = fmt::format("{}: {}", place_of(node), key.str());
    if (key == "name") {
      phase.name = text_of(node);
    } else if (key == "duration") {
      phase.duration = parse_duration(text_of(node), what);
    } else if (key == "rate") {
      phase.rate = parse_number(text_of(node), what);
    } else if (key == "rate_at_end") {
      phase.rate_at_end = parse_number(text_of(node), what);
    } else if (key == "measured" && node.is_boolean()) {
      phase.measured = node.value_or(true);
    } else {
      refuse_key(node, key.str(), "phase",
                 "name, duration, rate, rate_at_end and measured (true or false)");
    }
  }
  if (phase.duration.count() <= 0) refuse_at(table, "a phase needs a duration above zero");
  if (std::max(phase.rate, phase.rate_at_end.value_or(0)) > 1000) {
    refuse_at(table, "a phase's rate is at most 1,000");
  }
  return phase;
}

std::vector<Phase> read_phases(const toml::node& node) {
  std::vector<Phase> phases;
  for (const toml::node& table : tables_in(node, "phase")) {
    const bool after_measured = !phases.empty() && phases.back().measured;
    phases.push_back(read_phase(*table.as_table()));
    if (after_measured && !phases.back().measured) {
      refuse_at(table, "only the first phases can have measured = false");
    }
  }
  if (!phases.back().measured) refuse_at(node, "no phase is measured");
  return phases;
}

Fault read_fault(const toml::table& table) {
  if (!table.contains("kind")) refuse_at(table, "a fault needs a kind");
  Fault fault;
  for (const auto& [key, node] : table) {
    const std::string what = fmt::format("{}: {}", place_of(node), key.str());
    if (key == "kind") {
      fault.kind = parse_fault_kind(text_of(node), what);
    } else if (key == "at") {
      fault.at = parse_duration(text_of(node), what);
    } else if (key == "lasts") {
      fault.lasts = parse_duration(text_of(node), what);
    } else {
      refuse_key(node, key.str(), "fault", "kind, at and lasts");
    }
  }
  return fault;
}

void read_key(const std::string& key, const toml::node& node, Scenario& scenario) {
  if (key == "format") return;
  if (key == "description") {
    scenario.description = text_of(node);
  } else if (key == "phase") {
    scenario.phases = read_phases(node);
  } else if (key == "fault") {
    for (const toml::node& fault : tables_in(node, key))
      scenario.faults.push_back(read_fault(*fault.as_table()));
  } else if (const toml::table* group = node.as_table()) {
    for (const auto& [inner, value] : *group)
      read_key(key + "_" + std::string(inner.str()), value, scenario);
  } else {
    set_key(scenario, key, text_of(node), place_of(node));
  }
}

void read_file(std::string_view text, const std::string& path, Scenario& scenario) {
  const toml::table file = parse_toml(text, path);
  if (file.empty()) throw InputError(path + ":1: it sets no key");
  if (const toml::node* format = file.get("format")) check_format(*format);
  for (const auto& [key, node] : file) read_key(std::string(key.str()), node, scenario);
}

[[noreturn]] void refuse_unknown(std::string_view what, const std::string& name) {
  throw InputError(fmt::format("there is no {} '{}'.{} The built-in ones are {}.", what, name,
                               suggestion(name, builtin_scenarios()), joined(builtin_scenarios())));
}

}  // namespace

std::vector<std::string> builtin_scenarios() {
  std::vector<std::string> names;
  for (const auto& [path, text] : scenario_files())
    names.push_back(std::filesystem::path(path).stem());
  return names;
}

std::string_view builtin_scenario_text(const std::string& name) {
  const auto file = scenario_files().find("builtin/" + name + ".toml");
  if (file != scenario_files().end()) return file->second;
  refuse_unknown("built-in scenario", name);
}

Scenario parse_scenario(std::string_view text, const std::string& path) {
  Scenario scenario;
  read_file(builtin_scenario_text("churn"), "churn", scenario);
  scenario.name = std::filesystem::path(path).filename();
  scenario.description.clear();
  read_file(text, path, scenario);
  return scenario;
}

Scenario load_scenario(const std::string& name_or_path) {
  if (std::ranges::count(builtin_scenarios(), name_or_path) > 0)
    return parse_scenario(builtin_scenario_text(name_or_path), name_or_path);
  std::error_code unknown;
  if (!std::filesystem::exists(name_or_path, unknown))
    refuse_unknown("scenario or file", name_or_path);
  return parse_scenario(read_small_file(name_or_path, kMaxScenarioBytes), name_or_path);
}

}  // namespace headroom::loadgen
