#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/help/rule_pages.h"
#include "reports/formats/screen.h"

namespace headroom::cli {

Usage explain_usage() {
  return {.synopsis = "headroom explain [RULE]",
          .about =
              "Lists the rules behind the findings, or tells when one fires, what it advises "
              "and when it\nkeeps quiet.",
          .operands = Flag::Takes::one,
          .examples = {"headroom explain", "headroom explain missing-index"},
          .choices = documented_rules()};
}

Exit explain(const Flags& flags) {
  reports::TerminalStyle style = terminal_style();
  if (const std::optional<std::string> rule = flags.operand()) {
    print(rule_page(lower_case(*rule), style));
    return Exit::done;
  }
  style.height = INT32_MAX;
  reports::Screen screen(style);
  for (const RuleFamily& family : rule_families()) {
    screen.part(family.title);
    screen.entry("  ", joined(family.rules), SIZE_MAX);
  }
  print(std::move(screen).text("Next: headroom explain RULE"));
  return Exit::done;
}

}  // namespace headroom::cli
