#include "reports/check/downtime.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/units.h"
#include "reports/check/sections.h"

namespace headroom::reports {
namespace {

std::vector<std::string> downtime_in_words(const Report& report) {
  const Downtime& downtime = *gate_of(report).downtime;
  const bool is_online = gate_of(report).passed == true && report.findings.empty();
  constexpr double kWorthAPurge = 0.1;
  std::vector<std::string> words{
      fmt::format("{}, allow about {} at your --rows ({} to {}). That is a "
                  "projection from {} here, for a machine like this one.",
                  is_online ? "This load can keep running. If you stop the scheduler anyway"
                            : "If you stop the scheduler for it",
                  format_ms(downtime.ms), format_ms(downtime.low_ms), format_ms(downtime.high_ms),
                  format_ms(downtime.measured_ms))};
  for (const DowntimeTable& table : downtime.tables) {
    if (table.ms < kWorthAPurge * downtime.ms) break;
    words.push_back(fmt::format("Purging half of the {} rows of {} beforehand would save about {}.",
                                format_number(std::round(table.rows)), table.table.label(),
                                format_ms(table.ms / 2)));
  }
  if (words.size() == 1) words.emplace_back("A purge beforehand would save little.");
  return words;
}

// The longest, in the order in which they run.
Sheet revisions_sheet(const Downtime& downtime, std::size_t most) {
  std::vector<double> times;
  times.reserve(downtime.revisions.size());
  for (const DowntimePart& part : downtime.revisions) times.push_back(part.ms);
  std::ranges::sort(times, std::greater());
  const double least = times.size() > most ? times[most - 1] : 0;
  Sheet sheet{"", {"Revision", "Here", "In production", "Share"}};
  DowntimePart rest{"the others"};
  const auto add = [&](const DowntimePart& part) {
    sheet.rows.push_back({part.name.empty() ? "outside any revision" : part.name,
                          format_ms(part.measured_ms), format_ms(part.ms),
                          format_share(ratio(part.ms, downtime.ms))});
  };
  for (const DowntimePart& part : downtime.revisions) {
    if (part.ms >= least) {
      add(part);
    } else {
      rest = {rest.name, rest.measured_ms + part.measured_ms, rest.ms + part.ms};
    }
  }
  if (rest.ms > 0) add(rest);
  return sheet;
}

}  // namespace

Section downtime_section(const Report& report) {
  constexpr std::size_t kMostRevisions = 50;
  Section section{"Downtime"};
  const std::optional<Downtime>& downtime = gate_of(report).downtime;
  if (!downtime) return section;
  for (const std::string& sentence : downtime_in_words(report)) section.blocks.add(Text(sentence));
  section.blocks.add(revisions_sheet(*downtime, kMostRevisions));
  Sheet tables{"", {"Table", "Rows here", "Rows in production", "Time that grows with them"}};
  for (const DowntimeTable& table : downtime->tables) {
    tables.rows.push_back({table.table.label(), format_number(table.rows_here),
                           format_number(std::round(table.rows)), format_ms(table.ms)});
  }
  section.blocks.add(tables);
  return section;
}

void show_downtime(const Report& report, Screen& screen) {
  constexpr std::size_t kMostOnScreen = 4;
  // Longest first, since a full screen drops rows from the end.
  Downtime downtime = *gate_of(report).downtime;
  std::ranges::stable_sort(downtime.revisions, std::greater(), &DowntimePart::ms);
  screen.part("Downtime");
  for (const std::string& sentence : downtime_in_words(report)) screen.entry("- ", sentence, 3);
  if (downtime.revisions.size() > 1) screen.table(revisions_sheet(downtime, kMostOnScreen));
}

}  // namespace headroom::reports
