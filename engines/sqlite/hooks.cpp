#include "engines/sqlite/hooks.h"

#include <cstdlib>
#include <string_view>
#include <thread>

#include <sqlite3.h>

#include "base/text.h"

namespace headroom::sqlite {
namespace {

using Phase = Presence::Phase;

constexpr int kStepsBetweenChecks = 500;
// SQLite keeps no queue for its lock: whoever wants it tries again.
constexpr Duration kRetryAfter = std::chrono::milliseconds(1);

thread_local sqlite3* last_opened = nullptr;

int note_opened(sqlite3* connection, char** /*error*/, const sqlite3_api_routines* /*api*/) {
  last_opened = connection;
  return SQLITE_OK;
}

Hooks& hooks_in(void* context) { return *static_cast<Hooks*>(context); }

}  // namespace

bool Hooks::attach(const std::function<bool()>& connect) {
  sqlite3_auto_extension(reinterpret_cast<void (*)()>(note_opened));
  last_opened = nullptr;
  connection_ = connect() ? last_opened : nullptr;
  if (!connection_) return false;
  sqlite3_busy_handler(
      connection_, [](void* self, int) { return hooks_in(self).wait_for_lock() ? 1 : 0; }, this);
  sqlite3_progress_handler(
      connection_, kStepsBetweenChecks,
      [](void* self) {
        hooks_in(self).entry_.steps += kStepsBetweenChecks;
        return hooks_in(self).is_stopped_ ? 1 : 0;
      },
      this);
  sqlite3_commit_hook(
      connection_,
      [](void* self) {
        hooks_in(self).entry_.committed = true;
        hooks_in(self).presence_.phase = Phase::committing;
        return 0;
      },
      this);
  sqlite3_preupdate_hook(
      connection_,
      [](void* self, sqlite3*, int operation, const char* schema, const char* table, sqlite3_int64,
         sqlite3_int64) {
        if (std::string_view(schema) == "main") hooks_in(self).note_change(operation, table);
      },
      this);
  sqlite3_set_authorizer(
      connection_,
      [](void* self, int action, const char* subject, const char* value, const char*, const char*) {
        return hooks_in(self).authorize(action, subject, value);
      },
      this);
  return true;
}

void Hooks::detach() {
  if (!connection_) return;
  sqlite3_busy_handler(connection_, nullptr, nullptr);
  sqlite3_progress_handler(connection_, 0, nullptr, nullptr);
  sqlite3_commit_hook(connection_, nullptr, nullptr);
  sqlite3_preupdate_hook(connection_, nullptr, nullptr);
  sqlite3_set_authorizer(connection_, nullptr, nullptr);
  connection_ = nullptr;
}

bool Hooks::in_transaction() const { return sqlite3_get_autocommit(connection_) == 0; }

void Hooks::begin_statement() {
  entry_ = {};
  start_ = Clock::now();
  waited_ = {};
  gave_up_ = false;
  is_stopped_ = false;
  changes_before_ = sqlite3_total_changes64(connection_);
}

Entry Hooks::end_statement(bool succeeded) {
  entry_.in_transaction = in_transaction();
  entry_.committed &= succeeded;
  entry_.work.buffers_read = take_count(SQLITE_DBSTATUS_CACHE_MISS);
  entry_.work.buffers = take_count(SQLITE_DBSTATUS_CACHE_HIT) + entry_.work.buffers_read;
  entry_.pages_written = take_count(SQLITE_DBSTATUS_CACHE_WRITE);
  entry_.work.server_ms = to_ms(Clock::now() - start_);
  presence_.is_writer = sqlite3_txn_state(connection_, "main") == SQLITE_TXN_WRITE;
  return std::move(entry_);
}

std::uint64_t Hooks::rows_changed() const {
  // The count stays as it was after a statement of another kind.
  const bool changed = sqlite3_total_changes64(connection_) != changes_before_;
  return changed ? sqlite3_changes64(connection_) : 0;
}

// An interrupt alone is lost if it comes before the statement's first step.
void Hooks::stop_statement() {
  is_stopped_ = true;
  sqlite3_interrupt(connection_);
}

double Hooks::take_count(int counter) {
  int count = 0;
  int highest = 0;
  sqlite3_db_status(connection_, counter, &count, &highest, 1);
  return count;
}

bool Hooks::wait_for_lock() {
  entry_.waited = true;
  gave_up_ = is_stopped_ || (lock_limit_ && waited_ >= *lock_limit_);
  if (gave_up_) return false;
  // Each try reads the first page again, and that is waiting, not work.
  if (!presence_.is_writer) {
    take_count(SQLITE_DBSTATUS_CACHE_HIT);
    take_count(SQLITE_DBSTATUS_CACHE_MISS);
  }
  const Phase before =
      presence_.phase.exchange(presence_.is_writer ? Phase::awaits_readers : Phase::awaits_writer);
  const auto start = Clock::now();
  std::this_thread::sleep_for(kRetryAfter);
  waited_ += Clock::now() - start;
  presence_.phase = before;
  return true;
}

void Hooks::note_change(int operation, const char* table) {
  presence_.is_writer.store(true, std::memory_order_relaxed);
  auto found = entry_.changes.find(std::string_view(table));
  if (found == entry_.changes.end()) found = entry_.changes.try_emplace(table).first;
  TableActivity& rows = found->second;
  if (operation == SQLITE_INSERT) ++rows.inserts;
  if (operation == SQLITE_UPDATE) ++rows.updates;
  if (operation == SQLITE_DELETE) ++rows.deletes;
}

int Hooks::authorize(int action, const char* subject, const char* value) {
  // No file but ours may be written. VACUUM attaches one that has no name.
  if (action == SQLITE_ATTACH) {
    const bool is_scratch = subject && (*subject == 0 || std::string_view(subject) == ":memory:");
    return is_scratch ? SQLITE_OK : SQLITE_DENY;
  }
  if (action != SQLITE_PRAGMA || !value) return SQLITE_OK;
  const std::string pragma = lower_case(subject);
  // This one would replace our handler, so the handler takes its limit.
  if (pragma == "busy_timeout") lock_limit_ = std::chrono::milliseconds(std::atoll(value));
  // Mapped pages are not counted.
  return pragma == "busy_timeout" || pragma == "mmap_size" ? SQLITE_IGNORE : SQLITE_OK;
}

}  // namespace headroom::sqlite
