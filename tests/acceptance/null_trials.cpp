// Puts a change that does nothing through the trials of `tune`, and prints each status. Takes the
// load and server flags of that command.

#include <cstdio>

#include <fmt/core.h>

#include "cli/load_flags.h"
#include "cli/server_flags.h"
#include "trials/baseline.h"
#include "trials/copies.h"
#include "trials/round.h"

namespace headroom {
namespace {

constexpr int kTrials = 50;

void run_trials(const cli::Arguments& arguments) {
  cli::Usage usage{.synopsis = "null_trials [FLAGS]", .groups = cli::load_flags()};
  usage.groups.push_back(cli::server_flags());
  const auto flags = cli::Flags::parse(arguments, usage);
  if (!flags) return;
  cli::ChosenLoad load = cli::load_from(*flags);
  cli::Console console(true);
  cli::Interruption interruption;
  const auto engine =
      cli::engine_from(*flags, {load.workload.description().connections}, interruption, console);
  trials::Lab lab(*engine, load.workload, {}, interruption.token());
  const auto store = lab.build_store();
  const Run observed = observe_copy(lab, *store, trials::observation_plan(lab.load(), true), {});
  const auto runner = run_on_copies(lab, *store);
  trials::Budget unlimited(*runner, Clock::now() + std::chrono::hours(1));
  for (int trial = 0; trial < kTrials; ++trial) {
    // Half are judged by time, where chance has the best odds.
    const Aim aim{.metric = trial % 2 == 0 ? Metric::buffers : Metric::latency};
    trials::Candidate nothing{.proposal = {.aim = aim, .options = {Option{}}, .stake = 1}};
    trials::Round(*runner, unlimited, runner->store_as_given(), observed, "").try_all({&nothing});
    fmt::print("{}: {}\n", name_of(nothing.verdict.value().status), trials::metric_name(aim));
  }
}

}  // namespace
}  // namespace headroom

int main(int count, char** arguments) try {
  headroom::run_trials({arguments + 1, arguments + count});
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
