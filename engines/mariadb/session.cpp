#include "engines/mariadb/session.h"

#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "base/text.h"
#include "engines/mariadb/driver_text.h"
#include "engines/mariadb/url.h"
#include "sql/quote.h"

namespace headroom::mariadb {
namespace {

using namespace std::chrono_literals;

FailureKind kind_of(const odbc::Diagnostic& error) {
  switch (error.native) {
    case 1317:  // KILL QUERY
    case 1969:  // max_statement_time
    case 3024:  // max_execution_time
      return FailureKind::timeout;
    case 1205:
    case 3572:  // NOWAIT, on MySQL
      return FailureKind::lock_timeout;
    case 1213:
      return FailureKind::deadlock;
    case 1020:  // innodb_snapshot_isolation
      return FailureKind::serialization;
    case 1053:  // the server is shutting down
    case 1927:  // KILL
    case 2006:
    case 2013:
    case 4031:  // wait_timeout
      return FailureKind::lost_connection;
    default:
      return FailureKind::other;
  }
}

odbc::Behaviour behaviour_of(const Flavour& flavour) {
  return {.dialect = flavour.dialect,
          .kind_of = kind_of,
          .server_limits_statements = flavour.limits_any_statement};
}

// The user's OPTION could have the driver reconnect in silence, or count rows in another way. Any
// OPTION also resets the switches before it, and hides the port of an option file.
odbc::ConnectionString as_we_need_it(odbc::ConnectionString target) {
  constexpr odbc::Keyword kOption{"OPTION", "OPTIONS"};
  const std::string reads_option_files = target.find(kOptionFiles).value_or("0");
  if (reads_option_files == "0" || target.find(kOption)) target.set(kOption, "0");
  return target.set({"CHARSET"}, "utf8mb4")
      .set({"AUTO_RECONNECT"}, "0")
      .set(kOptionFiles, reads_option_files);
}

// On MySQL the watchdog ends every kind of statement, and the server's own limit comes a second
// later, in case we are gone.
std::string statement_limit(Duration limit, const Flavour& flavour) {
  if (flavour.limits_any_statement)
    return fmt::format("max_statement_time = {:.6f}", to_seconds(limit));
  return fmt::format("max_execution_time = {:.0f}", limit > 0s ? to_ms(limit + 1s) : 0);
}

// With $1, $2... for its question marks.
std::string numbered(const std::string& sql, Dialect dialect) {
  std::string text;
  int count = 0;
  for (std::string_view rest = sql; !rest.empty();) {
    const Token token = first_token(rest, syntax_of(dialect));
    text += token.is("?") ? fmt::format("${}", ++count) : std::string(token.text);
    rest.remove_prefix(token.text.size());
  }
  return text;
}

}  // namespace

Session::Session(odbc::ConnectionString target, const Flavour& flavour,
                 const db::SessionOptions& options)
    : odbc::Session(behaviour_of(flavour), options),
      flavour_(flavour),
      target_(as_we_need_it(std::move(target))),
      options_(options) {}

db::Connected Session::connect(std::unique_ptr<Session> session,
                               std::vector<std::string> settings) {
  const db::SessionOptions& options = session->options_;
  if (options.statement_timeout)
    settings.push_back(statement_limit(*options.statement_timeout, session->flavour_));
  if (options.lock_timeout) {
    // Whole seconds, of which 0 is no wait at all and a year the most.
    const double seconds =
        std::ceil(to_seconds(*options.lock_timeout > 0s ? *options.lock_timeout : 24h * 365));
    settings.push_back(
        fmt::format("innodb_lock_wait_timeout = {0:.0f}, lock_wait_timeout = {0:.0f}", seconds));
  }
  // An option file's default-character-set overrides CHARSET.
  if (session->target_.find(kOptionFiles) != "0")
    settings.emplace_back(
        "character_set_client = utf8mb4, character_set_connection = utf8mb4, character_set_results "
        "= utf8mb4");
  std::vector<std::string> set_up;
  if (!settings.empty()) set_up.push_back("SET " + joined(settings));
  if (options.read_committed)
    set_up.emplace_back("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED");
  set_up.emplace_back("SELECT connection_id()");

  if (std::optional<Failure> failure = session->open(session->target_))
    return {.failure = std::move(failure)};
  // The client library goes on in the clear where the server offers no TLS.
  if (session->target_.find(kForceTls) == "1") {
    const db::Result cipher =
        session->odbc::Session::run("SHOW SESSION STATUS LIKE 'Ssl_cipher'", {}, db::Fetch::rows);
    if (cipher.rows.empty() || cipher.rows[0].at(1).value_or("").empty())
      return {.failure = Failure{.message = "TLS is required, and the server offers none"}};
  }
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
  const auto [entry, is_new] = forms_.try_emplace(slot);
  Form& form = entry->second;
  if (is_new) form = form_of(sql);
  if (!form.is_preparable) return run_unpreparable(sql, parameters, fetch);
  return odbc::Session::execute(slot, form.shield ? *form.shield : sql, parameters, fetch);
}

void Session::prepare(std::size_t slot, const std::string& sql) {
  if (const Form form = form_of(sql); form.is_preparable)
    odbc::Session::prepare(slot, form.shield.value_or(sql));
}

// MySQL takes no array of parameters. The driver would send each row by itself, and report a
// failure only of the last.
db::Result Session::execute_many(const std::string& sql, std::span<const db::Row> rows) {
  if (flavour_.parameter_arrays) return odbc::Session::execute_many(sql, rows);
  return db::Session::execute_many(sql, rows);  // NOLINT(bugprone-parent-virtual-call)
}

std::optional<Failure> Session::check(const std::string& sql) {
  const Form form = form_of(sql);
  return form.is_preparable ? odbc::Session::check(form.shield.value_or(sql)) : std::nullopt;
}

Session::Form Session::form_of(const std::string& sql) const {
  const bool needs_care =
      !flavour_.compound_statements &&
      TokenCursor(sql, flavour_.dialect)
          .next()
          .is_any({"prepare", "execute", "deallocate", "check", "help", "xa", "handler"});
  return {shielded(sql, flavour_), !needs_care};
}

// The driver cannot read the rows of MySQL's EXECUTE, so a query is sent in its place.
db::Result Session::run_unpreparable(const std::string& sql, db::Parameters parameters,
                                     db::Fetch fetch) {
  const std::vector<Token> tokens = scan(sql, flavour_.dialect);
  const auto ask = [&](const std::string& query) {
    return odbc::Session::run(query, {}, db::Fetch::rows);
  };
  if (has_unreadable_rows(tokens)) {
    return {.failure =
                Failure{.message = fmt::format("the ODBC driver cannot read MySQL's reply to {}",
                                               upper_case(tokens[0].text))}};
  }
  const std::optional<std::string> named = named_.run_by(tokens);
  if (!named) {
    db::Result result = odbc::Session::run(sql, parameters, fetch);
    if (result.ok()) named_.note(tokens, ask);
    return result;
  }
  db::Result values{.rows = {{}}};
  if (token_at(tokens, 2).is("using"))
    values = ask(fmt::format("SELECT {}", text_of(Tokens(tokens).subspan(3))));
  if (!values.ok()) return values;
  return Session::run_one(numbered(*named, flavour_.dialect), values.rows.at(0), fetch);
}

db::Result Session::run(const std::string& sql, db::Parameters parameters, db::Fetch fetch) {
  if (!parameters.empty()) return run_one(sql, parameters, fetch);
  db::Result result;
  for (const std::string& statement : statements_in(sql, flavour_)) {
    result = run_one(statement, {}, fetch);
    if (!result.ok()) break;
  }
  return result;
}

db::Result Session::run_one(const std::string& sql, db::Parameters parameters, db::Fetch fetch) {
  ++calls_;
  const Form form = form_of(sql);
  if (!form.is_preparable) return run_unpreparable(sql, parameters, fetch);
  return odbc::Session::run(form.shield.value_or(sql), parameters, fetch);
}

// Between two of the driver's calls, its SQLCancel would close the statement under the other
// thread.
void Session::interrupt() {
  odbc::Session other(behaviour_of(flavour_), {.connect_timeout = 2s});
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
