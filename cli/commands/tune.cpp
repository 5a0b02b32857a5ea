#include "trials/tune.h"

#include "cli/commands.h"
#include "cli/measurement.h"

namespace headroom::cli {

Usage tune_usage() {
  return {
      .synopsis = "headroom tune [FLAGS]",
      .about =
          "Runs a load, finds what slows it, and tries each fix on copies under the same load.\n"
          "What measurably helps goes in apply.sql, or in review.sql if it drops or blocks.\n"
          "Statements that are cheaper in another form go in rewrites/.\n"
          "With no flags it churns the included schema on a PostgreSQL of its own.",
      .groups = measurement_flags({"Tuning",
                                   {{"budget", "TIME",
                                     "Time for the whole search (default: 100s for scripts, 240s "
                                     "for a log, else 150s or more)"}}}),
      .examples = {
          "headroom tune", "headroom tune --scenario fan-out --rtt 2ms",
          "headroom tune --setup dump.sql --script claim.sql@9 --script purge.sql --clients 8"}};
}

Exit tune(const Flags& flags) {
  const std::optional<Duration> budget = flags.duration("budget");
  Output output(flags, "tune");
  ChosenLoad load = load_from(flags);
  return measure(flags, load, output, false, [&](trials::LoadRunner& runner) {
    trials::tune(runner, {output.started(), budget}, output.report());
  });
}

}  // namespace headroom::cli
