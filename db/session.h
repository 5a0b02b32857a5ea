#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/units.h"
#include "model/failure.h"
#include "model/plan.h"

namespace headroom::db {

using Value = std::optional<std::string>;  // empty for NULL
using Row = std::vector<Value>;
using Parameters = std::span<const Value>;

// Copying rows out of the driver costs more than most statements under load, so callers ask for it.
enum class Fetch { count, rows };

struct Result {
  std::optional<Failure> failure;
  std::uint64_t row_count = 0;       // returned or changed
  std::vector<std::string> columns;  // with Fetch::rows
  std::vector<Row> rows;

  bool ok() const { return !failure; }
};

struct SessionOptions {
  // Empty: as the database has it. Zero: no limit.
  std::optional<Duration> statement_timeout;
  std::optional<Duration> lock_timeout;
  std::optional<Duration> connect_timeout;
  std::optional<int> proxy_port;  // reach the server through this port on loopback
  bool prepares = true;           // false saves a round trip where each statement runs only once
  // Where set, execute() and run() call this with the socket instead of blocking on it.
  void (*await_readable)(int) = nullptr;
  std::string role;             // to log in as, where Database::roles() has admitted it
  bool read_committed = false;  // in place of the server's default isolation
};

// One connection. What the server or the network refuses comes back as a Failure and is never
// thrown. A session never reconnects: once broken, it stays so. Only cancel() is thread-safe.
class Session {
 public:
  virtual ~Session() = default;

  // Runs one statement with parameters $1, $2, ... It is prepared at its first use, under `slot`,
  // which the caller keeps small and never uses for other SQL.
  virtual Result execute(std::size_t slot, const std::string& sql, Parameters parameters,
                         Fetch fetch) = 0;
  // Prepares it ahead of its first use. A failure is left for that use to report.
  virtual void prepare(std::size_t /*slot*/, const std::string& /*sql*/) {}
  // Runs one statement for each row of parameters, in as few round trips as the driver can. Rows
  // before a failure may have taken effect. `row_count` is the number of rows sent.
  virtual Result execute_many(const std::string& sql, std::span<const Row> rows) {
    for (const Row& row : rows) {
      if (Result result = run(sql, row, Fetch::count); !result.ok()) return result;
    }
    return {.row_count = rows.size()};
  }
  // Runs SQL once. Without parameters it may hold several statements; the last gives the result.
  virtual Result run(const std::string& sql, Parameters parameters, Fetch fetch) = 0;
  // Has the server parse a statement and resolve its names, without running it.
  virtual std::optional<Failure> check(const std::string& sql) = 0;
  // Runs a COPY ... FROM STDIN. `next` fills in a chunk of data, or returns false at the end.
  virtual Result bulk_load(const std::string& sql,
                           const std::function<bool(std::string&)>& next) = 0;

  // Readies the session for catch_plans(). Call it outside a transaction.
  virtual void allow_plans() {}
  // Has the server send the plan that the next statement executes, with those of the statements
  // inside it that take `least_ms`. False where it will not. If true, call caught_plan() next.
  virtual bool catch_plans(double /*least_ms*/) { return false; }
  // It holds literals. Where the statement itself has no plan, only `nested` is set.
  virtual PlanNode caught_plan(const std::string& /*sql*/) { return {}; }

  // Makes this session's work visible in the server's table counters now, not within a second.
  virtual void publish_counters() = 0;
  // Asks the server to stop the running statement, if any. It then fails as a timeout.
  virtual void cancel() = 0;

  virtual bool in_transaction() const = 0;  // also in one that has failed
  virtual bool broken() const = 0;
};

// For catch_plans(), where a call takes `ms`: a long loop must not send a plan for each turn.
inline double least_ms_inside(double ms) { return ms / 20; }

// Exactly one of the two is set.
struct Connected {
  std::unique_ptr<Session> session;
  std::optional<Failure> failure;
};

}  // namespace headroom::db
