// Puts a change that does nothing through the trials of `tune`, and prints each status. Takes the
// load and server flags of that command.

#include <cstdio>

#include <fmt/core.h>

#include "cli/flags/load_flags.h"
#include "cli/flags/server_flags.h"
#include "trials/runner/baseline.h"
#include "trials/runner/copies.h"
#include "trials/search/round.h"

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
  trials::LoadRunner runner(*engine, load.workload, {}, interruption.token());
  const auto store = runner.build_store();
  const Run observed =
      observe_copy(runner, *store, trials::observation_plan(runner.load(), true), {});
  const auto copies = run_on_copies(runner, *store);
  trials::Budget unlimited(*copies, Clock::now() + std::chrono::hours(1));
  for (int trial = 0; trial < kTrials; ++trial) {
    // Most are judged by time, where chance has the best odds. A statement's may be so too.
    Aim aim{.metric = trial % 3 == 0 ? Metric::latency : Metric::buffers};
    if (trial % 3 == 1)
      aim = {.statements = {observed.statements.front().sql}, .per_statement = true};
    trials::Candidate nothing{.proposal = {.aim = aim, .options = {Option{}}, .load_share = 1}};
    trials::Round(*copies, unlimited, copies->store_as_given(), observed, "").try_all({&nothing});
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
