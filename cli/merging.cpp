#include "cli/merging.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/console.h"
#include "model/commands/merge.h"
#include "trials/threshold.h"

namespace headroom::cli {
namespace {

using reports::SavedReport;

Run merged_run(const std::vector<SavedReport>& saved) {
  std::vector<Run> runs;
  for (const auto& [file, report] : saved) {
    if (!report.run || report.run->operations.empty()) {
      throw InputError(file + ": it holds no load to merge. Without --merge it can be compared.");
    }
    if (!runs.empty() && report.run->server.engine != runs.front().server.engine) {
      throw InputError(fmt::format("{}: a run on {} does not merge with one on {}", file,
                                   report.run->server.engine, runs.front().server.engine));
    }
    runs.push_back(*report.run);
  }
  Run run = merged(runs);
  run.workload += fmt::format(" ({} runs merged)", runs.size());
  return run;
}

// Parts of one load are meant to differ in their seeds.
std::vector<std::string> differences_in(const std::vector<SavedReport>& saved) {
  std::vector<std::string> names;
  for (const SideBySide::Condition& condition : reports::conditions_in(saved)) {
    if (condition.differs() && condition.name != "Seed") names.push_back(condition.name);
  }
  return names;
}

void add_thresholds(const Report& part, Report& whole) {
  std::vector<std::string> operations;
  std::vector<std::string> waits;
  for (const Operation& operation : whole.run->operations) operations.push_back(operation.name);
  for (const UserWait& wait : whole.run->user_waits) waits.push_back(wait.name);
  for (const ThresholdResult& result : part.thresholds) {
    if (std::ranges::count(whole.thresholds, result.threshold, &ThresholdResult::threshold) > 0) {
      continue;
    }
    whole.thresholds.push_back(
        trials::check(trials::parse_threshold(result.threshold, operations, waits), *whole.run));
  }
}

}  // namespace

void merge_into(Report& report, const std::vector<SavedReport>& saved) {
  report.command = "stress";
  report.run = merged_run(saved);
  report.scheduler = saved.front().report.scheduler;
  report.started_at = saved.front().report.started_at;
  for (const auto& [file, part] : saved) {
    report.started_at = std::min(report.started_at, part.started_at);
    report.seconds = std::max(report.seconds, part.seconds);
    if (part.partial && !report.partial) report.partial = file + ": " + *part.partial;
    add_thresholds(part, report);
  }
  report.not_checked.push_back(
      {"merge",
       "Findings are in the report of each run. Rates are added as if the runs took place "
       "at the same time."});
  if (const std::vector<std::string> names = differences_in(saved); !names.empty()) {
    const std::string warning = "the conditions of the runs differ: " + joined(names);
    report.not_checked.push_back({"merge", "Warning: " + warning + "."});
    print_error("warning: " + warning);
  }
}

}  // namespace headroom::cli
