#include "engines/postgres/odbc_session.h"

#include <array>
#include <charconv>

#include <fmt/core.h>

#include "base/error.h"
#include "base/statistics.h"
#include "engines/odbc/session.h"
#include "engines/postgres/session.h"

namespace headroom::postgres {
namespace {

constexpr odbc::Keyword kLibpqOptions{"pqopt", "D5"};

constexpr odbc::Behaviour kBehaviour{
    .dialect = Dialect::postgres,
    .kind_of = [](const odbc::Diagnostic& error) { return kind_of(error.state); },
    .server_limits_statements = true,
    .prepares_lazily = true,
    .binds_integers = false};

class OdbcSession final : public odbc::Session {
 public:
  explicit OdbcSession(const db::SessionOptions& options) : Session(kBehaviour, options) {}

  // Before version 15 this fails, and closing the session has to do.
  void publish_counters() override {
    if (in_transaction()) return;
    run(fmt::format("SELECT {} pg_catalog.pg_stat_force_next_flush()", kOwnMark), {},
        db::Fetch::count);
  }
};

// The driver keeps a data source's password URL-encoded.
std::string url_decoded(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char code = 0;
    const char* digits = text.data() + at + 1;
    const bool is_escape = text[at] == '%' && at + 2 < text.size() &&
                           std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
    const char letter = text[at] == '+' ? ' ' : text[at];
    plain += is_escape ? static_cast<char>(code) : letter;
    if (is_escape) at += 2;
  }
  return plain;
}

Conninfo libpq_options_of(const odbc::ConnectionString& target) try {
  const std::string options = target.find(kLibpqOptions).value_or("");
  return options.empty() ? Conninfo() : parse_conninfo(options);
} catch (const InputError&) {
  throw InputError("the ODBC connection string's pqopt is not a list of libpq's keyword=value");
}

// One of the two ways to the server.
struct Route {
  std::function<db::Connected()> connect;
  std::unique_ptr<db::Session> session;
  std::vector<double> connect_ms;
  std::vector<double> statement_ms;

  void time_connecting() {
    session.reset();
    db::Connected connected;
    connect_ms.push_back(timed_ms([&] { connected = connect(); }));
    if (connected.failure) throw MeasureError("could not connect: " + connected.failure->message);
    session = std::move(connected.session);
  }

  void time_statement() {
    static const std::string sql = fmt::format("SELECT {} $1::int", kOwnMark);
    const db::Row parameters{"1"};
    db::Result result;
    statement_ms.push_back(
        timed_ms([&] { result = session->execute(0, sql, parameters, db::Fetch::rows); }));
    if (result.failure) throw MeasureError("could not time the driver: " + result.failure->message);
  }
};

// Takes the routes in turn, so that a change in the machine's speed touches both.
void alternate(std::array<Route, 2>& routes, int most, void (Route::*sample)()) {
  constexpr int kFewest = 3;
  const auto limit = Clock::now() + std::chrono::milliseconds(500);
  for (int turn = 0; turn < kFewest || (turn < most && Clock::now() < limit); ++turn) {
    for (Route& route : routes) (route.*sample)();
  }
}

}  // namespace

Conninfo conninfo_of(const odbc::ConnectionString& target) {
  Conninfo conninfo = libpq_options_of(target);
  for (const auto& [name, keyword] : {std::pair{"host", odbc::kServer},
                                      {"port", odbc::kPort},
                                      {"dbname", odbc::kDatabase},
                                      {"user", odbc::kUser},
                                      {"sslmode", {"SSLmode"}}}) {
    if (const auto value = target.find(keyword); value && !value->empty()) conninfo[name] = *value;
  }
  if (const auto password = target.find(odbc::kPassword); password && !password->empty()) {
    conninfo["password"] = target.spells_out(odbc::kPassword) ? *password : url_decoded(*password);
  }
  return conninfo;
}

db::Connected connect_through_odbc(odbc::ConnectionString target, const std::string& database,
                                   const db::SessionOptions& options) {
  // Without it the driver calls setlocale() on each connect, which two threads must not do at once.
  // The first connection is the engine's own, and precedes the load's threads.
  [[maybe_unused]] static const int has_encoding = setenv("PGCLIENTENCODING", "UTF8", 0);
  Conninfo passed_on = libpq_options_of(target);
  add_session_settings(passed_on, options);
  target.set(odbc::kDatabase, database)
      .set(kLibpqOptions, to_string(passed_on))
      // Otherwise it wraps each statement of a transaction in a savepoint.
      .set({"Protocol", "A1"}, "7.4-0")
      // These two give one round trip per statement, as with libpq.
      .set({"UseServerSidePrepare", "C8"}, "1")
      .set({"UseDeclareFetch", "B6"}, "0")
      .set({"ReadOnly", "A0"}, "0")
      .set_default({"BatchSize", "D8"}, "1000");
  return odbc::connect(std::make_unique<OdbcSession>(options), target);
}

std::string driver_name_of(const odbc::ConnectionString& target, const std::string& database) {
  const db::Connected connected = connect_through_odbc(target, database, {});
  if (connected.failure) throw MeasureError("could not connect: " + connected.failure->message);
  return dynamic_cast<const odbc::Session&>(*connected.session).driver_name();
}

DriverCost measure_driver_cost(const odbc::ConnectionString& target, const std::string& database) {
  Conninfo conninfo = conninfo_of(target);
  conninfo["dbname"] = database;
  std::array<Route, 2> routes{Route{[&] { return connect_through_odbc(target, database, {}); }},
                              Route{[&] { return connect(conninfo, {}); }}};
  alternate(routes, 15, &Route::time_connecting);
  alternate(routes, 1000, &Route::time_statement);
  const auto& [driver, library] = routes;
  return {"libpq", median(driver.connect_ms), median(library.connect_ms),
          median(driver.statement_ms), median(library.statement_ms)};
}

}  // namespace headroom::postgres
