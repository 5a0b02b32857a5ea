#include "engines/mariadb/probes/catalog.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <fmt/core.h>

#include "base/text.h"
#include "db/require.h"
#include "engines/mariadb/ddl.h"
#include "engines/mariadb/driver_text.h"
#include "engines/mariadb/session.h"
#include "sql/shapes/checks.h"
#include "sql/tokens.h"

namespace headroom::mariadb {
namespace {

constexpr std::string_view kPrimary = "PRIMARY";

// Finds tables and indexes by name, in a store that may have thousands.
class Finder {
 public:
  explicit Finder(Catalog& catalog) {
    for (Table& table : catalog.tables) tables_[table.name.name] = &table;
    for (Index& index : catalog.indexes) indexes_[index.name] = &index;
  }

  Table* table(const db::Value& name) const {
    const auto found = tables_.find(text(name));
    return found == tables_.end() ? nullptr : found->second;
  }
  Index* index(const db::Value& table, const db::Value& name) const {
    const auto found = indexes_.find({text(table), text(name)});
    return found == indexes_.end() ? nullptr : found->second;
  }

 private:
  std::map<std::string, Table*> tables_;
  std::map<Relation, Index*> indexes_;
};

// Empty for a type that is not a whole number.
std::optional<double> largest_of(const std::string& type) {
  const int sign_bits = type.ends_with("unsigned") ? 0 : 1;
  for (const auto& [name, bits] : {std::pair{"tinyint", 8},
                                   {"smallint", 16},
                                   {"mediumint", 24},
                                   {"int", 32},
                                   {"bigint", 64}}) {
    if (type.starts_with(name)) return std::ldexp(1.0, bits - sign_bits) - 1;
  }
  return std::nullopt;
}

void read_tables(ProbeConnection& probe, Catalog& catalog) {
  std::map<std::string, double> next_keys;
  for (const db::Row& row : probe.ask("tables")) {
    const double bytes = db::number(row[2]);
    catalog.tables.push_back({.name = {"", text(row[0])},
                              .options = {{"engine", text(row[5])}},
                              .after = {.bytes = bytes, .rows = db::number(row[1])}});
    next_keys[text(row[0])] = db::number(row[4]);
  }
  const Finder find(catalog);
  for (const db::Row& row : probe.ask("columns")) {
    Table* table = find.table(row[0]);
    if (!table) continue;
    Column& column = table->columns.emplace_back(Column{.name = text(row[1]),
                                                        .type = text(row[2]),
                                                        .nullable = row[3] == "YES",
                                                        .sortable = row[4] == "1"});
    column.closed = row[6] == "1";
    if (row[5] != "1") continue;
    column.last_key = std::max(0.0, next_keys[table->name.name] - 1);
    column.largest_key = largest_of(column.type);
  }
  for (const db::Row& row : probe.try_ask("checks").value_or(Rows())) {
    if (Table* table = find.table(row[0]))
      shapes::close_listed_columns(*table, "CHECK (" + text(row[1]) + ")", catalog.dialect);
  }
}

void note_cardinality(Table& table, const std::string& name, const db::Value& values) {
  const auto column = std::ranges::find(table.columns, name, &Column::name);
  if (column != table.columns.end() && db::number(values) > 0)
    column->distinct_values = db::number(values);
}

// Only the table's own definition has every option of an index, and their order.
void read_index_options(ProbeConnection& probe, Catalog& catalog) {
  std::map<Relation, Index*> indexes;
  std::set<std::string> tables;
  for (Index& index : catalog.indexes) {
    indexes[index.name] = &index;
    if (!index.required) tables.insert(index.table.name);
  }
  int position = 0;
  for (const std::string& table : tables) {
    const db::Result shown = probe.send("SHOW CREATE TABLE " + identifier(table));
    if (shown.rows.empty()) continue;
    const std::string sql = text(shown.rows[0].at(1));
    const std::vector<Token> tokens = scan(sql, catalog.dialect);
    for (Tokens rest = Tokens(tokens).subspan(find_outermost(tokens, {"("}));
         token_at(rest, 0).is_any({"(", ","});) {
      const Tokens item = rest.subspan(1).first(find_outermost(rest.subspan(1), {",", ")"}));
      rest = rest.subspan(1 + item.size());
      const std::size_t name = token_at(item, 0).is("key") ? 1 : 2;
      if (!token_at(item, name - 1).is("key") || !token_at(item, name).is_name()) continue;
      const Token& written = item[name];
      Index* index =
          indexes[{table, written.is_quoted() ? written.value() : std::string(written.text)}];
      if (!index) continue;
      index->position = ++position;
      index->parts = {
          {index->table, index->name.name,
           fmt::format("{} {} {}", text_of(item.first(name)), identifier(index->name.name),
                       without_comments(item.subspan(name + 1)))}};
      if (index->method == "btree" && item.back().is_any({"invisible", "ignored"}))
        index->method = kHiddenMethod;
    }
  }
}

// A row for each key of each index.
void read_indexes(ProbeConnection& probe, Catalog& catalog) {
  const Finder find(catalog);
  std::vector<std::vector<std::string>> key_texts;
  for (const db::Row& row : probe.ask("indexes")) {
    Table* table = find.table(row[0]);
    if (!table) continue;
    const std::string column = text(row[4]);
    if (row[2] == "1") {
      const bool is_primary = row[1] == kPrimary;
      catalog.indexes.push_back({.name = {table->name.name, text(row[1])},
                                 .table = table->name,
                                 .method = lower_case(text(row[7])),
                                 .unique = row[3] == "0",
                                 .required = is_primary,
                                 .clustered = is_primary && table->options[0].second == "InnoDB"});
      key_texts.emplace_back();
      note_cardinality(*table, column, row[8]);
    }
    if (key_texts.empty()) continue;
    Index& index = catalog.indexes.back();
    Key& key = index.keys.emplace_back(Key{.column = column, .descending = row[5] == "D"});
    if (row[6] || row[9])
      index.plain_keys = false;  // a column's first characters, or an expression
    if (row[9]) {
      key.expression = "?";
    } else {
      index.columns.push_back(column);
    }
    key_texts.back().push_back(row[9] ? "(" + *row[9] + ")" : key_sql(key, text(row[6])));
    index.definition = index_sql(index, key_texts.back());
  }
  read_index_options(probe, catalog);
}

void read_foreign_keys(ProbeConnection& probe, Catalog& catalog) {
  for (const db::Row& row : probe.ask("foreign_keys")) {
    if (row[2] == "1") {
      catalog.foreign_keys.push_back({.name = text(row[1]),
                                      .table = {"", text(row[0])},
                                      .parent = {"", text(row[4])},
                                      .on_delete = row[6] ? lower_case(*row[6]) : "restrict"});
    }
    if (catalog.foreign_keys.empty()) continue;
    catalog.foreign_keys.back().columns.push_back(text(row[3]));
    catalog.foreign_keys.back().parent_columns.push_back(text(row[5]));
  }
}

// Without InnoDB's own figures, a table's indexes share its total by their numbers of keys.
bool read_index_sizes(ProbeConnection& probe, Catalog& catalog) {
  const Finder find(catalog);
  std::map<std::string, double> keys;
  for (const Index& index : catalog.indexes) {
    if (!index.clustered) keys[index.table.name] += static_cast<double>(index.keys.size());
  }
  std::map<std::string, double> totals;
  for (const db::Row& row : probe.ask("tables")) totals[text(row[0])] = db::number(row[3]);
  for (Index& index : catalog.indexes) {
    index.after.bytes = index.clustered ? catalog.find_table(index.table)->after.bytes
                                        : totals[index.table.name] *
                                              ratio(index.keys.size(), keys[index.table.name]);
  }
  const std::optional<Rows> sizes = probe.try_ask("index_sizes");
  for (const db::Row& row : sizes.value_or(Rows())) {
    Index* index = find.index(row[0], row[1]);
    if (index && !index->clustered) index->after.bytes = db::number(row[2]);
  }
  return sizes.has_value();
}

// Both sources count rows, not scans, and neither sees what a foreign key cascades to.
bool read_activity(ProbeConnection& probe, Catalog& catalog) {
  std::optional<Rows> rows = probe.try_ask("row_counts");
  if (!rows || rows->empty()) rows = probe.try_ask("user_statistics");
  if (!rows || rows->empty()) return false;
  const Finder find(catalog);
  for (const db::Row& row : *rows) {
    Table* table = find.table(row[0]);
    if (!table) continue;
    TableActivity& activity = table->activity;
    const double fetched = db::number(row[2]);
    activity.inserts += db::number(row[3]);
    activity.updates += db::number(row[4]);
    activity.deletes += db::number(row[5]);
    activity.buffers += fetched + db::number(row[3]) + db::number(row[4]) + db::number(row[5]);
    if (Index* index = find.index(row[0], row[1])) {
      index->scans = index->entries_read = fetched;
      activity.index_scans += fetched;
    } else {
      activity.rows_scanned += fetched;
      activity.whole_scans += fetched / std::max(1.0, table->after.rows);
    }
  }
  return true;
}

}  // namespace

Catalog read_catalog(ProbeConnection& probe, std::vector<Unseen>& gaps) {
  Catalog catalog{.search_path = {""}, .dialect = probe.flavour().dialect};
  read_tables(probe, catalog);
  read_indexes(probe, catalog);
  read_foreign_keys(probe, catalog);
  for (const db::Row& row : probe.ask("views"))
    catalog.views.push_back({{"", text(row[0])}, text(row[1])});
  gaps.clear();
  if (!read_index_sizes(probe, catalog)) {
    gaps.push_back({Evidence::index_pages,
                    "The size of each index is an estimate from its table's total. For exact ones: "
                    "GRANT SELECT ON mysql.innodb_index_stats."});
  }
  if (!read_activity(probe, catalog)) {
    gaps.push_back({Evidence::index_use,
                    fmt::format("The server does not count the use of tables and indexes. {}",
                                probe.flavour().counting_index_use)});
  }
  return catalog;
}

void add_densities(ProbeConnection& probe, Catalog& catalog) {
  const Finder find(catalog);
  for (const db::Row& row : probe.try_ask("densities").value_or(Rows())) {
    Index* index = find.index(row[0], row[1]);
    // A few cached pages, such as those at a queue's head, say little of the rest.
    if (index && db::number(row[3]) * kPageBytes >= index->after.bytes / 2)
      index->after.density = db::number(row[2]);
  }
}

}  // namespace headroom::mariadb
