#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/relation.h"
#include "model/server/scheduler.h"

// What is particular to a run that we only watched. It has no operations, no client's view and no
// executed plans.
namespace headroom {

// What the engine counts for the whole store. Each is empty where it keeps no such count.
struct StoreCounts {
  std::optional<double> commits;
  std::optional<double> rollbacks;
  std::optional<double> deadlocks;
  std::optional<double> connections_opened;
  std::optional<double> connections_refused;  // or ended by the server with an error
  // The times that the server had no room to go on counting some statements.
  std::optional<double> statement_evictions;
  std::optional<double> uptime_seconds;  // since it started or recovered, when it was last asked
};

// The store, and our standing in it.
struct LiveFacts {
  std::string database;
  std::string login;
  std::optional<double> counters_seconds;  // since the counters of tables and indexes began
  bool single_look = false;                // it cannot be watched: counters are totals so far
  bool standby = false;
  bool pooler = false;            // a pooler stands between us and the server
  bool counts_statements = true;  // the server's statement counters are there for us to read
  bool sees_sessions = true;      // we see what other logins' sessions do
  // The limits that the database, or the roles connected to it, set. A client may override them.
  std::optional<double> statement_timeout_ms;
  std::optional<double> lock_timeout_ms;
};

// A session that keeps others waiting, or holds back the removal of dead rows.
struct Culprit {
  std::string id;  // as the server's own tools take it
  std::string login;
  std::string application;
  std::string sql;  // without literals
  bool idle = false;
  double transaction_age_ms = 0;
  std::string end_sql;  // ends it
  double statement_ms = 0;
};

// Sessions that wait behind one which waits for nobody, at their most.
struct Chain {
  struct Link {
    std::string sql;  // without literals
    std::string lock;
    int depth = 1;  // 1: it waits for the head itself
    int sessions = 0;
  };
  Culprit head;
  std::vector<Link> links;  // by depth
  int waiting = 0;
  double longest_wait_ms = 0;
  double share_of_run = 0;  // of the times that we looked
};

struct Gauge {
  double mean = 0;
  double peak = 0;
};

// One slice of the watch.
struct Moment {
  double at_seconds = 0;  // the slice's end
  Gauge busy;             // sessions that run a statement or hold a transaction open
  Gauge blocked;
  std::optional<double> commits_per_second;
};

// A time in which the server did not answer us, or started again.
struct Outage {
  double at_seconds = 0;  // its start, in the watch
  double seconds = 0;
  bool goes_on = false;
  bool restarted = false;
  std::string error;  // the first that we got; empty where the server was back before we looked
};

// On indexes that are not there.
struct PlannerOpinion {
  bool uses_all = false;
  double cost_before = 0;  // in the planner's own units
  double cost_after = 0;
  std::string why_not;  // set where it could not be asked
};

struct Live {
  LiveFacts facts;
  std::optional<Scheduler> scheduler;
  StoreCounts counts;    // over Load::seconds, without our own
  StoreCounts all_time;  // over LiveFacts::counters_seconds
  // The server counts no statements for us, so calls are lower bounds from samples, and buffers
  // are the tables' shared out by time.
  bool statements_sampled = false;
  Gauge connections;  // to the store
  Gauge busy;
  Gauge blocked;
  Gauge idle_in_transaction;
  int server_connections = 0;  // at most, to all its databases
  std::vector<Moment> timeline;
  std::vector<Chain> chains;               // the most sessions first
  std::optional<Culprit> snapshot_holder;  // of Activity::oldest_snapshot
  double pages_read = 0;                   // by us, of the store's tables and indexes
  double most_pages = 0;
  double watched_seconds = 0;  // gauges and timeline cover this; the rest may cover only its end
  std::optional<Culprit> longest_running;  // at the last look, of those that wait for no lock
  // From statistics, for indexes whose pages were not read. They err on the full side.
  std::vector<std::pair<Relation, double>> density_estimates;
  std::vector<Outage> outages;  // of the whole watch, the latest last

  // Then nothing else of the run was read.
  bool is_down() const { return !outages.empty() && outages.back().goes_on; }
};

}  // namespace headroom
