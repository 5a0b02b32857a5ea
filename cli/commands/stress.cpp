#include "trials/stress.h"

#include "cli/commands.h"
#include "cli/measurement.h"

namespace headroom::cli {

Usage stress_usage() {
  return {.synopsis = "headroom stress [FLAGS]",
          .about =
              "Runs a load once and reports what it did. Exits with 1 if a threshold or an "
              "invariant fails.",
          .groups = measurement_flags(
              {"Stressing",
               {{"threshold", "RULE",
                 "A limit that must hold, such as 'claim.p99<50ms' or 'load.failed<1'; may repeat",
                 Flag::Takes::many},
                {"fault",
                 "KIND[@TIME[+LENGTH]]",
                 "A fault to inject: drop, lost-commit, restart or pause; may repeat",
                 Flag::Takes::many,
                 {"drop", "lost-commit", "restart", "pause"}}}},
              /*has_ranks=*/true),
          .examples = {
              "headroom stress --scenario giant-job",
              "headroom stress --fault restart@5s --threshold 'claim.p99<50ms'",
              "headroom stress --setup dump.sql --script claim.sql --clients 8 --duration 1min"}};
}

Exit stress(const Flags& flags) {
  Output output(flags, "stress");
  ChosenLoad load = load_from(flags, launch_from(flags));
  const loadgen::Description& description = load.workload.description();
  std::vector<trials::Threshold> thresholds;
  for (const std::string& text : flags.all("threshold")) {
    thresholds.push_back(
        trials::parse_threshold(text, description.operations, description.user_waits));
  }
  return measure(flags, load, output, true, [&](trials::LoadRunner& runner) {
    trials::stress(runner, thresholds, output.report());
  });
}

}  // namespace headroom::cli
