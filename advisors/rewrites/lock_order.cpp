#include "advisors/rewrites/lock_order.h"

#include <algorithm>

#include <fmt/core.h>

#include "advisors/indexes/lookup.h"
#include "advisors/rewrites/parts.h"
#include "advisors/usage.h"
#include "base/text.h"
#include "sql/shapes/shape.h"

namespace headroom::advisors::rewrites {
namespace {

// A statement that locks rows of one table, picked by its own WHERE clause.
struct Locker {
  const Place* place = nullptr;
  NamedTable named;
  std::string others;  // the other tables that pick them, after a comma
  std::string where;
  bool is_strong = false;  // it deletes, or locks FOR UPDATE
};

std::optional<Locker> locker_at(const Place& place, const Catalog& catalog) {
  const Written statement(place.sql, catalog.dialect);
  const Node& tree = statement.tree();
  const Node& lock = tree["lockingClause"].front();
  const bool writes = tree.kind == "UpdateStmt" || tree.kind == "DeleteStmt";
  const bool waits =
      lock["waitPolicy"].text == "LockWaitBlock" && lock["strength"].text.ends_with("UPDATE");
  const std::optional<NamedTable> named = writes  ? named_table(tree["relation"], catalog)
                                          : waits ? only_table(tree, catalog)
                                                  : std::nullopt;
  const Clauses clauses = statement.clauses_of(tree);
  if (!named || clauses.where.empty() || tree["withClause"] || tree["limitCount"] ||
      row_key(catalog, *named->table).empty())
    return std::nullopt;
  return Locker{&place, *named,
                writes && !clauses.from.empty() ? ", " + statement.text(clauses.from) : "",
                statement.text(clauses.where),
                tree.kind == "DeleteStmt" || lock["strength"].text == "LCS_FORUPDATE"};
}

// From its FROM on, a query that locks the rows of all, which are of one table, in key order.
std::string in_key_order(const std::vector<Locker>& lockers, const Catalog& catalog) {
  const NamedTable& named = lockers.front().named;
  std::vector<std::string> conditions;
  for (const Locker& one : lockers) {
    std::string condition = one.where;
    if (lockers.size() > 1 && (one.named.alias != named.alias || !one.others.empty())) {
      condition = fmt::format("({}) IN (SELECT {} FROM {}{} WHERE {})", key_sql(named, catalog),
                              key_sql(one.named, catalog), one.named.from, one.others, one.where);
    }
    conditions.push_back("(" + condition + ")");
  }
  return fmt::format("{}{} WHERE {} ORDER BY {} FOR {}UPDATE OF {}", named.from,
                     lockers.size() == 1 ? lockers.front().others : "", joined(conditions, " OR "),
                     key_sql(named, catalog),
                     std::ranges::any_of(lockers, &Locker::is_strong) ? "" : "NO KEY ",
                     named.alias_sql());
}

// Those of each transaction. A function runs within one.
std::vector<std::vector<Locker>> transactions_in(const std::vector<Place>& body,
                                                 const Catalog& catalog) {
  std::vector<std::vector<Locker>> transactions(1);
  bool is_open = !body.empty() && body.front().edit.file.empty();
  for (const Place& place : body) {
    const std::vector<Token> tokens = scan(place.sql, catalog.dialect);
    if (token_at(tokens, 0).is_any({"begin", "start"})) is_open = true;
    if (token_at(tokens, 0).is_any({"commit", "end"})) is_open = false;
    if (std::optional<Locker> locker = locker_at(place, catalog))
      transactions.back().push_back(std::move(*locker));
    if (!is_open && !transactions.back().empty()) transactions.emplace_back();
  }
  return transactions;
}

// The first statement, with the locks before it or inside it. Empty where it locks at most one row.
std::optional<Rewrite> ordered(const std::vector<Locker>& lockers, const Catalog& catalog) {
  const Locker& first = lockers.front();
  const Place& place = *first.place;
  Rewrite rewrite{.before = place.sql};
  if (lockers.size() == 1) {
    const Written statement(place.sql, catalog.dialect);
    const Shape shape = shapes::shape_of(statement.plain(), catalog).value_or(Shape{});
    const auto is_one_row = [&](const Access& access) {
      Access by_equality = access;
      std::erase_if(by_equality.filters,
                    [](const Filter& one) { return one.comparison != Comparison::equal; });
      return access.table == first.named.table->name && takes_row_locks(access) &&
             indexes::is_pinned(by_equality, *first.named.table, catalog);
    };
    if (std::ranges::any_of(shape.accesses, is_one_row)) return std::nullopt;
    rewrite.after = statement.with(
        statement.clauses_of(statement.tree()).where,
        fmt::format("{}\n    AND ({})",
                    key_among(first.named, in_key_order(lockers, catalog), catalog), first.where));
    rewrite.edits = {place.edit_to(rewrite.after)};
    return rewrite;
  }
  std::map<Relation, std::vector<Locker>> by_table;
  for (const Locker& one : lockers) by_table[one.named.table->name].push_back(one);
  std::string locks;
  for (const auto& [table, own] : by_table)
    locks += fmt::format("{} 1 FROM {};\n  ", place.in_plpgsql ? "PERFORM" : "SELECT",
                         in_key_order(own, catalog));
  rewrite.after = locks + place.sql;
  rewrite.edits = {place.edit_to(place.sql)};
  rewrite.edits.front().text.insert(0, locks);
  return rewrite;
}

}  // namespace

std::optional<Option> locks_in_key_order(const std::vector<std::vector<Place>>& bodies,
                                         const Statement& sent, const Run& run) {
  Option option{
      .action =
          "Lock the rows that a transaction will write before it writes any: the tables in one "
          "order, and the rows of each by key.",
      .caveats = {
          "It holds some locks for longer, and also locks the rows of a write that a branch skips. "
          "Code outside this load must take its locks in the same order."}};
  for (const std::vector<Place>& body : bodies) {
    for (const std::vector<Locker>& lockers : transactions_in(body, run.catalog)) {
      std::optional<Rewrite> rewrite =
          lockers.empty() ? std::nullopt : ordered(lockers, run.catalog);
      if (!rewrite) continue;
      rewrite->sent = sent.sql;
      option.snippets.push_back({"The statement", shown(rewrite->before, run.server.dialect)});
      option.snippets.push_back({"Rewritten", shown(rewrite->after, run.server.dialect)});
      option.change.emplace_back(std::move(*rewrite));
    }
  }
  return option.change.empty() ? std::nullopt : std::optional(option);
}

}  // namespace headroom::advisors::rewrites
