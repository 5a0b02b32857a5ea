#include "engines/mariadb/probes/migration.h"

#include <algorithm>
#include <cmath>
#include <sstream>

#include <fmt/core.h>

#include "base/text.h"
#include "db/require.h"
#include "engines/mariadb/probes/row_locks.h"
#include "engines/mariadb/session.h"
#include "sql/tokens.h"

namespace headroom::mariadb {
namespace {

constexpr int kNotSupported = 1845;
constexpr int kNotSupportedBecause = 1846;

bool has(Tokens tokens, std::string_view word) {
  return find_outermost(tokens, {word}) < tokens.size();
}

// The value of a clause such as LOCK = SHARED, in lower case.
std::string option(Tokens tokens, std::string_view name) {
  const std::size_t at = find_outermost(tokens, {name});
  return token_at(tokens, at + (token_at(tokens, at + 1).is("=") ? 2 : 1)).value();
}

bool alters_table(Tokens tokens) {
  const Tokens start = tokens.first(std::min<std::size_t>(tokens.size(), 5));
  return (token_at(tokens, 0).is("alter") && has(start, "table")) ||
         (token_at(tokens, 0).is("create") && has(start, "index"));
}

// The statement with its own LOCK and ALGORITHM replaced.
std::string with_options(Tokens tokens, const std::vector<std::string>& options) {
  std::string sql;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const std::size_t name = tokens[i].is(",") ? i + 1 : i;
    const std::size_t value = name + (token_at(tokens, name + 1).is("=") ? 2 : 1);
    if (token_at(tokens, name).is_any({"lock", "algorithm"}) &&
        token_at(tokens, value)
            .is_any({"default", "none", "shared", "exclusive", "copy", "inplace", "nocopy",
                     "instant"})) {
      i = value;
    } else {
      sql.append(tokens[i].spaced && i > 0 ? " " : "").append(tokens[i].text);
    }
  }
  for (const std::string& one : options) sql += (tokens[0].is("alter") ? ", " : " ") + one;
  return sql;
}

// In one order, and without what changes with the rows.
std::string comparable(const std::string& definition) {
  std::vector<std::string> lines;
  std::istringstream text(definition);
  for (std::string line; std::getline(text, line);) {
    if (line.ends_with(',')) line.pop_back();
    if (const std::size_t at = line.find(" AUTO_INCREMENT="); at != std::string::npos) {
      line.erase(at, line.find(' ', at + 1) - at);
    }
    lines.emplace_back(trimmed(line));
  }
  std::ranges::sort(lines);
  return joined(lines, "\n");
}

class MariadbMigrationProbes final : public db::MigrationProbes {
 public:
  explicit MariadbMigrationProbes(const odbc::ConnectionString& database)
      : probe_(database, {.lock_timeout = std::chrono::seconds(1)}) {}

  bool traces() const override { return true; }

  db::Result trace(db::Session& session, const db::Send& send, MigrationStep& step) override {
    const std::vector<Token> tokens = scan(step.sql, Dialect::mariadb);
    const Token& verb = token_at(tokens, 0);
    if (verb.is("set") && (has(tokens, "lock_wait_timeout") || has(tokens, "@@lock_wait_timeout")))
      has_limit_ = true;
    if (verb.is_any({"lock", "unlock", "start", "begin"})) held_.clear();
    if (held_.empty()) read_tables();
    const std::vector<Relation> tables = tables_in(tokens);
    if (verb.is("lock")) hold(tables, has(tokens, "write"));
    step.has_lock_timeout = has_limit_ || has(tokens, "wait") || has(tokens, "nowait");
    step.locks = held_;
    if (!session.in_transaction()) rows_.forget_locks();
    if (verb.is_any({"call", "execute"}) || (verb.is("begin") && token_at(tokens, 1).is("not")))
      return trace_routine(session, send, step);
    if (verb.is_any({"update", "delete", "insert", "replace", "select", "with", "do"}))
      return rows_.trace(session, send, tables, step);
    if (tables.empty()) return send();
    const bool creates_table =
        verb.is("create") &&
        has(Tokens(tokens).first(std::min<std::size_t>(tokens.size(), 5)), "table");
    if (creates_table) rows_.trace_copy(session, tokens, tables, step);
    if (verb.is_any({"alter", "create", "drop", "rename", "truncate", "optimize"}) &&
        !creates_table) {
      trace_change(session, tokens, tables.front(), step);
    }
    return send();
  }

  std::optional<db::SchemaObjects> schema() override {
    db::SchemaObjects objects;
    for (const db::Row& row : probe_.ask("objects")) {
      const std::string kind = text(row[0]);
      const bool has_mode = kind != "TABLE" && kind != "VIEW" && kind != "SEQUENCE";
      const Rows shown =
          probe_.run(fmt::format("SHOW CREATE {} {}", kind, identifier(text(row[1]))));
      objects[lower_case(kind) + " " + text(row[1])] =
          comparable(text(shown.at(0).at(has_mode ? 2 : 1)));
    }
    return objects;
  }

  std::optional<db::SafeForm> safe_form(const std::string& sql,
                                        const Catalog& /*catalog*/) const override {
    const std::vector<Token> tokens = scan(sql, Dialect::mariadb);
    if (token_at(tokens, 0).is_any({"update", "delete"})) {
      return db::SafeForm{"Write a range of the primary key at a time, and commit each."};
    }
    if (!alters_table(tokens)) return std::nullopt;
    const std::string online = with_options(tokens, {"ALGORITHM=INPLACE", "LOCK=NONE"});
    if (std::ranges::count(only_by_choice_, sql) > 0) {
      return db::SafeForm{"Let the server do it in place: it does not need this lock.", {online}};
    }
    if (has(tokens, "foreign")) {
      return db::SafeForm{
          "Add the foreign key unchecked, and look for rows that break it with a query of your "
          "own.",
          {"SET foreign_key_checks = 0", online, "SET foreign_key_checks = 1"}};
    }
    return db::SafeForm{
        "MariaDB cannot do this while the table is written. Add a new column or table, fill it in "
        "batches and swap it in, as pt-online-schema-change does."};
  }

  std::string set_lock_timeout(Duration limit) const override {
    return fmt::format("SET lock_wait_timeout = {0:.0f}, innodb_lock_wait_timeout = {0:.0f}",
                       std::ceil(to_seconds(limit)));
  }

 private:
  void read_tables() {
    sizes_.clear();
    for (const db::Row& row : probe_.ask("tables")) sizes_[text(row[0])] = db::number(row[1]);
  }

  std::vector<Relation> tables_in(Tokens tokens) const {
    std::vector<Relation> tables;
    for (std::size_t i = 1; i < tokens.size(); ++i) {
      const bool is_quoted = tokens[i].kind == Token::Kind::quoted_name;
      const std::string name = is_quoted ? tokens[i].value() : std::string(tokens[i].text);
      if (sizes_.contains(name) && !tokens[i - 1].is("index")) tables.push_back({"", name});
    }
    return tables;
  }

  void hold(const std::vector<Relation>& tables, bool for_writing) {
    for (const Relation& table : tables) {
      held_.push_back({table, for_writing ? "LOCK TABLES WRITE" : "LOCK TABLES READ",
                       for_writing ? ShutsOut::readers : ShutsOut::writers});
    }
  }

  // What it runs may commit, so its locks are gone before we can look.
  db::Result trace_routine(db::Session& session, const db::Send& send, MigrationStep& step) {
    const db::SchemaObjects before = *schema();
    bool copied_table = false;
    db::Result result = rows_.trace_routine(session, send, step, copied_table);
    step.unseen = "the locks inside it, which we infer from what it did";
    if (!copied_table) return result;
    const db::SchemaObjects after = *schema();
    for (const auto& [name, rows] : sizes_) {
      const std::string key = "table " + name;
      if (!after.contains(key) || after.at(key) == before.at(key)) continue;
      std::erase_if(step.work, [&, &table = name](auto& work) { return work.table.name == table; });
      step.locks.push_back({{"", name}, "SHARED NO WRITE", ShutsOut::row_lockers});
      step.work.push_back({.table = {"", name}, .rewritten = true, .rows_read = rows});
    }
    return result;
  }

  // Every change of a table takes an exclusive lock for a moment. Its work is given only where a
  // lock that blocks is held meanwhile.
  void trace_change(db::Session& session, Tokens tokens, const Relation& table,
                    MigrationStep& step) {
    const bool is_alter = alters_table(tokens);
    const bool is_held = std::ranges::count(held_, table, &HeldLock::table) > 0;
    const std::string lock = is_alter ? option(tokens, "lock") : "";
    const bool chooses_to = lock == "shared" || lock == "exclusive" ||
                            (is_alter && option(tokens, "algorithm") == "copy");
    const bool has_to =
        is_alter && !is_held && refuses(session, with_options(tokens, {"LOCK=NONE"}), table);
    const bool is_instant = is_alter && !is_held && !has_to &&
                            option(tokens, "algorithm") != "copy" &&
                            !refuses(session, with_options(tokens, {"ALGORITHM=INSTANT"}), table);
    if (chooses_to && !has_to) only_by_choice_.push_back(step.sql);
    const bool blocks = (has_to || chooses_to || (is_alter && is_held)) && !is_instant;
    const bool lets_readers_in = blocks && lock != "exclusive";
    if (!is_held) {
      step.locks.push_back({table, lets_readers_in ? "SHARED NO WRITE" : "EXCLUSIVE",
                            lets_readers_in ? ShutsOut::row_lockers : ShutsOut::readers});
    }
    if (!blocks) return;
    const bool builds_index = (has(tokens, "index") || has(tokens, "key")) &&
                              !has(tokens, "foreign") && option(tokens, "algorithm") != "copy";
    step.work.push_back({.table = table,
                         .rewritten = !builds_index,
                         .indexes_built = builds_index ? 1.0 : 0.0,
                         .whole_scans = 1,
                         .rows_read = sizes_.at(table.name)});
  }

  // The server decides whether it can do as asked before it takes the exclusive lock. Our open
  // transaction denies it that lock, so the statement fails either way and changes nothing.
  bool refuses(db::Session& session, const std::string& sql, const Relation& table) {
    probe_.run("START TRANSACTION");
    probe_.run(fmt::format("SELECT 1 FROM {} LIMIT 1", identifier(table.name)));
    const db::Result result =
        session.run("SET STATEMENT lock_wait_timeout = 0, max_statement_time = 1 FOR " + sql, {},
                    db::Fetch::count);
    probe_.run("ROLLBACK");
    const int code = result.ok() ? 0 : result.failure->native_code;
    return code == kNotSupported || code == kNotSupportedBecause;
  }

  ProbeConnection probe_;
  std::map<std::string, double> sizes_;  // in rows, by table
  RowLockTracer rows_{probe_, sizes_};
  std::vector<HeldLock> held_;               // by LOCK TABLES
  std::vector<std::string> only_by_choice_;  // statements that block only because they ask to
  bool has_limit_ = false;
};

}  // namespace

std::shared_ptr<db::MigrationProbes> make_migration_probes(const odbc::ConnectionString& database) {
  return std::make_shared<MariadbMigrationProbes>(database);
}

}  // namespace headroom::mariadb
