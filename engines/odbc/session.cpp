#include "engines/odbc/session.h"

#include <algorithm>
#include <cmath>
#include <mutex>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "engines/odbc/copy_text.h"
#include "engines/odbc/drivers.h"
#include "engines/odbc/statement.h"
#include "engines/odbc/watchdog.h"
#include "model/traits.h"
#include "sql/idiom.h"

namespace headroom::odbc {
namespace {

using db::Fetch;
using db::Parameters;
using db::Result;

constexpr Duration kDefaultConnectTimeout = std::chrono::seconds(10);

FailureKind standard_kind(std::string_view state) {
  if (state.starts_with("08")) return FailureKind::lost_connection;
  return state == "HYT00" || state == "HY008" ? FailureKind::timeout : FailureKind::other;
}

Result lost() {
  return {.failure = Failure{FailureKind::lost_connection, "", "the connection was lost"}};
}

std::optional<Failure> lack_of_parameters(const SqlText& text, std::size_t given) {
  const auto highest = std::ranges::max_element(text.markers);
  if (highest == text.markers.end() || *highest < given) return std::nullopt;
  return Failure{.message = fmt::format("there is no parameter ${}", *highest + 1)};
}

// How many rows go in one array, where each column is as wide as its longest value.
std::size_t rows_to_send(std::span<const db::Row> rows) {
  constexpr std::size_t kMostRows = 1000;
  constexpr std::size_t kMostBytesInColumn = 1 << 20;
  std::size_t widest = 0;
  std::size_t count = 0;
  for (; count < std::min(rows.size(), kMostRows); ++count) {
    for (const db::Value& value : rows[count]) widest = std::max(widest, value ? value->size() : 0);
    if (count > 0 && widest * (count + 1) > kMostBytesInColumn) break;
  }
  return count;
}

// A refused login has several messages, and the first is often the one that says least.
Diagnostic login_error(const std::vector<Diagnostic>& errors) {
  constexpr int kCannotOpenDatabase = 4060;  // SQL Server's
  Diagnostic all = errors.front();
  const auto add = [&](std::string_view sentence) {
    if (all.message.find(sentence) != std::string::npos) return;
    all.message.append(all.message.ends_with('.') ? " " : ". ").append(sentence);
  };
  for (const Diagnostic& error : errors) add(error.message);
  if (std::ranges::count(errors, kCannotOpenDatabase, &Diagnostic::native) > 0) {
    add("Check the database's name, and give the login a user in it: CREATE USER name FOR LOGIN "
        "name;");
  }
  return all;
}

void route_through(int port, Dialect dialect, ConnectionString& target) {
  const bool server_has_port = holds_in(dialect, false, false, false, false, true);
  if (server_has_port) {
    target.erase(kPort).set(kServer, fmt::format("127.0.0.1,{}", port));
  } else {
    target.erase({"Socket"}).set(kServer, "127.0.0.1").set(kPort, std::to_string(port));
  }
}

// Debian has psqlODBC log to a file in /tmp, except while some connection has asked it not to. A
// try that failed counts as such a connection for good, so we make one that fails before it starts.
void silence_psqlodbc(ConnectionString& target) {
  target.set({"CommLog", "B3"}, "0");
  static std::once_flag once;
  if (!dialect_of_driver(target)) return;
  std::call_once(once, [&] {
    const std::string unreadable = ConnectionString(target).set({"pqopt", "D5"}, "'").text();
    SQLDriverConnect(Handle::for_connection().get(), nullptr, as_argument(unreadable), SQL_NTS,
                     nullptr, 0, nullptr, SQL_DRIVER_NOPROMPT);
  });
}

}  // namespace

struct Session::State {
  State(const Behaviour& engine, const db::SessionOptions& given)
      : behaviour(engine), options(given) {}

  // Disconnecting frees the statements without a round trip for each. SQLite's driver wants them
  // freed first.
  ~State() {
    if (!is_open) return;
    if (SQL_SUCCEEDED(SQLDisconnect(connection.get()))) {
      for (const auto& statement : slots) {
        if (statement) statement->handle().forget();
      }
    } else {
      slots.clear();
      SQLDisconnect(connection.get());
    }
  }

  Statement statement(const std::string& sql, bool has_parameters) const {
    return {connection, behaviour, translate(sql, behaviour.dialect, has_parameters)};
  }

  std::optional<Failure> ensure_prepared(std::size_t slot, const std::string& sql) {
    if (slot >= slots.size()) slots.resize(slot + 1);
    if (slots[slot]) return std::nullopt;
    auto made =
        std::make_unique<Statement>(connection, behaviour, translate(sql, behaviour.dialect, true));
    const bool is_lazy = behaviour.prepares_lazily;
    Result result =
        watched(*made, [&] { return made->prepare() && (!is_lazy || made->describe()); });
    if (result.ok()) slots[slot] = std::move(made);
    return std::move(result.failure);
  }

  Result execute(Statement& statement, Parameters parameters, Fetch fetch) {
    if (auto lack = lack_of_parameters(statement.text(), parameters.size()))
      return {.failure = std::move(lack)};
    Result read;
    Result result = watched(
        statement, [&] { return statement.bind(parameters) && statement.execute(fetch, read); });
    in_transaction = statement.text().transaction.leaves_open(in_transaction, result.ok());
    return result.ok() ? std::move(read) : std::move(result);
  }

  // Makes calls on the statement while it can be cancelled, and classes their failure.
  template <class Calls>
  Result watched(Statement& statement, const Calls& calls) {
    if (is_broken) return lost();
    set_running(&statement);
    const bool succeeded = calls();
    const bool timed_out = !succeeded && watchdog && watchdog->is_overdue();
    const bool was_cancelled = set_running(nullptr);
    if (succeeded) return {};
    Failure failure = failure_of(statement.diagnostic());
    statement.close();
    if (was_cancelled && !is_broken) failure.kind = FailureKind::timeout;
    if (was_cancelled && timed_out) failure.message = "the statement outlasted its timeout";
    return {.failure = std::move(failure)};
  }

  // Returns whether the statement before was cancelled.
  bool set_running(Statement* statement) {
    const std::lock_guard lock(mutex);
    running = statement;
    if (watchdog && statement) watchdog->start();
    if (watchdog && !statement) watchdog->end();
    return std::exchange(is_cancelled, false);
  }

  Failure failure_of(const Diagnostic& error) {
    FailureKind kind = behaviour.kind_of ? behaviour.kind_of(error) : FailureKind::other;
    if (kind == FailureKind::other) kind = standard_kind(error.state);
    if (kind == FailureKind::other && is_dead()) kind = FailureKind::lost_connection;
    is_broken |= kind == FailureKind::lost_connection;
    return {kind, error.state, is_broken ? "the connection was lost" : error.message, error.native};
  }

  bool is_dead() const {
    SQLULEN dead = SQL_CD_FALSE;
    SQLGetConnectAttr(connection.get(), SQL_ATTR_CONNECTION_DEAD, &dead, 0, nullptr);
    return dead == SQL_CD_TRUE;
  }

  std::string info(SQLUSMALLINT item) const {
    std::array<char, 256> text{};
    SQLGetInfo(connection.get(), item, text.data(), text.size(), nullptr);
    return text.data();
  }

  Behaviour behaviour;
  db::SessionOptions options;
  Handle connection = Handle::for_connection();
  std::vector<std::unique_ptr<Statement>> slots;
  bool is_open = false;
  bool is_broken = true;
  bool in_transaction = false;

  // Held throughout a cancel, so that it cannot land on the next statement.
  std::mutex mutex;
  Statement* running = nullptr;
  bool is_cancelled = false;
  std::optional<Watchdog> watchdog;
};

Session::Session(const Behaviour& behaviour, const db::SessionOptions& options)
    : state_(std::make_unique<State>(behaviour, options)) {}

Session::~Session() = default;

std::optional<Failure> Session::open(ConnectionString target) {
  State& state = *state_;
  const Dialect dialect = state.behaviour.dialect;
  if (state.options.proxy_port) route_through(*state.options.proxy_port, dialect, target);
  const Duration limit = state.options.connect_timeout.value_or(kDefaultConnectTimeout);
  const auto seconds = static_cast<SQLULEN>(std::ceil(to_seconds(limit)));
  SQLSetConnectAttr(state.connection.get(), SQL_ATTR_LOGIN_TIMEOUT, as_attribute(seconds), 0);
  switch (dialect) {
    case Dialect::postgres:
      silence_psqlodbc(target);
      break;
    case Dialect::mariadb:  // whose driver ignores that attribute
    case Dialect::mysql:
      target.set({"CONN_TIMEOUT"}, std::to_string(seconds));
      break;
    case Dialect::sqlite:
    case Dialect::sqlserver:
      break;
  }

  const auto start = Clock::now();
  if (!SQL_SUCCEEDED(SQLDriverConnect(state.connection.get(), nullptr, as_argument(target.text()),
                                      SQL_NTS, nullptr, 0, nullptr, SQL_DRIVER_NOPROMPT))) {
    Diagnostic error = login_error(state.connection.diagnostics());
    if (error.message.starts_with("Can't open lib"))
      error.message += ". " + install_hint(error.message);
    // Drivers report a timeout as they do a refusal, and libpq counts in whole seconds.
    const bool timed_out = seconds > 0 && Clock::now() - start >= scaled(limit, 0.5);
    return Failure{timed_out ? FailureKind::connect_timeout : FailureKind::lost_connection,
                   error.state, target.without_password(error.message), error.native};
  }
  state.is_open = true;
  state.is_broken = false;
  const Duration timeout = state.options.statement_timeout.value_or(Duration(0));
  if (timeout > Duration(0) && !state.behaviour.server_limits_statements) {
    state.watchdog.emplace(timeout, [this, &state] {
      const std::lock_guard lock(state.mutex);
      if (!state.watchdog->is_overdue()) return;
      state.is_cancelled = true;
      interrupt();
    });
  }
  return std::nullopt;
}

Result Session::execute(std::size_t slot, const std::string& sql, Parameters parameters,
                        Fetch fetch) {
  if (!state_->options.prepares) return Session::run(sql, parameters, fetch);
  if (std::optional<Failure> refusal = state_->ensure_prepared(slot, sql))
    return {.failure = std::move(refusal)};
  std::unique_ptr<Statement>& statement = state_->slots[slot];
  Result result = state_->execute(*statement, parameters, fetch);
  if (state_->behaviour.prepares_while_executing && !statement->has_succeeded()) statement.reset();
  return result;
}

void Session::prepare(std::size_t slot, const std::string& sql) {
  if (state_->options.prepares) state_->ensure_prepared(slot, sql);
}

Result Session::execute_many(const std::string& sql, std::span<const db::Row> rows) {
  Statement statement = state_->statement(sql, true);
  for (const db::Row& row : rows) {
    if (auto lack = lack_of_parameters(statement.text(), row.size()))
      return {.failure = std::move(lack)};
  }
  Result result = state_->watched(statement, [&] { return statement.prepare(); });
  for (std::span left = rows; result.ok() && !left.empty();) {
    const std::span part = left.first(rows_to_send(left));
    left = left.subspan(part.size());
    Result unused;
    result = state_->watched(statement, [&] {
      return statement.bind_rows(part) && statement.execute(Fetch::count, unused);
    });
  }
  if (result.ok()) result.row_count = rows.size();
  return result;
}

Result Session::run(const std::string& sql, Parameters parameters, Fetch fetch) {
  Statement statement = state_->statement(sql, !parameters.empty());
  if (trimmed(statement.text().sql).empty()) return broken() ? lost() : Result();
  return state_->execute(statement, parameters, fetch);
}

std::optional<Failure> Session::check(const std::string& sql) {
  Statement statement = state_->statement(sql, true);
  return state_->watched(statement, [&] { return statement.prepare() && statement.describe(); })
      .failure;
}

Result Session::bulk_load(const std::string& sql, const std::function<bool(std::string&)>& next) {
  if (in_transaction()) return insert_copy_text(*this, sql, next);
  Result result = run(std::string(idiom_of(state_->behaviour.dialect).begin), {}, Fetch::count);
  if (result.ok()) result = insert_copy_text(*this, sql, next);
  Result ended = run(result.ok() ? "COMMIT" : "ROLLBACK", {}, Fetch::count);
  return result.ok() && !ended.ok() ? ended : result;
}

void Session::cancel() {
  const std::lock_guard lock(state_->mutex);
  if (!state_->running) return;
  state_->is_cancelled = true;
  interrupt();
}

void Session::interrupt() { SQLCancel(state_->running->handle().get()); }

bool Session::in_transaction() const { return state_->in_transaction && !state_->is_broken; }
bool Session::broken() const { return state_->is_broken; }

std::string Session::engine_name() const { return state_->info(SQL_DBMS_NAME); }

std::string Session::driver_name() const {
  return state_->info(SQL_DRIVER_NAME) + " " + state_->info(SQL_DRIVER_VER);
}

db::Connected connect(std::unique_ptr<Session> session, const ConnectionString& target,
                      const std::vector<std::string>& set_up) {
  if (std::optional<Failure> failure = session->open(target))
    return {.failure = std::move(failure)};
  for (const std::string& sql : set_up) {
    Result result = session->run(sql, {}, Fetch::count);
    if (!result.ok()) return {.failure = std::move(result.failure)};
  }
  return {.session = std::move(session)};
}

Dialect dialect_of_server(const ConnectionString& target) {
  require_driver(target);
  const std::optional<Dialect> likely = dialect_of_driver(target);
  // It has no server to ask, and connecting would create or alter the file.
  if (likely && !traits_of(*likely).server) return *likely;
  Session session({.dialect = likely.value_or(Dialect::postgres)}, {});
  if (const std::optional<Failure> failure = session.open(target))
    throw MeasureError("could not connect: " + failure->message);
  const std::string name = session.engine_name();
  for (const auto& [word, dialect] : {std::pair{"postgres", Dialect::postgres},
                                      {"mariadb", Dialect::mariadb},
                                      {"mysql", Dialect::mysql},
                                      {"sql server", Dialect::sqlserver}}) {
    if (lower_case(name).find(word) != std::string::npos) return dialect;
  }
  throw InputError(fmt::format(
      "the target is {}. Headroom knows PostgreSQL, MariaDB, MySQL, SQLite 3 and SQL Server.",
      name));
}

}  // namespace headroom::odbc
