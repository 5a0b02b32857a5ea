#include "engines/sqlite/ledger.h"

#include <algorithm>

#include "model/server/sqlite_facts.h"

namespace headroom::sqlite {
namespace {

using Phase = Presence::Phase;

bool is_busy(const Presence& session) {
  return session.phase != Phase::idle || session.in_transaction;
}

bool holds_write_lock(const Presence* session) { return session->is_writer; }

Wait wait_of(Phase phase) {
  switch (phase) {
    case Phase::idle:
      return {WaitKind::client, "idle in transaction", 1};
    case Phase::committing:
      return {WaitKind::log_flush, "commit", 1};
    case Phase::awaits_writer:
      return {WaitKind::lock, kAwaitsWriter, 1};
    case Phase::awaits_readers:
      return {WaitKind::lock, kAwaitsReaders, 1};
    default:
      return {WaitKind::processor, "CPU", 1};
  }
}

}  // namespace

void Ledger::join(Presence& session) {
  const std::lock_guard lock(mutex_);
  sessions_.push_back(&session);
}

void Ledger::leave(Presence& session) {
  const std::lock_guard lock(mutex_);
  std::erase(sessions_, &session);
}

void Ledger::begin_statement(Presence& session, const std::string& sql) {
  const std::lock_guard lock(mutex_);
  session.sql = sql;
  session.phase = Phase::running;
  if (session.in_transaction) return;
  session.transaction = ++transactions_;
  session.since = Clock::now();
  session.commits_before = totals_.commits;
}

void Ledger::end_statement(Presence& session, const Entry& entry) {
  const std::lock_guard lock(mutex_);
  session.phase = Phase::idle;
  session.in_transaction = entry.in_transaction;
  totals_.commits += entry.committed ? 1 : 0;
  totals_.lock_waits += entry.waited ? 1 : 0;
  totals_.steps += entry.steps;
  for (const auto& [table, rows] : entry.changes) {
    TableActivity& sum = totals_.changes[table];
    sum.inserts += rows.inserts;
    sum.updates += rows.updates;
    sum.deletes += rows.deletes;
  }
  if (entry.class_key.empty()) return;
  db::StatementCounters& counters = statements_[entry.class_key];
  if (counters.calls++ == 0) counters.sql = session.sql;
  counters.work += entry.work;
}

std::vector<db::StatementCounters> Ledger::statements() const {
  const std::lock_guard lock(mutex_);
  std::vector<db::StatementCounters> all;
  all.reserve(statements_.size());
  for (const auto& [key, counters] : statements_) all.push_back(counters);
  return all;
}

Ledger::Totals Ledger::totals() const {
  const std::lock_guard lock(mutex_);
  return totals_;
}

bool Ledger::has_writer() const {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(sessions_, holds_write_lock);
}

std::vector<db::BusySession> Ledger::look() {
  const std::lock_guard lock(mutex_);
  ++totals_.looks;
  totals_.looks_with_writer += std::ranges::any_of(sessions_, holds_write_lock) ? 1 : 0;
  std::vector<db::BusySession> busy;
  for (const Presence* session : sessions_) {
    if (!is_busy(*session)) continue;
    const Wait wait = wait_of(session->phase);
    const bool holds_snapshot = wait.kind != WaitKind::lock && !session->is_writer;
    busy.push_back(
        {.id = std::to_string(session->transaction),
         .wait = wait,
         .sql = session->sql,
         .transaction_age_ms = to_ms(Clock::now() - session->since),
         .transactions_behind =
             holds_snapshot ? static_cast<double>(totals_.commits - session->commits_before) : 0,
         .blocking = wait.kind == WaitKind::lock ? blocking_of(*session) : std::nullopt});
  }
  return busy;
}

std::optional<Blocking> Ledger::blocking_of(const Presence& waiter) const {
  const bool awaits_readers = waiter.phase == Phase::awaits_readers;
  const Presence* holder = nullptr;
  for (const Presence* other : sessions_) {
    const bool reads = is_busy(*other) && other->phase != Phase::awaits_writer;
    const bool holds = other != &waiter && (awaits_readers ? reads : holds_write_lock(other));
    if (holds && (!holder || other->since < holder->since)) holder = other;
  }
  if (!holder) return std::nullopt;
  return Blocking{waiter.sql, holder->sql, holder->phase == Phase::idle,
                  awaits_readers ? kAwaitsReaders : kAwaitsWriter, 1};
}

}  // namespace headroom::sqlite
