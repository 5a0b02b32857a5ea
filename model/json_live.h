#pragma once

#include "model/json_names.h"
#include "model/live.h"

namespace headroom::json {

void fields(auto& io, Is<Scheduler::Setting> auto& it) {
  io.field("about", it.about);
  io.field("name", it.name);
  io.field("where", it.where);
  io.field("example", it.example);
}

// The rest of a profile serves the advisors, and is not stored.
void fields(auto& io, Is<Scheduler> auto& it) {
  io.field("name", it.name);
  io.field("client", it.client);
  io.field("manual", it.manual);
  io.field("notes", it.notes);
  io.field("settings", it.settings);
}

void fields(auto& io, Is<StoreCounts> auto& it) {
  io.field("commits", it.commits);
  io.field("rollbacks", it.rollbacks);
  io.field("deadlocks", it.deadlocks);
  io.field("connections_opened", it.connections_opened);
  io.field("connections_refused", it.connections_refused);
  io.field("statement_evictions", it.statement_evictions);
  io.field("uptime_seconds", it.uptime_seconds);
}

void fields(auto& io, Is<LiveFacts> auto& it) {
  io.field("database", it.database);
  io.field("login", it.login);
  io.field("counters_seconds", it.counters_seconds);
  io.field("single_look", it.single_look);
  io.field("standby", it.standby);
  io.field("pooler", it.pooler);
  io.field("counts_statements", it.counts_statements);
  io.field("sees_sessions", it.sees_sessions);
  io.field("statement_timeout_ms", it.statement_timeout_ms);
  io.field("lock_timeout_ms", it.lock_timeout_ms);
}

void fields(auto& io, Is<Culprit> auto& it) {
  io.field("id", it.id);
  io.field("login", it.login);
  io.field("application", it.application);
  io.field("sql", it.sql);
  io.field("idle", it.idle);
  io.field("transaction_age_ms", it.transaction_age_ms);
  io.field("end_sql", it.end_sql);
  io.field("statement_ms", it.statement_ms);
}

void fields(auto& io, Is<Chain::Link> auto& it) {
  io.field("sql", it.sql);
  io.field("lock", it.lock);
  io.field("depth", it.depth);
  io.field("sessions", it.sessions);
}

void fields(auto& io, Is<Chain> auto& it) {
  io.field("head", it.head);
  io.field("links", it.links);
  io.field("waiting", it.waiting);
  io.field("longest_wait_ms", it.longest_wait_ms);
  io.field("share_of_run", it.share_of_run);
}

void fields(auto& io, Is<Gauge> auto& it) {
  io.field("mean", it.mean);
  io.field("peak", it.peak);
}

void fields(auto& io, Is<Moment> auto& it) {
  io.field("at_seconds", it.at_seconds);
  io.field("busy", it.busy);
  io.field("blocked", it.blocked);
  io.field("commits_per_second", it.commits_per_second);
}

void fields(auto& io, Is<Outage> auto& it) {
  io.field("at_seconds", it.at_seconds);
  io.field("seconds", it.seconds);
  io.field("goes_on", it.goes_on);
  io.field("restarted", it.restarted);
  io.field("error", it.error);
}

void fields(auto& io, Is<Live> auto& it) {
  fields(io, it.facts);
  io.field("scheduler", it.scheduler);
  io.field("counts", it.counts);
  io.field("all_time", it.all_time);
  io.field("statements_sampled", it.statements_sampled);
  io.field("connections", it.connections);
  io.field("busy", it.busy);
  io.field("blocked", it.blocked);
  io.field("idle_in_transaction", it.idle_in_transaction);
  io.field("server_connections", it.server_connections);
  io.field("timeline", it.timeline);
  io.field("chains", it.chains);
  io.field("snapshot_holder", it.snapshot_holder);
  io.field("pages_read", it.pages_read);
  io.field("most_pages", it.most_pages);
  io.field("watched_seconds", it.watched_seconds);
  io.field("longest_running", it.longest_running);
  io.field("density_estimates", it.density_estimates);
  io.field("outages", it.outages);
}

}  // namespace headroom::json
