#include "engines/mariadb/session.h"

#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "base/text.h"
#include "engines/mariadb/driver_text.h"
#include "sql/quote.h"

namespace headroom::mariadb {
namespace {

using namespace std::chrono_literals;

FailureKind kind_of(const odbc::Diagnostic& error) {
  switch (error.native) {
    case 1317:  // KILL QUERY
    case 1969:  // max_statement_time
      return FailureKind::timeout;
    case 1205:
      return FailureKind::lock_timeout;
    case 1213:
      return FailureKind::deadlock;
    case 1020:  // innodb_snapshot_isolation
      return FailureKind::serialization;
    case 1053:  // the server is shutting down
    case 1927:  // KILL
    case 2006:
    case 2013:
      return FailureKind::lost_connection;
    default:
      return FailureKind::other;
  }
}

constexpr odbc::Behaviour kBehaviour{
    .dialect = Dialect::mariadb, .kind_of = kind_of, .server_limits_statements = true};

// The user's OPTION could have the driver reconnect in silence, or count rows in another way.
odbc::ConnectionString as_we_need_it(odbc::ConnectionString target) {
  return target.set({"CHARSET"}, "utf8mb4")
      .set({"OPTION", "OPTIONS"}, "0")
      .set({"AUTO_RECONNECT"}, "0");
}

}  // namespace

Session::Session(odbc::ConnectionString target, const db::SessionOptions& options)
    : odbc::Session(kBehaviour, options),
      target_(as_we_need_it(std::move(target))),
      options_(options) {}

db::Connected Session::connect(std::unique_ptr<Session> session,
                               std::vector<std::string> settings) {
  const db::SessionOptions& options = session->options_;
  if (options.statement_timeout) {
    settings.push_back(
        fmt::format("max_statement_time = {:.6f}", to_seconds(*options.statement_timeout)));
  }
  if (options.lock_timeout) {
    // Whole seconds, of which 0 is no wait at all and a year the most.
    const double seconds =
        std::ceil(to_seconds(*options.lock_timeout > 0s ? *options.lock_timeout : 24h * 365));
    settings.push_back(
        fmt::format("innodb_lock_wait_timeout = {0:.0f}, lock_wait_timeout = {0:.0f}", seconds));
  }
  std::vector<std::string> set_up;
  if (!settings.empty()) set_up.push_back("SET " + joined(settings));
  if (options.read_committed)
    set_up.emplace_back("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED");
  set_up.emplace_back("SELECT connection_id()");

  if (std::optional<Failure> failure = session->open(session->target_))
    return {.failure = std::move(failure)};
  for (const std::string& sql : set_up) {
    db::Result result = session->odbc::Session::run(sql, {}, db::Fetch::rows);
    if (!result.ok()) return {.failure = std::move(result.failure)};
    if (!result.rows.empty()) session->id_ = result.rows[0][0].value_or("");
  }
  return {.session = std::move(session)};
}

db::Result Session::execute(std::size_t slot, const std::string& sql, db::Parameters parameters,
                            db::Fetch fetch) {
  ++calls_;
  const auto [shield, is_new] = shields_.try_emplace(slot);
  if (is_new) shield->second = shielded(sql);
  return odbc::Session::execute(slot, shield->second ? *shield->second : sql, parameters, fetch);
}

void Session::prepare(std::size_t slot, const std::string& sql) {
  odbc::Session::prepare(slot, shielded(sql).value_or(sql));
}

std::optional<Failure> Session::check(const std::string& sql) {
  return odbc::Session::check(shielded(sql).value_or(sql));
}

db::Result Session::run(const std::string& sql, db::Parameters parameters, db::Fetch fetch) {
  if (!parameters.empty()) return run_one(sql, parameters, fetch);
  db::Result result;
  for (const std::string& statement : statements_in(sql)) {
    result = run_one(statement, {}, fetch);
    if (!result.ok()) break;
  }
  return result;
}

db::Result Session::run_one(const std::string& sql, db::Parameters parameters, db::Fetch fetch) {
  ++calls_;
  return odbc::Session::run(shielded(sql).value_or(sql), parameters, fetch);
}

// Between two of the driver's calls, its SQLCancel would close the statement under the other
// thread.
void Session::interrupt() {
  odbc::Session other(kBehaviour, {.connect_timeout = 2s});
  if (other.open(target_)) return;
  const std::uint64_t call = calls_;
  if (std::exchange(interrupted_call_, call) != call) interrupted_at_ = Clock::now();
  // A statement that is killed while it sorts a subquery can end without any reply. Nothing but
  // the end of the connection frees its client.
  const bool is_stranded =
      Clock::now() - interrupted_at_ > 1s &&
      other.run("SELECT 1 FROM information_schema.processlist WHERE info IS NULL AND id = " + id_,
                {}, db::Fetch::count)
              .row_count > 0;
  other.run((is_stranded ? "KILL CONNECTION " : "KILL QUERY ") + id_, {}, db::Fetch::count);
}

std::string identifier(std::string_view name) { return sql_name(name, Dialect::mariadb); }

}  // namespace headroom::mariadb
