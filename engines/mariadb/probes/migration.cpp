#include "engines/mariadb/probes/migration.h"

#include <algorithm>
#include <cmath>
#include <sstream>

#include <fmt/core.h>

#include "base/scanning.h"
#include "base/text.h"
#include "db/require.h"
#include "engines/mariadb/driver_text.h"
#include "engines/mariadb/named_statements.h"
#include "engines/mariadb/probes/row_locks.h"
#include "engines/mariadb/session.h"
#include "sql/tokens.h"

namespace headroom::mariadb {
namespace {

constexpr int kLockTimeout = 1205;
constexpr int kStatementTimeout = 1969;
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

bool alters_partitions(Tokens tokens) {
  return token_at(tokens, 0).is("alter") &&
         (has(tokens, "partition") || has(tokens, "partitioning"));
}

// The statement with its own LOCK and ALGORITHM replaced. Nothing may follow a clause on
// partitions.
std::string with_options(Tokens tokens, const std::vector<std::string>& options) {
  std::vector<Token> kept;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const std::size_t name = tokens[i].is(",") ? i + 1 : i;
    const std::size_t value = name + (token_at(tokens, name + 1).is("=") ? 2 : 1);
    if (token_at(tokens, name).is_any({"lock", "algorithm"}) &&
        token_at(tokens, value)
            .is_any({"default", "none", "shared", "exclusive", "copy", "inplace", "nocopy",
                     "instant"})) {
      i = value;
    } else {
      kept.push_back(tokens[i]);
    }
  }
  if (!tokens[0].is("alter")) return without_comments(kept) + " " + joined(options, " ");
  const std::size_t name_end = std::min(find_outermost(kept, {"table"}) + 2, kept.size());
  Tokens clauses = Tokens(kept).subspan(name_end);
  if (token_at(clauses, 0).is(","))
    clauses = clauses.subspan(1);  // after an option that came first
  const std::string start = without_comments(Tokens(kept).first(name_end));
  if (!alters_partitions(tokens))
    return fmt::format("{} {}, {}", start, without_comments(clauses), joined(options));
  const bool takes_comma = !token_at(clauses, 0).is_any({"partition", "remove"});
  return fmt::format("{} {}{} {}", start, joined(options), takes_comma ? "," : "",
                     without_comments(clauses));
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
  MariadbMigrationProbes(const odbc::ConnectionString& database, const Flavour& flavour)
      : probe_(database, flavour, {.lock_timeout = std::chrono::seconds(1)}) {}

  bool traces() const override { return true; }

  db::Result trace(db::Session& session, const db::Send& send, MigrationStep& step) override {
    const Dialect dialect = probe_.flavour().dialect;
    const std::string sql = named_.run_by(scan(step.sql, dialect)).value_or(step.sql);
    const std::vector<Token> tokens = scan(sql, dialect);
    db::Result result = trace_tokens(session, send, tokens, step);
    if (result.ok()) {
      named_.note(tokens, [&](const std::string& query) {
        return session.run(query, {}, db::Fetch::rows);
      });
    }
    return result;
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
    const std::vector<Token> tokens = scan(sql, probe_.flavour().dialect);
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
        probe_.flavour().product() +
        " cannot do this while the table is written. Add a new column or table, fill it in "
        "batches and swap it in, as pt-online-schema-change does."};
  }

  std::string set_lock_timeout(Duration limit) const override {
    return fmt::format("SET lock_wait_timeout = {0:.0f}, innodb_lock_wait_timeout = {0:.0f}",
                       std::ceil(to_seconds(limit)));
  }

 private:
  enum class Answer { accepted, refused, unclear };

  db::Result trace_tokens(db::Session& session, const db::Send& send, Tokens tokens,
                          MigrationStep& step) {
    const Token& verb = token_at(tokens, 0);
    if (verb.is("set") && (has(tokens, "lock_wait_timeout") || has(tokens, "@@lock_wait_timeout")))
      has_limit_ = true;
    if (verb.is_any({"lock", "unlock", "start", "begin"})) held_.clear();
    if (held_.empty()) read_tables();
    const std::vector<Relation> tables = tables_in(tokens);
    if (verb.is("lock")) hold(tables, has(tokens, "write"));
    if (verb.is("flush") && (has(tokens, "lock") || has(tokens, "export")))
      hold(tables.empty() ? all_tables() : tables, false);
    step.has_lock_timeout = has_limit_ || has(tokens, "wait") || has(tokens, "nowait");
    step.locks = held_;
    if (!session.in_transaction()) rows_.forget_locks();
    if (verb.is_any({"call", "execute"}) || (verb.is("begin") && token_at(tokens, 1).is("not")))
      return trace_routine(session, send, step);
    if (verb.is_any({"update", "delete", "insert", "replace", "select", "with", "do"}))
      return rows_.trace(session, send, tables, step);
    if (tables.empty()) return send();
    const bool creates_table =
        verb.is("create") && has(tokens.first(std::min<std::size_t>(tokens.size(), 5)), "table");
    if (creates_table) rows_.trace_copy(session, tokens, tables, step);
    if (verb.is_any({"alter", "create", "drop", "rename", "truncate"}) && !creates_table)
      return trace_change(session, send, tokens, tables.front(), step);
    if (verb.is_any({"optimize", "repair"})) {
      for (const Relation& table : tables) trace_rebuild(table, step);
    }
    return send();
  }

  void read_tables() {
    sizes_.clear();
    for (const db::Row& row : probe_.ask("tables")) sizes_[text(row[0])] = db::number(row[1]);
  }

  std::vector<Relation> all_tables() const {
    std::vector<Relation> tables;
    tables.reserve(sizes_.size());
    for (const auto& [name, rows] : sizes_) tables.push_back({"", name});
    return tables;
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
    double rows_copied = 0;
    db::Result result = rows_.trace_routine(session, send, step, rows_copied);
    step.unseen = "the locks inside it, which we infer from what it did";
    if (rows_copied == 0) return result;
    const db::SchemaObjects after = *schema();
    for (const auto& [name, rows] : sizes_) {
      const std::string key = "table " + name;
      if (!after.contains(key) || after.at(key) == before.at(key)) continue;
      if (rows_copied < rows / 2) continue;  // MySQL also counts the rows of its dictionary
      std::erase_if(step.work, [&, &table = name](auto& work) { return work.table.name == table; });
      step.locks.push_back({{"", name}, "SHARED NO WRITE", ShutsOut::row_lockers});
      step.work.push_back({.table = {"", name}, .rewritten = true, .rows_read = rows});
    }
    return result;
  }

  // Only InnoDB rebuilds online, and not with a full-text or spatial index.
  void trace_rebuild(const Relation& table, MigrationStep& step) {
    if (std::ranges::count(held_, table, &HeldLock::table) == 0) {
      const std::string definition =
          text(probe_.run("SHOW CREATE TABLE " + identifier(table.name)).at(0).at(1));
      if (contains(definition, ") ENGINE=InnoDB") && !contains(definition, "\n  FULLTEXT KEY") &&
          !contains(definition, "\n  SPATIAL KEY")) {
        step.locks.push_back({table, "EXCLUSIVE", ShutsOut::readers});
        return;
      }
      step.locks.push_back({table, "SHARED NO WRITE", ShutsOut::row_lockers});
    }
    step.work.push_back(work_of_change({}, table));
  }

  // Every change of a table takes an exclusive lock for a moment. Its work is given only where a
  // lock that blocks is held meanwhile.
  db::Result trace_change(db::Session& session, const db::Send& send, Tokens tokens,
                          const Relation& table, MigrationStep& step) {
    const bool is_alter = alters_table(tokens);
    const bool is_held = std::ranges::count(held_, table, &HeldLock::table) > 0;
    const std::string lock = is_alter ? option(tokens, "lock") : "";
    const bool asks_for_copy = is_alter && option(tokens, "algorithm") == "copy";
    const bool chooses_to = lock == "shared" || lock == "exclusive" || asks_for_copy;
    const auto answer_to = [&](const char* wish) {
      return answer(session, with_options(tokens, {wish}), table);
    };
    const Answer online = is_alter && !is_held ? answer_to("LOCK=NONE") : Answer::accepted;
    // A rename refuses LOCK=NONE, and yet does no work.
    const bool may_be_instant = online == Answer::refused
                                    ? has(tokens, "rename") && !alters_partitions(tokens)
                                    : chooses_to;
    const bool is_instant = may_be_instant && !is_held && !asks_for_copy &&
                            answer_to("ALGORITHM=INSTANT") == Answer::accepted;
    db::Result result = send();
    // Only an ALTER that copies its table counts rows.
    const bool has_to =
        online == Answer::refused || (online == Answer::unclear && result.row_count > 0);
    if (chooses_to && !has_to) only_by_choice_.push_back(step.sql);
    const bool blocks = (has_to || chooses_to || (is_alter && is_held)) && !is_instant;
    if (online == Answer::unclear && !blocks && result.ok())
      step.unseen = "whether it lets writes go on, since the server takes no LOCK=NONE with it";
    const bool lets_readers_in = blocks && lock != "exclusive";
    if (!is_held) {
      step.locks.push_back({table, lets_readers_in ? "SHARED NO WRITE" : "EXCLUSIVE",
                            lets_readers_in ? ShutsOut::row_lockers : ShutsOut::readers});
    }
    if (blocks) step.work.push_back(work_of_change(tokens, table));
    return result;
  }

  TableWork work_of_change(Tokens tokens, const Relation& table) const {
    const bool builds_index = (has(tokens, "index") || has(tokens, "key")) &&
                              !has(tokens, "foreign") && option(tokens, "algorithm") != "copy";
    return {.table = table,
            .rewritten = !builds_index,
            .indexes_built = builds_index ? 1.0 : 0.0,
            .whole_scans = 1,
            .rows_read = sizes_.at(table.name)};
  }

  // The server decides whether it can do as asked before it takes the exclusive lock. Our open
  // transaction denies it that lock, so the statement fails either way and changes nothing.
  Answer answer(db::Session& session, const std::string& sql, const Relation& table) {
    const auto run = [&](const std::string& one) { return session.run(one, {}, db::Fetch::count); };
    probe_.run("START TRANSACTION");
    probe_.run(fmt::format("SELECT 1 FROM {} LIMIT 1", identifier(table.name)));
    db::Result result;
    if (probe_.flavour().limits_any_statement) {
      result = run("SET STATEMENT lock_wait_timeout = 0, max_statement_time = 1 FOR " + sql);
    } else {
      run("SET @headroom_wait = @@lock_wait_timeout, lock_wait_timeout = 1");  // MySQL's least
      result = run(sql);
      run("SET lock_wait_timeout = @headroom_wait");
    }
    probe_.run("ROLLBACK");
    const int code = result.ok() ? 0 : result.failure->native_code;
    if (code == kNotSupported || code == kNotSupportedBecause) return Answer::refused;
    return code == 0 || code == kLockTimeout || code == kStatementTimeout ? Answer::accepted
                                                                          : Answer::unclear;
  }

  ProbeConnection probe_;
  std::map<std::string, double> sizes_;  // in rows, by table
  NamedStatements named_;
  RowLockTracer rows_{probe_, sizes_};
  std::vector<HeldLock> held_;               // by LOCK TABLES
  std::vector<std::string> only_by_choice_;  // statements that block only because they ask to
  bool has_limit_ = false;
};

}  // namespace

std::shared_ptr<db::MigrationProbes> make_migration_probes(const odbc::ConnectionString& database,
                                                           const Flavour& flavour) {
  return std::make_shared<MariadbMigrationProbes>(database, flavour);
}

}  // namespace headroom::mariadb
