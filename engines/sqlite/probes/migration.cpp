#include "engines/sqlite/probes/migration.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/text.h"
#include "db/require.h"
#include "engines/sqlite/probes/probe_connection.h"
#include "engines/sqlite/probes/program.h"
#include "engines/sqlite/statement_text.h"

namespace headroom::sqlite {
namespace {

// A table or an index.
struct StoredTree {
  std::string name;
  std::string table;

  bool is_table() const { return name == table; }
};

using Trees = std::map<std::int64_t, StoredTree>;  // by root page

// Through the migration's own session, which alone sees what it has not committed.
Trees trees_in(db::Session& session) {
  Trees trees;
  for (const db::Row& row : session.run(query("objects"), {}, db::Fetch::rows).rows) {
    const std::int64_t root = db::integer(row[3]);
    if (root > 0 && !row[2]->starts_with("sqlite_")) trees[root] = {*row[1], *row[2]};
  }
  return trees;
}

bool has(const Trees& trees, const std::string& name) {
  return std::ranges::any_of(trees, [&](const auto& tree) { return tree.second.name == name; });
}

double rows_in(db::Session& session, const std::string& table) {
  const db::Result count =
      session.run("SELECT count(*) FROM " + identifier(table), {}, db::Fetch::rows);
  return count.ok() ? db::number(count.rows.at(0).at(0)) : 0;
}

// ALTER TABLE rewrites a definition's quotes and spaces.
std::string plain_form(const std::string& definition) {
  std::string text = lower_case(on_one_line(definition));
  std::erase_if(text, [](char letter) { return letter == '"' || letter == '`'; });
  for (const std::string_view spaced : {"( ", " (", " )", " ,", ", "}) {
    for (std::size_t at = 0; (at = text.find(spaced, at)) != std::string::npos;)
      text.replace(at, spaced.size(), trimmed(spaced));
  }
  return text;
}

class SqliteMigrationProbes final : public db::MigrationProbes {
 public:
  explicit SqliteMigrationProbes(Opening opening) : opening_(std::move(opening)) {}

  bool traces() const override { return true; }

  db::Result trace(db::Session& session, const db::Send& send, MigrationStep& step) override {
    const Trees before = trees_in(session);
    Work work = scans_of(session, step.sql, before);
    const Ledger::Totals earlier = opening_.ledger->totals();
    db::Result result = send();
    Ledger::Totals later = opening_.ledger->totals();

    add_changes(earlier.changes, later.changes, work);
    add_builds(step.sql, before, trees_in(session), work);
    // A scan may have stopped early. Reading a row takes several steps of the virtual machine.
    const auto most_rows = static_cast<double>(later.steps - earlier.steps) / 2;
    for (auto& [table, done] : work) {
      const bool is_whole = done.rewritten || done.indexes_built > 0 || done.rows_read <= most_rows;
      if (!is_whole) done.whole_scans = 0;
      if (!is_whole) done.rows_read = most_rows;
      step.work.push_back(done);
    }
    const bool wrote = opening_.ledger->has_writer() || later.commits > earlier.commits;
    if (wrote || first_word(step.sql) == "vacuum") step.locks = locks_on(before);
    // A writer that waits holds up nobody, so it needs no limit.
    step.has_lock_timeout = true;
    note_renames(before, trees_in(session));
    return result;
  }

  std::optional<db::SchemaObjects> schema() override {
    db::SchemaObjects objects;
    for (const db::Row& row : ProbeConnection(opening_).rows(query("objects"))) {
      if (!row[4] || row[1]->starts_with("sqlite_")) continue;
      objects[*row[0] + " " + *row[1]] = plain_form(*row[4]);
    }
    return objects;
  }

  std::optional<db::SafeForm> safe_form(const std::string& sql,
                                        const Catalog& /*catalog*/) const override {
    const std::string verb = first_word(sql);
    if (verb == "update" || verb == "delete" || verb == "insert" || verb == "with") {
      return db::SafeForm{
          "Change a few thousand rows in each transaction, by ranges of the key, "
          "so that other writers get their turn in between."};
    }
    return db::SafeForm{
        "SQLite has no form of this that lets writers go on: run it while the scheduler is "
        "stopped."};
  }

  std::string set_lock_timeout(Duration limit) const override {
    return fmt::format("PRAGMA busy_timeout = {:.0f}", std::ceil(to_ms(limit)));
  }

 private:
  using Work = std::map<std::string, TableWork>;  // by the table's present name

  Relation first_name_of(const std::string& table) const {
    const auto renamed = first_names_.find(table);
    return {"", renamed == first_names_.end() ? table : renamed->second};
  }

  TableWork& work_on(const std::string& table, Work& work) const {
    return work.try_emplace(table, TableWork{.table = first_name_of(table)}).first->second;
  }

  Work scans_of(db::Session& session, const std::string& sql, const Trees& trees) const {
    const std::string verb = first_word(sql);
    const std::set<std::int64_t> scanned = trees_used_by(session, sql).scanned;
    Work work;
    for (const auto& [root, tree] : trees) {
      if (!scanned.contains(root) && !(verb == "vacuum" && tree.is_table())) continue;
      TableWork& done = work_on(tree.table, work);
      ++done.whole_scans;
      done.rows_read = rows_in(session, tree.table);
      const bool drops = lower_case(on_one_line(sql)).find(" drop ") != std::string::npos;
      done.rewritten = verb == "vacuum" || (verb == "alter" && drops);
      if (verb == "reindex") done.indexes_built = 1;
    }
    return work;
  }

  void add_changes(RowChanges earlier, const RowChanges& later, Work& work) const {
    for (const auto& [table, rows] : later) {
      const TableActivity& old = earlier[table];
      const double inserted = rows.inserts - old.inserts;
      const double changed = rows.updates + rows.deletes - old.updates - old.deletes;
      if (inserted + changed == 0 || table.starts_with("sqlite_")) continue;
      work_on(table, work).rows_inserted = inserted;
      work_on(table, work).rows_locked = changed;
    }
  }

  void add_builds(const std::string& sql, const Trees& before, const Trees& after,
                  Work& work) const {
    if (first_word(sql) != "create") return;
    for (const auto& [root, tree] : after) {
      if (!tree.is_table() && has(before, tree.table) && !has(before, tree.name))
        ++work_on(tree.table, work).indexes_built;
    }
  }

  // There is one lock, for the whole file.
  std::vector<HeldLock> locks_on(const Trees& trees) const {
    std::vector<HeldLock> locks;
    for (const auto& [root, tree] : trees) {
      if (tree.is_table()) locks.push_back({first_name_of(tree.name), "WRITE", ShutsOut::writers});
    }
    return locks;
  }

  void note_renames(const Trees& before, const Trees& after) {
    for (const auto& [root, tree] : before) {
      const auto now = after.find(root);
      if (!tree.is_table() || now == after.end() || has(after, tree.name)) continue;
      // A table that takes the name of a dropped one stands in for it.
      if (!has(before, now->second.name) && !known_names_.contains(now->second.name))
        first_names_[now->second.name] = first_name_of(tree.name).name;
    }
    for (const auto& [root, tree] : before) known_names_.insert(tree.name);
  }

  Opening opening_;
  std::map<std::string, std::string> first_names_;  // of renamed tables
  std::set<std::string> known_names_;
};

}  // namespace

std::shared_ptr<db::MigrationProbes> make_migration_probes(const Opening& opening) {
  return std::make_shared<SqliteMigrationProbes>(opening);
}

}  // namespace headroom::sqlite
