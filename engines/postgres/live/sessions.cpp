#include "engines/postgres/live/sessions.h"

#include <sstream>

#include "db/require.h"
#include "engines/postgres/probes/probes.h"

namespace headroom::postgres {
namespace {

using State = db::LiveSession::State;

State state_of(const std::string& state) {
  if (state == "active" || state == "fastpath function call") return State::running;
  if (state.starts_with("idle in transaction")) return State::idle_in_transaction;
  if (state == "absent") return State::absent;
  return state == "idle" || state == "starting" ? State::idle : State::hidden;
}

db::LiveSession to_session(const db::Row& row, std::size_t text_bytes) {
  constexpr std::size_t kLongestLetter = 4;  // the server cuts between letters, and adds a zero
  const std::string event = row[12].value_or("");
  db::LiveSession session{.state = state_of(*row[0]),
                          .busy = {.id = *row[4],
                                   .wait = {wait_kind(row[11].value_or(""), event), event, 1},
                                   .application = row[3].value_or(""),
                                   .sql = row[8].value_or(""),
                                   .transaction_age_ms = db::number(row[6]),
                                   .transactions_behind = db::number(row[5])},
                          .id = *row[1],
                          .login = row[2].value_or(""),
                          .call = row[9].value_or(""),
                          .statement_ms = db::number(row[10]),
                          .end_sql = row[7].value_or("")};
  session.cut_off = session.busy.sql.size() + kLongestLetter >= text_bytes;
  if (session.state == State::hidden && row[13]) session.state = State::running;
  return session;
}

}  // namespace

db::LiveLook to_look(const Rows& rows, std::size_t text_bytes) {
  db::LiveLook look;
  std::map<std::string, const db::Row*> by_id;
  for (const db::Row& row : rows) {
    if (row[0] != "count") by_id[*row[1]] = &row;
  }
  for (const db::Row& row : rows) {
    if (row[0] == "count") {
      look.server_connections = static_cast<int>(db::integer(row[1]));
      continue;
    }
    db::LiveSession& session = look.sessions.emplace_back(to_session(row, text_bytes));
    // Of several blockers, one that is not itself waiting is nearest the cause.
    std::istringstream blockers(row[13].value_or(""));
    const db::Row* holder = nullptr;
    for (std::string id; blockers >> id;) {
      session.blocked_by = id;
      holder = by_id.contains(id) ? by_id.at(id) : nullptr;
      if (!holder || !(*holder)[13]) break;
    }
    if (session.blocked_by.empty()) continue;
    session.busy.blocking = {session.busy.sql, holder ? (*holder)[8].value_or("") : "",
                             holder && state_of(*(*holder)[0]) == State::idle_in_transaction,
                             session.busy.wait.event, 1};
  }
  return look;
}

}  // namespace headroom::postgres
