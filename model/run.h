#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/account.h"
#include "model/catalog.h"
#include "model/dialect.h"
#include "model/evidence.h"
#include "model/load.h"
#include "model/plan.h"

namespace headroom {

struct Live;

struct HostUsage;

struct Fidelity;

// The slowest successful call among those that handled about this many rows.
struct SizePoint {
  double rows = 0;
  double ms = 0;
};

// What a replayed log says of a class of statements.
struct LoggedCalls {
  std::uint64_t calls = 0;
  // Empty where the log has no durations.
  std::optional<double> mean_ms;
  std::optional<double> max_ms;
  bool gives_weight = true;  // not so in a capture, whose operations carry the weights; not stored
};

// One call as it was sent.
struct SampleCall {
  std::string sql;
  std::vector<std::optional<std::string>> parameters;

  bool operator==(const SampleCall&) const = default;
};

// A script of the load, and where each of its statements lies in it.
struct ScriptText {
  std::string path;
  std::string text;
  std::vector<std::pair<std::size_t, std::size_t>> statements;  // from and to
};

// A class of statements: those that differ only in their literals.
struct Statement {
  std::string sql;                      // without literals
  std::string name;                     // "claim", or "workload.sql:3"; empty if nested
  std::vector<std::string> operations;  // that send it or, if nested, may lead to it
  // Ran inside a function, a trigger or a foreign-key check. Its work is also in its caller's.
  bool nested = false;
  std::uint64_t calls = 0;  // successful ones
  Work work;                // of all those calls
  // As the client saw them, so empty if nested.
  Histogram latency_ms;  // successful calls
  std::vector<SizePoint> by_size;
  FailureCounts errors;
  Histogram failed_ms;  // failed tries; for timeouts this shows the limit in force

  std::optional<Shape> shape;        // empty where it could not be parsed
  std::optional<PlanNode> plan;      // for the costliest statements
  std::optional<double> longest_ms;  // of one call on a live store, as far as the server tells
  std::string example;               // one call with its literals, only where the user asks

  double weight = 1;  // as Operation::weight, over the operations that sent it
  // False where the server kept no count of it. `work` then has at most a time, as we saw it.
  bool counted = true;
  // For each call, where planning takes long and is not cached. The server counts no such time.
  double planning_ms = 0;
  std::optional<LoggedCalls> logged;  // in a replay or a capture
  AccountEntry entry;

  // These are not stored, and the first two hold the user's literals.
  std::string source;               // its text, as far as we know it
  std::vector<SampleCall> samples;  // the slowest first
  // Of a nested one, where we can tell.
  std::string caller;  // the Statement::sql that the client sent
  std::optional<Relation> function;
  std::string unlike_production;  // how, where a capture does not reproduce it; follows "It"

  // Its part of the true mix: the server's time, with that of tries that failed or never ended.
  double total_ms() const;
};

// A statement that timed out, measured again on a fresh copy with its limit lifted.
struct UntimedTry {
  std::string sql;
  std::optional<double> longest_ms;  // empty where even that run ended first
  double waited_ms = 0;              // how long that run lasted
  std::vector<SizePoint> by_size;
};

// The load again, on a fresh copy, with more round-trip time.
struct AddedLatencyRun {
  double added_round_trip_ms = 0;
  std::map<std::string, double> service_ms;  // means, by operation
};

// The load's driver beside the engine's own client library, in turn on the same server. Medians.
struct DriverCost {
  std::string library;  // "libpq"
  double connect_ms = 0;
  double library_connect_ms = 0;
  double statement_ms = 0;  // a trivial one, prepared
  double library_statement_ms = 0;
};

// Medians, on an otherwise idle server.
struct Connection {
  double connect_ms = 0;                    // TCP and authentication together
  std::optional<double> tcp_ms;             // empty on a Unix socket
  std::optional<double> authentication_ms;  // with the server's start of a session
  double first_statement_ms = 0;
  double round_trip_ms = 0;
  std::optional<double> bytes_per_second;
  std::optional<double> flush_ms;  // what a durable commit costs over one that is not
  std::optional<DriverCost> driver_cost;
};

enum class WaitKind { processor, lock, data_io, log_flush, replica, latch, client, sleep, other };

// `client` is a transaction left idle; `latch` is contention inside the server.
struct Wait {
  WaitKind kind = WaitKind::other;
  std::string event;
  std::uint64_t samples = 0;  // one for each busy session, each time we looked
  std::uint64_t peak = 0;     // the most sessions in one look
};

struct Blocking {
  std::string waiter_sql;
  std::string holder_sql;  // its running or last statement
  bool holder_idle = false;
  std::string lock;  // "transactionid", "tuple", "relation", "advisory", ...
  std::uint64_t samples = 0;
};

// The transaction that held back the removal of dead rows for longest.
struct OldSnapshot {
  std::string application;
  std::string sql;
  double age_ms = 0;
  double transactions_behind = 0;
  double share_of_run = 0;  // of the times that we looked
};

// What the server's sessions were doing, sampled during the run.
struct Activity {
  std::uint64_t looks = 0;
  std::vector<Wait> waits;          // most samples first
  std::vector<Blocking> blockings;  // most samples first
  std::optional<OldSnapshot> oldest_snapshot;
  std::uint64_t peak_sessions = 0;   // the most that were busy in one look
  std::optional<double> lock_waits;  // all that began, where the server counts them
};

// A file of the store, where the engine tells of it.
struct StoreFile {
  enum class Kind { data, log, temporary };
  Kind kind = Kind::data;
  std::string name;
  std::string volume;  // empty where it is not known
  double bytes = 0;
  std::optional<double> read_ms;  // means, for one request
  std::optional<double> write_ms;
  double reads = 0;  // the requests behind those means
  double writes = 0;
  std::optional<double> used_bytes;
  std::optional<double> most_bytes;  // the size at which it may grow no further
  std::optional<double> volume_free_bytes;
};

struct ServerRecord;

struct Server {
  std::string engine;  // "PostgreSQL"
  std::string version;
  bool is_private = true;  // we started it, so its settings say nothing of the user's server
  bool durable = true;
  std::optional<int> cores;
  double cache_bytes = 0;
  int max_connections = 0;
  // Those that bear on the results, as the server shows them.
  std::map<std::string, std::string> settings;
  Dialect dialect{};
  std::string driver;                 // "libpq", or the ODBC driver's name
  std::string work_unit = "buffers";  // what Work::buffers counts on this engine
  std::string edition;
  std::optional<double> size_cap_bytes;  // the most that the edition lets a store hold
  std::vector<StoreFile> files;
  // The engine's own running totals and gauges, under its own names.
  std::map<std::string, double> counters;
  std::shared_ptr<ServerRecord> record;  // see server_record.h; null where the engine keeps none
};

struct NotChecked {
  // Starts the reason where the engine cannot have the fault.
  static constexpr std::string_view kDoesNotApply = "Does not apply";

  std::string rule;
  std::string reason;

  bool operator==(const NotChecked&) const = default;
};

// Everything observed while one load ran on one copy of the store. Code before this value talks to
// databases; code after it is pure.
struct Run {
  std::string workload;  // for people: "scenario churn", "scripts a.sql, b.sql"
  std::uint64_t seed = 0;
  std::map<std::string, std::string> settings;  // of the scenario, by key
  Server server;
  Client client;
  Load load;
  std::vector<Operation> operations;
  std::vector<UserWait> user_waits;   // the one that the scenario is about comes first
  std::vector<Statement> statements;  // most buffers first
  std::vector<UntimedTry> untimed_tries;
  std::vector<AddedLatencyRun> added_latency_runs;  // nearest first
  // Buffers for each foreground operation, in successive equal parts of the run.
  std::vector<double> work_trend;
  Work vacuum_work;  // of the vacuums that we ran in autovacuum's place
  Catalog catalog;
  std::optional<Connection> connection;
  Activity activity;
  std::vector<InvariantCheck> invariants;  // empty for the user's own scripts
  std::vector<Unseen> unseen;              // not stored
  std::vector<NotChecked> not_checked;     // the rules that need it
  // Why what was observed may not be the whole of the real load, a sentence each.
  std::vector<std::string> doubts;
  std::shared_ptr<HostUsage> host;  // of the machine that sent the load; null if it was not watched
  std::shared_ptr<Live> live;       // null unless we only watched; see model/server/live.h
  std::vector<ScriptText> scripts;  // not stored
  std::shared_ptr<Fidelity> fidelity;  // null unless the load is a capture

  // Null where there is none of that name.
  const Operation* find_operation(const std::string& name) const;
  const UserWait* find_user_wait(const std::string& name) const;
  const Statement* find_statement(const std::string& sql) const;
  // The statement itself or, for a nested one, its caller.
  const Statement* sent_for(const Statement& statement) const;
  // Of the statements that are not nested, each by its weight.
  Work total_work() const;
  double total_ms() const;
  // The statement's share of the load's buffers, from 0 to 1.
  double share_of_work(const Statement& statement) const;
  std::uint64_t violations() const;
};

}  // namespace headroom
