#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "advisors/failed_tries.h"
#include "advisors/live/forms.h"
#include "advisors/usage.h"
#include "advisors/wording.h"
#include "base/units.h"
#include "model/traits.h"

// How clients use their connections, from the server's counts.
namespace headroom::advisors::live {
namespace {

constexpr const char* kPoolQuestion = "Does a connection pool help, and how large should it be?";

// The mean, with three of its square roots for bursts.
int advised_size(const Live& live) {
  const double mean = live.busy.mean - live.blocked.mean;
  return std::max(5, static_cast<int>(std::ceil(mean + 3 * std::sqrt(std::max(0.0, mean)))));
}

Snippet pooler_lines(const Live& live) {
  return {"pgbouncer.ini",
          fmt::format("pool_mode = transaction\ndefault_pool_size = {}", advised_size(live))};
}

std::optional<Proposal> reconnecting(const Run& run) {
  constexpr double kLeastOpened = 5;
  constexpr double kLeastRate = 2;  // a second
  constexpr double kCostly = 0.2;   // of the time of connecting and statements together
  const Live& live = *run.live;
  const double opened = live.counts.connections_opened.value_or(0);
  const double rate = ratio(opened, run.load.seconds);
  // A pool that is filling up opens connections too, but keeps them.
  if (opened < std::max(kLeastOpened, 2 * live.connections.peak) || rate < kLeastRate)
    return std::nullopt;
  Finding finding{
      .actor = Actor::configuration,
      .subject = {About::connecting, "new connections"},
      .question = kPoolQuestion,
      .summary = fmt::format("Clients open {} connections a second, and keep hardly any.",
                             format_number(rate)),
      .action = fmt::format("Reuse connections from a pool of {}.", advised_size(live)),
      .evidence = {fmt::format("{} were opened in {}; at most {} were open at once.",
                               format_number(opened), period_of(run),
                               format_number(live.connections.peak))},
      .caveats = {
          "Short-lived processes cannot share a pool of their own: put a pooler beside them."}};
  if (traits_of(run.server.dialect).pgbouncer) finding.snippets = {pooler_lines(live)};
  double share = 0;
  if (run.connection) {
    const double ms = opened * run.connection->connect_ms;
    share = ratio(
        ms, ms + std::max(run.total_work().server_ms, live.busy.mean * run.load.seconds * 1e3));
    finding.evidence.push_back(fmt::format(
        "Our connection took {} to open. At that rate, connecting is {} of the clients' time.",
        format_ms(run.connection->connect_ms), format_share(share)));
  }
  if (share >= kCostly) finding.severity = Severity::warning;
  return Proposal{.finding = std::move(finding), .load_share = share};
}

std::optional<Proposal> nearly_full(const Run& run) {
  constexpr double kNearlyAll = 0.85;
  constexpr int kLastFew = 5;  // some are kept for superusers, and one is ours
  const Live& live = *run.live;
  const int most = run.server.max_connections;
  if (most <= 0 || live.server_connections < kNearlyAll * most) return std::nullopt;
  Finding finding{
      .severity =
          most - live.server_connections <= kLastFew ? Severity::critical : Severity::warning,
      .actor = Actor::configuration,
      .subject = {About::connection_limit, "connections in use"},
      .summary = fmt::format(
          "{} of the server's {} connections are taken, and it refuses new ones at that limit.",
          live.server_connections, most),
      .action =
          "Shrink the clients' pools, or share connections through a pooler, before raising the "
          "limit.",
      .evidence = {
          fmt::format("This store had up to {} of them.", format_number(live.connections.peak))}};
  if (live.facts.sees_sessions) {
    finding.evidence.push_back(fmt::format("On average {} were busy, and {} waited for a lock.",
                                           format_number(live.busy.mean),
                                           format_number(live.blocked.mean)));
  }
  if (traits_of(run.server.dialect).pgbouncer) finding.snippets = {pooler_lines(live)};
  return Proposal{.finding = std::move(finding), .load_share = 1};
}

double calls_of_clients(const Run& run) {
  double calls = 0;
  for (const Statement& statement : run.statements)
    calls += statement.nested ? 0 : static_cast<double>(statement.calls);
  return calls;
}

}  // namespace

Advice connection_pool(const Run& run) {
  Advice advice;
  if (auto full = nearly_full(run)) advice.proposals.push_back(std::move(*full));
  if (auto churn = reconnecting(run)) advice.proposals.push_back(std::move(*churn));
  if (!run.live->counts.connections_opened) {
    advice.not_checked.push_back({.reason = "The server showed no count of new connections."});
  }
  return advice;
}

Advice batching(const Run& run) {
  constexpr double kManyCalls = 10;  // for each transaction
  constexpr std::uint64_t kLeastRepeats = 200;
  const Live& live = *run.live;
  if (!live.counts.commits || live.statements_sampled) {
    return {.not_checked = {
                {.reason = "It takes the server's counts of both statements and commits."}}};
  }
  Advice advice;
  for (const Statement& statement : run.statements) {
    const double calls = ratio(statement.calls, std::max(1.0, *live.counts.commits));
    const bool touches_table = statement.shape && !statement.shape->accesses.empty();
    // A deferred check of a foreign key passes for a client's statement.
    if (statement.nested || !touches_table || statement.calls < kLeastRepeats ||
        calls < kManyCalls || rows_per_call(statement) > 1 ||
        statement.sql.find(" OPERATOR(") != std::string::npos) {
      continue;
    }
    advice.proposals.push_back(
        {.finding = {.actor = Actor::authors,
                     .subject = {About::statement, cited(statement.sql)},
                     .summary = fmt::format("{} is sent {} times per commit, a row at a time.",
                                            cited(statement.sql), format_number(std::round(calls))),
                     .action = "Send those rows in one call, which saves a round trip for each."}});
  }
  return advice;
}

Advice remote_hosting(const Run& run) {
  constexpr double kRemoteMs = 2;
  constexpr double kMostly = 0.5;
  const Live& live = *run.live;
  if (!run.connection) return {.not_checked = {{.reason = "The link was not measured."}}};
  const double rtt = run.connection->round_trip_ms;
  const double commits = live.counts.commits.value_or(0);
  Finding finding{.subject = {About::server, "distance to the server"},
                  .question = "What does the distance to the server cost?",
                  .summary = fmt::format("A round trip from here takes {}.", format_ms(rtt)),
                  .caveats = {"This is the link from this machine. Run inspect on the scheduler's "
                              "machine to measure its link."}};
  if (commits <= 0 || live.statements_sampled || calls_of_clients(run) <= 0)
    return only(std::move(finding));

  const double trips = std::max(1.0, calls_of_clients(run) / commits);
  const double server_ms = run.total_work().server_ms / commits;
  finding.summary = fmt::format(
      "A round trip from here takes {}, so the average transaction would spend {} on the link and "
      "{} in the server.",
      format_ms(rtt), format_ms(trips * rtt), format_ms(server_ms));
  finding.evidence = {fmt::format("It has {} statements.", format_number(trips))};
  // Sessions that mostly wait for their client inside a transaction show that it is far away too.
  const double waiting = wait_share(run.activity, WaitKind::client);
  if (rtt >= kRemoteMs && trips * rtt > server_ms && waiting >= kMostly &&
      live.busy.mean >= kMostly) {
    finding.severity = Severity::warning;
    finding.action = "Move the database closer to the scheduler, or make fewer round trips.";
    finding.evidence.push_back(fmt::format(
        "Busy sessions spent {} of their time waiting for their client.", format_share(waiting)));
  }
  return only(std::move(finding));
}

}  // namespace headroom::advisors::live
