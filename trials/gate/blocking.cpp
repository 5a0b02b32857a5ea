#include "trials/gate/blocking.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/units.h"
#include "trials/gate/batch.h"
#include "trials/gate/migration/revisions.h"

namespace headroom::gate {
namespace {

std::string rows_of(double rows, const Relation& table) {
  return fmt::format("{} of {}", format_count(static_cast<std::uint64_t>(rows), "row"),
                     table.label());
}

// What the load waits for, and since which step.
struct Hold {
  std::size_t since = 0;
  Relation table;
  std::string lock;
};

struct Growth {
  Relation table;
  std::string work;
};

// The rows of one table that one transaction has locked.
struct LockedRows {
  double count = 0;
  std::size_t since = 0;
  bool is_batch = false;
};

struct Transaction {
  std::map<Relation, std::size_t> shut_since;
  std::map<Relation, LockedRows> rows;
};

class Judge {
 public:
  Judge(const std::vector<MigrationStep>& steps, TableUses uses, const Catalog& catalog,
        const GateLimits& limits)
      : steps_(steps), uses_(std::move(uses)), limits_(limits), batches_(steps, catalog, limits) {}

  Blocking judge() && {
    for (std::size_t at = 0; at < steps_.size(); ++at) judge_step(at);
    if (first_without_timeout_) {
      result_.remarks.push_back(fmt::format(
          "{} waits for its lock with no lock timeout. Behind one long transaction, it would stop "
          "the scheduler for as long as that lasts.",
          place_of(steps_[*first_without_timeout_])));
    }
    return std::move(result_);
  }

 private:
  const TableUse& use_of(const Relation& table) const {
    static const TableUse unused;
    return uses_.contains(table) ? uses_.at(table) : unused;
  }

  void judge_step(std::size_t at) {
    Transaction& transaction = transactions_[steps_[at].transaction];
    std::optional<Hold> hold = table_lock(at, transaction);
    add_locked_rows(at, transaction);
    if (!hold) hold = row_locks(at, transaction);
    if (!hold) hold = awaited_lock(at);
    result_.holds_up_load.push_back(!transaction.shut_since.empty() || !transaction.rows.empty());

    const std::optional<Growth> growth = growth_in(at, transaction, false);
    if (hold && growth) {
      result_.blocks.push_back(
          {at, hold->since, hold->table, hold->lock, growth->table, growth->work});
    } else {
      remark_on(at, transaction, hold.has_value());
    }
    if (growth) note_copies(steps_[at]);
  }

  std::optional<Hold> table_lock(std::size_t at, Transaction& transaction) {
    std::optional<Hold> hold;
    const MigrationStep& step = steps_[at];
    for (const HeldLock& lock : step.locks) {
      if (!use_of(lock.table).is_stopped_by(lock.shuts_out)) continue;
      const std::size_t since = transaction.shut_since.try_emplace(lock.table, at).first->second;
      if (!step.has_lock_timeout && !first_without_timeout_) first_without_timeout_ = at;
      if (hold && std::ranges::count(step.work, lock.table, &TableWork::table) == 0) continue;
      hold = {since, lock.table,
              fmt::format("{} on {}, which stops the load's {}", lock.mode, lock.table.label(),
                          lock.shuts_out == ShutsOut::readers ? "reads and writes" : "writes")};
    }
    return hold;
  }

  // Whatever lock it is: an advisory one, or a new key that the load inserts too.
  std::optional<Hold> awaited_lock(std::size_t at) const {
    constexpr double kLeastMs = 10;
    const MigrationStep& step = steps_[at];
    if (!step.held_up_load || step.work.empty()) return std::nullopt;
    // The load may well wait for one batch of many.
    const bool has_batches = std::ranges::any_of(
        step.work, [](const TableWork& work) { return work.largest_batch.has_value(); });
    if (step.stall_ms < std::max(kLeastMs, has_batches ? 0.7 * *step.loaded_ms : step.ms / 3))
      return std::nullopt;
    return Hold{at, step.work.front().table, "a lock that the load waited for"};
  }

  void add_locked_rows(std::size_t at, Transaction& transaction) const {
    for (const TableWork& work : steps_[at].work) {
      if (work.rows_locked == 0 || !use_of(work.table).locks_rows) continue;
      LockedRows& rows = transaction.rows.try_emplace(work.table, LockedRows{0, at}).first->second;
      rows.count += work.largest_batch.value_or(work.rows_locked);
      rows.is_batch = rows.since == at && is_batch(at, work);
    }
  }

  // Enough of a table's rows that the load is bound to want one. The few that are still pending
  // are enough, if they stay locked through other work: a worker that skips them starves.
  std::optional<Hold> row_locks(std::size_t at, const Transaction& transaction) const {
    constexpr double kMoreThanAHandful = 20;
    for (const auto& [table, rows] : transaction.rows) {
      if (are_too_many(rows, table) || (rows.since < at && rows.count >= kMoreThanAHandful) ||
          (!rows.is_batch && rows.count >= kLeastShare * use_of(table).rows)) {
        return Hold{
            rows.since, table,
            fmt::format("locks on {}, which the load changes too", rows_of(rows.count, table))};
      }
    }
    return std::nullopt;
  }

  bool is_batch(std::size_t at, const TableWork& work) const {
    return batches_.is_batch(at, work, use_of(work.table).rows);
  }

  // Here, or as the same share of production's rows.
  bool are_too_many(const LockedRows& rows, const Relation& table) const {
    const bool grow = !rows.is_batch && rows.count >= kLeastRows;
    return rows.count * (grow ? std::max(1.0, use_of(table).growth()) : 1) > limits_.locked_rows;
  }

  bool is_a_share(double rows, const Relation& table) const {
    const double all = use_of(table).rows;
    return rows > 0 &&
           (rows >= kMostOfIt * all || (rows >= kLeastRows && rows >= kLeastShare * all));
  }

  std::string growing_work(std::size_t at, const TableWork& work,
                           const Transaction& transaction) const {
    const std::string table = work.table.label();
    // An empty table shows only that a scan began. An empty partition of a full one shows nothing.
    const bool met_rows = work.rows_read > 0 || use_of(work.table).rows == 0;
    if (work.rewritten) return "rewrites " + table;
    if (work.indexes_built > 0 && met_rows) return "builds an index on " + table;
    if (const auto locked = transaction.rows.find(work.table);
        work.rows_locked > 0 && locked != transaction.rows.end()) {
      const LockedRows& rows = locked->second;
      if (are_too_many(rows, work.table) ||
          (!rows.is_batch && is_a_share(rows.count, work.table))) {
        return "works through " +
               rows_of(work.largest_batch.value_or(work.rows_locked), work.table);
      }
      // The planner scans a small table to find a few rows. Only a table lock makes that matter.
      if (transaction.shut_since.empty() && (!work.largest_batch || !awaited_lock(at))) return "";
    }
    if (work.whole_scans > 0 && use_of(work.table).rows == 0) return "scans " + table;
    const bool reads_all = work.rows_read >= use_of(work.table).rows * (1 - kLeastShare);
    if (is_a_share(work.rows_read, work.table) && (reads_all || !is_batch(at, work))) {
      return work.whole_scans > 0 ? "scans " + table
                                  : "reads " + rows_of(work.rows_read, work.table);
    }
    return "";
  }

  std::optional<Growth> growth_in(std::size_t at, const Transaction& transaction,
                                  bool of_lookup_tables) const {
    std::optional<Growth> growth;
    for (const TableWork& work : steps_[at].work) {
      if (!uses_.contains(work.table) || use_of(work.table).is_lookup != of_lookup_tables) continue;
      if (growth && use_of(growth->table).rows >= use_of(work.table).rows) continue;
      if (std::string words = growing_work(at, work, transaction); !words.empty()) {
        growth = {work.table, std::move(words)};
      }
    }
    return growth;
  }

  // A new table that was filled from one that grows is as large as that.
  void note_copies(const MigrationStep& step) {
    for (const TableWork& work : step.work) {
      if (work.rows_inserted >= kLeastRows)
        uses_.try_emplace(work.table, TableUse{work.rows_inserted});
    }
  }

  void remark_on(std::size_t at, const Transaction& transaction, bool holds_up_load) {
    const MigrationStep& step = steps_[at];
    const std::optional<Growth> growth = growth_in(at, transaction, holds_up_load);
    if (!growth || is_bookkeeping(growth->table.name)) return;
    if (holds_up_load) {
      result_.remarks.push_back(
          fmt::format("{} {} under a lock, but that is a lookup table of {}. If it is large in "
                      "production, say so with --rows.",
                      place_of(step), growth->work,
                      format_count(static_cast<std::uint64_t>(use_of(growth->table).rows), "row")));
      return;
    }
    const auto lock = std::ranges::find(step.locks, growth->table, &HeldLock::table);
    if (lock != step.locks.end() && lock->shuts_out != ShutsOut::nobody) {
      result_.remarks.push_back(fmt::format(
          "{} {} under {}. That stops nothing in this load, but may stop other clients.",
          place_of(step), growth->work, lock->mode));
    }
  }

  const std::vector<MigrationStep>& steps_;
  TableUses uses_;
  const GateLimits& limits_;
  Batches batches_;
  std::map<int, Transaction> transactions_;
  std::optional<std::size_t> first_without_timeout_;
  Blocking result_;
};

}  // namespace

Blocking find_blocks(std::vector<MigrationStep> steps, const TableUses& uses,
                     const Catalog& catalog, const GateLimits& limits) {
  for (MigrationStep& step : steps) {
    for (TableWork& work : step.work) {
      if (uses.contains(work.table) && uses.at(work.table).locks_keys)
        work.rows_locked += work.rows_pinned;
    }
  }
  return Judge(steps, uses, catalog, limits).judge();
}

}  // namespace headroom::gate
