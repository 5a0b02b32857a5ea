#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/console.h"
#include "loadgen/scenario/scenario_file.h"

namespace headroom::cli {

Usage scenario_usage() {
  return {.synopsis = "headroom scenario [NAME]",
          .about = "Lists the built-in scenarios, or prints one. `churn` explains every key.",
          .operands = Flag::Takes::one,
          .examples = {"headroom scenario", "headroom scenario fan-out > mine.toml"},
          .choices = loadgen::builtin_scenarios()};
}

Exit scenario(const Flags& flags) {
  if (flags.operand()) {
    print(loadgen::builtin_scenario_text(*flags.operand()));
    return Exit::done;
  }
  for (const std::string& name : loadgen::builtin_scenarios()) {
    print(fmt::format("{:<14}{}\n", name, loadgen::load_scenario(name).description));
  }
  print("\nNext: headroom stress --scenario NAME, or headroom scenario NAME to see its keys\n");
  return Exit::done;
}

}  // namespace headroom::cli
