#pragma once

#include <atomic>
#include <functional>
#include <optional>

#include "engines/sqlite/ledger.h"

struct sqlite3;

namespace headroom::sqlite {

// The ODBC driver uses this process's own libsqlite3, so we can reach the connection behind it:
// to count its pages, to wait for locks with a limit, and to stop it safely.
class Hooks {
 public:
  // Without a limit, it waits for locks until it is stopped.
  explicit Hooks(std::optional<Duration> lock_limit) : lock_limit_(lock_limit) {}

  // Attaches to the connection that `connect` opens. False where that fails, or opens none in our
  // library.
  bool attach(const std::function<bool()>& connect);
  void detach();

  Presence& presence() { return presence_; }
  bool in_transaction() const;
  bool gave_up_on_lock() const { return gave_up_; }

  void begin_statement();
  Entry end_statement(bool succeeded);
  // By the last statement itself, without its triggers and cascades.
  std::uint64_t rows_changed() const;
  // From any thread.
  void stop_statement();

 private:
  double take_count(int counter);
  bool wait_for_lock();
  void note_change(int operation, const char* table);
  int authorize(int action, const char* subject, const char* value);

  sqlite3* connection_ = nullptr;
  std::optional<Duration> lock_limit_;
  Presence presence_;
  std::atomic<bool> is_stopped_{false};

  // Of the statement under way.
  Entry entry_;
  Clock::time_point start_;
  Duration waited_{};
  bool gave_up_ = false;
  std::int64_t changes_before_ = 0;
};

}  // namespace headroom::sqlite
