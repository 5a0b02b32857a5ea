#include "cli/ranks.h"

#include <fmt/core.h>

#include "base/error.h"
#include "engines/postgres/meeting.h"
#include "loadgen/ranks/roles.h"

namespace headroom::cli {

std::unique_ptr<loadgen::Team> team_for(const Flags& flags, const ChosenLoad& load,
                                        Interruption& interruption) {
  if (!load.launch) return nullptr;
  const loadgen::Share share = load.launch->share;
  return std::make_unique<loadgen::Team>(
      postgres::open_meeting(*flags.text("target"), load.launch->id, share.rank, share.ranks),
      share, interruption.source());
}

void lead(loadgen::Team& team, ChosenLoad& load, Report& report, Console& console) {
  console.step(fmt::format("Waiting for {} ranks", team.share().ranks));
  load.lead->team = &team;
  Ranks& ranks = load.lead->ranks;
  ranks.launcher = load.launch->launcher;
  for (const std::string& host : team.assemble()) {
    ranks.each.push_back({.rank = static_cast<int>(ranks.each.size()), .host = host});
  }
  report.ranks = {load.lead, &ranks};
}

Exit follow(loadgen::Team& team, ChosenLoad& load, db::Engine& engine, Output& output,
            const Interruption& interruption) {
  team.assemble();
  const auto last = loadgen::follow(team, load.workload, engine, interruption.token());
  // The launcher passes on the first exit code that is not 0, and that should be rank 0's.
  if (!team.has_lost_leader()) return Exit::done;
  if (team.share().rank != 1) return Exit::done;
  const std::string loss = team.loss().value_or("rank 0 died");
  if (!last) throw MeasureError(loss);
  Report& report = output.report();
  report.partial = loss + "; these figures are rank 1's alone";
  report.run = Run{.workload = load.workload.description().label,
                   .seed = load.workload.seed(),
                   .settings = load.workload.description().settings,
                   .client = last->client,
                   .load = last->load,
                   .operations = last->operations,
                   .user_waits = last->user_waits};
  output.publish();
  throw MeasureError(*report.partial);
}

}  // namespace headroom::cli
