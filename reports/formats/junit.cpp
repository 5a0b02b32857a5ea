#include <algorithm>
#include <sstream>

#include <fmt/core.h>
#include <pugixml.hpp>

#include "base/text.h"
#include "base/units.h"
#include "model/commands/gate.h"
#include "reports/formats/printable.h"
#include "reports/reports.h"
#include "reports/wording.h"

namespace headroom::reports {
namespace {

struct Case {
  std::string group;
  std::string name;
  std::string_view problem;  // "failure", "error", "skipped", or empty for a case that passed
  std::string message;
  std::string details;
  std::string file;
};

Case case_of(const Finding& finding) {
  std::vector<std::string> details{finding.summary, finding.action, finding.apply};
  details.insert(details.begin() + 1, finding.evidence.begin(), finding.evidence.end());
  for (const auto& [title, plan] : {std::pair("Plan before:\n", &Trial::plan_before),
                                    std::pair("Plan after:\n", &Trial::plan_after)}) {
    if (finding.trial && (*finding.trial).*plan) {
      details.push_back(title + plan_text(*((*finding.trial).*plan)));
    }
  }
  std::erase(details, "");
  return {.group = finding.rule,
          .name = fmt::format("{} at {}:{}", finding.subject.name,
                              finding.file.value_or("statement"), finding.line.value_or(0)),
          .problem = fails_gate(finding) ? "failure" : "skipped",
          .message = fails_gate(finding) ? finding.summary
                                         : "waived: " + finding.waived_because.value_or(""),
          .details = joined(details, "\n"),
          .file = finding.file.value_or("")};
}

// One for each finding, each rule that has none, and each thing that was not checked.
std::vector<Case> cases_of_gate(const Report& report) {
  const Gate& gate = *report.gate;
  std::vector<Case> cases;
  std::ranges::transform(report.findings, std::back_inserter(cases), case_of);
  for (const char* rule : {kMigrationBlocks, kMigrationBreaks, kMigrationRegresses}) {
    if (gate.passed && gate.stall_ms && std::ranges::count(cases, rule, &Case::group) == 0) {
      cases.push_back({rule, gate.migration, "", "nothing found"});
    }
  }
  for (const NotChecked& gap : report.not_checked) {
    cases.push_back({gap.rule, "not checked: " + gap.reason, "skipped", gap.reason});
  }
  for (const std::string& unused : gate.unused_waivers) {
    cases.push_back({"waivers", unused, "skipped", unused});
  }
  return cases;
}

std::vector<Case> cases_of(const Report& report) {
  std::vector<Case> cases = report.gate ? cases_of_gate(report) : std::vector<Case>();
  for (const ThresholdResult& result : report.thresholds) {
    cases.push_back({"thresholds", result.threshold, result.passed ? "" : "failure",
                     "measured: " + result.measured});
  }
  if (report.run && !report.gate) {
    for (const InvariantCheck& check : report.run->invariants) {
      cases.push_back({"invariants", check.name, check.violations == 0 ? "" : "failure",
                       format_count(check.violations, "violation")});
    }
  }
  // A run that was cut short must not look green in CI.
  if (report.partial) {
    cases.push_back({"run", "ran to its end", "error", "partial report: " + *report.partial});
  }
  return cases;
}

void set(pugi::xml_node node, const char* attribute, const std::string& value) {
  node.append_attribute(attribute) = printable_line(value).c_str();
}

pugi::xml_node add_suite(pugi::xml_node parent, const char* element, const Report& report,
                         const std::vector<Case>& cases) {
  pugi::xml_node suite = parent.append_child(element);
  set(suite, "name", "headroom " + report.command);
  set(suite, "tests", std::to_string(cases.size()));
  set(suite, "failures", std::to_string(std::ranges::count(cases, "failure", &Case::problem)));
  set(suite, "errors", std::to_string(std::ranges::count(cases, "error", &Case::problem)));
  set(suite, "time", fmt::format("{:.3f}", report.seconds));
  return suite;
}

}  // namespace

std::string junit(const Report& report) {
  const std::vector<Case> cases = cases_of(report);
  pugi::xml_document document;
  pugi::xml_node declaration = document.append_child(pugi::node_declaration);
  set(declaration, "version", "1.0");
  set(declaration, "encoding", "UTF-8");
  pugi::xml_node suite =
      add_suite(add_suite(document, "testsuites", report, cases), "testsuite", report, cases);
  if (!report.started_at.empty()) set(suite, "timestamp", report.started_at);
  for (const Case& each : cases) {
    pugi::xml_node node = suite.append_child("testcase");
    set(node, "classname", "headroom." + each.group);
    set(node, "name", each.name);
    if (!each.file.empty()) set(node, "file", each.file);
    const bool passed = each.problem.empty();
    pugi::xml_node outcome =
        node.append_child(passed ? "system-out" : std::string(each.problem).c_str());
    if (!passed) set(outcome, "message", each.message);
    outcome.text() = printable(each.details.empty() ? each.message : each.details).c_str();
  }
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace headroom::reports
