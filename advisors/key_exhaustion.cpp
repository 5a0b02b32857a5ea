#include <algorithm>

#include <fmt/core.h>

#include "advisors/rules.h"
#include "advisors/wording.h"
#include "model/text.h"
#include "model/units.h"

namespace headroom::advisors {
namespace {

// Severity goes by the share used, not by the time left: a test's rate is seldom the site's.
constexpr double kNearlyOut = 0.9;
constexpr double kHalfGone = 0.5;
constexpr double kYearMs = 365 * 864e5;

struct Holder {
  const Table* table = nullptr;
  const Column* column = nullptr;
};

std::optional<double> largest_of_type(const Column& column) {
  if (column.type == "smallint") return 32'767;
  if (column.type == "smallint unsigned") return 65'535;
  if (column.type == "mediumint") return 8'388'607;
  if (column.type == "mediumint unsigned") return 16'777'215;
  if (column.type == "integer" || column.type == "int") return 2'147'483'647;
  if (column.type == "int unsigned") return 4'294'967'295;
  return std::nullopt;
}

// The narrow columns that must hold the key: its own, and those of foreign keys to it.
std::vector<Holder> narrow_holders(const Catalog& catalog, const Table& table, const Column& key) {
  std::vector<Holder> holders{{&table, &key}};
  for (const ForeignKey& foreign : catalog.foreign_keys) {
    const Table* child = catalog.find_table(foreign.table);
    const auto place = static_cast<std::size_t>(
        std::ranges::find(foreign.parent_columns, key.name) - foreign.parent_columns.begin());
    if (foreign.parent != table.name || !child || place >= foreign.columns.size()) continue;
    holders.push_back({child, find_column(*child, foreign.columns[place])});
  }
  std::erase_if(holders, [](const Holder& holder) {
    return !holder.column || !largest_of_type(*holder.column);
  });
  return holders;
}

std::string sql_literal(const std::string& text) {
  std::string literal = "'";
  for (const char letter : text) literal.append(letter == '\'' ? 2 : 1, letter);
  return literal + "'";
}

// MODIFY and ALTER COLUMN restate the whole column.
Snippet restating(const Column& key, const std::vector<Holder>& holders, Dialect dialect) {
  const bool is_mariadb = dialect == Dialect::mariadb;
  std::string sql;
  for (const Holder& holder : holders) {
    const Column& column = *holder.column;
    sql +=
        fmt::format("ALTER TABLE {} {} {} bigint{}{}{};\n", sql_name(holder.table->name, dialect),
                    is_mariadb ? "MODIFY" : "ALTER COLUMN", sql_name(column.name, dialect),
                    column.type.ends_with("unsigned") ? " unsigned" : "",
                    column.nullable ? " NULL" : " NOT NULL",
                    is_mariadb && &column == &key ? " AUTO_INCREMENT" : "");
  }
  return {"In a maintenance window, with the constraints on these columns dropped meanwhile", sql};
}

Snippet widening(const Table& table, const Column& key, const std::vector<Holder>& holders,
                 Dialect dialect) {
  if (dialect != Dialect::postgres) return restating(key, holders, dialect);
  std::string sql;
  for (const Holder& holder : holders) {
    sql += fmt::format("ALTER TABLE {} ALTER COLUMN {} TYPE bigint;\n",
                       sql_name(holder.table->name), sql_name(holder.column->name));
  }
  sql += fmt::format(
      "SELECT 'ALTER SEQUENCE ' || pg_get_serial_sequence({}, {}) || ' AS bigint NO MAXVALUE' "
      "\\gexec",
      sql_literal(sql_name(table.name)), sql_literal(key.name));
  return {"psql, in a maintenance window", sql};
}

std::optional<Finding> judge(const Run& run, const Table& table, const Column& key) {
  const std::vector<Holder> holders = narrow_holders(run.catalog, table, key);
  double largest = *key.largest_key;
  std::vector<std::string> names;
  for (const Holder& holder : holders) {
    largest = std::min(largest, *largest_of_type(*holder.column));
    names.push_back(holder.table->name.label() + "." + holder.column->name);
  }
  const double used = std::min(1.0, ratio(*key.last_key, largest));
  const double left = std::max(0.0, largest - *key.last_key);
  const bool is_in_use = key.keys_used > 0 && run.load.seconds > 0;
  const double left_ms = is_in_use ? left / key.keys_used * run.load.seconds * 1e3 : kYearMs;
  if (used < kHalfGone && left_ms >= kYearMs) return std::nullopt;

  const std::string name = table.name.label() + "." + key.name;
  Finding finding{
      .subject = name,
      .summary = fmt::format("{} has used {} of its keys, and inserts fail when the other {} are "
                             "gone.",
                             name, format_share(used), format_number(left)),
      .caveats = {"Changing a column's type rewrites its table and blocks it meanwhile; on a large "
                  "one, fill a new column in batches and swap it in.",
                  "Clients must read the key as 64 bits. A sequence that is meant to cycle needs "
                  "none of this."},
      .snippets = {widening(table, key, holders, run.server.dialect)}};
  if (used >= kNearlyOut) {
    finding.severity = Severity::critical;
  } else if (used >= kHalfGone && is_in_use) {
    finding.severity = Severity::warning;
  }
  if (finding.severity != Severity::note) {
    finding.action = names.empty() ? "Raise its sequence's limit."
                                   : fmt::format("Widen {} to bigint.", joined(names));
  }
  if (is_in_use) {
    finding.evidence = {fmt::format("At this run's {} keys a second, they would last {}.",
                                    format_number(key.keys_used / run.load.seconds),
                                    format_ms(left_ms))};
  }
  return finding;
}

}  // namespace

Advice key_exhaustion(const Run& run) {
  Advice advice;
  for (const Table& table : run.catalog.tables) {
    for (const Column& column : table.columns) {
      if (!column.last_key || column.largest_key.value_or(0) <= 0) continue;
      if (auto finding = judge(run, table, column)) {
        advice.proposals.push_back({.finding = std::move(*finding)});
      }
    }
  }
  return advice;
}

}  // namespace headroom::advisors
