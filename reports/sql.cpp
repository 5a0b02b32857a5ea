#include <algorithm>
#include <sstream>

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

// A concurrent build cannot lift a timeout for itself alone, and behind a pooler a SET would stay
// with some other client's connection.
constexpr const char* kRefuseTimeouts = R"(DO $$ BEGIN
  IF EXISTS (SELECT FROM pg_settings WHERE setting <> '0'
             AND name IN ('statement_timeout', 'lock_timeout', 'transaction_timeout')) THEN
    RAISE 'This session has a timeout, which could leave an index half built. Nothing was changed.'
      USING HINT = (SELECT format('Connect without a pooler, and with PGOPTIONS=%L.',
                                  string_agg('-c ' || name || '=0', ' '))
                    FROM pg_settings
                    WHERE name IN ('statement_timeout', 'lock_timeout', 'transaction_timeout'));
  END IF;
END $$;
)";

using Findings = std::vector<const Finding*>;

std::string session_for(Dialect dialect, const Findings& findings) {
  if (dialect == Dialect::sqlite) {
    return comment("Wait for the scheduler's writes, in place of failing at once.") +
           "PRAGMA busy_timeout = 60000;\n";
  }
  if (dialect == Dialect::sqlserver) {
    return comment(std::string(tsql::kUntried)) + "SET QUOTED_IDENTIFIER ON;\nSET XACT_ABORT ON;\n";
  }
  if (dialect != Dialect::postgres) return "";
  const bool is_concurrent = std::ranges::any_of(findings, [](const Finding* one) {
    return one->apply.find(" CONCURRENTLY ") != std::string::npos;
  });
  return std::string("\\set ON_ERROR_STOP on\n") + (is_concurrent ? kRefuseTimeouts : "");
}

std::string preface(const Report& report, const std::string& contents, const Findings& findings) {
  std::string text = comment(fmt::format("Headroom: {}.", contents));
  if (report.run) text += comment("Measured with " + subject_of(report));
  if (report.partial) text += comment("Partial report: " + *report.partial);
  if (findings.empty()) return text;
  const Dialect dialect = report.run ? report.run->server.dialect : Dialect::postgres;
  return text +
         comment(fmt::format("Run it outside a transaction: {} FILE", traits_of(dialect).client)) +
         comment("If it stops part-way, run it again. undo.sql takes back whatever has run.") +
         session_for(dialect, findings);
}

std::string heading(const Finding& finding) {
  return '\n' + comment(finding.rule + ": " + finding.subject);
}

std::string whole_lines(const std::string& sql) { return sql.ends_with('\n') ? sql : sql + '\n'; }

std::string changes_sql(const Findings& findings) {
  std::string text;
  for (const Finding* finding : findings) {
    text += heading(*finding);
    if (finding->trial) text += comment("Gain: " + result_of(*finding->trial));
    if (!finding->lock.empty()) text += comment("Lock: " + finding->lock);
    if (!finding->risk.empty()) text += comment("Risk: " + finding->risk);
    if (!finding->risk_query.empty())
      text += comment("To settle it, ask production and each replica:");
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
  return preface(report, contents, findings) + changes_sql(findings);
}

std::string review_sql(const Report& report) {
  const Findings findings = findings_to_review(report);
  const std::string contents = findings.empty() ? "nothing to review"
                                                : format_count(findings.size(), "verified change") +
                                                      " for you to decide on, after apply.sql";
  return preface(report, contents, findings) + changes_sql(findings);
}

std::string undo_sql(const Report& report) {
  Findings findings = findings_to_apply(report);
  std::ranges::copy(findings_to_review(report), std::back_inserter(findings));
  std::ranges::reverse(findings);
  std::string text = preface(
      report,
      findings.empty() ? "nothing to undo" : "takes back review.sql and apply.sql, last first",
      findings);
  for (const Finding* finding : findings) {
    text += heading(*finding);
    text += finding->undo.empty() ? comment("Nothing to undo.") : whole_lines(finding->undo);
  }
  return text;
}

}  // namespace headroom::reports
