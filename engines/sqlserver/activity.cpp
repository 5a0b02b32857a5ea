#include "engines/sqlserver/activity.h"

#include <algorithm>

#include "engines/sqlserver/server.h"
#include "engines/sqlserver/waits.h"

namespace headroom::sqlserver {
namespace {

using State = db::LiveSession::State;

Wait wait_of(const Row& row, State state) {
  if (state != State::running) return {WaitKind::client, "idle in transaction", 1};
  const std::string type = row.text("wait_type");
  return type.empty() ? Wait{WaitKind::processor, "CPU", 1} : Wait{wait_kind(type), type, 1};
}

db::LiveSession session_in(const Row& row) {
  State state = row.count("open_transactions") > 0 ? State::idle_in_transaction : State::idle;
  if (row.flag("is_running")) state = State::running;
  const std::string id = row.name("session_id");
  db::LiveSession session{
      .state = state,
      .busy = {.id = id + ":" + row.text("transaction_id"),
               .wait = wait_of(row, state),
               .application = row.text("program_name"),
               .sql = statement_in(row),
               .transaction_age_ms = std::max(0.0, row.number("transaction_ms").value_or(0)),
               // The server does not say by how many transactions a snapshot is behind.
               .transactions_behind = row.count("snapshots")},
      .id = id,
      .login = row.text("login_name"),
      .call = row.text("call_started"),
      .statement_ms = std::max(0.0, row.number("statement_ms").value_or(0)),
      .end_sql = "KILL " + id + ";"};
  // A latch has a blocker too, and a parallel request can name itself.
  if (session.busy.wait.kind == WaitKind::lock && row.number("blocked_by") > 0 &&
      row.text("blocked_by") != id) {
    session.blocked_by = row.text("blocked_by");
  }
  return session;
}

}  // namespace

db::LiveLook look_in(const Rows& rows) {
  db::LiveLook look;
  for (const Row& row : rows) {
    look.sessions.push_back(session_in(row));
    look.server_connections = static_cast<int>(row.count("server_sessions"));
  }
  for (db::LiveSession& waiter : look.sessions) {
    if (waiter.blocked_by.empty()) continue;
    Blocking& blocking = waiter.busy.blocking.emplace(
        Blocking{.waiter_sql = waiter.busy.sql, .lock = waiter.busy.wait.event, .samples = 1});
    const auto holder = std::ranges::find(look.sessions, waiter.blocked_by, &db::LiveSession::id);
    if (holder == look.sessions.end()) continue;
    blocking.holder_sql = holder->busy.sql;
    blocking.holder_idle = holder->state != State::running;
  }
  return look;
}

}  // namespace headroom::sqlserver
