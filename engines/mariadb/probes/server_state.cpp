#include "engines/mariadb/probes/server_state.h"

#include <algorithm>
#include <thread>

#include <fmt/core.h>

#include "base/text.h"
#include "db/require.h"

namespace headroom::mariadb {
namespace {

using State = db::LiveSession::State;

double setting_number(const Server& server, const std::string& name) {
  const auto found = server.settings.find(name);
  return found == server.settings.end() ? 0 : db::number(found->second);
}

// From MySQL 8.0.30 on, either of two settings can size the redo log, and neither need show its
// size. Leaves the one to set, with that size.
void settle_redo_log(Server& server) {
  const auto size = server.counters.extract("Innodb_redo_log_capacity_resized");
  if (!size) return;
  server.settings["innodb_redo_log_capacity"] = fmt::format("{:.0f}", size.mapped());
  server.settings.erase("innodb_log_file_size");
  server.settings.erase("innodb_log_files_in_group");
}

// The server tells no wait for a data file from work.
Wait wait_of(const std::string& state) {
  using enum WaitKind;
  for (const auto& [words, kind] : {std::pair{"metadata lock", lock},
                                    {"table level lock", lock},
                                    {"user lock", lock},
                                    {"backup lock", lock},
                                    {"table flush", lock},
                                    {"commit lock", lock},
                                    {"global read lock", lock},
                                    {"semi-sync", replica},
                                    {"commit", log_flush},
                                    {"user sleep", sleep}}) {
    if (lower_case(state).find(words) != std::string::npos) return {kind, state};
  }
  return {processor, "running"};
}

db::LiveSession session_in(const db::Row& row) {
  const bool is_idle = row[3] == "Sleep";
  db::LiveSession session{
      .state = is_idle ? State::idle : State::running,
      .busy = {.id = text(row[0]), .wait = wait_of(text(row[4])), .sql = text(row[6])},
      .id = text(row[0]),
      .login = text(row[1]),
      .call = text(row[7]),
      .statement_ms = is_idle ? 0 : db::number(row[5]),
      .end_sql = "KILL " + text(row[0]) + ";"};
  if (session.busy.wait.kind == WaitKind::lock) {
    const bool is_advisory = row[4] == "User lock";
    session.busy.blocking = {.waiter_sql = session.busy.sql,
                             .lock = is_advisory ? "advisory" : "relation"};
  }
  return session;
}

void add_transaction(const db::Row& row, double history, db::LiveSession& session) {
  db::BusySession& busy = session.busy;
  busy.id += "/" + text(row[1]);
  busy.transaction_age_ms = db::number(row[2]);
  // At READ COMMITTED, a snapshot lasts only as long as a statement.
  const bool holds_snapshot = row[3] == "1" || session.statement_ms >= 1000;
  if (holds_snapshot && busy.transaction_age_ms >= 1000) busy.transactions_behind = history;
  if (session.state == State::idle) {
    session.state = State::idle_in_transaction;
    busy.wait = {WaitKind::client, "idle in transaction"};
  }
  if (row[4] != "LOCK WAIT") return;
  // It may have moved on since the list of sessions was read.
  session.state = State::running;
  if (row[8] && !busy.sql.starts_with(*row[8])) busy.sql = *row[8];
  const std::string lock = row[6] == "1" ? "gap" : "row";
  busy.wait = {WaitKind::lock, lock + " lock"};
  busy.blocking = {.waiter_sql = busy.sql, .lock = lock};
  session.blocked_by = text(row[5]);
}

bool lacks_holder(const db::LiveSession& session) {
  return session.busy.blocking && session.blocked_by.empty();
}

// Takes the store's sessions out of `others`, and then those that they wait for.
std::vector<db::LiveSession> with_their_holders(const std::vector<std::string>& ids,
                                                std::map<std::string, db::LiveSession> others) {
  std::vector<db::LiveSession> sessions;
  const auto take = [&](const std::string& id) {
    if (auto found = others.extract(id)) sessions.push_back(std::move(found.mapped()));
  };
  std::ranges::for_each(ids, take);
  // NOLINTNEXTLINE(modernize-loop-convert): it grows meanwhile
  for (std::size_t at = 0; at < sessions.size(); ++at) take(sessions[at].blocked_by);
  return sessions;
}

// Where the server does not say who holds a metadata lock, it is mostly the oldest transaction. A
// guess gets no KILL that could be run unread.
void guess_holder(std::vector<db::LiveSession>& sessions) {
  const auto age = [](const db::LiveSession& one) {
    return one.busy.blocking || one.state == State::idle
               ? -1
               : std::max(one.busy.transaction_age_ms, one.statement_ms);
  };
  const auto needs_guess = [](const db::LiveSession& one) {
    return lacks_holder(one) && one.busy.blocking->lock == "relation";
  };
  const auto oldest = std::ranges::max_element(sessions, {}, age);
  if (std::ranges::none_of(sessions, needs_guess) || age(*oldest) < 0) return;
  oldest->busy.application = "our guess";
  oldest->end_sql.insert(
      0, "-- The server does not say who holds the lock. If you find that it is this session: ");
  for (db::LiveSession& session : sessions) {
    if (needs_guess(session)) session.blocked_by = oldest->id;
  }
}

void describe_holders(std::vector<db::LiveSession>& sessions) {
  for (db::LiveSession& session : sessions) {
    const auto holder = std::ranges::find(sessions, session.blocked_by, &db::LiveSession::id);
    if (!session.busy.blocking || holder == sessions.end()) continue;
    session.busy.blocking->holder_sql = holder->busy.sql;
    session.busy.blocking->holder_idle = holder->state != State::running;
  }
}

}  // namespace

Counters read_counters(ProbeConnection& probe) {
  Counters counters;
  for (const db::Row& row : probe.ask("counters")) counters[text(row[0])] = db::number(row[1]);
  for (const db::Row& row : probe.try_ask("more_counters").value_or(Rows()))
    counters[text(row[0])] = db::number(row[1]);
  return counters;
}

std::optional<double> counter(const Counters& counters, const std::string& name) {
  const auto found = counters.find(name);
  return found == counters.end() ? std::nullopt : std::optional(found->second);
}

Server read_server(ProbeConnection& probe) {
  Server server{.dialect = probe.flavour().dialect,
                .driver = probe.driver(),
                .counters = read_counters(probe)};
  for (const db::Row& row : probe.ask("settings")) server.settings[text(row[0])] = text(row[1]);
  if (auto old_name = server.settings.extract("tx_isolation")) {
    server.settings["transaction_isolation"] = old_name.mapped();
  }
  const std::string version = server.settings.extract("version").mapped();
  server.engine = probe.flavour().product();
  settle_redo_log(server);
  server.version = version.substr(0, version.find('-'));
  server.durable = setting_number(server, "innodb_flush_log_at_trx_commit") != 0 &&
                   setting_number(server, "innodb_flush_log_at_trx_commit") != 2;
  server.cache_bytes = setting_number(server, "innodb_buffer_pool_size");
  server.max_connections = static_cast<int>(setting_number(server, "max_connections"));
  return server;
}

db::SessionOptions default_timeouts(const Server& server) {
  return {.statement_timeout = from_seconds(setting_number(server, "max_statement_time") +
                                            setting_number(server, "max_execution_time") / 1000),
          .lock_timeout = from_seconds(setting_number(server, "innodb_lock_wait_timeout"))};
}

const db::LiveLook& SessionWatch::look(ProbeConnection& probe) {
  if (Clock::now() < last_at_ + kTransactionsRefresh) return last_;
  std::map<std::string, db::LiveSession> all;
  std::vector<std::string> in_store;
  for (const db::Row& row : probe.ask("sessions")) {
    all[text(row[0])] = session_in(row);
    if (row[2] == "1") in_store.push_back(text(row[0]));
  }
  for (const db::Row& row : probe.try_ask("transactions").value_or(Rows())) {
    if (all.contains(text(row[0]))) add_transaction(row, db::number(row[7]), all[text(row[0])]);
  }
  if (std::ranges::any_of(all, [](const auto& one) { return lacks_holder(one.second); })) {
    for (const db::Row& row : probe.try_ask("metadata_holders").value_or(Rows())) {
      const auto waiter = all.find(text(row[0]));
      if (waiter != all.end() && lacks_holder(waiter->second))
        waiter->second.blocked_by = text(row[1]);
    }
  }
  last_.server_connections = static_cast<int>(all.size());
  last_.sessions = with_their_holders(in_store, std::move(all));
  guess_holder(last_.sessions);
  describe_holders(last_.sessions);
  last_at_ = Clock::now();
  return last_;
}

std::optional<double> rows_locked_by(ProbeConnection& probe) {
  std::this_thread::sleep_for(kTransactionsRefresh);
  const db::Result result = probe.session().run(probe.query("rows_locked"), {}, db::Fetch::rows);
  return result.rows.empty() ? std::nullopt : std::optional(db::number(result.rows[0][0]));
}

bool sees_transactions(ProbeConnection& probe) { return probe.try_ask("transactions").has_value(); }

}  // namespace headroom::mariadb
