#include "engines/postgres/probes/probes.h"

#include <thread>

#include <fmt/core.h>

#include "base/statistics.h"
#include "base/text.h"
#include "db/require.h"
#include "engines/postgres/odbc_session.h"
#include "engines/postgres/probes/catalog.h"
#include "engines/postgres/probes/plan.h"
#include "engines/postgres/probes/queries.h"
#include "sql/quote.h"

namespace headroom::postgres {
namespace {

using db::number;

class PostgresProbes final : public db::Probes {
 public:
  explicit PostgresProbes(ProbeSession session) : probe_(std::move(session)) { probe_.session(); }

  Server server() override {
    Server server = read_server([&](std::string_view name) { return probe_.ask(name); });
    server.is_private = probe_.host().is_private();
    server.driver = probe_.host().driver();
    if (server.is_private) server.cores = static_cast<int>(std::thread::hardware_concurrency());
    return server;
  }

  // Over a session of its own, since the probes' one lifts these limits.
  db::SessionOptions default_timeouts() override {
    const db::Connected plain = probe_.host().connect(probe_.database(), {});
    if (!plain.session) return {};
    const db::Row row = db::require(*plain.session, "read timeouts", query("timeouts")).rows.at(0);
    return {.statement_timeout = from_ms(number(row[0])), .lock_timeout = from_ms(number(row[1]))};
  }

  std::vector<Unseen> unseen() override {
    if (probe_.ask("tracks_nested").at(0).at(0) == "t") return {};
    return {{Evidence::nested_statements,
             "Statements inside functions, triggers and foreign keys were not counted. That needs "
             "pg_stat_statements.track = all, which only a superuser can set."}};
  }

  std::vector<std::string> outside_links() override {
    std::vector<std::string> links;
    for (const db::Row& row : probe_.ask("outside_links")) links.push_back(*row[0]);
    return links;
  }

  Catalog catalog() override { return read_catalog(probe_); }

  double store_bytes() override { return number(probe_.ask("store_bytes").at(0).at(0)); }

  std::vector<db::StatementCounters> statements() override {
    std::vector<db::StatementCounters> statements;
    for (const db::Row& row : probe_.ask("statements")) {
      statements.push_back({.sql = row[0].value_or(""),
                            .nested = row[1] == "f",
                            .is_our_vacuum = row[2] == "t",
                            .calls = static_cast<std::uint64_t>(db::integer(row[3])),
                            .work = {.buffers = number(row[4]),
                                     .buffers_read = number(row[5]),
                                     .rows = number(row[6]),
                                     .wal_bytes = number(row[7]),
                                     .temp_bytes = number(row[8]),
                                     .server_ms = number(row[9]),
                                     .io_ms = number(row[10])}});
    }
    return statements;
  }

  std::vector<db::BusySession> busy_sessions() override {
    // Prepared: planning this view costs several times as much as reading it, and the load pays.
    static const std::string sql = query("busy_sessions");
    std::vector<db::BusySession> sessions;
    for (const db::Row& row : probe_.session().execute(0, sql, {}, db::Fetch::rows).rows) {
      db::BusySession& session = sessions.emplace_back();
      session.id = *row[0];
      session.wait = {wait_kind(*row[1], *row[2]), *row[2], 1};
      session.application = row[3].value_or("");
      session.sql = row[4].value_or("");
      session.transaction_age_ms = number(row[5]);
      session.transactions_behind = number(row[6]);
      if (row[7]) session.blocking = {session.sql, *row[7], row[8] == "t", *row[2], 1};
    }
    return sessions;
  }

  std::optional<PlanNode> explain(const std::string& sql, db::Parameters parameters, Duration limit,
                                  std::string& why_not) override {
    Explained explained = run_explain(sql, parameters, limit);
    // A replayed insert collides with the row that it made. One of its numbers is likely that key.
    for (std::size_t n = 0;
         n < parameters.size() && explained.failure && explained.failure->code == "23505"; ++n) {
      constexpr std::int64_t kFarAway = 1'000'000'007;
      if (parameters[n] != std::to_string(db::integer(parameters[n]))) continue;
      db::Row shifted(parameters.begin(), parameters.end());
      shifted[n] = std::to_string(db::integer(parameters[n]) % kFarAway + kFarAway);
      if (Explained other = run_explain(sql, shifted, limit); !other.failure)
        explained = std::move(other);
    }
    return plan_in(std::move(explained), limit, why_not);
  }

  // EXPLAIN plans for the values that are bound to it, so only EXECUTE can show the other plan.
  std::optional<PlanNode> explain_generic(const std::string& sql, db::Parameters parameters,
                                          Duration limit, std::string& why_not) override {
    constexpr std::string_view kGeneric = "; SET LOCAL plan_cache_mode = force_generic_plan";
    if (parameters.empty()) return plan_in(run_explain(sql, {}, limit, kGeneric), limit, why_not);
    std::vector<std::string> values;
    for (const db::Value& value : parameters)
      values.push_back(value ? sql_string(*value, Dialect::postgres) : "NULL");
    db::Session& session = probe_.session();
    session.run(marked("PREPARE headroom_plan AS " + sql), {}, db::Fetch::count);
    Explained explained =
        run_explain(fmt::format("EXECUTE headroom_plan({})", joined(values)), {}, limit, kGeneric);
    session.run(marked("DEALLOCATE headroom_plan"), {}, db::Fetch::count);
    return plan_in(std::move(explained), limit, why_not);
  }

  double flush_ms() override {
    constexpr int kCommits = 25;
    const auto run = [&](const std::string& sql) {
      const auto start = Clock::now();
      db::require(probe_.session(), "time a commit", sql);
      return to_ms(Clock::now() - start);
    };
    run("CREATE SCHEMA headroom_flush CREATE TABLE probe (n int)");
    std::vector<double> extra;
    for (int commit = 0; commit < kCommits; ++commit) {
      const std::string insert = "; INSERT INTO headroom_flush.probe VALUES (1)";
      extra.push_back(run("SET LOCAL synchronous_commit = on" + insert) -
                      run("SET LOCAL synchronous_commit = off" + insert));
    }
    run("DROP SCHEMA headroom_flush CASCADE");
    return std::max(0.0, median(extra));
  }

  std::optional<DriverCost> driver_cost() override {
    const auto& target = probe_.host().odbc();
    return target ? std::optional(measure_driver_cost(*target, probe_.database())) : std::nullopt;
  }

  void run_due_maintenance() override {
    for (const db::Row& row : probe_.ask("due_maintenance")) {
      db::require(probe_.session(), "vacuum", marked(*row[0]));
    }
  }

  void await_closed_sessions() override {
    probe_.session();
    probe_.host().await_sessions(probe_.database(), 1);
  }

 private:
  struct Explained {
    PlanNode plan;
    std::optional<Failure> failure;
  };

  static std::optional<PlanNode> plan_in(Explained explained, Duration limit,
                                         std::string& why_not) {
    if (!explained.failure) return std::move(explained.plan);
    why_not = explained.failure->kind == FailureKind::timeout
                  ? "it ran for more than " + format_ms(to_ms(limit))
                  : "the server answered with SQLSTATE " + explained.failure->code;
    return std::nullopt;
  }

  // The plans inside it come from a second run, so that they take none of the first one's time.
  Explained run_explain(const std::string& sql, db::Parameters parameters, Duration limit,
                        std::string_view settings = "") {
    db::Session& session = probe_.session();
    const std::string begin =
        fmt::format("BEGIN{}; SET LOCAL jit TO DEFAULT; SET LOCAL statement_timeout = {:.0f}",
                    settings, to_ms(limit));
    db::require(session, "explain", begin);
    const db::Result result =
        session.run("EXPLAIN (ANALYZE, BUFFERS, VERBOSE, TIMING OFF, FORMAT JSON) " + sql,
                    parameters, db::Fetch::rows);
    session.run("ROLLBACK", {}, db::Fetch::count);
    if (!result.ok()) return {.failure = result.failure};
    PlanNode plan = parse_plan(*result.rows.at(0).at(0));
    if (!has_routines()) return {std::move(plan)};
    session.allow_plans();
    db::require(session, "explain", begin);
    if (session.catch_plans(db::least_ms_inside(plan.ms.value_or(0)))) {
      session.run(sql, parameters, db::Fetch::count);
      plan.nested = session.caught_plan(sql).nested;
    }
    session.run("ROLLBACK", {}, db::Fetch::count);
    return {std::move(plan)};
  }

  bool has_routines() {
    if (!has_routines_) has_routines_ = probe_.ask("has_routines").at(0).at(0) == "t";
    return *has_routines_;
  }

  std::optional<bool> has_routines_;
  ProbeSession probe_;
};

}  // namespace

WaitKind wait_kind(const std::string& type, const std::string& event) {
  const bool is_log = event.starts_with("WAL") || event.starts_with("Wal") || event == "SyncRep";
  if (type == "CPU") return WaitKind::processor;
  if (is_log && event != "WALInsert") return WaitKind::log_flush;
  if (type == "Lock") return event == "extend" ? WaitKind::latch : WaitKind::lock;
  if (type == "IO") return WaitKind::data_io;
  if (type == "LWLock" || type == "BufferPin") return WaitKind::latch;
  if (type == "Client") return WaitKind::client;
  return type == "Timeout" ? WaitKind::sleep : WaitKind::other;
}

Server read_server(const Ask& ask) {
  Server server{.engine = "PostgreSQL"};
  for (const db::Row& row : ask("settings")) server.settings[*row[0]] = *row[1];
  const db::Row facts = ask("server").at(0);
  server.version = *facts[0];
  server.durable = facts[1] == "t";
  server.cache_bytes = number(facts[2]);
  server.max_connections = static_cast<int>(db::integer(facts[3]));
  return server;
}

std::unique_ptr<db::Probes> make_probes(ProbeSession session) {
  return std::make_unique<PostgresProbes>(std::move(session));
}

}  // namespace headroom::postgres
