#pragma once

#include <map>
#include <string>

#include "db/live.h"
#include "engines/mariadb/probes/probe_connection.h"

// What the server as a whole is set to, and doing.
namespace headroom::mariadb {

using Counters = std::map<std::string, double>;

// Settings are the global ones. Counters are totals since it started.
Server read_server(ProbeConnection& probe);
Counters read_counters(ProbeConnection& probe);
// Empty where the server has no such counter.
std::optional<double> counter(const Counters& counters, const std::string& name);

// The limits that a new session gets.
db::SessionOptions default_timeouts(const Server& server);

// InnoDB refreshes what it shows of transactions only after nobody has asked for 100 ms.
constexpr Duration kTransactionsRefresh = std::chrono::milliseconds(110);

// Looks at the other sessions that use the probe's database, and at those that they wait for.
class SessionWatch {
 public:
  // The same look as before where that is too recent for InnoDB to show anything new.
  const db::LiveLook& look(ProbeConnection& probe);

 private:
  db::LiveLook last_;
  Clock::time_point last_at_;
};

// The rows and gaps that the probe's transaction holds locked. Empty where we may not know.
std::optional<double> rows_locked_by(ProbeConnection& probe);

// Without PROCESS, a login sees only its own sessions, and no transactions or locks.
bool sees_transactions(ProbeConnection& probe);

}  // namespace headroom::mariadb
