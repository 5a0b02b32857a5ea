#pragma once

#include "model/json/names.h"
#include "model/server/live.h"

namespace headroom::json {

void fields(auto& io, Is<Scheduler::Setting> auto& it) {
  HEADROOM_FIELDS(about, name, where, example);
}

// The rest of a profile serves the advisors, and is not stored.
void fields(auto& io, Is<Scheduler> auto& it) {
  HEADROOM_FIELDS(name, client, manual, notes, settings);
}

void fields(auto& io, Is<StoreCounts> auto& it) {
  HEADROOM_FIELDS(commits, rollbacks, deadlocks, connections_opened, connections_refused,
                  statement_evictions, uptime_seconds);
}

void fields(auto& io, Is<LiveFacts> auto& it) {
  HEADROOM_FIELDS(database, login, counters_seconds, single_look, standby, pooler,
                  counts_statements, sees_sessions, statement_timeout_ms, lock_timeout_ms);
}

void fields(auto& io, Is<Culprit> auto& it) {
  HEADROOM_FIELDS(id, login, application, sql, idle, transaction_age_ms, end_sql, statement_ms);
}

void fields(auto& io, Is<Chain::Link> auto& it) { HEADROOM_FIELDS(sql, lock, depth, sessions); }

void fields(auto& io, Is<Chain> auto& it) {
  HEADROOM_FIELDS(head, links, waiting, longest_wait_ms, share_of_run);
}

void fields(auto& io, Is<Gauge> auto& it) { HEADROOM_FIELDS(mean, peak); }

void fields(auto& io, Is<Moment> auto& it) {
  HEADROOM_FIELDS(at_seconds, busy, blocked, commits_per_second);
}

void fields(auto& io, Is<Outage> auto& it) {
  HEADROOM_FIELDS(at_seconds, seconds, goes_on, restarted, error);
}

void fields(auto& io, Is<Live> auto& it) {
  fields(io, it.facts);
  HEADROOM_FIELDS(scheduler, counts, all_time, statements_sampled, connections, busy, blocked,
                  idle_in_transaction, server_connections, timeline, chains, snapshot_holder,
                  pages_read, most_pages, watched_seconds, longest_running, density_estimates,
                  outages);
}

}  // namespace headroom::json
