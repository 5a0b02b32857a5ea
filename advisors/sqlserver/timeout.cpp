#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "advisors/rules.h"
#include "advisors/snippets.h"
#include "advisors/sqlserver/forms.h"
#include "advisors/wording.h"
#include "base/text.h"
#include "base/units.h"
#include "sql/abridge.h"

// SQL Server has no statement timeout. The client's command timeout cancels the statement, which
// Query Store records as aborted.
namespace headroom::advisors::sqlserver {
namespace {

constexpr double kLeastLimitMs = 1000;  // a client's limit is whole seconds
constexpr double kRepeated = 3;
constexpr double kRecentHours = 24;
constexpr double kMargin = 3;          // over the longest call that finished
constexpr double kBlindMargin = 10;    // over a time that is only a lower bound
constexpr double kConnectMs = 15'000;  // SqlClient's default
constexpr double kBearableMs = 600'000;

// Calls that finished below the limit were smaller ones, and tell nothing of those that did not.
double needed_ms(const CutOff& cut) {
  const double finished = cut.longest_finished_ms.value_or(0);
  return finished > cut.longest_ms ? kMargin * finished : kBlindMargin * cut.longest_ms;
}

Severity severity_of(const CutOff& cut) {
  if (cut.tries < kRepeated) return Severity::note;
  const bool goes_on = cut.hours_ago.value_or(0) <= kRecentHours;
  return goes_on && cut.tries > cut.finished ? Severity::critical : Severity::warning;
}

std::vector<std::string> evidence_of(const CutOff& cut) {
  constexpr double kMostlyWaiting = 0.2;
  std::vector evidence{fmt::format(
      "In Query Store's last 7 days, {} was aborted {} after {} on average, wasting {}{}.",
      cited(cut.sql), format_count(static_cast<std::uint64_t>(cut.tries), "time"),
      format_ms(cut.mean_ms), format_ms(cut.tries * cut.mean_ms),
      cut.hours_ago ? "; the last was " + format_ms(*cut.hours_ago * 36e5) + " ago" : "")};
  evidence.push_back(
      cut.finished > 0 ? fmt::format("It finished {}, in {} at most.",
                                     format_count(static_cast<std::uint64_t>(cut.finished), "time"),
                                     format_ms(cut.longest_finished_ms.value_or(0)))
                       : "It never finished.");
  if (!cut.processor_ms) return evidence;
  const double working = std::min(1.0, ratio(*cut.processor_ms, cut.mean_ms));
  evidence.push_back(fmt::format(
      "It had a processor for {} of that time, so {}.", format_share(working),
      working < kMostlyWaiting ? "it mostly waited, for locks or for the disk"
                               : "it is slow by its own work, and more cores would not help"));
  return evidence;
}

Grid grid_of(const std::vector<CutOff>& cuts) {
  Grid grid{.title = "Statements that clients cut off",
            .columns = {"Statement", "Cut off", "After", "Finished", "In at most"}};
  for (const CutOff& cut : cuts) {
    grid.rows.push_back({abridged(cut.sql), format_number(cut.tries), format_ms(cut.mean_ms),
                         format_number(cut.finished),
                         cut.longest_finished_ms ? format_ms(*cut.longest_finished_ms) : ""});
  }
  return grid;
}

// Query Store times one statement, and the client's limit covers its whole batch or procedure. So
// the limit falls on whichever statement is running, however short, and its value cannot be told.
std::optional<Finding> cut_off_early(std::vector<CutOff> cuts) {
  constexpr double kOften = 20;
  double tries = 0;
  for (const CutOff& cut : cuts) tries += cut.tries;
  if (tries < kRepeated) return std::nullopt;
  std::ranges::stable_sort(cuts, std::greater(), &CutOff::tries);
  return Finding{
      .severity = tries >= kOften ? Severity::warning : Severity::note,
      .actor = Actor::configuration,
      .subject = {About::load, "aborted statements"},
      .summary = fmt::format("Clients aborted statements {} times, most often {}. A command "
                             "timeout on the procedure or batch around it looks like that.",
                             format_number(tries), cited(cuts.front().sql)),
      .action =
          "Look for timeouts in that client's log. Raise its command timeout, or have it do "
          "less in one call.",
      .evidence = {evidence_of(cuts.front()).front()},
      .caveats =
          {"A client that cancels, or stops reading a result, looks the same to the server."},
      .grids = {grid_of(cuts)},
      .basis = "Query Store's record of aborted statements. No fix was tried."};
}

std::optional<Finding> cut_off_at_limit(std::vector<CutOff> cuts) {
  if (cuts.empty()) return std::nullopt;
  std::ranges::stable_sort(cuts, {}, [](const CutOff& cut) {
    return std::pair(severity_of(cut), -cut.tries * cut.mean_ms);
  });
  const CutOff& worst = cuts.front();
  const double ms = round_up(needed_ms(worst));
  Finding finding{
      .severity = severity_of(worst),
      .actor = Actor::configuration,
      .subject = {About::setting, "command timeout"},
      .question = "Which timeout should be set, and where?",
      .summary =
          fmt::format("A client {} off a statement after about {} s, which throws its work "
                      "away{}.",
                      worst.tries < kRepeated ? "has cut" : "keeps cutting",
                      format_number(std::round(worst.mean_ms / 1e3)),
                      ms > kBearableMs ? "; it may take so long that it needs batching" : ""),
      .evidence = evidence_of(worst),
      .caveats = {"The connect timeout is another limit: it covers only logging in, and raising it "
                  "does not let a statement run longer.",
                  "A longer limit makes the work no faster. A person who cancels a query looks the "
                  "same to the server."},
      .grids = {grid_of(cuts)},
      .snippets = timeout_snippets({kConnectMs, ms, round_down(ms / 2)}, Dialect::sqlserver)};
  if (worst.longest_finished_ms.value_or(0) <= worst.longest_ms) {
    finding.caveats.insert(finding.caveats.begin(),
                           "No call ran past the limit, so the value is a guess.");
  }
  finding.basis = "Query Store's record of aborted statements. No fix was tried.";
  if (finding.severity != Severity::note) {
    finding.action = fmt::format(
        "Raise that client's command timeout to {} s, or have it send less "
        "in one statement.",
        format_number(ms / 1e3));
  }
  return finding;
}

}  // namespace

Advice timeout(const Run& run) {
  if (!run.live) return kTimeout.in_run(run);
  std::vector<CutOff> early;
  std::vector<CutOff> late;
  for (const CutOff& cut : record_of(run).cut_offs.value_or(std::vector<CutOff>())) {
    if (cut.tries >= 1) (cut.mean_ms < kLeastLimitMs ? early : late).push_back(cut);
  }
  Advice advice;
  for (const std::optional<Finding>& finding : {cut_off_at_limit(late), cut_off_early(early)}) {
    if (finding) advice.proposals.push_back({.finding = *finding});
  }
  return advice;
}

}  // namespace headroom::advisors::sqlserver
