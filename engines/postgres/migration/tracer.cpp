#include "engines/postgres/migration/tracer.h"

#include <algorithm>
#include <array>
#include <set>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "db/require.h"
#include "engines/postgres/migration/lock_watch.h"
#include "engines/postgres/probes/queries.h"
#include "sql/tokens.h"

namespace headroom::postgres {
namespace {

constexpr std::string_view kRefusedInTransaction = "25001";  // VACUUM, CONCURRENTLY
constexpr std::string_view kCommitsInside = "2D000";         // DO or CALL, with a COMMIT
constexpr const char* kPurpose = "trace the migration";

struct Mode {
  std::string_view in_pg_locks;
  const char* name;
  ShutsOut shuts_out;
};

// Weakest first. Every query opens all indexes of its tables, so locking one of them stops it.
constexpr std::array kModes{
    Mode{"RowShareLock", "ROW SHARE", ShutsOut::nobody},
    Mode{"RowExclusiveLock", "ROW EXCLUSIVE", ShutsOut::nobody},
    Mode{"ShareUpdateExclusiveLock", "SHARE UPDATE EXCLUSIVE", ShutsOut::nobody},
    Mode{"ShareLock", "SHARE", ShutsOut::writers},
    Mode{"ShareRowExclusiveLock", "SHARE ROW EXCLUSIVE", ShutsOut::writers},
    Mode{"sequence", "SHARE ROW EXCLUSIVE (sequence)", ShutsOut::writers},
    Mode{"ExclusiveLock", "EXCLUSIVE", ShutsOut::row_lockers},
    Mode{"index", "ACCESS EXCLUSIVE (index)", ShutsOut::readers},
    Mode{"AccessExclusiveLock", "ACCESS EXCLUSIVE", ShutsOut::readers}};

class StrongestLocks {
 public:
  void add(const Relation& table, std::string_view mode) {
    const auto* found = std::ranges::find(kModes, mode, &Mode::in_pg_locks);
    if (found == kModes.end()) return;
    const Mode*& held = by_table_.try_emplace(table, found).first->second;
    held = std::max(held, found);
  }

  std::vector<HeldLock> all() const {
    std::vector<HeldLock> locks;
    locks.reserve(by_table_.size());
    for (const auto& [table, mode] : by_table_)
      locks.push_back({table, mode->name, mode->shuts_out});
    return locks;
  }

 private:
  std::map<Relation, const Mode*> by_table_;
};

bool starts_with(const std::string& sql, std::initializer_list<std::string_view> verbs) {
  return token_at(scan(sql, Dialect::postgres), 0).is_any(verbs);
}

// The difference between two looks.
class Difference {
 public:
  Difference(db::Session& session, const Tracer::KnownRelations& known, const Look& before,
             const Look& after, const std::string& sql)
      : session_(session), known_(known), before_(before), after_(after) {
    for (const auto& [oid, state] : before) old_files_.insert(state.file);
    std::set<Oid> emptied;
    for (const auto& [oid, now] : after) {
      if (now.is_index() || !has_new_file(oid) || !before.contains(oid)) continue;
      const bool had_rows = before.at(oid).pages > 0 || starts_with(sql, {"truncate"});
      if (had_rows && db::number(about(oid)[1]) == 0) emptied.insert(oid);
    }
    for (const auto& [oid, now] : after) {
      if (!emptied.contains(now.table)) add(oid, now);
    }
  }

  // Locking a row moves no counter, so another session tries the rows. `so_far` is for the
  // transaction.
  void count_locked_rows(Oid table, const Tracer::Open& open, bool may_not_read, double& so_far) {
    constexpr double kFewRows = 20;
    if (!after_.contains(table) || after_.at(table).kind != 'r' ||
        (work_on(table).rows_read < kFewRows && !may_not_read)) {
      return;
    }
    const auto other = open();
    // Behind a lock on the whole table, its rows make no difference.
    db::require(*other, kPurpose, marked("SET lock_timeout = '50ms'"));
    const std::string sql =
        fmt::format(fmt::runtime(query("migration_locked_rows")), *about(table)[0]);
    const db::Result result = other->run(sql, {}, db::Fetch::rows);
    if (!result.ok()) return;
    const double more = std::max(0.0, db::number(result.rows.at(0).at(0)) - so_far);
    work_on(table).rows_locked += more;
    so_far += more;
    work_on(table).rows_pinned =
        std::clamp(db::number(result.rows.at(0).at(1)) - so_far, 0.0, work_on(table).rows_read);
  }

  void add_rows_changed(std::map<Oid, double>& totals) const {
    for (const auto& [oid, now] : after_)
      totals[oid] += now.updated + now.deleted - was(oid).updated - was(oid).deleted;
  }

  // Rows carry the id of the transaction that wrote them. Deleted ones are gone, and are taken to
  // have been spread evenly.
  void count_batches(const db::Value& first_id, double transactions) {
    for (const auto& [oid, now] : after_) {
      if (now.kind != 'r' || now.updated + now.deleted <= was(oid).updated + was(oid).deleted) {
        continue;
      }
      const double deleted = (now.deleted - was(oid).deleted) / std::max(transactions, 1.0);
      std::optional<double>& largest = work_on(oid).largest_batch;
      largest = std::max(
          {largest.value_or(0), deleted, count("migration_largest_batch", oid, {first_id})});
    }
  }

  // For a statement whose locks were gone before we could look: those that its work always needs.
  StrongestLocks implied_locks(bool commits_inside) const {
    StrongestLocks locks;
    for (const auto& [oid, now] : after_) {
      if (before_.contains(now.table)) {
        locks.add(known_.at(oid).name, implied_lock(oid, now, commits_inside));
      }
    }
    return locks;
  }

  std::vector<TableWork> work() const {
    std::vector<TableWork> all;
    for (const auto& [table, work] : work_) {
      const double done = work.indexes_built + work.whole_scans + work.rows_read +
                          work.rows_inserted + work.rows_locked;
      if (work.rewritten || done > 0) all.push_back(work);
    }
    return all;
  }

 private:
  const RelationState& was(Oid oid) const {
    static const RelationState absent;
    return before_.contains(oid) ? before_.at(oid) : absent;
  }

  // A change of type can keep an index's file under a new index.
  bool has_new_file(Oid oid) const {
    return after_.at(oid).file != 0 && !old_files_.contains(after_.at(oid).file);
  }

  TableWork& work_on(Oid oid) {
    const Relation& name = known_.at(oid).name;
    return work_.try_emplace(name, TableWork{name}).first->second;
  }

  void add(Oid oid, const RelationState& now) {
    const auto rise = [&](double RelationState::*total) {
      return std::max(0.0, now.*total - was(oid).*total);
    };
    TableWork& work = work_on(oid);
    work.rows_read += rise(&RelationState::rows_read);
    if (known_.at(oid).is_index) {
      if (has_new_file(oid)) ++work.indexes_built;
      return;
    }
    work.rewritten |= before_.contains(oid) && has_new_file(oid);
    work.whole_scans += rise(&RelationState::scans);
    work.rows_inserted += rise(&RelationState::inserted);
    work.rows_locked += rise(&RelationState::updated) + rise(&RelationState::deleted);
  }

  std::string_view implied_lock(Oid oid, const RelationState& now, bool commits_inside) const {
    const RelationState& then = was(oid);
    if (now.is_index()) {
      if (!has_new_file(oid)) return "";
      // CONCURRENTLY makes a new index, and cannot run inside a routine.
      if (before_.contains(oid)) return "index";
      return commits_inside ? "ShareLock" : "ShareUpdateExclusiveLock";
    }
    const bool proved_at_once =
        now.proven > then.proven && now.unproven >= then.unproven && now.scans > then.scans;
    if (has_new_file(oid) || proved_at_once) return "AccessExclusiveLock";
    return now.updated + now.deleted > then.updated + then.deleted ? "RowExclusiveLock" : "";
  }

  db::Row about(Oid table) const {
    return db::require(session_, kPurpose, query("migration_table"), {std::to_string(table)})
        .rows.at(0);
  }

  double count(std::string_view name, Oid table, std::initializer_list<db::Value> values) const {
    const db::Row row = about(table);
    if (row[2] != "t") return 0;
    const std::string sql = fmt::format(fmt::runtime(query(name)), *row[0]);
    return db::number(db::require(session_, kPurpose, sql, values).rows.at(0).at(0));
  }

  db::Session& session_;
  const Tracer::KnownRelations& known_;
  const Look& before_;
  const Look& after_;
  std::set<Oid> old_files_;
  std::map<Relation, TableWork> work_;
};

// As by a routine that alters a table, commits, and then changes its rows in batches.
bool was_let_go_first(const LockWatch::Seen& lock, Duration took,
                      const std::vector<TableWork>& work) {
  constexpr double kFewRows = 100;
  const auto is_batched = [](const TableWork& one) {
    return one.largest_batch && *one.largest_batch < one.rows_locked;
  };
  const auto is_filled = [](const TableWork& one) { return one.rows_inserted >= kFewRows; };
  return lock.held * 3 < took && std::ranges::any_of(work, is_batched) &&
         std::ranges::none_of(work, is_filled);
}

std::vector<db::Row> locks_of(db::Session& session) {
  return db::require(session, kPurpose, query("migration_locks")).rows;
}

}  // namespace

struct Tracer::Start {
  Look look;
  db::Value next_id;
};

Tracer::Start Tracer::start(db::Session& session, MigrationStep& step) {
  const db::Row state = db::require(session, kPurpose, query("migration_session")).rows.at(0);
  step.has_lock_timeout = state[0] == "t";
  Start start{look_at_relations(session), state[1]};
  learn(start.look, step.transaction);
  // A table that the migration made may since have taken the name of one that the load uses.
  for (const auto& [oid, now] : start.look) {
    const bool is_new_table = known_.contains(now.table) && known_.at(now.table).born_in != 0;
    if (is_new_table && step.transaction != last_transaction_) known_.at(oid).name = now.root;
  }
  if (step.transaction != last_transaction_) rows_locked_.clear();
  last_transaction_ = step.transaction;
  return start;
}

Relation Tracer::name_for(const RelationState& fresh) const {
  if (known_.contains(fresh.table)) return known_.at(fresh.table).name;
  // A table that is made to replace another must not pass for it.
  const bool is_taken =
      !fresh.is_partition && has_looked_ && std::ranges::any_of(known_, [&](const auto& entry) {
        return entry.second.name == fresh.root;
      });
  return {fresh.root.schema, fresh.root.name + (is_taken ? " (new)" : "")};
}

void Tracer::learn(const Look& look, int transaction) {
  for (const bool indexes : {false, true}) {
    for (const auto& [oid, now] : look) {
      if (now.is_index() != indexes || known_.contains(oid)) continue;
      known_.emplace(oid, Known{name_for(now), indexes, has_looked_ ? transaction : 0});
    }
  }
  has_looked_ = true;
}

db::Result Tracer::trace(db::Session& session, const db::Send& send, MigrationStep& step) {
  // A look would take a snapshot, after which SET TRANSACTION is refused.
  if (starts_with(step.sql, {"begin", "start", "commit", "end", "rollback", "abort", "savepoint",
                             "release", "set", "reset", "show"})) {
    return send();
  }
  if (session.in_transaction()) return in_transaction(session, send, step);
  // The server refuses these outside a transaction, and so must we.
  if (starts_with(step.sql, {"lock", "declare"})) return send();

  db::require(session, kPurpose, "BEGIN");
  db::Result result = in_transaction(session, send, step);
  db::Result ending = session.run(result.ok() ? "COMMIT" : "ROLLBACK", {}, db::Fetch::count);
  if (result.ok()) return ending.ok() ? std::move(result) : std::move(ending);
  const std::string& code = result.failure->code;
  if (code != kRefusedInTransaction && code != kCommitsInside) return result;
  return between_transactions(session, send, step, code == kCommitsInside);
}

db::Result Tracer::in_transaction(db::Session& session, const db::Send& send, MigrationStep& step) {
  // A tool may go on sending in a transaction that has failed.
  if (!session.run(marked("SELECT 1"), {}, db::Fetch::count).ok()) return send();
  const Start before = start(session, step);
  db::Result result = send();
  if (!result.ok()) return result;

  const std::vector<db::Row> held = locks_of(session);
  const Look after = look_at_relations(session, before.look);
  learn(after, step.transaction);
  Difference difference(session, known_, before.look, after, step.sql);
  difference.add_rows_changed(rows_locked_);
  const bool upserts = lower_case(step.sql).find("conflict") != std::string::npos;
  StrongestLocks locks;
  for (const db::Row& lock : held) {
    const auto known = known_.find(db::integer(lock[0]));
    // Nobody else can see what this transaction has made.
    if (known == known_.end() || known->second.born_in == step.transaction) continue;
    if (!known->second.is_index) {
      locks.add(known->second.name, *lock[1]);
    } else if (lock[1] == "AccessExclusiveLock") {
      locks.add(known->second.name, "index");
    }
    // An upsert also locks the rows that it leaves as they are.
    if (lock[1] == "RowShareLock" || (lock[1] == "RowExclusiveLock" && upserts))
      difference.count_locked_rows(known->first, open_, upserts, rows_locked_[known->first]);
  }
  step.locks = locks.all();
  step.work = difference.work();
  return result;
}

db::Result Tracer::between_transactions(db::Session& session, const db::Send& send,
                                        MigrationStep& step, bool commits_inside) {
  const Start before = start(session, step);
  std::optional<LockWatch> watch;
  if (commits_inside) watch.emplace(session, open_());
  const auto began = Clock::now();
  db::Result result = send();
  const Duration took = Clock::now() - began;
  const std::optional<LockWatch::Locks> seen = watch ? watch->finish() : std::nullopt;
  if (!result.ok()) return result;

  const db::Row state = db::require(session, kPurpose, query("migration_session")).rows.at(0);
  const Look after = look_at_relations(session, before.look);
  learn(after, step.transaction);
  Difference difference(session, known_, before.look, after, step.sql);
  if (commits_inside) {
    difference.count_batches(before.next_id, db::number(state[1]) - db::number(before.next_id));
    if (!seen) step.unseen = "its table locks, since it commits as it goes";
  }
  step.work = difference.work();
  StrongestLocks locks = difference.implied_locks(commits_inside);
  for (const auto& [table, lock] : seen.value_or(LockWatch::Locks())) {
    if (!before.look.contains(table) || was_let_go_first(lock, took, step.work)) continue;
    for (const std::string& mode : lock.modes) locks.add(known_.at(table).name, mode);
  }
  step.locks = locks.all();
  return result;
}

}  // namespace headroom::postgres
