#include "reports/wording.h"

#include <algorithm>
#include <array>
#include <cctype>

#include <fmt/core.h>

#include "base/text.h"
#include "base/units.h"
#include "model/commands/digest.h"
#include "model/commands/side_by_side.h"
#include "model/server/scheduler.h"
#include "model/traits.h"

namespace headroom::reports {
namespace {

// Which figures a plan has at all. Some engines give few, or none.
struct PlanFigures {
  bool rows = false;
  bool buffers = false;

  void note(const PlanNode& node) {
    buffers |= node.buffers > 0;
    rows |= buffers || node.loops > 0 || node.rows > 0 || node.estimated_rows > 0;
    for (const PlanNode& child : node.children) note(child);
  }
};

void add_plan_lines(const PlanNode& node, PlanFigures shown, std::size_t depth,
                    std::vector<std::string>& lines) {
  const std::string indent(3 * depth, ' ');
  std::string step = indent + (depth > 0 ? "-> " : "") + node.operation;
  if (!node.index.empty()) step += " using " + node.index;
  if (node.table) step += " on " + node.table->label();
  std::vector<std::string> figures{fmt::format("rows {} (estimated {})", format_number(node.rows),
                                               format_number(node.estimated_rows))};
  if (node.rows_removed > 0) figures.push_back("removed " + format_number(node.rows_removed));
  if (node.loops != 1) figures.push_back("loops " + format_number(node.loops));
  if (shown.buffers) figures.push_back("buffers " + format_number(node.buffers));
  lines.push_back(shown.rows ? fmt::format("{}  [{}]", step, joined(figures)) : step);
  for (const std::string& detail : node.details) {
    lines.push_back(fmt::format("{}     {}", indent, detail));
  }
  for (const PlanNode& child : node.children) add_plan_lines(child, shown, depth + 1, lines);
}

}  // namespace

std::string capitalised(std::string words) {
  if (!words.empty())
    words[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(words[0])));
  return words;
}

std::string count(std::uint64_t number) { return format_number(static_cast<double>(number)); }

Text trouble(std::uint64_t number) { return {count(number), number > 0 ? Tone::bad : Tone::plain}; }

std::string format_seconds(double seconds) {
  return seconds == 0 ? "0 s" : format_ms(seconds * 1e3);
}

std::string format_time(const std::string& time) {
  if (time.size() != 20 || time[10] != 'T' || time.back() != 'Z') return time;
  return fmt::format("{} {} UTC", time.substr(0, 10), time.substr(11, 5));
}

Formatter formatter_of(Effect::Unit unit) {
  return std::array{format_number, format_bytes, format_ms}.at(static_cast<std::size_t>(unit));
}

std::string figure(const std::optional<double>& value, Formatter format) {
  return value ? format(*value) : kNotMeasured;
}

std::string percentile(const Histogram& ms, double share) {
  return ms.empty() ? kNotMeasured : format_ms(ms.quantile(share));
}

std::string from_to(double before, double after, Formatter format) {
  return fmt::format("{} → {}", format(before), format(after));
}

std::string change(double before, double after) {
  if (before == after) return "0%";
  if (before <= 0) return "up from 0";
  if (after > 10 * before) return "+" + format_number(100 * (after / before - 1)) + "%";
  return (after > before ? "+" : "") + format_share(after / before - 1);
}

std::string result_of(const Trial& trial) {
  return fmt::format("{}: {} ({})", trial.metric,
                     from_to(trial.before, trial.after, formatter_of(trial.unit)),
                     change(trial.before, trial.after));
}

std::string words_for(FailureKind kind) {
  std::string words(name_of(kind));
  std::ranges::replace(words, '_', ' ');
  return words;
}

std::string words_for(const FailureCounts& errors) {
  std::vector<std::string> kinds;
  for (const auto& [kind, tries] : errors) {
    kinds.push_back(fmt::format("{} × {}", words_for(kind), count(tries)));
  }
  return joined(kinds);
}

std::string words_for(Actor actor) {
  constexpr std::array words{"the DBA", "whoever configures the scheduler",
                             "the scheduler's authors"};
  return words.at(static_cast<std::size_t>(actor));
}

Text badge_of(Severity severity) {
  constexpr std::array tones{Tone::bad, Tone::warning, Tone::muted};
  return {std::string(name_of(severity)), tones.at(static_cast<std::size_t>(severity))};
}

Text badge_of(Status status) {
  constexpr std::array tones{Tone::good, Tone::muted, Tone::bad, Tone::warning};
  return {std::string(name_of(status)), tones.at(static_cast<std::size_t>(status))};
}

std::string subject_of(const Report& report) {
  // A live store's workload names its scheduler already.
  const bool names_it = report.scheduler && !(report.run && report.run->live);
  const std::string whose = names_it ? report.scheduler->name + ", " : "";
  if (report.digest && !report.digest->files.empty()) {
    const std::vector<LogFile>& files = report.digest->files;
    return whose + files[0].name +
           (files.size() > 1 ? " and " + format_count(files.size() - 1, "more file") : "");
  }
  if (report.side_by_side) {
    std::vector<std::string> sides;
    for (const auto& side : report.side_by_side->sides)
      sides.push_back(side.label + " is " + side.file);
    return joined(sides);
  }
  if (!report.run) return report.trace ? report.trace->file : "";
  const Server& server = report.run->server;
  if (server.engine.empty()) return whose + report.run->workload;
  return fmt::format("{}{} on {} {}", whose, report.run->workload, server.engine, server.version);
}

const std::string& title_of(const Finding& finding) {
  return finding.action.empty() ? finding.summary : finding.action;
}

std::string route_of(const Finding& finding) {
  if (finding.in_rewrites)
    return finding.in_review_sql ? "in rewrites/ and review.sql" : "in rewrites/";
  if (finding.in_apply_sql) return "in apply.sql";
  if (finding.in_review_sql) return "in review.sql";
  if (!finding.left_out_because.empty()) return "left out of apply.sql";
  return "for " + words_for(finding.actor);
}

std::string work_heading(const Run& run) {
  std::string heading = run.server.work_unit;
  if (!heading.empty()) heading[0] = static_cast<char>(std::toupper(heading[0]));
  return heading;
}

std::string log_heading(const Run& run) {
  return std::string(traits_of(run.server.dialect).log_heading);
}

bool counts_log(const Run& run) {
  return traits_of(run.server.dialect).counts_log || run.total_work().wal_bytes > 0;
}

std::string plan_text(const PlanNode& plan) {
  std::vector<std::string> lines;
  PlanFigures shown;
  shown.note(plan);
  add_plan_lines(plan, shown, 0, lines);
  return joined(lines, "\n");
}

}  // namespace headroom::reports
