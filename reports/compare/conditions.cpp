#include <algorithm>
#include <map>

#include "base/text.h"
#include "model/commands/capacity.h"
#include "reports/compare/comparing.h"

namespace headroom::reports {
namespace {

using Settings = std::map<std::string, std::string>;

std::vector<Condition> stated_in(const Report& report) {
  std::vector<Condition> conditions{{"Command", report.command}, {"Headroom", report.version}};
  const auto add = [&](const std::vector<Condition>& more) {
    for (const Condition& one : more) {
      if (std::ranges::count(conditions, one.name, &Condition::name) == 0)
        conditions.push_back(one);
    }
  };
  if (report.scorecard) add(report.scorecard->conditions);
  if (report.run) add(conditions_of(*report.run));
  if (report.run) {
    std::vector<std::string> faults;
    for (const FaultOutcome& fault : report.run->load.faults) faults.push_back(fault.kind);
    if (!faults.empty()) add({{"Faults", joined(faults)}});
  }
  if (report.capacity) add({{"Objective", joined(report.capacity->objective, "; ")}});
  if (report.trace && report.run) add({{"Job history", report.trace->file}});
  return conditions;
}

// There are many, so only those that differ are listed. Where the sides are of different kinds,
// that is a condition of its own, and only the settings that they share compare.
void add_settings(const std::string& prefix, const std::vector<const Settings*>& sides,
                  bool are_of_one_kind, std::vector<SideBySide::Condition>& conditions) {
  std::map<std::string, std::vector<std::string>> by_key;
  for (std::size_t side = 0; side < sides.size(); ++side) {
    for (const auto& [key, value] : *sides[side]) {
      by_key.try_emplace(key, sides.size()).first->second[side] = value;
    }
  }
  for (auto& [key, values] : by_key) {
    if (!are_of_one_kind && std::ranges::count(values, "") > 0) continue;
    SideBySide::Condition condition{prefix + key, std::move(values)};
    if (condition.differs()) conditions.push_back(std::move(condition));
  }
}

}  // namespace

std::vector<SideBySide::Condition> conditions_in(const std::vector<SavedReport>& saved) {
  std::vector<SideBySide::Condition> conditions;
  std::vector<const Settings*> scenarios;
  std::vector<const Settings*> servers;
  for (std::size_t side = 0; side < saved.size(); ++side) {
    const Report& report = saved[side].report;
    for (const auto& [name, value] : stated_in(report)) {
      auto row = std::ranges::find(conditions, name, &SideBySide::Condition::name);
      if (row == conditions.end()) {
        row = conditions.insert(row, {name, std::vector<std::string>(saved.size())});
      }
      row->values[side] = value;
    }
    if (!report.run) continue;
    scenarios.push_back(&report.run->settings);
    servers.push_back(&report.run->server.settings);
  }
  if (servers.size() < saved.size()) return conditions;
  const auto is_same = [&](const char* name) {
    const auto row = std::ranges::find(conditions, name, &SideBySide::Condition::name);
    return row != conditions.end() && !row->differs();
  };
  // They are all of the load's settings in one line.
  std::erase_if(conditions, [](const auto& row) { return row.name == "Settings"; });
  add_settings("Setting ", scenarios, is_same("Load"), conditions);
  add_settings("Server setting ", servers, is_same("Engine"), conditions);
  return conditions;
}

}  // namespace headroom::reports
