#include "engines/sqlserver/session.h"

#include <algorithm>
#include <cmath>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "base/text.h"
#include "db/require.h"
#include "engines/odbc/session.h"
#include "engines/odbc/sql_text.h"
#include "engines/sqlserver/ddl.h"
#include "engines/sqlserver/queries.h"

namespace headroom::sqlserver {
namespace {

constexpr int kNothingToRollBack = 3903;
constexpr int kDefaultPort = 1433;

// pgbench scripts open and close a transaction with words that T-SQL keeps for blocks.
const std::string& in_tsql(const std::string& sql) {
  static const std::string begin = "BEGIN TRANSACTION";
  static const std::string commit = "COMMIT";
  if (sql.size() > 32) return sql;
  std::string words = lower_case(trimmed(sql));
  if (words.ends_with(';')) words.pop_back();
  if (words == "begin" || words == "start transaction") return begin;
  return words == "end" ? commit : sql;
}

class TsqlSession final : public odbc::Session {
 public:
  explicit TsqlSession(const db::SessionOptions& options)
      : Session({.dialect = Dialect::sqlserver,
                 .kind_of = kind_of,
                 .binds_national_text = true,
                 .prepares_while_executing = true},
                options) {}

  // The server runs a prepared statement as a procedure, which a transaction, a SET or a #table
  // does not outlive. What has no parameters goes as a plain batch, whose plan is cached too.
  db::Result execute(std::size_t slot, const std::string& sql, db::Parameters parameters,
                     db::Fetch fetch) override {
    return parameters.empty() ? run(sql, {}, fetch)
                              : Session::execute(slot, sql, parameters, fetch);
  }

  db::Result run(const std::string& sql, db::Parameters parameters, db::Fetch fetch) override {
    db::Result result = Session::run(in_tsql(sql), parameters, fetch);
    // The server has rolled a deadlock's victim back already.
    if (result.failure && result.failure->native_code == kNothingToRollBack) return {};
    return result;
  }

  // A driver would have the server deduce each parameter's type, which it often cannot.
  std::optional<Failure> check(const std::string& sql) override {
    const std::vector<std::size_t> markers = odbc::translate(sql, Dialect::sqlserver, true).markers;
    std::string text = in_tsql(sql);
    std::vector<std::string> declarations;
    constexpr std::size_t kMostParameters = 2100;
    const std::size_t count = markers.empty() ? 0 : std::ranges::max(markers) + 1;
    for (std::size_t n = std::min(count, kMostParameters); n > 0; --n) {
      boost::algorithm::replace_all(text, fmt::format("${}", n), fmt::format("@P{}", n));
      declarations.push_back(fmt::format("@P{} nvarchar(4000)", n));
    }
    const db::Row parameters{text, joined(declarations)};
    db::Result errors = Session::run(query("probe/check"), parameters, db::Fetch::rows);
    if (!errors.ok() || errors.rows.empty()) return std::move(errors.failure);
    const db::Row& first = errors.rows.front();
    return Failure{.code = "42000",
                   .message = first.at(1).value_or(""),
                   .native_code = static_cast<int>(db::integer(first.at(0)))};
  }
};

bool is_microsofts_driver(const odbc::ConnectionString& target) {
  const std::string driver = lower_case(target.find(odbc::kDriver).value_or(""));
  return driver.find("for sql server") != std::string::npos ||
         driver.find("msodbc") != std::string::npos;
}

}  // namespace

db::Connected connect(odbc::ConnectionString target, const db::SessionOptions& options) {
  target.set_default({"APP"}, "headroom");
  if (is_microsofts_driver(target)) {
    target.set({"ConnectRetryCount"}, "0");  // or it would reconnect unseen
  } else {
    target.set({"ClientCharset"}, "UTF-8");
  }
  std::string set_up = query("host/set_up");
  if (const double ms = to_ms(options.lock_timeout.value_or(Duration(0))); ms > 0) {
    set_up += set_lock_timeout(std::llround(std::ceil(ms)));
  }
  return odbc::connect(std::make_unique<TsqlSession>(options), target, {set_up});
}

std::string driver_of(const db::Session& session) {
  const auto* ours = dynamic_cast<const odbc::Session*>(&session);
  return ours ? ours->driver_name() : "";
}

FailureKind kind_of(const odbc::Diagnostic& error) {
  switch (error.native) {
    case 1205:
      return FailureKind::deadlock;
    case 1222:
      return FailureKind::lock_timeout;
    case 3960:  // an update conflict under snapshot isolation
    case 3961:
      return FailureKind::serialization;
    case 596:   // the session was killed
    case 6005:  // the server is shutting down
      return FailureKind::lost_connection;
    default:
      return FailureKind::other;
  }
}

db::Address address_of(const odbc::ConnectionString& target,
                       const std::function<int()>& port_of_instance) {
  std::string server = target.find(odbc::kServer).value_or("localhost");
  if (lower_case(server).starts_with("tcp:")) server.erase(0, 4);
  const std::size_t comma = server.find(',');
  const std::optional<std::string> port =
      comma == std::string::npos ? target.find(odbc::kPort) : server.substr(comma + 1);
  const std::string host(trimmed(server.substr(0, server.find_first_of(",\\"))));
  if (port) return {host, static_cast<int>(db::integer(std::string(trimmed(*port))))};
  return {host, server.find('\\') == std::string::npos ? kDefaultPort : port_of_instance()};
}

}  // namespace headroom::sqlserver
