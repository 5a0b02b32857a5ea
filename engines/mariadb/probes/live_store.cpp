#include <algorithm>

#include <fmt/core.h>

#include "base/error.h"
#include "base/statistics.h"
#include "base/units.h"
#include "db/require.h"
#include "engines/mariadb/counted_session.h"
#include "engines/mariadb/ddl.h"
#include "engines/mariadb/engine.h"
#include "engines/mariadb/probes/catalog.h"
#include "engines/mariadb/probes/server_state.h"
#include "engines/odbc/session.h"
#include "sql/abridge.h"
#include "sql/mask.h"
#include "sql/tokens.h"

namespace headroom::mariadb {
namespace {

using namespace std::chrono_literals;

const db::SessionOptions kShortTimeouts{.statement_timeout = 20s, .lock_timeout = 1s};
constexpr std::size_t kShownBytes = 4096;  // as in sessions.sql

ProbeConnection reader_for(const odbc::ConnectionString& target, const Flavour& flavour) {
  // InnoDB gives a transaction's start in the host's time zone.
  return ProbeConnection(target, flavour, kShortTimeouts,
                         {"SET SESSION TRANSACTION READ ONLY", "SET SESSION time_zone = 'SYSTEM'"});
}

// Whoever masks the text must know each string for one: "text" and 'it\'s' are MariaDB's own.
std::string with_standard_strings(const std::string& sql) {
  if (sql.find_first_of("\"\\#") == std::string::npos) return sql;
  std::string standard;
  for (const Token& token : scan(sql, Dialect::mariadb)) {
    std::string piece(token.text);
    if (token.kind == Token::Kind::string) {
      piece = token.value();
      std::erase_if(piece, [](char letter) { return letter == '\'' || letter == '\\'; });
      piece.insert(0, "'").append("'");
    }
    standard.append(token.spaced ? " " : "").append(piece);
  }
  return standard;
}

double rows_handled(const Counters& counters) {
  double rows = 0;
  for (const auto& [name, value] : counters) rows += counts_rows_handled(name) ? value : 0;
  return rows;
}

class MariadbStore final : public db::LiveStore {
 public:
  explicit MariadbStore(const odbc::ConnectionString& target)
      : target_(target), probe_(reader_for(target, flavour_of(odbc::dialect_of_server(target)))) {
    require_version(text(probe_.run("SELECT version()").at(0).at(0)), probe_.flavour(),
                    probe_.flavour().oldest_to_inspect, "inspect");
    if (probe_.ask("standing").at(0).at(0)) return;
    std::string names;
    for (const db::Row& row : probe_.ask("stores"))
      names += (names.empty() ? " It has: " : ", ") + text(row[0]);
    throw InputError(
        "name the store: end the URL in /slurm_acct_db, or add Database=slurm_acct_db to the "
        "connection string." +
        names);
  }

  LiveFacts facts() override {
    const db::Row standing = probe_.ask("standing").at(0);
    const Server server = read_server(probe_);
    const db::SessionOptions limits = default_timeouts(server);
    const auto ms = [](std::optional<Duration> limit) {
      return limit > 0s ? std::optional(to_ms(*limit)) : std::nullopt;
    };
    counts_statements_ = !probe_.try_ask("keeps_digests").value_or(Rows()).empty();
    sees_sessions_ = sees_transactions(probe_);
    return {.database = text(standing[0]),
            .login = text(standing[1]),
            .counters_seconds = counter(server.counters, "Uptime"),
            .standby = standing[2] == "1",
            .counts_statements = counts_statements_,
            .sees_sessions = sees_sessions_,
            .statement_timeout_ms = ms(limits.statement_timeout),
            .lock_timeout_ms = ms(limits.lock_timeout)};
  }

  Server server() override {
    Server server = read_server(probe_);
    server.work_unit = kSampledUnit;
    return server;
  }

  std::vector<Unseen> unseen() override {
    std::vector<Unseen> gaps = catalog_gaps_;
    gaps.push_back({Evidence::index_pages,
                    "InnoDB shows how full pages are only by walking the buffer pool, which we "
                    "spare your server."});
    gaps.push_back({Evidence::rows_changed,
                    probe_.flavour().product() +
                        " does not show how many rows have changed since a table's statistics."});
    gaps.push_back({Evidence::files, probe_.flavour().product() +
                                         " does not show when a session waits for a data file."});
    if (!counts_statements_) {
      gaps.push_back(
          {Evidence::statements,
           "The server's counts of statements are off or closed to this login, so only statements "
           "that a look caught running were judged. For all: performance_schema = ON, a restart, "
           "and GRANT SELECT ON performance_schema.*."});
    }
    if (!sees_sessions_) {
      gaps.push_back(
          {Evidence::locks,
           "The login sees only its own sessions. GRANT PROCESS ON *.* would show the rest."});
    }
    return gaps;
  }

  Catalog catalog() override { return read_catalog(probe_, catalog_gaps_); }

  std::vector<db::StatementCounters> statements() override {
    std::vector<db::StatementCounters> all;
    last_failures_.clear();
    for (const char* source : {"digests", "prepared_statements"}) {
      for (const db::Row& row :
           counts_statements_ ? probe_.try_ask(source).value_or(Rows()) : Rows()) {
        all.push_back({.sql = with_standard_strings(text(row[0])),
                       .calls = static_cast<std::uint64_t>(db::integer(row[1])),
                       .work = {.buffers = db::number(row[2]),
                                .rows = db::number(row[3]),
                                .server_ms = db::number(row[4])},
                       .longest_ms = db::number(row[5])});
        if (const double failed = db::number(row[6]); failed > 0)
          last_failures_[all.back().sql] += failed;
      }
    }
    if (!first_failures_) first_failures_ = last_failures_;
    return all;
  }

  // All of them are for the whole server.
  StoreCounts counts() override {
    Counters now = read_counters(probe_);
    for (const db::Row& row : probe_.try_ask("own_counters").value_or(Rows())) {
      if (now.contains(text(row[0]))) now[text(row[0])] -= db::number(row[1]);
    }
    if (counter(now, "Uptime") < last_uptime_) first_reading_.reset();  // the server restarted
    last_uptime_ = counter(now, "Uptime");
    last_reading_ = {Clock::now(), rows_handled(now)};
    if (!first_reading_) first_reading_ = last_reading_;
    // One count misses statements that commit by themselves, and the other takes in every
    // statement.
    if (commits_.empty()) {
      const bool is_explicit =
          100 * counter(now, "Com_commit").value_or(0) > counter(now, "Handler_commit");
      commits_ = is_explicit ? "Com_commit" : "Handler_commit";
    }
    return {.commits = counter(now, commits_),
            .rollbacks = counter(now, "Handler_rollback"),
            .deadlocks = counter(now, "Innodb_deadlocks"),
            .connections_opened = counter(now, "Connections"),
            .connections_refused = counter(now, "Connection_errors_max_connections"),
            .statement_evictions = lost_digests(),
            .uptime_seconds = counter(now, "Uptime")};
  }

  db::LiveLook look() override {
    db::LiveLook look = watch_.look(probe_);
    for (db::LiveSession& session : look.sessions) {
      db::BusySession& busy = session.busy;
      session.cut_off = busy.sql.size() >= kShownBytes;
      busy.sql = with_standard_strings(busy.sql);
      if (!busy.blocking) continue;
      busy.blocking->waiter_sql = busy.sql;
      busy.blocking->holder_sql = with_standard_strings(busy.blocking->holder_sql);
    }
    return look;
  }

  std::optional<Connection> link() override {
    constexpr int kPings = 9;
    const auto timed_ms = [](const auto& action) {
      const auto start = Clock::now();
      action();
      return to_ms(Clock::now() - start);
    };
    ProbeConnection second = reader_for(target_, probe_.flavour());
    const double connect_ms = timed_ms([&] { second.session(); });
    std::vector<double> pings(kPings);
    for (double& ms : pings) ms = timed_ms([&] { second.run("SELECT 1"); });
    return Connection{.connect_ms = connect_ms,
                      .first_statement_ms = pings.front(),
                      .round_trip_ms = median(pings)};
  }

  void complete(Run& run) override {
    note_failures(run);
    estimate_rows(run);
  }

  ChangeSql render(const Change& change, const Catalog& catalog) const override {
    return to_sql(change, catalog, probe_.flavour());
  }

 private:
  struct Reading {
    Clock::time_point at;
    double rows = 0;
  };

  // The work that is judged is only that of calls which succeeded.
  void note_failures(Run& run) const {
    constexpr double kFewFailed = 0.001;
    double failed = 0;
    double calls = 0;
    std::pair<double, std::string> commonest;
    for (const auto& [sql, total] : last_failures_) {
      const double count = total - counter(*first_failures_, sql).value_or(0);
      failed += std::max(0.0, count);
      commonest = std::max(commonest, {count, sql});
    }
    for (const Statement& statement : run.statements) calls += static_cast<double>(statement.calls);
    if (failed <= 2 + kFewFailed * calls) return;
    run.doubts.push_back(
        fmt::format("{} failed during the watch, most often '{}'. Its client's log should say why.",
                    format_count(static_cast<std::uint64_t>(failed), "statement"),
                    abridged(normalize(commonest.second, probe_.flavour().dialect))));
  }

  // By default the server counts rows only for itself as a whole. Statements that we caught running
  // are taken to have handled rows as fast as its sessions did on average.
  void estimate_rows(Run& run) const {
    const auto has_work = [](const Statement& statement) { return statement.work.buffers > 0; };
    if (!run.live->statements_sampled || !first_reading_ ||
        std::ranges::any_of(run.statements, has_work))
      return;
    double running = 0;
    for (const Wait& wait : run.activity.waits) {
      if (wait.kind == WaitKind::processor) running += ratio(wait.samples, run.activity.looks);
    }
    const double rows_in_a_ms = ratio(last_reading_.rows - first_reading_->rows,
                                      running * to_ms(last_reading_.at - first_reading_->at));
    for (Statement& statement : run.statements) {
      if (!statement.shape || waits_for_locks(statement, run)) continue;
      double most = 0;  // for each call: every row of its tables
      for (const Access& access : statement.shape->accesses)
        most += run.catalog.find_table(access.table)->after.rows;
      statement.work.buffers = std::min(rows_in_a_ms * statement.work.server_ms,
                                        most * static_cast<double>(statement.calls));
    }
    std::ranges::stable_sort(run.statements, std::greater(),
                             [](const Statement& one) { return one.work.buffers; });
  }

  std::optional<double> lost_digests() {
    const Rows rows = counts_statements_ ? probe_.try_ask("lost_digests").value_or(Rows()) : Rows();
    return rows.empty() ? std::nullopt : std::optional(db::number(rows[0][0]));
  }

  // In most of the looks that caught it.
  static bool waits_for_locks(const Statement& statement, const Run& run) {
    double samples = 0;
    for (const Blocking& blocking : run.activity.blockings) {
      if (blocking.waiter_sql == statement.sql) samples += static_cast<double>(blocking.samples);
    }
    return 1000 * run.load.seconds * ratio(samples, run.activity.looks) >
           statement.work.server_ms / 2;
  }

  odbc::ConnectionString target_;
  ProbeConnection probe_;
  SessionWatch watch_;
  std::vector<Unseen> catalog_gaps_;
  std::string commits_;  // the counter that stands for them
  bool counts_statements_ = false;
  bool sees_sessions_ = false;
  std::optional<Counters> first_failures_;  // by statement
  Counters last_failures_;
  std::optional<Reading> first_reading_;
  Reading last_reading_;
  std::optional<double> last_uptime_;
};

}  // namespace

std::unique_ptr<db::LiveStore> inspect_store(const odbc::ConnectionString& target) {
  return std::make_unique<MariadbStore>(target);
}

}  // namespace headroom::mariadb
