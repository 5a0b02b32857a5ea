#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "engines/postgres/migration/clauses.h"

namespace headroom::postgres {
namespace {

// What lies in the brackets that `tokens` start with.
Tokens in_brackets(Tokens tokens) {
  if (!skip(tokens, {"("})) return {};
  return tokens.first(std::ranges::find(tokens, ")", &Token::text) - tokens.begin());
}

// Where the next constraint or default of a column's definition starts.
std::size_t next_clause(Tokens tokens, std::size_t from) {
  while (from < tokens.size()) {
    from += find_outermost(tokens.subspan(from), {"default", "not", "check", "references", "unique",
                                                  "constraint", "primary", "generated"});
    const bool goes_on =
        token_at(tokens, from - 1).is_any({"set", "by"}) ||
        (token_at(tokens, from).is("not") && !token_at(tokens, from + 1).is("null"));
    if (!goes_on) break;
    ++from;
  }
  return std::min(from, tokens.size());
}

// Turns each action of an ALTER TABLE into statements that hold a blocking lock only briefly.
class SafeAlter {
 public:
  SafeAlter(NamedTable table, bool rewrites, const Catalog& catalog)
      : table_(std::move(table)), rewrites_(rewrites), catalog_(catalog) {}

  void add(Tokens action) {
    Tokens rest = action;
    const bool is_done = skip(rest, {"add"})     ? add_constraint(rest) || add_column(rest)
                         : skip(rest, {"alter"}) ? alter_column(rest)
                                                 : false;
    if (!is_done) alter(sql_of(action));
  }

  std::optional<db::SafeForm> form() && {
    if (advice_.empty()) return std::nullopt;
    if (!is_complete_) statements_.clear();
    return db::SafeForm{joined(advice_, " "), std::move(statements_), fills_};
  }

 private:
  void alter(const std::string& action) {
    statements_.push_back(fmt::format("ALTER TABLE {} {}", table_.sql, action));
  }

  void advise(const std::string& sentence) {
    if (std::ranges::count(advice_, sentence) == 0) advice_.push_back(sentence);
  }

  bool only_advise(const std::string& sentence) {
    advise(sentence);
    is_complete_ = false;
    return true;
  }

  void validate_later(const std::string& name, const std::string& definition) {
    alter(fmt::format("ADD CONSTRAINT {} {} NOT VALID", name, definition));
    alter("VALIDATE CONSTRAINT " + name);
  }

  bool add_constraint(Tokens tokens) {
    std::string name = skip(tokens, {"constraint"}) ? take(tokens, 1) : "";
    const std::string definition = sql_of(tokens);
    const bool is_primary = skip(tokens, {"primary", "key"});
    if (is_primary || skip(tokens, {"unique"})) return add_key(name, is_primary, tokens);
    const bool is_check = skip(tokens, {"check"});
    if (!is_check && !skip(tokens, {"foreign", "key"})) return false;
    if (token_at(tokens, tokens.size() - 1).is("valid")) return false;
    if (name.empty()) {
      name = is_check ? made_up_name(table_.name, first_column_in(tokens), "check")
                      : made_up_name(table_.name, in_brackets(tokens), "fkey");
    }
    advise("Add the constraint as NOT VALID, and VALIDATE it in a transaction of its own.");
    validate_later(name, definition);
    return true;
  }

  Tokens first_column_in(Tokens tokens) const {
    for (std::size_t at = 0; table_.known && at < tokens.size(); ++at) {
      if (tokens[at].is_name() && find_column(*table_.known, tokens[at].value())) {
        return tokens.subspan(at, 1);
      }
    }
    return {};
  }

  bool add_key(std::string name, bool is_primary, Tokens tokens) {
    const Tokens columns = in_brackets(tokens);
    if (columns.empty()) return false;
    if (name.empty()) {
      name = is_primary ? made_up_name(table_.name, {}, "pkey")
                        : made_up_name(table_.name, columns, "key");
    }
    const std::string body =
        take(tokens, find_outermost(tokens, {"deferrable", "not", "initially"}));
    advise("Build a unique index CONCURRENTLY, and add the constraint USING INDEX.");
    statements_.push_back(
        fmt::format("CREATE UNIQUE INDEX CONCURRENTLY {} ON {} {}", name, table_.sql, body));
    alter(std::string(trimmed(fmt::format("ADD CONSTRAINT {0} {1} USING INDEX {0} {2}", name,
                                          is_primary ? "PRIMARY KEY" : "UNIQUE", sql_of(tokens)))));
    return true;
  }

  bool alter_column(Tokens tokens) {
    skip(tokens, {"column"});
    const Tokens column = tokens.first(std::min<std::size_t>(1, tokens.size()));
    take(tokens, 1);
    if (skip(tokens, {"type"}) || skip(tokens, {"set", "data", "type"})) {
      return only_advise(
          "Add a column of the new type, keep it filled by a trigger, backfill it in batches, and "
          "then swap the two.");
    }
    if (!skip(tokens, {"set", "not", "null"})) return false;
    set_not_null(column);
    return true;
  }

  void set_not_null(Tokens column) {
    advise("Prove NOT NULL with a CHECK that is validated by itself, so that it needs no scan.");
    const std::string name = made_up_name(table_.name, column, "is_set");
    validate_later(name, fmt::format("CHECK ({} IS NOT NULL)", sql_of(column)));
    alter(fmt::format("ALTER COLUMN {} SET NOT NULL", sql_of(column)));
    alter("DROP CONSTRAINT " + name);
  }

  bool add_column(Tokens tokens) {
    if (token_at(tokens, 0).is_any({"constraint", "check", "foreign", "unique", "primary"})) {
      return false;
    }
    skip(tokens, {"column"});
    std::string plain = skip(tokens, {"if", "not", "exists"}) ? "IF NOT EXISTS " : "";
    if (tokens.empty()) return false;
    const Tokens column = tokens.first(1);
    plain += take(tokens, next_clause(tokens, 1));
    std::vector<Tokens> later;
    while (!tokens.empty()) {
      const Tokens clause = tokens.first(next_clause(tokens, tokens[0].is("constraint") ? 3 : 1));
      tokens = tokens.subspan(clause.size());
      if (!rewrites_ && clause[0].is_any({"default", "not"})) {
        plain += " " + sql_of(clause);
      } else {
        later.insert(clause[0].is("default") ? later.begin() : later.end(), clause);
      }
    }
    if (rewrites_ && (later.empty() || !later[0][0].is("default"))) {
      return only_advise("Add a plain column, and fill it in batches.");
    }
    alter("ADD COLUMN " + plain);
    for (const Tokens clause : later) add_clause(column, clause);
    return true;
  }

  void add_clause(Tokens column, Tokens clause) {
    if (skip(clause, {"default"})) return fill(sql_of(column), sql_of(clause));
    std::string constraint = token_at(clause, 0).is("constraint") ? take(clause, 2) + " " : "";
    if (skip(clause, {"not", "null"})) return set_not_null(column);
    if (token_at(clause, 0).is("references")) {
      constraint += fmt::format("FOREIGN KEY ({}) ", sql_of(column));
    }
    constraint += sql_of(clause);
    if (token_at(clause, 0).is_any({"unique", "primary"})) {
      constraint += fmt::format(" ({})", sql_of(column));
    }
    if (!add_constraint(scan(constraint, Dialect::postgres))) alter("ADD " + constraint);
  }

  void fill(const std::string& column, const std::string& value) {
    advise("Add the column without its default, set that, and fill the old rows in batches.");
    alter(fmt::format("ALTER COLUMN {} SET DEFAULT {}", column, value));
    const std::optional<std::string> batches = in_batches(
        table_, table_.sql, fmt::format("UPDATE {} SET {} = DEFAULT", table_.sql, column),
        column + " IS NULL", catalog_);
    fills_ = true;
    if (batches) statements_.push_back(*batches);
    is_complete_ &= batches.has_value();
  }

  NamedTable table_;
  bool rewrites_;
  const Catalog& catalog_;
  std::vector<std::string> advice_;
  std::vector<std::string> statements_;
  bool is_complete_ = true;
  bool fills_ = false;
};

}  // namespace

std::optional<db::SafeForm> safe_alter_table(Tokens tokens, const MigrationStep& step,
                                             const Catalog& catalog) {
  const bool rewrites = std::ranges::any_of(step.work, &TableWork::rewritten);
  skip(tokens, {"if", "exists"});
  skip(tokens, {"only"});
  SafeAlter safe(take_table(tokens, catalog), rewrites, catalog);
  while (!tokens.empty()) {
    const Tokens action = tokens.first(find_outermost(tokens, {","}));
    safe.add(action);
    take(tokens, action.size() + 1);
  }
  return std::move(safe).form();
}

}  // namespace headroom::postgres
