#include "engines/sqlserver/migration.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "db/require.h"
#include "engines/sqlserver/catalog.h"
#include "engines/sqlserver/ddl.h"
#include "engines/sqlserver/queries.h"

namespace headroom::sqlserver {
namespace {

// Lower case, with single spaces around every word.
std::string words_of(std::string sql) {
  std::ranges::replace_if(
      sql, [](char letter) { return std::string_view("()=;,").find(letter) != std::string::npos; },
      ' ');
  return " " + lower_case(on_one_line(trimmed(sql))) + " ";
}

bool has(const std::string& words, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [&](std::string_view phrase) {
    return words.find(" " + std::string(phrase) + " ") != std::string::npos;
  });
}

// In a transaction of ours these would fail, end it, or keep locks that they would let go.
bool must_run_alone(const std::string& words) {
  return has(words, {"alter database", "fulltext", "online on", "reorganize", "begin tran",
                     "begin transaction", "commit", "rollback", "while"});
}

// Readers wait for X too, unless the database reads from snapshots.
ShutsOut shuts_out(const std::string& mode) {
  if (mode == "Sch-M" || mode == "X" || mode == "BU") return ShutsOut::readers;
  if (mode == "S" || mode == "U" || mode == "SIX" || mode == "SIU" || mode == "UIX") {
    return ShutsOut::row_lockers;
  }
  return ShutsOut::nobody;
}

Rows ask(db::Session& session, std::string_view name) {
  return rows_of(db::require(session, "trace the migration", query(name)), name);
}

void add_work(const Row& now, const Row* earlier, TableWork& work) {
  const bool holds_rows = now.count("index_id") <= 1;
  if (!earlier) {
    work.rewritten |= holds_rows;
    work.indexes_built += holds_rows ? 0 : 1;
    work.whole_scans += 1;
    work.rows_read += now.count("row_count");
  } else if (holds_rows) {
    work.rows_inserted += std::max(0.0, now.count("inserted") - earlier->count("inserted"));
    work.rows_locked += std::max(0.0, now.count("changed") - earlier->count("changed"));
  }
}

class TsqlMigrationProbes final : public db::MigrationProbes {
 public:
  explicit TsqlMigrationProbes(bool online) : online_(online) {}

  bool traces() const override { return true; }

  db::Result trace(db::Session& session, const db::Send& send, MigrationStep& step) override {
    const Rows before = ask(session, "probe/partitions");
    if (!std::exchange(has_begun_, true)) {
      for (const Row& row : before) tables_.emplace(row.text("object_id"), table_in(row));
    }
    const bool wraps = !session.in_transaction() && !must_run_alone(words_of(step.sql));
    if (wraps) db::require(session, "trace the migration", "BEGIN TRANSACTION");
    db::Result result = send();
    if (result.ok()) {
      if (!session.in_transaction()) step.unseen = "its locks were gone when it ended";
      note_locks(ask(session, "probe/locks"), step);
      note_work(before, ask(session, "probe/partitions"), step);
    }
    if (!wraps) return result;
    db::Result ended = session.run(result.ok() ? "COMMIT" : "ROLLBACK", {}, db::Fetch::count);
    return result.ok() && !ended.ok() ? ended : result;
  }

  std::optional<db::SafeForm> safe_form(const std::string& sql,
                                        const Catalog& /*catalog*/) const override {
    const std::string words = words_of(sql);
    const bool builds = has(words, {"rebuild", "alter column", "primary key"}) ||
                        (words.starts_with(" create ") && has(words, {"index"}));
    if (builds && !has(words, {"online on"})) return online_form(sql, words);
    if (words.starts_with(" alter table ") && has(words, {"foreign key", "references", "check"}) &&
        !has(words, {"nocheck"})) {
      return db::SafeForm{
          "Add the constraint WITH NOCHECK, which reads no row, and check it in a "
          "maintenance window: until then the optimiser does not trust it."};
    }
    if (words.starts_with(" update ") || words.starts_with(" delete ")) {
      return db::SafeForm{
          "Change the rows in a loop of TOP (1000), each pass in a transaction of "
          "its own: from 5,000 locks the server locks the whole table."};
    }
    return std::nullopt;
  }

  std::string set_lock_timeout(Duration limit) const override {
    return sqlserver::set_lock_timeout(std::llround(to_ms(limit)));
  }

 private:
  db::SafeForm online_form(const std::string& sql, const std::string& words) const {
    if (!online_) {
      return {"Run it in a maintenance window: only the Enterprise edition can do it online."};
    }
    db::SafeForm form{"Add WITH (ONLINE = ON), and run it outside a transaction."};
    // The option goes before a filegroup's ON, and into any WITH that is there.
    const bool ends_plainly = !has(words, {"with"}) && words.find(" on ") == words.rfind(" on ");
    std::string_view statement = trimmed(sql);
    if (statement.ends_with(';')) statement.remove_suffix(1);
    if (ends_plainly && !has(words, {"primary key"}) && statement.find(';') == std::string::npos &&
        statement.find("--") == std::string::npos) {
      form.statements = {std::string(statement) + " WITH (ONLINE = ON)"};
    }
    return form;
  }

  void note_locks(const Rows& locks, MigrationStep& step) const {
    for (const Row& row : locks) {
      step.has_lock_timeout = row.whole("lock_timeout_ms").value_or(-1) >= 0;
      const auto table = tables_.find(row.text("object_id"));
      if (table == tables_.end()) continue;
      const HeldLock lock{table->second, row.text("request_mode"),
                          shuts_out(row.text("request_mode"))};
      const auto held = std::ranges::find(step.locks, lock.table, &HeldLock::table);
      if (held == step.locks.end()) {
        step.locks.push_back(lock);
      } else if (lock.shuts_out > held->shuts_out) {
        *held = lock;
      }
    }
  }

  void note_work(const Rows& before, const Rows& after, MigrationStep& step) const {
    std::map<std::string, const Row*> earlier;
    for (const Row& row : before) earlier[row.text("partition_id")] = &row;
    std::map<Relation, TableWork> work;
    for (const Row& row : after) {
      const auto table = tables_.find(row.text("object_id"));
      if (table != tables_.end())
        add_work(row, earlier[row.text("partition_id")], work[table->second]);
    }
    for (auto& [table, done] : work) {
      done.table = table;
      if (done.whole_scans + done.rows_inserted + done.rows_locked > 0) step.work.push_back(done);
    }
  }

  bool online_;
  bool has_begun_ = false;
  std::map<std::string, Relation> tables_;  // as they were before the migration, by object id
};

}  // namespace

std::shared_ptr<db::MigrationProbes> make_migration_probes(bool online) {
  return std::make_shared<TsqlMigrationProbes>(online);
}

}  // namespace headroom::sqlserver
