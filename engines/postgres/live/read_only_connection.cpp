#include "engines/postgres/live/read_only_connection.h"

#include <cerrno>
#include <utility>

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>

#include "base/error.h"
#include "db/require.h"
#include "engines/postgres/probes/queries.h"
#include "engines/postgres/session.h"

namespace headroom::postgres {
namespace {

// The planner overrates catalog queries, and would spend a second compiling each.
const std::string& safeguards() {
  static const std::string sql = fmt::format(
      "SET TRANSACTION READ ONLY {0}; SET LOCAL statement_timeout = '5s' {0}; "
      "SET LOCAL lock_timeout = '250ms' {0}; SET LOCAL jit = off {0}; ",
      kOwnMark);
  return sql;
}

// Longer than the statement timeout, which a frozen backend cannot enforce.
constexpr int kLongestSilenceSeconds = 8;
thread_local bool met_silence = false;

void await_or_hang_up(int socket) {
  pollfd wanted{.fd = socket, .events = POLLIN};
  int ready = 0;
  while ((ready = poll(&wanted, 1, kLongestSilenceSeconds * 1000)) < 0 && errno == EINTR) {
  }
  if (ready != 0) return;
  met_silence = true;
  shutdown(socket, SHUT_RDWR);
}

std::string hint_for(const std::string& message) {
  const auto says = [&](const char* words) { return message.find(words) != std::string::npos; };
  if (says("password"))
    return ". Give the right password in PGPASSWORD, in ~/.pgpass or in the URL.";
  if (says("too many clients") || says("connection slots")) {
    return ". The server has no connection left, which may well be the fault. A superuser can "
           "still connect, and so can a pooler's client.";
  }
  return "";
}

// In one pass, so that a blank's text is never taken for another blank.
std::string filled_in(std::string_view sql, const ReadOnlyConnection::Blanks& blanks) {
  std::string text;
  for (std::size_t open = 0; (open = sql.find('@')) != std::string_view::npos;) {
    const std::size_t close = sql.find('@', open + 1);
    const std::string name(sql.substr(open + 1, close - open - 1));
    text += sql.substr(0, open);
    text += name == "locked" ? query("live/locked") : blanks.at(name);
    sql.remove_prefix(close + 1);
  }
  return text += sql;
}

}  // namespace

ReadOnlyConnection::ReadOnlyConnection(Conninfo conninfo) : conninfo_(std::move(conninfo)) {
  // A network that goes silent must not hold us for ever.
  conninfo_.try_emplace("keepalives_idle", "10");
  conninfo_.try_emplace("tcp_user_timeout", "20000");
  // Such a store holds any bytes, and refuses to send those that are not in the client's encoding.
  if (send(marked("SELECT current_setting('server_encoding')")) !=
      Rows{db::Row{db::Value("SQL_ASCII")}})
    return;
  conninfo_["client_encoding"] = "SQL_ASCII";
  connection_.close();
  connection_.session();
}

db::Connected ReadOnlyConnection::open() {
  if (std::exchange(met_silence, false)) {
    throw MeasureError(fmt::format(
        "the server sent nothing for {} s: it is frozen, or out of reach", kLongestSilenceSeconds));
  }
  const auto start = Clock::now();
  // No limit is set at start-up, where PgBouncer would refuse it.
  db::Connected connected =
      connect(conninfo_, {.prepares = false, .await_readable = await_or_hang_up}, &address_);
  if (const auto& failure = connected.failure) {
    throw MeasureError("could not connect: " + failure->message + hint_for(failure->message));
  }
  connect_ms_ = to_ms(Clock::now() - start);
  ++connections_;
  return connected;
}

std::optional<Rows> ReadOnlyConnection::ask(std::string_view name, const Blanks& blanks) {
  return send(filled_in(query(name), blanks));
}

std::optional<Rows> ReadOnlyConnection::send(const std::string& marked_sql) {
  db::Result result = connection_.send(safeguards() + marked_sql);
  ++(result.ok() ? commits_ : rollbacks_);
  if (result.ok()) return std::move(result.rows);
  refusal_ = result.failure->message;
  return std::nullopt;
}

std::optional<ReadOnlyConnection::Extension> ReadOnlyConnection::find_extension(
    const std::string& name) {
  const Rows rows = ask("live/extension", {{"name", name}}).value_or(Rows{});
  if (rows.empty()) return std::nullopt;
  return Extension{*rows[0][0], is_true(rows[0][1]), *rows[0][2]};
}

bool is_true(const db::Value& value) { return value == "t"; }

std::optional<double> maybe_number(const db::Value& value) {
  return value ? std::optional(db::number(value)) : std::nullopt;
}

}  // namespace headroom::postgres
