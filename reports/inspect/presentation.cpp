#include "reports/presentation.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "base/units.h"
#include "model/traits.h"
#include "reports/account.h"
#include "reports/inspect/sections.h"
#include "reports/screen_parts.h"
#include "reports/sections.h"
#include "reports/verdict.h"
#include "reports/wording.h"

namespace headroom::reports {
namespace {

using Outcome = Inspection::Outcome;
using State = FollowUp::State;

bool is_whole(const Report& report) { return report.inspection && report.run && report.run->live; }

// Many rules share one reason.
Sheet gaps_sheet(const Report& report) {
  Sheet sheet{"", {"Reason", "Rules"}};
  for (const NotChecked& gap : all_not_checked(report)) {
    const auto same =
        std::ranges::find(sheet.rows, gap.reason, [](const auto& row) { return row[0].words; });
    if (same == sheet.rows.end()) {
      sheet.rows.push_back({gap.reason, gap.rule});
    } else {
      (*same)[1].words += ", " + gap.rule;
    }
  }
  return sheet;
}

Text text_of(State state) {
  const std::array<Text, 4> words{Text("cleared", Tone::good), Text("remains", Tone::warning),
                                  Text("new", Tone::bad), Text("not seen", Tone::muted)};
  return words.at(static_cast<std::size_t>(state));
}

std::string follow_up_sentence(const Inspection& inspection) {
  const auto with = [&](State state) {
    return std::ranges::count(inspection.follow_ups, state, &FollowUp::state);
  };
  const auto unknown = with(State::unknown);
  return fmt::format(
      "Findings since {}: {} cleared, {} remaining, {} new{}.", inspection.since,
      with(State::cleared), with(State::remains), with(State::appeared),
      unknown > 0 ? fmt::format(", and {} that could not be looked for again", unknown) : "");
}

Verdict live_verdict(const Report& report) {
  Verdict verdict{.headline = {"Nothing was measured.", Tone::warning}};
  if (report.partial)
    verdict.remarks.emplace_back("Partial report: " + *report.partial, Tone::warning);
  if (!is_whole(report)) return verdict;
  const Inspection& inspection = *report.inspection;
  const bool is_well = inspection.outcome == Outcome::healthy;
  const bool is_grave =
      std::ranges::count(report.findings, Severity::critical, &Finding::severity) > 0;
  verdict.headline = {inspection.verdict, is_well    ? Tone::good
                                          : is_grave ? Tone::bad
                                                     : Tone::warning};
  if (!inspection.since.empty()) verdict.remarks.emplace_back(follow_up_sentence(inspection));
  const LiveFacts& facts = report.run->live->facts;
  if (!facts.single_look && (!facts.sees_sessions || !facts.counts_statements || facts.standby)) {
    verdict.remarks.emplace_back("Part of the store could not be seen: read what was not checked.",
                                 Tone::warning);
  }
  return verdict;
}

Facts live_key_figures(const Report& report) {
  if (!is_whole(report) || report.run->activity.looks == 0) return {};
  const Run& run = *report.run;
  const Live& live = *run.live;
  const auto both = [&](const Gauge& gauge) {
    return live.facts.sees_sessions ? format_number(gauge.mean) + " / " + format_number(gauge.peak)
                                    : kNotMeasured;
  };
  return {
      {"busy sessions, average / peak", both(live.busy)},
      {"blocked, average / peak", both(live.blocked)},
      {"commits a second", live.counts.commits ? format_number(run.load.per_second) : kNotMeasured},
      {"round trip", run.connection ? format_ms(run.connection->round_trip_ms) : kNotMeasured}};
}

Section follow_ups_section(const Inspection& inspection) {
  Section section{"Since " + inspection.since};
  Sheet sheet{"", {"Finding", "Rule", "Now"}};
  for (const FollowUp& one : inspection.follow_ups)
    sheet.rows.push_back({one.summary, one.rule, text_of(one.state)});
  section.blocks.add(sheet);
  return section;
}

Section ruled_out_section(const Inspection& inspection) {
  Section section{"Ruled out"};
  Sheet sheet{"", {"Rule", "Because"}};
  for (const auto& [rule, because] : inspection.ruled_out) sheet.rows.push_back({rule, because});
  section.blocks.add(sheet);
  return section;
}

std::vector<Section> live_sections(const Report& report) {
  if (!is_whole(report)) return {changes_section(report), not_checked_section(report)};
  const Run& run = *report.run;
  Section gaps{"Not checked"};
  gaps.blocks.add(gaps_sheet(report));
  return {follow_ups_section(*report.inspection),
          changes_section(report),
          account_section(report),
          ruled_out_section(*report.inspection),
          std::move(gaps),
          live::sessions_section(run),
          activity_section(run),
          live::statements_section(run),
          live::storage_section(run),
          live::record_section(run),
          live::link_section(run),
          answers_section(report),
          notes_section(report),
          live::conditions_section(run)};
}

void show_faults(const Report& report, Screen& screen) {
  screen.part("What is wrong, causes first (predicted: no fix was tried)");
  int number = 0;
  for (const Finding* finding : groups_of(report).changes) {
    const bool is_symptom = !finding->caused_by.empty();
    screen.entry(
        {is_symptom ? "    so: " : fmt::format("{:2}. ", ++number),
         badge_of(finding->severity).tone},
        fmt::format("{} [{}, {}]", finding->summary, finding->rule, name_of(finding->severity)), 3);
    // A timeout that SQL Server's clients keep meeting is worth raising while its cause is fixed.
    const bool is_stopgap = report.run->server.record && finding->actor == Actor::configuration;
    if ((!is_symptom || is_stopgap) && !finding->action.empty())
      screen.more("    ", {finding->action, Tone::good}, is_stopgap ? 5 : 3);
  }
}

void show_live(const Report& report, Screen& screen) {
  constexpr std::size_t kStatements = 3;
  if (!is_whole(report)) return;
  show_faults(report, screen);
  const Inspection& inspection = *report.inspection;
  screen.part();
  for (const FollowUp& one : inspection.follow_ups) {
    if (one.state == State::cleared) screen.entry({"Cleared: ", Tone::good}, one.summary, 1);
  }
  screen.table(live::gauges_sheet(*report.run));
  screen.table(report.account ? time_sheet(report, kStatements)
                              : live::statements_sheet(*report.run, kStatements));
  std::vector<std::string> ruled_out;
  std::ranges::transform(inspection.ruled_out, std::back_inserter(ruled_out), &RuledOut::rule);
  screen.part();
  if (!ruled_out.empty()) screen.entry("Ruled out: ", joined(ruled_out), 3);
  screen.part("Not checked");
  for (const std::vector<Text>& row : gaps_sheet(report).rows) {
    if (!row[0].words.starts_with(NotChecked::kDoesNotApply)) screen.entry("  - ", row[0], 2);
  }
}

std::string step_after_live(const Report& report, const std::string& out_dir) {
  const std::string read = "Next: open " + path_in(out_dir, "report.html");
  if (report.inspection && report.inspection->refresh_seconds)
    return read + ", which keeps itself up to date; Ctrl-C ends the watch";
  const bool can_capture = report.run && traits_of(report.run->server.dialect).logs_events;
  const std::string trial = can_capture ? "\nTo verify fixes without a copy of the rows: headroom "
                                          "capture URL --out site && headroom tune --capture site"
                                        : "";
  if (groups_of(report).changes.empty()) return read + " for the evidence" + trial;
  return read + " for each fix; afterwards, inspect again with --since " +
         path_in(out_dir, "report.json") + trial;
}

}  // namespace

const Presentation kLivePresentation{live_verdict, live_key_figures, live_sections, show_live,
                                     step_after_live};

}  // namespace headroom::reports
