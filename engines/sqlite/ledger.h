#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "db/probes.h"

namespace headroom::sqlite {

// Rows written, by table.
using RowChanges = std::map<std::string, TableActivity, std::less<>>;

// What one session is doing. Its own thread writes it, and any may read.
struct Presence {
  enum class Phase { idle, running, committing, awaits_writer, awaits_readers };

  std::atomic<Phase> phase{Phase::idle};
  std::atomic<bool> is_writer{false};
  // The rest changes only under the ledger's lock.
  std::string sql;
  bool in_transaction = false;
  std::uint64_t transaction = 0;
  Clock::time_point since;
  std::uint64_t commits_before = 0;
};

// What a statement did.
struct Entry {
  std::string class_key;  // empty where it is not to be counted
  Work work;
  double pages_written = 0;
  RowChanges changes;
  std::uint64_t steps = 0;  // of the virtual machine, roughly
  bool waited = false;
  bool committed = false;
  bool in_transaction = false;
};

// SQLite has no server to count what its connections do, so our sessions on one file keep this
// record together. Thread-safe.
class Ledger {
 public:
  struct Totals {
    std::uint64_t commits = 0;
    std::uint64_t lock_waits = 0;
    std::uint64_t steps = 0;
    std::uint64_t looks = 0;
    std::uint64_t looks_with_writer = 0;
    RowChanges changes;
  };

  void join(Presence& session);
  void leave(Presence& session);
  void begin_statement(Presence& session, const std::string& sql);
  void end_statement(Presence& session, const Entry& entry);

  std::vector<db::StatementCounters> statements() const;
  Totals totals() const;
  bool has_writer() const;
  std::vector<db::BusySession> look();

  void note_drop() { is_dropped_ = true; }
  bool is_dropped() const { return is_dropped_; }

 private:
  std::optional<Blocking> blocking_of(const Presence& waiter) const;

  mutable std::mutex mutex_;
  std::vector<Presence*> sessions_;
  std::unordered_map<std::string, db::StatementCounters> statements_;
  Totals totals_;
  std::uint64_t transactions_ = 0;
  std::atomic<bool> is_dropped_{false};
};

}  // namespace headroom::sqlite
