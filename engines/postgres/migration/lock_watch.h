#pragma once

#include <future>
#include <map>
#include <set>
#include <thread>

#include "db/session.h"
#include "engines/postgres/migration/look.h"

namespace headroom::postgres {

// Sees the table locks of a statement that commits as it goes, from another session. That session
// holds a writer's lock on every table, so the statement cannot take a stronger one unseen. It lets
// go as soon as the statement waits.
class LockWatch {
 public:
  struct Seen {
    std::set<std::string> modes;  // as in pg_locks
    Duration held{};
  };
  using Locks = std::map<Oid, Seen>;

  // `watched` is the session that will run the statement. Throws MeasureError, as finish() does.
  LockWatch(db::Session& watched, std::unique_ptr<db::Session> own);

  // Empty where the tables could not be locked.
  std::optional<Locks> finish();

 private:
  bool lock_tables();
  Locks watch(const std::stop_token& stop);

  std::unique_ptr<db::Session> own_;
  db::Value pid_;
  std::string tables_;
  bool could_lock_ = false;
  std::future<Locks> seen_;
  std::jthread thread_;
};

}  // namespace headroom::postgres
