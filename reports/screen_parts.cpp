#include "reports/screen_parts.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "base/units.h"
#include "model/caveats.h"
#include "reports/account.h"
#include "reports/formats/printable.h"
#include "reports/sections.h"
#include "reports/verdict.h"
#include "reports/wording.h"

namespace headroom::reports {
namespace {

std::string standing_of(const Finding& finding) {
  std::string words(name_of(finding.status));
  if (finding.severity == Severity::critical) words += ", critical";
  if (finding.trial) words += "; " + result_of(*finding.trial);
  return words + "; " + route_of(finding);
}

Text invariants_text(const Run& run) {
  std::vector<std::string> violated;
  for (const InvariantCheck& check : run.invariants) {
    if (check.violations == 0) continue;
    violated.push_back(fmt::format("{} ({})", check.name, count(check.violations)));
  }
  if (!violated.empty()) return {"Invariants violated: " + joined(violated, "; "), Tone::bad};
  return {format_count(run.invariants.size(), "invariant") + " checked, none violated.",
          Tone::good};
}

// Operations that failed come first, so that they are the last to be left out.
Sheet failures_first(Sheet sheet) {
  std::ranges::stable_partition(sheet.rows, [](const std::vector<Text>& row) {
    return std::ranges::count(row, Tone::bad, &Text::tone) > 0;
  });
  return sheet;
}

// The costliest come first.
void show_candidates(const std::vector<const Finding*>& notes, Screen& screen) {
  constexpr int kMost = 3;
  int shown = 0;
  screen.part("Possible faults (not tried)");
  for (const Finding* note : notes) {
    if (shown++ < kMost) screen.entry("  - ", note->summary, 2);
  }
}

}  // namespace

void show_findings(const Report& report, Screen& screen) {
  const FindingGroups groups = groups_of(report);
  screen.part("What to change, in order of gain");
  int number = 0;
  for (const Finding* finding : groups.changes) {
    screen.entry(fmt::format("{:2}. ", ++number), title_of(*finding), 3);
    screen.more("    ", {standing_of(*finding), badge_of(finding->status).tone}, 2);
  }
  constexpr std::size_t kStatementRows = 3;
  screen.table(time_sheet(report, kStatementRows));
  if (report.command == "stress") show_candidates(groups.notes, screen);
}

void show_load(const Run& run, Screen& screen) {
  screen.table(failures_first(operations_sheet(run)));
  screen.part();
  for (const Operation& operation : run.operations) {
    if (operation.errors.empty()) continue;
    screen.entry("",
                 fmt::format("{}: {}; first: {}", operation.name, words_for(operation.errors),
                             operation.first_error),
                 1);
  }
  screen.table(failures_first(user_waits_sheet(run)));
  screen.table(failures_first(faults_sheet(run)));
}

void show_trace(const TraceSummary& trace, Screen& screen) {
  screen.facts(arrival_facts(trace));
  screen.table(sizes_sheet(trace));
  screen.table(outcomes_sheet(trace));
  screen.table(not_replayable_sheet(trace));
}

// One entry, so that none of it is ever left out.
void show_assurances(const Report& report, Screen& screen) {
  std::vector<Text> lines;
  if (const auto& run = report.run) {
    if (!run->invariants.empty()) lines.push_back(invariants_text(*run));
    if (report.command != "tune" && !run->load.generator_limit) {
      lines.push_back(generator_text(run->load));
    }
  }
  std::vector<std::string> rest;
  const FindingGroups groups = groups_of(report);
  if (report.command == "tune" && !groups.answers.empty())
    rest.push_back(format_count(groups.answers.size(), "answer") +
                   " on timeouts, pools and the like");
  if (!groups.refuted.empty())
    rest.push_back(format_count(groups.refuted.size(), "change") + " that did not help");
  if (!groups.notes.empty()) rest.push_back(format_count(groups.notes.size(), "note"));
  if (const std::size_t unchecked = all_not_checked(report).size()) {
    rest.push_back(format_count(unchecked, "item") + " not checked");
  }
  if (!rest.empty()) lines.emplace_back("Also in the report: " + joined(rest) + ".", Tone::muted);
  const auto is_untried = [](const Finding& finding) {
    return std::ranges::count(finding.caveats, caveats::kOutOfTime) > 0;
  };
  if (!findings_to_apply(report).empty() && std::ranges::any_of(report.findings, is_untried)) {
    lines.emplace_back(
        "The time ran out before every change was tried: a longer --budget may find more.",
        Tone::muted);
  }
  if (lines.empty()) return;
  screen.part();
  screen.entry("", lines.front(), 2);
  for (std::size_t at = 1; at < lines.size(); ++at) screen.more("", lines[at], 2);
}

std::string path_in(const std::string& folder, const char* file) {
  constexpr std::string_view kNeedNoQuotes =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+,:@%=";
  std::string path = printable(folder);
  std::ranges::replace(path, '\n', '?');
  if (!path.empty() && !path.ends_with('/')) path += '/';
  path += file;
  if (path.find_first_not_of(kNeedNoQuotes) == std::string::npos) return path;
  std::string quoted = "'";
  for (const char letter : path) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

}  // namespace headroom::reports
