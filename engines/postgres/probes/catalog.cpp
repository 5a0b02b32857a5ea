#include "engines/postgres/probes/catalog.h"

#include <algorithm>
#include <map>
#include <sstream>

#include "db/require.h"
#include "sql/shapes/checks.h"

namespace headroom::postgres {
namespace {

// Takes a row's fields in the order of its query.
class CatalogRow {
 public:
  explicit CatalogRow(const db::Row& row) : row_(row) {}

  const db::Value& next() { return row_.at(at_++); }
  bool has_more() const { return at_ < row_.size(); }
  std::string text() { return next().value_or(""); }
  bool flag() { return next() == "t"; }
  double number() { return db::number(next()); }
  std::optional<double> maybe_number() {
    const db::Value& value = next();
    return value ? std::optional(db::number(value)) : std::nullopt;
  }
  Relation relation() { return {text(), text()}; }

  // The queries join lists with the unit separator, which no name is likely to hold.
  std::vector<std::string> list() {
    std::vector<std::string> items;
    const std::string all = text();
    for (std::size_t from = 0; from < all.size();) {
      const std::size_t to = std::min(all.find('\x1f', from), all.size());
      items.push_back(all.substr(from, to - from));
      from = to + 1;
    }
    return items;
  }

 private:
  const db::Row& row_;
  std::size_t at_ = 0;
};

// "fillfactor=70,autovacuum_enabled=off". No option of a table takes free text.
StorageOptions to_options(const std::string& text) {
  StorageOptions options;
  std::istringstream list(text);
  for (std::string option; std::getline(list, option, ',');) {
    const std::size_t equals = option.find('=');
    if (!option.empty()) options.emplace_back(option.substr(0, equals), option.substr(equals + 1));
  }
  return options;
}

Table to_table(CatalogRow fields) {
  Table table{.name = fields.relation()};
  const std::vector<std::string> partitions = fields.list();
  for (std::size_t at = 0; at + 2 < partitions.size(); at += 3) {
    table.partitions.push_back({partitions[at], partitions[at + 1]});
    table.partition_options.push_back(to_options(partitions[at + 2]));
  }
  table.subpartitioned = fields.flag();
  table.options = to_options(fields.text());
  table.fill_factor = static_cast<int>(fields.number());
  table.autovacuum = {fields.flag(), fields.number(), fields.number(), fields.number(),
                      fields.number()};
  table.analyzed = fields.flag();
  table.rows_changed_since_analyze = fields.maybe_number();
  table.after = {fields.number(), fields.number(), fields.number(), fields.maybe_number()};
  table.activity = {fields.number(), fields.number(), fields.number(), fields.number(),
                    fields.number(), fields.number(), fields.number(), fields.number()};
  if (fields.has_more()) table.activity.buffers = fields.number();
  return table;
}

Column to_column(CatalogRow& fields) {
  Column column{.name = fields.text(),
                .type = fields.text(),
                .nullable = fields.flag(),
                .sortable = fields.flag(),
                .distinct_values = fields.maybe_number(),
                .null_share = fields.maybe_number(),
                .average_bytes = fields.maybe_number(),
                .last_key = fields.maybe_number(),
                .largest_key = fields.maybe_number()};
  if (!fields.has_more()) return column;
  column.correlation = fields.number();
  column.statistics_target = static_cast<int>(fields.number());
  column.distinct_given = fields.next();
  return column;
}

Index to_index(CatalogRow fields) {
  return {.name = fields.relation(),
          .table = fields.relation(),
          .method = fields.text(),
          .predicate = fields.text(),
          .unique = fields.flag(),
          .required = fields.flag(),
          .valid = fields.flag(),
          .definition = fields.text(),
          .after = {fields.number(), fields.maybe_number(), fields.number()},
          .scans = fields.number(),
          .entries_read = fields.number()};
}

void add_index_parts(const std::vector<db::Row>& rows, Catalog& catalog) {
  std::map<Relation, std::vector<IndexPart>> parts;
  for (const db::Row& row : rows) {
    CatalogRow fields(row);
    const Relation root = fields.relation();
    parts[root].push_back({fields.relation(), fields.text(), fields.text(), fields.list()});
  }
  for (Index& index : catalog.indexes) index.parts = std::move(parts[index.name]);
}

ForeignKey to_foreign_key(CatalogRow fields) {
  return {fields.text(),     fields.relation(), fields.list(),
          fields.relation(), fields.list(),     fields.text()};
}

void apply_check(CatalogRow fields, std::map<Relation, Table>& tables) {
  Table& table = tables[fields.relation()];
  const std::string name = fields.text();
  const std::string check = fields.text();
  if (name.empty()) return shapes::close_listed_columns(table, check, Dialect::postgres);
  const auto column = std::ranges::find(table.columns, name, &Column::name);
  if (column == table.columns.end()) return;
  column->closed |= check.empty();
  shapes::close_by_domain(*column, check);
}

}  // namespace

Catalog read_catalog(ProbeSession& probe) {
  return read_catalog([&](std::string_view name) {
    return name == "tables" ? probe.ask(name, {probe.inherited_changes()}) : probe.ask(name);
  });
}

Catalog read_catalog(const Ask& ask) {
  Catalog catalog;
  std::map<Relation, Table> described;
  for (const db::Row& row : ask("columns")) {
    CatalogRow fields(row);
    const Relation table = fields.relation();
    described[table].columns.push_back(to_column(fields));
  }
  for (const db::Row& row : ask("checks")) apply_check(CatalogRow(row), described);
  for (const db::Row& row : ask("tables")) {
    Table& table = catalog.tables.emplace_back(to_table(CatalogRow(row)));
    table.columns = std::move(described[table.name].columns);
  }
  for (const db::Row& row : ask("indexes")) catalog.indexes.push_back(to_index(CatalogRow(row)));
  add_index_parts(ask("index_parts"), catalog);
  for (const db::Row& row : ask("foreign_keys")) {
    catalog.foreign_keys.push_back(to_foreign_key(CatalogRow(row)));
  }
  for (const db::Row& row : ask("definitions")) {
    CatalogRow fields(row);
    (fields.flag() ? catalog.views : catalog.functions)
        .push_back({fields.relation(), fields.text()});
  }
  for (const db::Row& row : ask("search_path")) catalog.search_path.push_back(*row[0]);
  for (const db::Row& row : ask("loose_tables"))
    catalog.loose_tables.push_back(CatalogRow(row).relation());
  for (const db::Row& row : ask("triggers")) {
    CatalogRow fields(row);
    catalog.triggers.push_back({fields.text(), fields.relation(), fields.relation()});
  }
  for (const db::Row& row : ask("index_extensions"))
    catalog.extensions[*row[0]] = row[1].value_or("");
  for (const db::Row& row : ask("own_settings")) catalog.settings[*row[0]] = *row[1];
  return catalog;
}

}  // namespace headroom::postgres
