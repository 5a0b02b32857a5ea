#include <algorithm>
#include <sstream>

#include <fmt/core.h>
#include <pugixml.hpp>

#include "model/units.h"
#include "reports/printable.h"
#include "reports/reports.h"

namespace headroom::reports {
namespace {

struct Case {
  std::string group;
  std::string name;
  std::string_view problem;  // "failure", "error", or empty for a case that passed
  std::string message;
};

std::vector<Case> cases_of(const Report& report) {
  std::vector<Case> cases;
  cases.reserve(report.thresholds.size());
  for (const ThresholdResult& result : report.thresholds) {
    cases.push_back({"thresholds", result.threshold, result.passed ? "" : "failure",
                     "measured: " + result.measured});
  }
  if (report.run) {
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
    const bool passed = each.problem.empty();
    pugi::xml_node outcome =
        node.append_child(passed ? "system-out" : std::string(each.problem).c_str());
    if (!passed) set(outcome, "message", each.message);
    outcome.text() = printable(each.message).c_str();
  }
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace headroom::reports
