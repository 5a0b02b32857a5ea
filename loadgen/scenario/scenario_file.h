#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "loadgen/scenario/scenario.h"
#include "model/commands/trace_summary.h"

// Scenarios as TOML. It is a stored format: docs/scenarios.md says what we promise about it.
namespace headroom::loadgen {

constexpr int kScenarioFormat = 1;
constexpr std::size_t kMaxScenarioBytes = 1'000'000;

std::vector<std::string> builtin_scenarios();

// These throw InputError. A key that a file leaves out has the value that `churn` gives it.
std::string_view builtin_scenario_text(const std::string& name);
Scenario parse_scenario(std::string_view text, const std::string& path);
Scenario load_scenario(const std::string& name_or_path);

// A scenario with the trace's bursts, sizes and outcomes, at the default rate of tasks.
std::string fitted_scenario(const TraceSummary& trace);

}  // namespace headroom::loadgen
