
#include <fmt/core.h>

#include "base/dates.h"
#include "base/units.h"
#include "reports/plots.h"
#include "reports/sections.h"
#include "reports/wording.h"

namespace headroom::reports {
namespace {

std::string span_of(const TraceSummary& trace) {
  std::string span = format_seconds(*trace.last_submit - *trace.first_submit);
  if (!trace.calendar_times) return span;
  return fmt::format("{}, from {} to {}", span, format_date(*trace.first_submit),
                     format_date(*trace.last_submit));
}

// The largest first.
Sheet shares_sheet(Sheet sheet, const std::map<std::string, std::uint64_t>& counts,
                   std::uint64_t whole) {
  std::multimap<std::uint64_t, std::string, std::greater<>> by_count;
  for (const auto& [name, number] : counts) by_count.emplace(number, name);
  for (const auto& [number, name] : by_count) {
    sheet.rows.push_back({name, count(number), format_share(ratio(number, whole))});
  }
  return sheet;
}

}  // namespace

Facts arrival_facts(const TraceSummary& trace) {
  std::string rows = fmt::format("{} of {}", format_count(trace.rows, "row"), trace.format);
  if (trace.step_rows > 0) rows += fmt::format(", {} of them steps", count(trace.step_rows));
  Facts facts{{"Read", rows}};
  if (trace.first_submit && trace.last_submit) {
    facts.push_back({"Span", span_of(trace)});
    if (trace.jobs_per_second) {
      facts.push_back(
          {"Arrivals", format_number(*trace.jobs_per_second * 3600) + " jobs an hour on average"});
    }
    facts.push_back({"Bursts", fmt::format("up to {} in a second and {} in a minute",
                                           format_count(trace.peak_jobs_in_a_second, "job"),
                                           count(trace.peak_jobs_in_a_minute))});
  }
  if (trace.gap_variation) {
    facts.push_back({"Gaps", fmt::format("coefficient of variation {} (Poisson arrivals have 1)",
                                         format_number(*trace.gap_variation))});
  }
  if (trace.edges > 0) {
    facts.push_back({"Dependencies", fmt::format("{}; the longest chain has {}", count(trace.edges),
                                                 format_count(trace.depth, "task"))});
  }
  for (const std::string& note : trace.notes) facts.push_back({"Assumed", note});
  return facts;
}

Sheet sizes_sheet(const TraceSummary& trace) {
  Sheet sheet{"", {"Size", "Mean", "p50", "p95", "p99", "Max"}};
  const auto add = [&](const char* name, const std::optional<Spread>& spread, Formatter format) {
    if (!spread) return;
    sheet.rows.push_back({name, format(spread->mean), format(spread->p50), format(spread->p95),
                          format(spread->p99), format(spread->max)});
  };
  add("tasks in a job", trace.tasks_per_job, format_number);
  add("processors", trace.processors, format_number);
  add("run time", trace.run_seconds, format_seconds);
  return sheet;
}

Sheet outcomes_sheet(const TraceSummary& trace) {
  return shares_sheet({"", {"Outcome", "Jobs", "Share"}}, trace.outcomes, trace.jobs);
}

Sheet not_replayable_sheet(const TraceSummary& trace) {
  return shares_sheet({"", {"Not replayable", "Rows", "Share"}}, trace.not_replayable, trace.rows);
}

Section trace_section(const TraceSummary& trace) {
  Section section{"Job history"};
  Facts facts = arrival_facts(trace);
  facts.insert(
      facts.begin(),
      {{"File", trace.file},
       {"Jobs", fmt::format("{}, with {}; {} can be replayed", count(trace.jobs),
                            format_count(trace.tasks, "task"), count(trace.replayable_jobs))}});
  section.blocks.add(facts);
  section.blocks.add(arrival_plots(trace));
  section.blocks.add(sizes_sheet(trace));
  section.blocks.add(outcomes_sheet(trace));
  section.blocks.add(not_replayable_sheet(trace));
  return section;
}

}  // namespace headroom::reports
