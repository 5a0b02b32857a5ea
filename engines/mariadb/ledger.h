#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "db/probes.h"

namespace headroom::mariadb {

// The work of each class of statement in each of our databases. The server keeps no such totals
// for prepared statements. Thread-safe.
class Ledger {
 public:
  explicit Ledger(Dialect dialect) : dialect_(dialect) {}

  void add(const std::string& database, const db::StatementCounters& call);
  // For a call that was added, and then turned out to have failed.
  void take_back(const std::string& database, const db::StatementCounters& call);
  std::vector<db::StatementCounters> totals(const std::string& database) const;
  void forget(const std::string& database);

 private:
  using Classes = std::map<std::pair<bool, std::string>, db::StatementCounters>;

  Dialect dialect_;
  mutable std::mutex mutex_;
  std::map<std::string, Classes> databases_;
};

}  // namespace headroom::mariadb
