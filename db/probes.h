#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "db/session.h"
#include "model/run.h"

namespace headroom::db {

// The server's running totals for one class of statement.
struct StatementCounters {
  std::string sql;
  bool nested = false;
  bool is_our_vacuum = false;  // sent by Probes::run_due_maintenance()
  std::uint64_t calls = 0;
  Work work;
  std::optional<double> longest_ms;  // of one call, since the counters began
};

// A session that is running a statement or holding a transaction open.
struct BusySession {
  std::string id;  // of the session and its transaction
  Wait wait;
  std::string application;
  std::string sql;
  double transaction_age_ms = 0;
  double transactions_behind = 0;  // how far it holds back the removal of dead rows
  std::optional<Blocking> blocking;
};

// Reads one database's catalog and counters over a connection of its own, which it reopens after a
// break. Its own statements are left out of what it reports. Throws MeasureError. Not thread-safe.
class Probes {
 public:
  virtual ~Probes() = default;

  virtual Server server() = 0;
  // The limits that the database sets for a new session.
  virtual SessionOptions default_timeouts() = 0;
  // What this server or login cannot show.
  virtual std::vector<Unseen> unseen() = 0;

  // Whatever in the store can write to another database, in words.
  virtual std::vector<std::string> outside_links() = 0;

  // The store as it is now: sizes are in `after`, and activity is a running total. Of an index it
  // gives the definition, unparsed. Reads every page of the indexes.
  virtual Catalog catalog() = 0;
  virtual double store_bytes() = 0;
  virtual std::vector<StatementCounters> statements() = 0;
  virtual std::vector<BusySession> busy_sessions() = 0;

  // Runs the statement in a transaction that it rolls back. The plan still holds literals.
  // Empty, with the cause in `why_not`, where that fails or outlasts `limit`.
  virtual std::optional<PlanNode> explain(const std::string& sql, Parameters parameters,
                                          Duration limit, std::string& why_not) = 0;
  // The same for the plan that a prepared statement keeps, made without the parameters' values.
  virtual std::optional<PlanNode> explain_generic(const std::string& sql, Parameters parameters,
                                                  Duration limit, std::string& why_not) {
    return explain(sql, parameters, limit, why_not);
  }
  // What a durable commit costs over one that is not.
  virtual double flush_ms() = 0;
  // Empty where sessions use the engine's own client library, or we have none to compare with.
  virtual std::optional<DriverCost> driver_cost() { return std::nullopt; }

  // Vacuums and analyses the tables for which the engine's background maintenance is due.
  virtual void run_due_maintenance() = 0;
  // Returns once the sessions that were closed have gone, and their counters are in.
  virtual void await_closed_sessions() = 0;

  // The running total of waits for row locks, where the server keeps one.
  virtual std::optional<double> lock_waits() { return std::nullopt; }
};

}  // namespace headroom::db
