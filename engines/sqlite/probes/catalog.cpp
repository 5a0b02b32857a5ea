#include "engines/sqlite/probes/catalog.h"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "base/text.h"
#include "db/require.h"
#include "engines/sqlite/statement_text.h"
#include "sql/shapes/checks.h"

namespace headroom::sqlite {
namespace {

Relation relation_of(const db::Value& name) { return {"", name.value_or("")}; }
bool is_set(const db::Value& flag) { return flag == "1"; }

// The rowid is no index to SQLite, but finds rows as one does.
Index rowid_index(const Table& table, const std::string& column) {
  return {.name = {"", table.name.name + " rowid"},
          .table = table.name,
          .keys = {{column}},
          .columns = {column},
          .unique = true,
          .required = true,
          .clustered = true};
}

void add_tables(ProbeConnection& reader, Catalog& catalog) {
  for (const db::Row& row : reader.rows(query("columns"))) {
    const Relation name = relation_of(row[0]);
    if (catalog.tables.empty() || catalog.tables.back().name != name)
      catalog.tables.push_back({.name = name, .analyzed = false});
    Table& table = catalog.tables.back();
    table.columns.push_back({.name = *row[1],
                             .type = row[2].value_or(""),
                             .nullable = is_set(row[3]),
                             .closed = row[2] == "boolean" || row[2] == "bool"});
    if (is_set(row[4])) catalog.indexes.push_back(rowid_index(table, *row[1]));
  }
}

// The analyzer reads the keys of an index that has a definition.
void add_indexes(ProbeConnection& reader, Catalog& catalog) {
  for (const db::Row& row : reader.rows(query("indexes"))) {
    if (catalog.indexes.empty() || catalog.indexes.back().name != relation_of(row[0])) {
      catalog.indexes.push_back({.name = relation_of(row[0]),
                                 .table = relation_of(row[1]),
                                 .unique = is_set(row[2]),
                                 .required = is_set(row[3]),
                                 .definition = row[5].value_or(""),
                                 .clustered = is_set(row[4])});
    }
    Index& index = catalog.indexes.back();
    index.plain_keys &= is_set(row[8]);
    if (!index.definition.empty()) continue;
    index.keys.push_back({.column = row[6].value_or(""), .descending = is_set(row[7])});
    index.columns.push_back(index.keys.back().column);
  }
}

void add_foreign_keys(ProbeConnection& reader, Catalog& catalog) {
  std::pair<db::Value, db::Value> last;
  for (const db::Row& row : reader.rows(query("foreign_keys"))) {
    if (std::pair id{row[0], row[1]}; std::exchange(last, id) != id) {
      catalog.foreign_keys.push_back(
          {.table = relation_of(row[0]), .parent = relation_of(row[2]), .on_delete = *row[5]});
    }
    ForeignKey& key = catalog.foreign_keys.back();
    key.columns.push_back(*row[3]);
    key.parent_columns.push_back(row[4].value_or(""));
    // SQLite does not tell the name that it was given.
    key.name = fmt::format("{} ({})", key.table.name, joined(key.columns));
  }
}

void add_analyzed_rows(ProbeConnection& reader, Catalog& catalog) {
  for (const db::Row& row : reader.rows(query("analyzed_rows"))) {
    const auto table = std::ranges::find(catalog.tables, relation_of(row[0]), &Table::name);
    if (table == catalog.tables.end()) continue;
    table->analyzed = true;
    table->after.rows = db::number(row[1]);
  }
}

// What follows AS in CREATE VIEW.
std::string view_body(const std::string& definition) {
  std::string lower = lower_case(definition);
  std::ranges::replace_if(
      lower, [](char letter) { return letter == '\n' || letter == '\r' || letter == '\t'; }, ' ');
  const std::size_t as = lower.find(" as ");
  return as == std::string::npos ? "" : definition.substr(as + 4);
}

struct Tree {
  double bytes = 0;
  double leaf_cells = 0;
  double inner_cells = 0;
  double density = 0;
};

std::optional<Tree> measure_tree(ProbeConnection& reader, const std::string& name,
                                 double most_pages, PagesRead& read) {
  const double allowed = std::clamp(most_pages - read.pages, 0.0, 1e15);
  const db::Row parameters{name, fmt::format("{:.0f}", std::floor(allowed))};
  const db::Result result = reader.run(query("pages"), parameters);
  const double pages = result.ok() ? db::number(result.rows.at(0)[0]) : 0;
  read.pages += pages;
  if (!result.ok() || pages >= std::floor(allowed)) {
    read.left_out.push_back(name);
    return std::nullopt;
  }
  const db::Row& row = result.rows[0];
  return Tree{db::number(row[1]), db::number(row[2]), db::number(row[3]), db::number(row[4])};
}

bool lacks_rowid(const Table& table, const Catalog& catalog) {
  return std::ranges::any_of(catalog.indexes_on(table.name), [](const Index* index) {
    return index->clustered && index->name.name.starts_with("sqlite_autoindex");
  });
}

// The estimator of Haas and Stokes, which PostgreSQL's ANALYZE uses too.
double distinct_values(const std::map<std::string, double>& counts, double sampled, double all) {
  const auto seen = static_cast<double>(counts.size());
  const auto once = static_cast<double>(
      std::ranges::count_if(counts, [](const auto& count) { return count.second == 1; }));
  return std::round(ratio(sampled * seen, sampled - once + once * ratio(sampled, all)));
}

}  // namespace

Catalog read_catalog(ProbeConnection& reader) {
  Catalog catalog{.search_path = {""}, .dialect = Dialect::sqlite};
  add_tables(reader, catalog);
  add_indexes(reader, catalog);
  add_foreign_keys(reader, catalog);
  for (const db::Row& row : reader.rows(query("objects"))) {
    if (row[1] == "sqlite_stat1") add_analyzed_rows(reader, catalog);
    if (row[0] == "view") catalog.views.push_back({relation_of(row[1]), view_body(*row[4])});
    const auto table = std::ranges::find(catalog.tables, relation_of(row[1]), &Table::name);
    if (row[0] == "table" && table != catalog.tables.end())
      shapes::close_listed_columns(*table, row[4].value_or(""), Dialect::sqlite);
  }
  return catalog;
}

PagesRead measure_pages(ProbeConnection& reader, Catalog& catalog, double most_pages) {
  PagesRead read;
  for (Table& table : catalog.tables) {
    const std::optional<Tree> tree = measure_tree(reader, table.name.name, most_pages, read);
    if (!tree) continue;
    // Without a rowid, inner pages hold rows too.
    const double rows = tree->leaf_cells + (lacks_rowid(table, catalog) ? tree->inner_cells : 0);
    if (table.analyzed) table.rows_changed_since_analyze = std::abs(rows - table.after.rows);
    table.after = {.bytes = tree->bytes, .rows = rows, .free_share = 1 - tree->density};
  }
  for (Index& index : catalog.indexes) {
    const auto tree =
        index.clustered ? std::nullopt : measure_tree(reader, index.name.name, most_pages, read);
    if (!tree) continue;
    index.after.bytes = tree->bytes;
    if (tree->leaf_cells > 0) index.after.density = tree->density;
  }
  return read;
}

void sample_columns(ProbeConnection& reader, Table& table) {
  constexpr double kSampledRows = 3000;
  constexpr std::size_t kMostColumns = 500;  // a result has at most 2,000
  const std::size_t width = std::min(table.columns.size(), kMostColumns);
  std::vector<std::string> terms;
  for (std::size_t n = 0; n < width; ++n) {
    terms.push_back(fmt::format("substr({0}, 1, 64), length(CAST({0} AS blob))",
                                identifier(table.columns[n].name)));
  }
  const db::Result sample = reader.run(
      fmt::format("SELECT {} FROM {} WHERE random() % {:.0f} = 0", joined(terms),
                  identifier(table.name.name), std::floor(table.after.rows / kSampledRows) + 1),
      {});
  if (sample.rows.empty()) return;
  for (std::size_t n = 0; n < width; ++n) {
    std::map<std::string, double> counts;
    double present = 0;
    double bytes = 0;
    for (const db::Row& row : sample.rows) {
      if (!row[2 * n + 1]) continue;
      ++counts[row[2 * n].value_or("")];
      ++present;
      bytes += db::number(row[2 * n + 1]);
    }
    Column& column = table.columns[n];
    const double present_share = ratio(present, sample.rows.size());
    column.null_share = 1 - present_share;
    column.average_bytes = ratio(bytes, present);
    column.distinct_values = distinct_values(counts, present, table.after.rows * present_share);
  }
}

}  // namespace headroom::sqlite
