#include "reports/presentation.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/units.h"
#include "reports/account.h"
#include "reports/digest/sections.h"
#include "reports/screen_parts.h"
#include "reports/sections.h"
#include "reports/verdict.h"
#include "reports/wording.h"

namespace headroom::reports {
namespace {

std::string extent_of(const Digest& digest) {
  std::string words = digest.traced && digest.calls == 0 ? "No timed statement"
                                                         : format_count(digest.calls, "statement");
  if (digest.total_ms) words += " that took " + format_ms(*digest.total_ms);
  if (digest.first_at && digest.last_at) {
    words += fmt::format(", in {} from {}", format_seconds(*digest.last_at - *digest.first_at),
                         format_log_time(*digest.first_at));
  }
  return words;
}

// As where log_destination names two formats.
bool may_repeat(const LogFile& one, const LogFile& other) {
  return one.format != other.format && one.dialect == other.dialect && one.first_at &&
         other.first_at && one.first_at < other.last_at && other.first_at < one.last_at;
}

std::vector<std::string> doubts_of(const Digest& digest) {
  std::vector<std::string> doubts = digest.notes;
  for (const LogFile& file : digest.files) {
    if (file.damage) {
      doubts.push_back(fmt::format("{} was read only in part: {}.", file.name, *file.damage));
    } else if (file.entries == 0 && file.skipped_lines > 0) {
      doubts.push_back(file.name + " is not a server's log.");
    }
    if (file.is_newest_first) {
      doubts.push_back(file.name + " has its newest lines first, so some could not be paired.");
    }
  }
  if (std::ranges::adjacent_find(digest.files, may_repeat) != digest.files.end()) {
    doubts.emplace_back(
        "Files of different formats cover the same time. What is in both counts twice.");
  }
  if (digest.skipped_lines() > 0) {
    doubts.push_back(fmt::format("Skipped {} of {} that belong to no log entry.",
                                 count(digest.skipped_lines()),
                                 format_count(digest.lines(), "line")));
  }
  return doubts;
}

Verdict digest_verdict(const Report& report) {
  if (!report.digest) return {{"No log was read.", Tone::warning}};
  const std::size_t changes = groups_of(report).changes.size();
  const std::string extent = extent_of(*report.digest) + ".";
  Verdict verdict{.headline = outcome_text(report), .details = {extent}};
  if (changes > 0 || verdict.headline.words.empty()) {
    verdict = {{fmt::format("{} {} attention.", extent,
                            format_count(changes, "finding needs", "findings need")),
                Tone::warning}};
  }
  if (report.partial)
    verdict.remarks.emplace_back("Partial report: " + *report.partial, Tone::warning);
  for (std::string& doubt : doubts_of(*report.digest))
    verdict.remarks.emplace_back(std::move(doubt), Tone::warning);
  return verdict;
}

Facts digest_key_figures(const Report& report) {
  if (!report.digest) return {};
  const Digest& digest = *report.digest;
  Facts figures{{"statements", count(digest.calls)},
                {"their time", figure(digest.total_ms, format_ms)}};
  for (const auto& [label, event] :
       {std::pair("timeouts", LogEvent::timeouts), std::pair("resends", LogEvent::resends),
        std::pair("deadlocks", LogEvent::deadlocks),
        std::pair("long lock waits", LogEvent::lock_waits)}) {
    if (const std::uint64_t number = count_of(digest.events, event))
      figures.push_back({label, trouble(number)});
  }
  return figures;
}

std::vector<Section> digest_sections(const Report& report) {
  std::vector<Section> all{changes_section(report), account_section(report), notes_section(report)};
  if (report.digest) {
    for (const auto section_of :
         {logged_statements_section, timeline_section, logged_errors_section,
          logged_connections_section, vacuums_section}) {
      all.push_back(section_of(*report.digest));
    }
  }
  all.push_back(not_checked_section(report));
  if (report.digest) all.push_back(log_files_section(*report.digest));
  return all;
}

void show_digest(const Report& report, Screen& screen) {
  constexpr std::size_t kRows = 8;
  constexpr std::size_t kWidth = 46;
  screen.part("What the log shows");
  int number = 0;
  for (const Finding* finding : groups_of(report).changes) {
    screen.entry({fmt::format("{:2}. ", ++number), badge_of(finding->severity).tone},
                 finding->summary, 2);
    if (report.digest && report.digest->traced && finding->actor != Actor::authors &&
        !finding->action.empty())
      screen.more("    ", {finding->action, Tone::good}, 5);
  }
  if (report.digest) {
    screen.table(ranking_sheet(*report.digest, kRows, kWidth));
    screen.part();
    if (!report.digest->events.empty())
      screen.entry("", "Logged: " + words_for(report.digest->events) + ".", 4);
  }
  show_assurances(report, screen);
}

std::string step_after_digest(const Report& report, const std::string& out_dir) {
  const bool can_replay = report.digest && report.digest->calls > 0 && report.digest->has_events();
  return "Next: open " + path_in(out_dir, "report.html") +
         (can_replay ? ", or try fixes: headroom tune --replay LOG --from-backup DIR"
                     : " for the evidence");
}

}  // namespace

const Presentation kDigestPresentation{digest_verdict, digest_key_figures, digest_sections,
                                       show_digest, step_after_digest};

}  // namespace headroom::reports
