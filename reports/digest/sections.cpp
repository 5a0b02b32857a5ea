#include "reports/digest/sections.h"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "base/text.h"
#include "base/units.h"
#include "reports/wording.h"
#include "sql/abridge.h"

namespace headroom::reports {
namespace {

constexpr std::size_t kMostDigestRows = 50;
constexpr std::size_t kMostDigestCards = 20;
constexpr std::size_t kCellWidth = 120;

// "lock wait"
std::string noun_for(LogEvent event) {
  std::string noun(name_of(event));
  std::ranges::replace(noun, '_', ' ');
  noun.pop_back();
  return noun;
}

std::string if_measured(const std::optional<double>& value, Formatter format) {
  return value ? format(*value) : "";
}

Card card_of(const LoggedStatement& one, std::size_t rank) {
  Card card{.title = fmt::format("{}. {}", rank, abridged(one.sql)), .folded = true};
  card.blocks.add(Code{"", one.sql, "sql"});
  card.blocks.add(Facts{
      {"Calls", one.calls == one.timed_calls ? count(one.calls)
                                             : fmt::format("{}, {} of them timed", count(one.calls),
                                                           count(one.timed_calls))},
      {"Median", if_measured(one.p50_ms, format_ms)},
      {"p99", if_measured(one.p99_ms, format_ms)},
      {"Parsing and binding", if_measured(one.planning_ms, format_ms)},
      {"Waiting for locks", if_measured(one.lock_ms, format_ms)},
      {"Held up by", one.blocked_by.value_or("")},
      {"Temporary files", if_measured(one.temporary_bytes, format_bytes)},
      {"Rows examined", if_measured(one.rows_examined, format_number)},
      {"Pages read", if_measured(one.logical_reads, format_number)},
      {"Rows sent or changed", if_measured(one.rows, format_number)},
      {"Also logged", words_for(one.events)}});
  card.blocks.add(Code{"Its slowest plan", one.plan.value_or("")});
  card.blocks.add(Code{"Its slowest call", one.example.value_or(""), "sql"});
  return card;
}

template <class Read>
Plot plot_of(const Digest& digest, const std::string& what, Formatter format, Read read) {
  const double span = digest.slice_seconds * static_cast<double>(digest.timeline.size());
  const auto [unit, seconds] = span > 4 * 86400  ? std::pair("days", 86400)
                               : span > 4 * 3600 ? std::pair("hours", 3600)
                               : span > 4 * 60   ? std::pair("minutes", 60)
                                                 : std::pair("seconds", 1);
  const double first = digest.timeline.front().at;
  Plot::Series series;
  for (const LogSlice& slice : digest.timeline) {
    series.points.push_back({(slice.at - first + digest.slice_seconds / 2) / seconds,
                             static_cast<double>(read(slice))});
  }
  return {fmt::format("{} in each {}", what, format_seconds(digest.slice_seconds)),
          Plot::Kind::columns,
          {fmt::format("{} from {}", unit, format_log_time(first)), format_number},
          {"", format},
          {series}};
}

Plots plots_of(const Digest& digest) {
  Plots plots;
  if (digest.timeline.size() < 2) return plots;
  if (std::ranges::any_of(digest.timeline,
                          [](const LogSlice& one) { return one.statements > 0; })) {
    plots.push_back(plot_of(digest, "Statements", format_number,
                            [](const LogSlice& one) { return one.statements; }));
  }
  if (digest.fastest_ms) {
    plots.push_back(plot_of(digest, "Time of the statements that ended", format_ms,
                            [](const LogSlice& one) { return one.total_ms.value_or(0); }));
  }
  for (const LogEvent event : digest.events | std::views::keys) {
    plots.push_back(plot_of(digest, capitalised(noun_for(event)) + "s", format_number,
                            [&](const LogSlice& one) { return count_of(one.events, event); }));
  }
  return plots;
}

std::vector<Text> row_over_time(const Digest& digest, LogEvent event) {
  std::vector<Text> row{noun_for(event) + "s", count(count_of(digest.events, event))};
  const auto in = [&](const LogSlice& slice) { return count_of(slice.events, event); };
  const auto first = std::ranges::find_if(digest.timeline, in);
  if (first == digest.timeline.end()) return row;
  const auto last = std::find_if(digest.timeline.rbegin(), digest.timeline.rend(), in);
  const auto peak = std::ranges::max_element(digest.timeline, {}, in);
  row.insert(row.end(),
             {format_log_time(first->at), format_log_time(last->at + digest.slice_seconds),
              count(in(*peak)), format_log_time(peak->at)});
  return row;
}

}  // namespace

std::string words_for(const LogEvents& events) {
  std::vector<std::string> parts;
  for (const auto& [event, number] : events) parts.push_back(format_count(number, noun_for(event)));
  return joined(parts);
}

Sheet ranking_sheet(const Digest& digest, std::size_t rows, std::size_t width) {
  Sheet sheet{"", {"Statement", "Calls", "Total", "Share", "Mean", "p95", "Max"}};
  for (const LoggedStatement& one : digest.statements | std::views::take(rows)) {
    const bool is_timed = one.timed_calls > 0 && one.total_ms;
    sheet.rows.push_back(
        {shortened(abridged(one.sql), width), count(one.calls),
         is_timed ? format_ms(*one.total_ms) : kNotMeasured,
         is_timed ? format_share(ratio(*one.total_ms, digest.total_ms.value_or(0))) : kNotMeasured,
         figure(one.mean_ms(), format_ms), figure(one.p95_ms, format_ms),
         figure(one.max_ms, format_ms)});
  }
  return sheet;
}

Section logged_statements_section(const Digest& digest) {
  Section section{"Slow statements"};
  if (digest.statements.size() > kMostDigestRows) {
    section.blocks.add(
        Text(fmt::format("These are the first {} of {} classes. report.json has all.",
                         kMostDigestRows, count(digest.statements.size()))));
  }
  section.blocks.add(ranking_sheet(digest, kMostDigestRows, kCellWidth));
  for (const LoggedStatement& one : digest.statements | std::views::take(kMostDigestCards)) {
    section.cards.push_back(card_of(one, section.cards.size() + 1));
  }
  return section;
}

Section timeline_section(const Digest& digest) {
  Section section{"Over time"};
  Sheet sheet{
      "",
      {"Event", "Count", "From", "To", "Most in " + format_seconds(digest.slice_seconds), "At"}};
  if (digest.timeline.empty()) sheet.columns.resize(2);
  for (const LogEvent event : digest.events | std::views::keys)
    sheet.rows.push_back(row_over_time(digest, event));
  section.blocks.add(sheet);
  section.blocks.add(plots_of(digest));
  return section;
}

Section logged_errors_section(const Digest& digest) {
  Section section{"Errors"};
  Sheet sheet{"", {"Error", "Count", "Last statement"}};
  for (const LoggedError& one : digest.errors | std::views::take(kMostDigestRows)) {
    sheet.rows.push_back({one.message, count(one.count), shortened(one.sql, kCellWidth)});
  }
  section.blocks.add(sheet);
  return section;
}

Section logged_connections_section(const Digest& digest) {
  Section section{"Connections"};
  const LoggedConnections& logged = digest.connections;
  section.blocks.add(
      Facts{{"Most in a second", logged.peak_in_a_second > 0 ? count(logged.peak_in_a_second) : ""},
            {"Median session", if_measured(logged.median_session_ms, format_ms)}});
  std::multimap<std::uint64_t, std::string, std::greater<>> by_count;
  for (const auto& [client, number] : logged.by_client) by_count.emplace(number, client);
  Sheet sheet{"", {"Client", "Connections"}};
  for (const auto& [number, client] : by_count) {
    if (sheet.rows.size() < kMostDigestCards) sheet.rows.push_back({client, count(number)});
  }
  section.blocks.add(sheet);
  return section;
}

Section vacuums_section(const Digest& digest) {
  Section section{"Autovacuum"};
  Sheet sheet{"", {"Table", "Logged", "Total", "Longest", "Rows removed", "Dead rows left"}};
  for (const LoggedVacuums& one : digest.vacuums | std::views::take(kMostDigestCards)) {
    sheet.rows.push_back({one.table, words_for(one.events), format_ms(one.total_ms),
                          format_ms(one.longest_ms),
                          one.rows_left ? format_number(one.rows_removed) : kNotMeasured,
                          figure(one.dead_rows_left, format_number)});
  }
  section.blocks.add(sheet);
  return section;
}

Section log_files_section(const Digest& digest) {
  Section section{"What was read"};
  Sheet sheet{"", {"File", "Format", "Prefix", "Lines", "Skipped", "From", "To"}};
  for (const LogFile& file : digest.files) {
    std::string format = file.format.empty() ? "not recognised" : file.format;
    if (!file.wrapper.empty()) format += " in a " + file.wrapper + " log";
    sheet.rows.push_back({file.name, format, file.prefix, count(file.lines),
                          trouble(file.skipped_lines), figure(file.first_at, format_log_time),
                          figure(file.last_at, format_log_time)});
  }
  section.blocks.add(sheet);
  if (digest.fastest_ms) {
    section.blocks.add(
        Text(fmt::format("The fastest statement took {}. Those below the server's threshold for "
                         "logging are in no figure here.",
                         format_ms(*digest.fastest_ms))));
  }
  return section;
}

}  // namespace headroom::reports
