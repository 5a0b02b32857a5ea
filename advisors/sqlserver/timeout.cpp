#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "advisors/rules.h"
#include "advisors/snippets.h"
#include "advisors/sqlserver/forms.h"
#include "advisors/wording.h"
#include "base/text.h"
#include "base/units.h"
#include "model/commands/digest.h"
#include "sql/abridge.h"
#include "sql/fingerprint.h"

// SQL Server has no statement timeout. The client's command timeout cancels the call, which Query
// Store and a trace record as aborted.
namespace headroom::advisors::sqlserver {
namespace {

using Source = CutOff::Source;

constexpr double kLeastLimitMs = 1000;  // a client's limit is whole seconds
constexpr double kRepeated = 3;
constexpr double kRecentHours = 24;
constexpr double kMargin = 3;             // over the longest call that finished
constexpr double kBlindMargin = 10;       // over a time that is only a lower bound
constexpr double kConnectMs = 15'000;     // SqlClient's default
constexpr double kUsualLimitMs = 60'000;  // clients' defaults are 30 or 60 s
constexpr double kBearableMs = 600'000;
constexpr double kLongestAdvisedMs = 3'600'000;

std::string count_of_tries(double tries) {
  return tries == 1 ? "once" : format_count(static_cast<std::uint64_t>(tries), "time");
}

// Query Store times one statement, and the client's limit covers its whole batch or procedure. The
// limit then falls on whichever statement is running, at any age, and its value cannot be told.
bool shows_a_limit(const CutOff& cut) {
  constexpr double kAlike = 1.2;
  if (cut.limit_ms) return true;
  if (cut.mean_ms < kLeastLimitMs) return false;
  // Most of a long gap between two failures is a pause, or a limit that was already raised.
  if (cut.source == Source::client_log && cut.mean_ms > kAlike * kUsualLimitMs) return false;
  if (cut.source != Source::query_store) return cut.resends >= kRepeated - 1;
  return cut.longest_ms <= kAlike * cut.mean_ms || cut.mean_ms >= kUsualLimitMs / 2;
}

double longest_finished_ms(const CutOff& cut) {
  return std::max(cut.longest_finished_ms.value_or(0), cut.longest_procedure_ms.value_or(0));
}

// Calls that finished below the limit were smaller ones, and tell nothing of those that did not.
double needed_ms(const CutOff& cut) {
  const double finished = longest_finished_ms(cut);
  const double ms = finished > cut.longest_ms && cut.procedure.empty()
                        ? kMargin * finished
                        : std::max(kMargin * finished, kBlindMargin * cut.longest_ms);
  return std::min(round_up(cut.limit_ms ? ms : std::max(ms, kMargin * kUsualLimitMs)),
                  std::max(kLongestAdvisedMs, round_up(2 * cut.longest_ms)));
}

Severity severity_of(const CutOff& cut) {
  if (cut.tries < kRepeated) return cut.limit_ms ? Severity::warning : Severity::note;
  const bool goes_on = cut.hours_ago.value_or(0) <= kRecentHours;
  return goes_on && (cut.tries > cut.finished || cut.resends >= kRepeated) ? Severity::critical
                                                                           : Severity::warning;
}

std::string name_of(const CutOff& cut) {
  if (cut.source == Source::client_log) return "A statement of " + cut.sql;
  return cited(cut.sql) + (cut.procedure.empty() ? "" : " in " + cut.procedure);
}

std::string basis_of(const CutOff& cut) {
  constexpr std::array kSources{"Query Store's record of aborted statements",
                                "A trace's aborted calls", "The scheduler's log"};
  return std::string(kSources.at(static_cast<std::size_t>(cut.source))) + ". No fix was tried.";
}

std::string tries_sentence(const CutOff& cut) {
  const std::string tries = count_of_tries(cut.tries);
  if (cut.mean_ms <= 0) return fmt::format("{} was cut off {}.", name_of(cut), tries);
  if (cut.source == Source::client_log) {
    return fmt::format("{} timed out {}, as little as {} apart, so its limit is at most that.",
                       name_of(cut), tries, format_ms(cut.mean_ms));
  }
  return fmt::format(
      "{} was aborted {}{} after {} on average, wasting {}{}.", name_of(cut), tries,
      cut.source == Source::query_store ? " in Query Store's last 7 days," : "",
      format_ms(cut.mean_ms), format_ms(cut.tries * cut.mean_ms),
      cut.hours_ago ? "; the last was " + format_ms(*cut.hours_ago * 36e5) + " ago" : "");
}

std::vector<std::string> evidence_of(const CutOff& cut) {
  std::vector evidence{tries_sentence(cut)};
  if (cut.finished > 0) {
    evidence.push_back(fmt::format("It finished {}, in {} at most.", count_of_tries(cut.finished),
                                   format_ms(cut.longest_finished_ms.value_or(0))));
  } else if (cut.source != Source::client_log) {
    evidence.emplace_back("It was never seen to finish.");
  }
  if (cut.longest_procedure_ms) {
    evidence.push_back(fmt::format("The limit covers all of {}, whose longest call took {}.",
                                   cut.procedure, format_ms(*cut.longest_procedure_ms)));
  }
  if (!cut.processor_ms || cut.mean_ms <= 0) return evidence;
  evidence.push_back(fmt::format("It had a processor for {} of that time, so {}.",
                                 format_share(std::min(1.0, *cut.processor_ms / cut.mean_ms)),
                                 is_slow_by_itself(cut)
                                     ? "it is slow by its own work"
                                     : "it mostly waited, for locks or for the disk"));
  return evidence;
}

Grid grid_of(const std::vector<CutOff>& cuts) {
  Grid grid{.title = "Statements that clients cut off",
            .columns = {"Statement", "Cut off", "After", "Finished", "In at most"}};
  for (const CutOff& cut : cuts) {
    grid.rows.push_back({abridged(cut.sql), format_number(cut.tries),
                         cut.mean_ms > 0 ? format_ms(cut.limit_ms.value_or(cut.mean_ms)) : "",
                         format_number(cut.finished),
                         cut.longest_finished_ms ? format_ms(*cut.longest_finished_ms) : ""});
  }
  return grid;
}

std::optional<Finding> cut_off_at_any_time(std::vector<CutOff> cuts) {
  constexpr double kOften = 20;
  if (cuts.empty()) return std::nullopt;
  std::ranges::stable_sort(cuts, std::greater(), &CutOff::tries);
  const CutOff& worst = cuts.front();
  double tries = 0;
  for (const CutOff& cut : cuts) tries += cut.tries;
  // A scheduler's log says that it was a timeout.
  const bool is_sure = worst.source == Source::client_log;
  const bool are_brief = worst.mean_ms > 0 && worst.mean_ms < kLeastLimitMs;
  if (tries < kRepeated && worst.source == Source::query_store) return std::nullopt;
  const bool is_traced = worst.source == Source::trace && worst.mean_ms > 0;
  return Finding{
      .severity =
          is_sure || tries >= (are_brief ? kOften : kRepeated) ? Severity::warning : Severity::note,
      .actor = Actor::configuration,
      .subject = {About::load, "aborted statements"},
      .summary = fmt::format(
          "{} {} {}{}. {}", name_of(worst), is_sure ? "timed out" : "was aborted by its client",
          count_of_tries(worst.tries),
          tries > worst.tries ? ", and others " + count_of_tries(tries - worst.tries) : "",
          is_traced ? "No one limit explains when."
          : worst.source == Source::query_store
              ? "A timeout on the procedure or batch around it looks like that."
              : "The limit is not known."),
      .action = is_traced ? "Look in that client's log for why it cancels."
                          : "Trace the whole calls, to learn the client's limit and the value to "
                            "set: `headroom digest --script` prints the session.",
      .evidence = evidence_of(worst),
      .caveats =
          {"A client that cancels, or stops reading a result, looks the same to the server."},
      .grids = {grid_of(cuts)},
      .statements = {{worst.sql, 0}},
      .basis = basis_of(worst)};
}

std::string limit_summary(const CutOff& cut) {
  const std::string seconds = format_number(std::round(cut.limit_ms.value_or(cut.mean_ms) / 1e3));
  const std::string when = cut.limit_ms ? fmt::format("at its client's limit of {} s", seconds)
                           : cut.source == Source::client_log
                               ? fmt::format("at a limit of at most {} s", seconds)
                               : fmt::format("by its client after about {} s", seconds);
  std::string again;
  if (cut.resends > 0) {
    again = ", and was resent " + count_of_tries(cut.resends);
  } else if (cut.tries >= kRepeated && cut.tries > cut.finished) {
    again = ", and keeps being resent";
  }
  const bool has_waited = cut.processor_ms && !is_slow_by_itself(cut);
  return fmt::format("{} was cut off {} {}{}.{}", name_of(cut), count_of_tries(cut.tries), when,
                     again,
                     has_waited ? " It mostly waited: look first for what holds it up." : "");
}

std::optional<Finding> cut_off_at_limit(std::vector<CutOff> cuts) {
  if (cuts.empty()) return std::nullopt;
  std::ranges::stable_sort(cuts, {}, [](const CutOff& cut) {
    return std::tuple(severity_of(cut), !cut.limit_ms, -cut.tries * cut.mean_ms);
  });
  const CutOff& worst = cuts.front();
  const double ms = needed_ms(worst);
  Finding finding{
      .severity = severity_of(worst),
      .actor = Actor::configuration,
      .subject = {About::setting, "command timeout"},
      .question = "Which timeout should be set, and where?",
      .summary = limit_summary(worst),
      .evidence = evidence_of(worst),
      .caveats = {"By Microsoft's documentation, the connect timeout covers only logging in.",
                  "A longer limit makes the work no faster. A person who cancels a query looks the "
                  "same to the server."},
      .grids = {grid_of(cuts)},
      .snippets = timeout_snippets({kConnectMs, ms, round_down(ms / 2)}, Dialect::sqlserver),
      .statements = {{worst.sql, severity_of(worst) == Severity::critical ? 1.0 : 0}},
      .basis = basis_of(worst)};
  finding.snippets.push_back(seconds_snippet(ms));
  if (ms > kBearableMs) finding.caveats.emplace_back("It may take so long that it needs batching.");
  if (!worst.limit_ms && worst.source == Source::query_store) {
    finding.caveats.emplace_back(
        "Query Store times the statement, and the limit covers the whole call, so it may be higher "
        "already. A trace shows it: see `headroom digest --script`.");
  }
  if (worst.longest_finished_ms.value_or(0) <= worst.longest_ms) {
    finding.caveats.insert(finding.caveats.begin(),
                           "No call ran past the limit, so the value is a guess.");
  }
  if (finding.severity != Severity::note) {
    finding.action = fmt::format(
        "Raise that client's command timeout to {:.0f} s: CommandTimeout in its code or, from "
        "Microsoft.Data.SqlClient 2.1, Command Timeout in its connection string. Or have it send "
        "less in one call.",
        ms / 1e3);
  }
  return finding;
}

}  // namespace

bool is_slow_by_itself(const CutOff& cut) {
  return cut.mean_ms > 0 && cut.processor_ms.value_or(0) >= cut.mean_ms / 2;
}

std::vector<Finding> timeout_findings(std::vector<CutOff> cuts) {
  std::erase_if(cuts, [](const CutOff& cut) { return cut.tries < 1; });
  const auto others = std::ranges::stable_partition(cuts, shows_a_limit);
  std::vector<Finding> findings;
  for (const std::optional<Finding>& finding :
       {cut_off_at_limit({cuts.begin(), others.begin()}),
        cut_off_at_any_time({others.begin(), others.end()})}) {
    if (finding) findings.push_back(*finding);
  }
  return findings;
}

void add_traced_timeouts(const Traced& traced, Run& run) {
  ServerRecord& record = *run.server.record;
  const auto key_of = [&](const CutOff& cut) { return fingerprint(cut.sql, run.server.dialect); };
  for (const CutOff& cut : traced.cut_offs) {
    const bool is_elsewhere = !cut.database.empty() && cut.source == Source::trace &&
                              lower_case(cut.database) != lower_case(record.database);
    if (is_elsewhere) continue;
    std::vector<CutOff>& cuts = record.cut_offs ? *record.cut_offs : record.cut_offs.emplace();
    // Query Store covers a week, and a trace without a limit adds nothing to that.
    const auto same = std::ranges::find(cuts, key_of(cut), key_of);
    if (same == cuts.end()) {
      cuts.push_back(cut);
    } else if (cut.limit_ms) {
      const CutOff week = std::exchange(*same, cut);
      same->finished = std::max(cut.finished, week.finished);
      same->longest_finished_ms = std::max(cut.longest_finished_ms, week.longest_finished_ms);
    }
  }
}

Advice timeout(const Run& run) {
  if (!run.live) return kTimeout.in_run(run);
  Advice advice;
  for (Finding& finding : timeout_findings(record_of(run).cut_offs.value_or(std::vector<CutOff>())))
    advice.proposals.push_back({.finding = std::move(finding)});
  return advice;
}

}  // namespace headroom::advisors::sqlserver
