#include <algorithm>

#include <fmt/core.h>

#include "model/traits.h"
#include "model/tsql.h"
#include "model/units.h"
#include "reports/printable.h"
#include "reports/reports.h"
#include "reports/verdict.h"
#include "reports/wording.h"

namespace headroom::reports {
namespace {

// A line break in a name would end the comment and turn the rest of the name into SQL.
std::string comment(const std::string& words) { return "-- " + printable_line(words) + '\n'; }

std::string preface(const Report& report, const std::string& contents) {
  std::string text = comment(fmt::format("Headroom: {}.", contents));
  if (report.run) text += comment("Measured with " + subject_of(report));
  if (report.partial) text += comment("Partial report: " + *report.partial);
  if (findings_to_apply(report).empty()) return text;
  const Dialect dialect = report.run ? report.run->server.dialect : Dialect::postgres;
  text += comment(fmt::format("Run it outside a transaction: {} FILE", traits_of(dialect).client)) +
          comment("If apply.sql stops part-way, run undo.sql and then start again.");
  if (dialect == Dialect::mariadb) return text + "SET max_statement_time = 0;\n";
  if (dialect == Dialect::sqlite) {
    return text + comment("Wait for the scheduler's writes, in place of failing at once.") +
           "PRAGMA busy_timeout = 60000;\n";
  }
  if (dialect == Dialect::sqlserver) {
    return text + comment(std::string(tsql::kUntried)) + "SET QUOTED_IDENTIFIER ON;\n";
  }
  if (dialect != Dialect::postgres) return text;
  return text +
         comment("A timeout would leave a concurrent build half done, so this session has none.") +
         "SET statement_timeout = 0;\nSET lock_timeout = 0;\n";
}

std::string heading(const Finding& finding) {
  return '\n' + comment(finding.rule + ": " + finding.subject);
}

std::string whole_lines(const std::string& sql) { return sql.ends_with('\n') ? sql : sql + '\n'; }

}  // namespace

std::string apply_sql(const Report& report) {
  const std::vector<const Finding*> findings = findings_to_apply(report);
  std::string text =
      preface(report, findings.empty() ? "nothing to apply"
                                       : format_count(findings.size(), "verified change"));
  for (const Finding* finding : findings) {
    text += heading(*finding);
    if (finding->trial) text += comment("Gain: " + result_of(*finding->trial));
    if (!finding->lock.empty()) text += comment("Lock: " + finding->lock);
    text += whole_lines(finding->apply);
  }
  return text;
}

std::string undo_sql(const Report& report) {
  std::vector<const Finding*> findings = findings_to_apply(report);
  std::ranges::reverse(findings);
  std::string text =
      preface(report, findings.empty() ? "nothing to undo" : "takes back apply.sql, last first");
  for (const Finding* finding : findings) {
    text += heading(*finding);
    text += finding->undo.empty() ? comment("Nothing to undo.") : whole_lines(finding->undo);
  }
  return text;
}

}  // namespace headroom::reports
