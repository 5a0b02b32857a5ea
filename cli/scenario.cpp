#include <fmt/core.h>

#include "cli/flags.h"
#include "loadgen/scenario/scenario_file.h"

namespace headroom::cli {

Exit scenario(const Arguments& arguments) {
  const std::optional<Flags> flags = Flags::parse(
      arguments,
      {.synopsis = "headroom scenario [NAME]",
       .about = "Lists the built-in scenarios, or prints one. `churn` explains every key.\n"
                "To edit one:  headroom scenario fan-out > mine.toml",
       .operands = Flag::Takes::one});
  if (!flags) return Exit::done;
  if (flags->operand()) {
    fmt::print("{}", loadgen::builtin_scenario_text(*flags->operand()));
    return Exit::done;
  }
  for (const std::string& name : loadgen::builtin_scenarios()) {
    fmt::print("{:<14}{}\n", name, loadgen::load_scenario(name).description);
  }
  return Exit::done;
}

}  // namespace headroom::cli
