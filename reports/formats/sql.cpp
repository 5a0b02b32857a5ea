#include <algorithm>
#include <sstream>

#include <fmt/core.h>

#include "base/scanning.h"
#include "base/units.h"
#include "model/server/scheduler.h"
#include "model/traits.h"
#include "reports/formats/printable.h"
#include "reports/reports.h"
#include "reports/verdict.h"
#include "reports/wording.h"
#include "sql/idiom.h"

namespace headroom::reports {
namespace {

// A line break in a name would end the comment and turn the rest of the name into SQL.
std::string comment(const std::string& words) { return "-- " + printable_line(words) + '\n'; }

using Findings = std::vector<const Finding*>;

std::string preface(const Report& report, const std::string& contents, const Findings& findings) {
  std::string text = comment(fmt::format("Headroom: {}.", contents));
  if (report.run) text += comment("Measured with " + subject_of(report));
  if (report.partial) text += comment("Partial report: " + *report.partial);
  if (findings.empty()) return text;
  const Dialect dialect = report.run ? report.run->server.dialect : Dialect{};
  const Traits& engine = traits_of(dialect);
  text += comment(fmt::format("Run it outside a transaction: {} FILE", engine.client)) +
          comment("If it stops part-way, run it again. undo.sql reverses whatever has run.");
  if (!engine.warning.empty()) text += comment(std::string(engine.warning));
  std::string changes;
  for (const Finding* finding : findings) changes += finding->apply;
  return text + idiom_of(dialect).file_opening(changes);
}

std::string heading(const Finding& finding) {
  return '\n' + comment(finding.rule + ": " + finding.subject.name);
}

std::string whole_lines(const std::string& sql) { return sql.ends_with('\n') ? sql : sql + '\n'; }

// A scheduler may drop an index that is not its own.
std::string notes_on_indexes(const Scheduler& scheduler) {
  std::string text;
  for (const std::string& note : scheduler.notes) {
    if (contains(note, "index")) text += comment(scheduler.name + ": " + note);
  }
  return text;
}

std::string changes_sql(const Report& report, const Findings& findings) {
  std::string text;
  for (const Finding* finding : findings) {
    text += heading(*finding);
    if (report.scheduler && finding->subject.kind == About::new_index)
      text += notes_on_indexes(*report.scheduler);
    if (finding->trial) text += comment("Gain: " + result_of(*finding->trial));
    if (!finding->lock.empty()) text += comment("Lock: " + finding->lock);
    if (!finding->risk.empty()) text += comment("Risk: " + finding->risk);
    if (!finding->risk_query.empty())
      text += comment("To check the risk, run this on production and each replica:");
    std::istringstream queries(finding->risk_query);
    for (std::string line; std::getline(queries, line);) text += comment("  " + line);
    text += whole_lines(finding->apply);
  }
  return text;
}

}  // namespace

std::string apply_sql(const Report& report) {
  const Findings findings = findings_to_apply(report);
  const std::string contents =
      findings.empty() ? "nothing to apply" : format_count(findings.size(), "verified change");
  return preface(report, contents, findings) + changes_sql(report, findings);
}

std::string review_sql(const Report& report) {
  const Findings findings = findings_to_review(report);
  const std::string contents = findings.empty() ? "nothing to review"
                                                : format_count(findings.size(), "verified change") +
                                                      " for you to decide on, after apply.sql";
  return preface(report, contents, findings) + changes_sql(report, findings);
}

std::string undo_sql(const Report& report) {
  Findings findings = findings_to_apply(report);
  std::ranges::copy(findings_to_review(report), std::back_inserter(findings));
  std::ranges::reverse(findings);
  std::string text = preface(
      report,
      findings.empty() ? "nothing to undo" : "undoes review.sql and apply.sql, in reverse order",
      findings);
  for (const Finding* finding : findings) {
    text += heading(*finding);
    text += finding->undo.empty() ? comment("Nothing to undo.") : whole_lines(finding->undo);
  }
  return text;
}

}  // namespace headroom::reports
