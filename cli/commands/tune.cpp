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
      .groups =
          measurement_flags({"Tuning",
                             {{"budget", "TIME",
                               "Time for all of the work (default: 100s for scripts, 165s for a "
                               "log or a capture, else 150s or more)"}}}),
      .examples = {
          "headroom tune", "headroom tune --scenario fan-out --rtt 2ms",
          "headroom tune --capture site",
          "headroom tune --setup dump.sql --script claim.sql@9 --script purge.sql --clients 8"}};
}

Exit tune(const Flags& flags) {
  constexpr Duration kLeastOverrun = std::chrono::seconds(20);
  const std::optional<Duration> budget = flags.duration("budget");
  Output output(flags, "tune");
  ChosenLoad load = load_from(flags);
  // The search starts nothing that should end later, so this stops only what it cannot foresee.
  if (budget)
    load.stop_at = output.started() + *budget + std::max<Duration>(*budget / 10, kLeastOverrun);
  return measure(flags, load, output, false, [&](trials::LoadRunner& runner) {
    trials::tune(runner, {output.started(), budget}, output.report());
  });
}

}  // namespace headroom::cli
