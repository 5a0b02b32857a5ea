#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "advisors/failed_tries.h"
#include "advisors/live/forms.h"
#include "advisors/logs/forms.h"
#include "advisors/rules.h"
#include "base/text.h"
#include "base/units.h"
#include "model/traits.h"

namespace headroom::advisors {
namespace {

constexpr const char* kPoolQuestion = "Does a connection pool help, and how large should it be?";
constexpr int kPerCore = 4;  // sessions; past that they only queue inside the server

struct Connecting {
  std::vector<std::string> operations;
  std::uint64_t opened = 0;
  double ms = 0;
};

Connecting connecting_of(const Run& run) {
  Connecting connecting;
  if (!run.client.reconnects) return connecting;
  for (const Operation& operation : run.operations) {
    if (operation.connections_opened == 0 || operation.background) continue;
    connecting.operations.push_back(operation.name);
    connecting.opened += operation.connections_opened;
    connecting.ms += operation.connecting_ms;
  }
  return connecting;
}

// Connections at work on average, by Little's law.
double mean_at_work(const Run& run) {
  return std::max(0.0, ratio(busy_ms(run) - connecting_of(run).ms, run.load.seconds * 1e3));
}

// Leaves a fifth of the server's connections to maintenance and to people.
int most_connections(const Run& run) {
  constexpr int kUnknown = 1000;
  return run.server.max_connections > 0 ? std::max(1, run.server.max_connections * 4 / 5)
                                        : kUnknown;
}

// The mean, with three of its square roots for bursts.
int advised_size(const Run& run) {
  const double mean = mean_at_work(run);
  int size = std::max(2, static_cast<int>(std::ceil(mean + 3 * std::sqrt(mean))));
  if (!run.client.open_loop && run.client.connections > 0) {
    size = std::min(size, run.client.connections);
  }
  return std::min(size, most_connections(run));
}

std::string demand_sentence(const Run& run) {
  return fmt::format("On average {} connections were at work.", format_number(mean_at_work(run)));
}

std::string cost_of_connecting(const Connection& connection) {
  return fmt::format(
      "Opening a connection takes {} and its first statement {}, against {} for a "
      "round trip on an open one.",
      format_ms(connection.connect_ms), format_ms(connection.first_statement_ms),
      format_ms(connection.round_trip_ms));
}

Aim aim_at_users(const Run& run, std::vector<std::string> operations) {
  if (const UserWait* wait = missed_wait(run)) {
    return {.metric = Metric::user_wait, .user_wait = wait->name};
  }
  return {.metric = Metric::latency, .operations = std::move(operations)};
}

Proposal reuse(const Run& run, const Connecting& connecting) {
  const double share = std::min(1.0, ratio(connecting.ms, busy_ms(run)));
  const UserWait* wait = missed_wait(run);
  const int size = run.client.pooled ? run.client.connections : advised_size(run);
  Proposal proposal{
      .aim = aim_at_users(run, connecting.operations),
      .options = {{.action = fmt::format("Reuse connections from a pool of {}.", size),
                   .change = {ReuseConnections{}}}},
      .load_share = wait && severity_at(share) == Severity::warning ? 1 : share,
      .summary_if_refuted = "A pool would save the connecting, but users would not feel it here."};
  Finding& finding = proposal.finding;
  finding = {
      .severity = severity_at(proposal.load_share),
      .actor = Actor::configuration,
      .subject = {About::connecting, "new connections"},
      .question = kPoolQuestion,
      .summary = fmt::format("Each call of {} opens a connection, and connecting takes {} of the "
                             "load's time.",
                             joined(connecting.operations), format_share(share)),
      .evidence = {fmt::format("{} took {} each.", format_count(connecting.opened, "connection"),
                               format_ms(ratio(connecting.ms, connecting.opened))),
                   demand_sentence(run)},
      .caveats = {"Short-lived processes cannot share a pool of their own: put PgBouncer beside "
                  "them. In its transaction mode, session settings, LISTEN and session advisory "
                  "locks do not carry over."},
      .snippets = {
          {"pgbouncer.ini", fmt::format("pool_mode = transaction\ndefault_pool_size = {}", size)},
          {"HikariCP", fmt::format("maximumPoolSize={}", size), "HikariCP"},
          {"Npgsql and SqlClient", fmt::format("Pooling=true;Max Pool Size={}", size), "Npgsql"}}};
  if (!traits_of(run.server.dialect).pgbouncer) {
    finding.caveats = {"Short-lived processes cannot share a pool of their own."};
    finding.snippets.erase(finding.snippets.begin());
  }
  if (run.connection) finding.evidence.push_back(cost_of_connecting(*run.connection));
  if (wait) finding.evidence.push_back(objective_sentence(*wait));
  return proposal;
}

// The share of the sessions' time in which they compete, so that more of them would not help.
double contended_share(const Run& run) {
  const bool has_idle_cores = run.client.connections < run.server.cores.value_or(0);
  return wait_share(run.activity, WaitKind::lock) + wait_share(run.activity, WaitKind::latch) +
         (has_idle_cores ? 0 : wait_share(run.activity, WaitKind::processor));
}

void add_sizes(const Run& run, std::initializer_list<int> sizes, Proposal& proposal) {
  int last = run.client.connections;
  for (const int wanted : sizes) {
    const int size = std::clamp(wanted, 1, std::max(most_connections(run), run.client.connections));
    if (size == last) continue;
    last = size;
    proposal.options.push_back({.action = fmt::format("Set the pool's size to {}.", size),
                                .change = {SetPoolSize{size}},
                                .x = size});
  }
}

Proposal resize(const Run& run) {
  constexpr double kLargestShare = 0.5;
  const int size = run.client.connections;
  const Histogram& queued = run.load.pool_wait_ms;
  const double queued_share = ratio(queued.sum(), queued.sum() + busy_ms(run));
  const double contended = contended_share(run);
  const bool is_crowded = run.server.cores && contended >= kLargestShare &&
                          run.load.mean_busy_connections > kPerCore * *run.server.cores;
  const UserWait* wait = missed_wait(run);
  Proposal proposal{
      .finding = {.actor = Actor::configuration,
                  .subject = {About::setting, "pool size"},
                  .question = kPoolQuestion,
                  .evidence = {demand_sentence(run),
                               fmt::format("At most {} were in use, and 99% of operations waited "
                                           "no more than {} for one.",
                                           run.load.peak_busy_connections,
                                           format_ms(queued.quantile(0.99)))}},
      .aim = aim_at_users(run, {}),
      .load_share = is_crowded ? contended : queued_share * (1 - contended),
      .sweep = "connections in the pool",
      .current_x = size,
      .summary_if_refuted = fmt::format(
          "Keep the pool of {}: no other size that was tried did clearly better.", size)};
  Finding& finding = proposal.finding;
  if (run.connection) finding.evidence.push_back(cost_of_connecting(*run.connection));
  if (is_crowded) {
    finding.summary = fmt::format(
        "The pool of {} is more than {} can serve: its sessions spend {} "
        "of their time competing.",
        size, format_count(*run.server.cores, "core"), format_share(contended));
    add_sizes(run, {size / 2, size / 4}, proposal);
  } else if (severity_at(proposal.load_share) == Severity::warning) {
    finding.summary = fmt::format(
        "Operations spend {} of their time waiting for one of the "
        "pool's {}.",
        format_share(queued_share), format_count(size, "connection"));
    add_sizes(run, {2 * size, 4 * size}, proposal);
  } else {
    finding.summary =
        severity_at(queued_share) == Severity::warning
            ? fmt::format(
                  "Keep the pool of {}: operations queue for it, but more sessions would "
                  "only compete inside the server.",
                  size)
            : fmt::format(
                  "The pool helps, and {} is enough: waiting for a connection takes {} of "
                  "the operations' time.",
                  size, format_share(queued_share));
  }
  if (proposal.options.empty()) {
    proposal.load_share = 0;
    add_sizes(run, {size / 4, 2 * size}, proposal);
  } else if (wait || proposal.load_share >= kLargestShare) {
    finding.severity = Severity::warning;
  }
  return proposal;
}

Finding already_reused(const Run& run) {
  Finding finding{.actor = Actor::configuration,
                  .subject = {About::setting, "pool size"},
                  .question = kPoolQuestion,
                  .summary = fmt::format("This load keeps its connections open, so a pool would "
                                         "save nothing more; a pool of {} would carry it.",
                                         advised_size(run)),
                  .evidence = {demand_sentence(run)}};
  if (run.client.connections == 1) {
    finding.summary =
        "This load keeps its connection open, so a pool would save nothing more. One client says "
        "nothing about a pool's size: set --clients.";
  }
  if (run.connection) finding.evidence.push_back(cost_of_connecting(*run.connection));
  if (wait_share(run.activity, WaitKind::lock) >= 0.5) {
    finding.evidence.emplace_back(
        "Its sessions mostly wait for locks, so more connections would only lengthen that queue.");
  }
  return finding;
}

Advice connection_pool(const Run& run) {
  // Until connections are reused, the pool's figures say little about its size.
  if (const Connecting connecting = connecting_of(run); connecting.opened > 0) {
    return {.proposals = {reuse(run, connecting)}};
  }
  if (run.client.pooled) return {.proposals = {resize(run)}};
  return only(already_reused(run));
}

}  // namespace

const Rule kConnectionPool{
    .id = "connection-pool",
    .needs = {Evidence::connections},
    .in_run = connection_pool,
    .in_watch = live::connection_pool,
    .in_log = logs::connection_pool,
    .log_order = 9,
    .ruled_out = "Clients keep their connections, and the server has more to give."};

}  // namespace headroom::advisors
