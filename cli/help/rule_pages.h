#pragma once

#include <string>
#include <vector>

#include "reports/reports.h"

// The pages of docs/rules, for a terminal.
namespace headroom::cli {

// A page of docs/rules, and the rules that have a heading in it.
struct RuleFamily {
  std::string title;
  std::vector<std::string> rules;
};

std::vector<RuleFamily> rule_families();
std::vector<std::string> documented_rules();

// All that the pages say under the rule's heading, after their introductions. Throws InputError.
std::string rule_page(const std::string& rule, reports::TerminalStyle style);

}  // namespace headroom::cli
