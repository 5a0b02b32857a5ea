#include "reports/account.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "base/units.h"
#include "model/commands/digest.h"
#include "model/limits.h"
#include "reports/verdict.h"
#include "reports/wording.h"
#include "sql/abridge.h"

namespace headroom::reports {
namespace {

// A class of statements, whether of a run or of a log.
struct AccountLine {
  std::string_view sql;
  const Statement* of_run = nullptr;
  const AccountEntry* entry = nullptr;
  std::uint64_t calls = 0;
  std::optional<double> mean_ms;

  std::string label() const { return of_run ? label_of(*of_run) : abridged(sql); }
};

// The most time first.
std::vector<AccountLine> lines_of(const Report& report) {
  std::vector<AccountLine> lines;
  if (!report.account) return lines;
  if (report.run) {
    for (const Statement& one : report.run->statements) {
      const double ms = ratio(one.work.server_ms, one.calls) + one.planning_ms;
      lines.push_back({one.sql, &one, &one.entry, one.calls,
                       one.calls > 0 && ms > 0 ? std::optional(ms) : std::nullopt});
    }
  } else if (report.digest) {
    for (const LoggedStatement& one : report.digest->statements)
      lines.push_back({one.sql, nullptr, &one.entry, one.calls, one.mean_ms()});
  }
  std::ranges::stable_sort(lines, std::greater(),
                           [](const AccountLine& line) { return line.entry->time_share; });
  return lines;
}

// Shares that were added up miss 1 by a rounding error.
std::string share_text(double share) { return format_share(share > 0.9995 ? 1 : share); }

std::string whose_time(const Report& report) {
  return report.digest ? "the logged time" : "the database's time";
}

std::string cost_of(const AccountLine& line, const Report& report) {
  constexpr double kFarSlower = 3;
  std::string words = "'" + abridged(line.sql) + "'";
  if (!line.entry->sender.empty()) {
    words += ", from " + line.entry->sender + ",";
  } else if (line.of_run && line.of_run->nested) {
    words += ", which runs inside another statement,";
  }
  words += " takes ";
  if (line.mean_ms) {
    words += format_ms(*line.mean_ms) + " a call";
    const auto logged =
        line.of_run && line.of_run->logged ? line.of_run->logged->mean_ms : std::nullopt;
    if (logged > kFarSlower * *line.mean_ms)
      words += " here (" + format_ms(*logged) + " in the log)";
    words += ", and ";
  }
  return fmt::format("{}{} of {}.", words, share_text(line.entry->time_share), whose_time(report));
}

std::string gain_of(const Finding& finding, const AccountLine& line) {
  const std::optional<Trial>& trial = finding.trial;
  if (finding.status != Status::verified || !finding.left_out_because.empty() || !trial ||
      !trial->statement_ms || trial->statement != line.sql || !line.mean_ms) {
    return "";
  }
  const bool adds_index = finding.subject.kind == About::new_index;
  const std::string fix = fmt::format("With the {} {}", adds_index ? "index" : "change",
                                      finding.is_handed_over() ? route_of(finding) : "below");
  // The trial's own pair, where its unchanged arm was unlike the first run.
  const auto [before, after] = *trial->statement_ms;
  constexpr double kAlike = 1.5;
  if (std::max(before, *line.mean_ms) <= kAlike * std::min(before, *line.mean_ms))
    return fmt::format(" {} it takes {}.", fix, format_ms(after));
  return fmt::format(" {} it took {} in the trial, against {} without.", fix, format_ms(after),
                     format_ms(before));
}

// Where no one statement stands out.
std::string lead_of_many(const std::vector<AccountLine>& lines, const Report& report) {
  std::vector<const AccountLine*> faulty;
  double share = 0;
  for (const AccountLine& line : lines) {
    const std::optional<Assessment> assessment = line.entry->assessment;
    if ((line.of_run && line.of_run->nested) ||
        (assessment != Assessment::fixable && assessment != Assessment::costly)) {
      continue;
    }
    faulty.push_back(&line);
    share += line.entry->time_share;
  }
  constexpr double kStandsOut = 0.25;
  if (faulty.size() < 3 || faulty.front()->entry->time_share >= kStandsOut * share) return "";
  return fmt::format("{} statements that do too much work take {} of {} together. The largest: {}",
                     faulty.size(), share_text(share), whose_time(report),
                     cost_of(*faulty.front(), report));
}

Text badge_for(const std::optional<Assessment>& assessment) {
  constexpr std::array tones{Tone::good, Tone::warning, Tone::bad, Tone::muted};
  if (!assessment) return kNotMeasured;
  return {std::string(name_of(*assessment)), tones.at(static_cast<std::size_t>(*assessment))};
}

// With a last column for the reason, where asked.
Sheet sheet_of(const Report& report, std::size_t most_rows, bool with_reasons) {
  constexpr double kVisibleShare = 0.005;
  std::vector<AccountLine> lines = lines_of(report);
  // What never ran has no time, and is what a reader would miss.
  std::erase_if(lines, [&](const AccountLine& line) {
    return line.entry->time_share < kVisibleShare &&
           (!with_reasons || line.entry->assessment == Assessment::efficient);
  });
  lines.resize(std::min(lines.size(), most_rows));
  const bool has_senders = std::ranges::any_of(
      lines, [](const AccountLine& line) { return !line.entry->sender.empty(); });
  Sheet sheet{"", {"Where the time goes", "Share", "A call", "Assessment"}};
  if (has_senders) sheet.columns.emplace_back("From");
  if (with_reasons) sheet.columns.emplace_back("Because");
  for (const AccountLine& line : lines) {
    std::vector<Text> row{line.label(), share_text(line.entry->time_share),
                          figure(line.mean_ms, format_ms), badge_for(line.entry->assessment)};
    if (has_senders) row.emplace_back(line.entry->sender);
    if (with_reasons) row.emplace_back(line.entry->reason);
    sheet.rows.push_back(std::move(row));
  }
  return sheet;
}

}  // namespace

std::string lead_of(const Report& report) {
  const std::vector<AccountLine> lines = lines_of(report);
  const std::vector<const Finding*> changes = groups_of(report).changes;
  // A failure is better told in its finding's own words.
  if (changes.empty() || std::ranges::count(changes, Severity::critical, &Finding::severity) > 0)
    return "";
  // Where nothing was tried, the findings are in order of cause and cost already.
  const Finding& largest =
      report.command != "tune"
          ? *changes.front()
          : *std::ranges::max(changes, {}, [](const Finding* one) { return one->saved_share; });
  if (largest.statements.empty()) return "";
  if (std::string many = lead_of_many(lines, report); !many.empty()) return many;
  const auto line = std::ranges::find_if(lines, [&](const AccountLine& one) {
    return std::ranges::count(largest.statements, one.sql, &Blamed::sql) > 0;
  });
  if (line == lines.end() || line->entry->time_share < limits::kWarningShare) return "";
  for (const Finding* finding : changes) {
    if (const std::string gain = gain_of(*finding, *line); !gain.empty())
      return cost_of(*line, report) + gain;
  }
  return cost_of(*line, report);
}

Text outcome_text(const Report& report) {
  if (!report.account) return {};
  const Account& account = *report.account;
  if (account.outcome == Account::Outcome::healthy) {
    return {fmt::format("Healthy: {} of {} goes to statements whose work is in proportion, and "
                        "nothing needs changing.",
                        share_text(account.efficient_share), whose_time(report)),
            Tone::good};
  }
  if (account.outcome == Account::Outcome::faults || account.doubts.empty()) return {};
  return {"Unsure. " + account.doubts.front(), Tone::warning};
}

void add_coverage(const Report& report, Verdict& verdict) {
  // A partial report says why it is.
  if (!report.account || (report.partial && report.account->judged_share() <= 0)) return;
  const Account& account = *report.account;
  std::vector<std::string> parts;
  for (const auto& [share, assessment] : {std::pair(account.efficient_share, Assessment::efficient),
                                          std::pair(account.fixable_share, Assessment::fixable),
                                          std::pair(account.costly_share, Assessment::costly)}) {
    if (share >= 0.0005)
      parts.push_back(fmt::format("{} {}", share_text(share), name_of(assessment)));
  }
  std::string words = fmt::format("We judged {} of {}{}{}.", share_text(account.judged_share()),
                                  whose_time(report), parts.empty() ? "" : ": ", joined(parts));
  const auto never_ran = [](const Statement& one) {
    return one.calls == 0 && one.errors.empty() && !one.longest_ms;
  };
  if (const auto unrun = report.run ? std::ranges::count_if(report.run->statements, never_ran) : 0)
    words += fmt::format(" {} never ran.", format_count(unrun, "statement"));
  verdict.details.emplace_back(std::move(words));
  for (const std::string& doubt : account.doubts) {
    const bool is_told = verdict.headline.words.find(doubt) != std::string::npos;
    if (!is_told) verdict.remarks.emplace_back(doubt, Tone::warning);
  }
}

Sheet time_sheet(const Report& report, std::size_t most_rows) {
  return sheet_of(report, most_rows, false);
}

Section account_section(const Report& report) {
  constexpr std::size_t kMostLines = 40;
  Section section{"Where the time goes"};
  Sheet sheet = sheet_of(report, kMostLines, true);
  sheet.columns.front() = "Statement";
  section.blocks.add(std::move(sheet));
  return section;
}

}  // namespace headroom::reports
