#include "engines/postgres/migration/lock_watch.h"

#include "db/require.h"
#include "engines/postgres/probes/queries.h"

namespace headroom::postgres {
namespace {

constexpr const char* kWatching = "watch the migration's locks";

}  // namespace

LockWatch::LockWatch(db::Session& watched, std::unique_ptr<db::Session> own)
    : own_(std::move(own)),
      pid_(db::require(watched, kWatching, marked("SELECT pg_backend_pid()")).rows.at(0).at(0)),
      tables_(
          db::require(*own_, kWatching, query("migration_lockable")).rows.at(0)[0].value_or("")),
      could_lock_(lock_tables()) {
  std::packaged_task<Locks(std::stop_token)> task(
      [this](const std::stop_token& stop) { return watch(stop); });
  seen_ = task.get_future();
  thread_ = std::jthread(std::move(task));
}

std::optional<LockWatch::Locks> LockWatch::finish() {
  thread_.request_stop();
  Locks seen = seen_.get();
  db::require(*own_, kWatching, "ROLLBACK");
  return could_lock_ ? std::optional(std::move(seen)) : std::nullopt;
}

// Never waits, so it cannot deadlock with the statement.
bool LockWatch::lock_tables() {
  db::require(*own_, kWatching, "BEGIN ISOLATION LEVEL READ COMMITTED");
  const std::string sql = marked("LOCK " + tables_ + " IN ROW EXCLUSIVE MODE NOWAIT");
  if (own_->run(sql, {}, db::Fetch::count).ok()) return true;
  db::require(*own_, kWatching, "ROLLBACK");
  return false;
}

LockWatch::Locks LockWatch::watch(const std::stop_token& stop) {
  constexpr Duration kBetweenLooks = std::chrono::milliseconds(2);
  Locks all;
  std::set<Oid> held;
  for (auto last = Clock::now();; std::this_thread::sleep_for(kBetweenLooks)) {
    const bool is_over = stop.stop_requested();
    const db::Result now = db::require(*own_, kWatching, query("migration_strong_locks"), {pid_});
    const Duration passed = Clock::now() - std::exchange(last, Clock::now());
    for (const Oid table : std::exchange(held, {})) all[table].held += passed;
    if (is_over) return all;
    for (const db::Row& row : now.rows) {
      all[db::integer(row[0])].modes.insert(*row[1]);
      held.insert(db::integer(row[0]));
    }
    if (!held.empty() && own_->in_transaction()) db::require(*own_, kWatching, "ROLLBACK");
    if (held.empty() && !own_->in_transaction()) lock_tables();
  }
}

}  // namespace headroom::postgres
