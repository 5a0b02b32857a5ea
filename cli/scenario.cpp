#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/flags.h"
#include "loadgen/scenario/scenario_file.h"

namespace headroom::cli {

Usage scenario_usage() {
  return {.synopsis = "headroom scenario [NAME]",
          .about =
              "Lists the built-in scenarios, or prints one. `churn` explains every key.\n"
              "To edit one:  headroom scenario fan-out > mine.toml",
          .operands = Flag::Takes::one};
}

Exit scenario(const Flags& flags) {
  if (flags.operand()) {
    fmt::print("{}", loadgen::builtin_scenario_text(*flags.operand()));
    return Exit::done;
  }
  for (const std::string& name : loadgen::builtin_scenarios()) {
    fmt::print("{:<14}{}\n", name, loadgen::load_scenario(name).description);
  }
  return Exit::done;
}

}  // namespace headroom::cli
