#include "advisors/indexes/facts.h"

#include <fmt/core.h>

#include "base/text.h"
#include "base/units.h"
#include "model/server/live.h"
#include "model/traits.h"
#include "sql/idiom.h"
#include "sql/tokens.h"

namespace headroom::advisors::indexes {
namespace {

constexpr double kPageBytes = 8192;
constexpr double kTinyPages = 16;
constexpr double kTinyRows = 200;
// An index on part of a foreign key will do where it leaves no more rows than this to look at.
constexpr double kFewRows = 100;

std::string describe(const Key& key) {
  const char* nulls = !key.nulls_first ? "" : *key.nulls_first ? " NULLS FIRST" : " NULLS LAST";
  return key.column + key.expression + (key.descending ? " DESC" : "") + nulls;
}

std::string describe(const Filter& filter) {
  std::string subject = filter.expression.empty() ? filter.column : filter.expression;
  const bool negated = filter.comparison == Comparison::not_equal;
  if (filter.comparison == Comparison::is_null) return subject + " is null";
  if (filter.comparison == Comparison::is_not_null) return subject + " is not null";
  if (filter.constants.size() > 1) {
    return fmt::format("{} {}in ({})", subject, negated ? "not " : "", joined(filter.constants));
  }
  if (!negated && joined(filter.constants) == "true") return subject;
  if (!negated && joined(filter.constants) == "false") return "not " + subject;
  return subject + (negated ? " <> " : " = ") + joined(filter.constants);
}

}  // namespace

double pages_of(const Table& table) {
  return std::max(table.before.bytes, table.after.bytes) / kPageBytes;
}

double rows_of(const Table& table) { return std::max(table.before.rows, table.after.rows); }

bool is_tiny(const Table& table) {
  return pages_of(table) <= kTinyPages || rows_of(table) < kTinyRows;
}

double index_writes(const Table& table) {
  const TableActivity& activity = table.activity;
  return activity.inserts + activity.updates - activity.heap_only_updates;
}

double share_of_load(const Run& run, double buffers) {
  return std::clamp(ratio(buffers, run.total_work().buffers), 0.0, 1.0);
}

std::string write_cost(const Table& table) {
  if (index_writes(table) <= 0) {
    return fmt::format("This load added no index entries to {}.", table.name.label());
  }
  return fmt::format(
      "Each insert into {}, and each update{}, can write to every index: the run had {} such "
      "writes.",
      table.name.label(), table.activity.heap_only_updates > 0 ? " that is not heap-only" : "",
      format_number(index_writes(table)));
}

std::vector<const Statement*> writers_of(const Run& run, const Relation& table,
                                         const std::vector<Write>& writes) {
  std::vector<const Statement*> found;
  const auto writes_it = [&](const Access& access) {
    return access.table == table && contains(writes, access.write);
  };
  for (const Statement& statement : run.statements) {
    if (statement.shape && std::ranges::any_of(statement.shape->accesses, writes_it)) {
      found.push_back(&statement);
    }
  }
  return found;
}

Aim aim_at(const std::vector<const Statement*>& statements) {
  Aim aim;
  for (const Statement* statement : statements) {
    add_all(aim.operations, statement->operations);
    aim.statements.push_back(statement->sql);
  }
  return aim;
}

bool was_scanned(const Index& index) { return index.all_time_scans.value_or(index.scans) > 0; }

bool is_optional(const Index& index) { return !index.required && !index.unique; }

bool supports(const Index& index, const ForeignKey& key, const Catalog& catalog) {
  const auto always_holds = [&](const Filter& filter) {
    return filter.comparison == Comparison::is_not_null && contains(key.columns, filter.column);
  };
  const Table* table = catalog.find_table(key.table);
  if (!table || !index.valid || index.table != key.table) return false;
  if (index.method != "btree" && index.method != "hash") return false;
  if (!std::ranges::all_of(index.filters, always_holds)) return false;

  std::size_t leading = 0;
  for (const Key& part : index.keys) {
    if (!contains(key.columns, part.column)) break;
    const Column* column = find_column(*table, part.column);
    const double values = column ? column->distinct_values.value_or(1) : 1;
    const bool part_will_do =
        !traits_of(catalog.dialect).indexes_foreign_keys && rows_of(*table) <= values * kFewRows;
    if (++leading == key.columns.size() || part_will_do) return true;
  }
  return false;
}

bool guards_foreign_key(const Index& index, const Catalog& catalog) {
  return std::ranges::any_of(catalog.foreign_keys, [&](const ForeignKey& key) {
    const auto takes_over = [&](const Index& other) {
      return other.name != index.name && (other.scans > 0 || !is_optional(other)) &&
             supports(other, key, catalog);
    };
    return supports(index, key, catalog) && std::ranges::none_of(catalog.indexes, takes_over);
  });
}

bool sorts_like(const Key& one, const Key& other, bool reversed) {
  const auto nulls_first = [](const Key& key) { return key.nulls_first.value_or(key.descending); };
  return one.column == other.column && one.expression == other.expression &&
         (one.descending != other.descending) == reversed &&
         (nulls_first(one) != nulls_first(other)) == reversed;
}

bool is_prefix(const std::vector<Key>& keys, const std::vector<Key>& longer) {
  if (keys.size() > longer.size()) return false;
  if (keys.empty()) return true;
  const bool reversed = keys.front().descending != longer.front().descending;
  return std::equal(keys.begin(), keys.end(), longer.begin(),
                    [&](const Key& a, const Key& b) { return sorts_like(a, b, reversed); });
}

CreateIndex layout_of(const Index& index) {
  const bool is_like_a_tree = index.method == "btree" || index.method == "hash";
  return {index.table, index.keys, index.included, index.filters,
          is_like_a_tree ? "" : index.method};
}

std::vector<std::string> columns_of(const CreateIndex& index) {
  std::vector<std::string> columns;
  for (const Key& key : index.keys) {
    if (!key.column.empty()) add_once(columns, key.column);
  }
  add_all(columns, index.included);
  for (const Filter& filter : index.predicate) add_once(columns, filter.column);
  return columns;
}

std::vector<std::string> expressions_of(const CreateIndex& index) {
  std::vector<std::string> expressions;
  for (const Key& key : index.keys) add_once(expressions, key.expression);
  for (const Filter& filter : index.predicate) add_once(expressions, filter.expression);
  std::erase(expressions, "");
  return expressions;
}

bool names_column(const std::string& expression, const std::string& column) {
  return std::ranges::any_of(scan(expression, Dialect::postgres), [&](const Token& token) {
    return token.is_name() && token.value() == column;
  });
}

bool can_fail(const std::string& expression, const Table& table) {
  const std::vector<Token> tokens = scan(expression, Dialect::postgres);
  const bool reads_text = std::ranges::any_of(table.columns, [&](const Column& column) {
    const std::string& type = column.type;
    return (type == "text" || type.starts_with("character") || type.starts_with("json")) &&
           names_column(expression, column.name);
  });
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const bool converts = tokens[at].is(":") && token_at(tokens, at + 1).is_name() &&
                          !token_at(tokens, at + 1).is("text");
    const bool is_own_call = token_at(tokens, at + 1).is("(") && !token_at(tokens, at + 1).spaced &&
                             tokens[at].is_name() &&
                             !tokens[at].is_any({"lower",
                                                 "upper",
                                                 "coalesce",
                                                 "nullif",
                                                 "least",
                                                 "greatest",
                                                 "left",
                                                 "right",
                                                 "length",
                                                 "md5",
                                                 "btrim",
                                                 "date",
                                                 "date_trunc",
                                                 "timezone",
                                                 "split_part",
                                                 "to_tsvector",
                                                 "json_to_tsvector",
                                                 "jsonb_to_tsvector",
                                                 "jsonb_extract_path_text",
                                                 "json_extract_path_text"});
    if ((converts && reads_text) || is_own_call || tokens[at].is("/")) return true;
  }
  return false;
}

std::vector<const Column*> unbounded_columns(const CreateIndex& index, const Table& table) {
  std::vector<const Column*> columns;
  for (const std::string& name : columns_of({.keys = index.keys, .included = index.included})) {
    const Column* column = find_column(table, name);
    if (index.method.empty() && column && !column->closed &&
        (column->type == "text" || column->type == "bytea"))
      columns.push_back(column);
  }
  return columns;
}

std::string describe(const CreateIndex& index) {
  std::vector<std::string> keys;
  std::vector<std::string> filters;
  keys.reserve(index.keys.size());
  filters.reserve(index.predicate.size());
  for (const Key& key : index.keys) keys.push_back(describe(key));
  for (const Filter& filter : index.predicate) filters.push_back(describe(filter));
  std::string text = fmt::format("{} ({})", index.table.label(), joined(keys));
  if (!index.method.empty()) text += " using " + upper_case(index.method);
  if (!index.operator_class.empty()) text += " with " + index.operator_class;
  if (!index.included.empty()) text += " including " + joined(index.included);
  if (!filters.empty()) text += " where " + joined(filters, " and ");
  return text;
}

std::string names_of(const std::vector<const Index*>& indexes) {
  std::vector<std::string> names;
  names.reserve(indexes.size());
  for (const Index* index : indexes) names.push_back(index->name.label());
  return joined(names);
}

Change drop_all(const std::vector<const Index*>& indexes) {
  Change change;
  for (const Index* index : indexes) change.emplace_back(DropIndex{index->name});
  return change;
}

std::string unseen_readers_caveat(const Run& run) {
  if (run.live) {
    const std::optional<double> seconds = run.live->facts.counters_seconds;
    return fmt::format(
        "Scans have been counted for {}, on this server only. A monthly job, a report or a replica "
        "may still need an index.",
        seconds ? format_ms(*seconds * 1000) + " or more" : "an unknown time");
  }
  const std::string_view counter = idiom_of(run.server.dialect).index_use_counter;
  return fmt::format(
      "Scans were counted for {} of this load only. A monthly job, a report or a replica may need "
      "an index that this load does not{}.",
      format_ms(run.load.seconds * 1000),
      counter.empty() ? "" : fmt::format(": check {} on each server", counter));
}

}  // namespace headroom::advisors::indexes
