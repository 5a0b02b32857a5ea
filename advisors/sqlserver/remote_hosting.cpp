#include <algorithm>

#include <fmt/core.h>

#include "advisors/rules.h"
#include "advisors/sqlserver/forms.h"
#include "base/units.h"
#include "model/limits.h"
#include "sql/tsql.h"

// With a synchronous replica, a commit also waits for the link and for that replica's log.
namespace headroom::advisors::sqlserver {
namespace {

constexpr double kSlowCommitMs = 10;
constexpr double kLeastCommits = 100;

Grid grid_of(const std::vector<Replica>& replicas) {
  Grid grid{.title = "Replicas", .columns = {"Server", "Commit", "State", "Log not yet sent"}};
  for (const Replica& replica : replicas) {
    grid.rows.push_back({replica.server, replica.synchronous ? "synchronous" : "asynchronous",
                         replica.state,
                         replica.unsent_bytes ? format_bytes(*replica.unsent_bytes) : ""});
  }
  return grid;
}

Finding commit_waits(const Run& run, const WaitTotal& waits) {
  const double ms = waits.ms / waits.count;
  const double share = share_of_waits(run, WaitKind::replica);
  Finding finding{
      .subject = {About::server, "Always On"},
      .question = "What do the replicas cost?",
      .summary = fmt::format("Each commit waits {} for a synchronous replica, so one thread of the "
                             "scheduler can commit at most {} times a second.",
                             format_ms(ms), format_number(1e3 / std::max(ms, 0.01))),
      .evidence = {fmt::format("HADR_SYNC_COMMIT is {} of the instance's waits {}.",
                               format_share(share), span_of(run))},
      .caveats = {"Asynchronous commit would end the wait, but gives up automatic failover and can "
                  "lose committed jobs."}};
  if (const WaitTotal log = waits_of(run, WaitKind::log_flush); log.count > 0) {
    finding.evidence.push_back(
        fmt::format("The wait for the server's own log is {}.", format_ms(log.ms / log.count)));
  }
  if (ms >= kSlowCommitMs && share >= limits::kWarningShare) {
    finding.severity = Severity::warning;
    finding.action =
        "Measure the round trip to each synchronous replica and the disk under its "
        "log, and schedule index rebuilds for quiet hours.";
  }
  return finding;
}

Finding lagging(const Replica& replica) {
  return {.severity = Severity::warning,
          .subject = {About::server, "replica " + replica.server},
          .summary = fmt::format("The synchronous replica {} is {}, so it cannot take over without "
                                 "loss, and the log cannot be reused until it catches up.",
                                 replica.server, replica.state),
          .action = "Check its link and its disks, and resume data movement if that is suspended."};
}

}  // namespace

Advice remote_hosting(const Run& run) {
  if (!run.live) return kRemoteHosting.in_run(run);
  Advice advice = run.connection ? kRemoteHosting.in_run(run) : Advice();
  if (tsql::is_azure(run.server.edition)) return advice;  // whose replicas are not the user's
  const std::optional<std::vector<Replica>>& replicas = record_of(run).replicas;
  // The waits are the instance's, and may be for another database's replicas.
  const bool stands_alone = replicas && replicas->empty();
  if (const WaitTotal waits = waits_of(run, WaitKind::replica);
      waits.count >= kLeastCommits && !stands_alone) {
    advice.proposals.push_back({.finding = commit_waits(run, waits)});
    if (replicas) advice.proposals.back().finding.grids = {grid_of(*replicas)};
  }
  for (const Replica& replica : replicas.value_or(std::vector<Replica>())) {
    if (replica.synchronous && replica.state != "SYNCHRONIZED") {
      advice.proposals.push_back({.finding = lagging(replica)});
    }
  }
  return advice;
}

}  // namespace headroom::advisors::sqlserver
