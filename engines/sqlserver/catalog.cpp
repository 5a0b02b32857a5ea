#include "engines/sqlserver/catalog.h"

#include <algorithm>
#include <map>

#include <boost/algorithm/string/replace.hpp>

#include "base/text.h"
#include "engines/sqlserver/ddl.h"

namespace headroom::sqlserver {
namespace {

// `text` starts after the opening bracket, and loses the name and the closing one.
std::string take_bracketed(std::string_view& text) {
  std::string name;
  while (!text.empty() && (text.front() != ']' || text.starts_with("]]"))) {
    name += text.front();
    text.remove_prefix(text.starts_with("]]") ? 2 : 1);
  }
  text.remove_prefix(text.empty() ? 0 : 1);
  return name;
}

// The server joins an index's columns with FOR XML.
std::string without_entities(std::string text) {
  for (const auto& [entity, letter] : {std::pair{"&lt;", "<"}, {"&gt;", ">"}, {"&amp;", "&"}}) {
    boost::algorithm::replace_all(text, entity, letter);
  }
  return text;
}

// The server writes every column of a filter in brackets.
std::vector<std::string> columns_tested(std::string_view filter) {
  std::vector<std::string> columns;
  for (bool in_literal = false; !filter.empty();) {
    const char letter = filter.front();
    filter.remove_prefix(1);
    in_literal ^= letter == '\'';
    if (letter == '[' && !in_literal) columns.push_back(take_bracketed(filter));
  }
  return columns;
}

// Finds tables by name, and adds those that only some of the results mention.
class Tables {
 public:
  explicit Tables(Catalog& catalog) : tables_(catalog.tables) {
    for (const Table& table : tables_) places_.emplace(table.name, places_.size());
  }

  Table& operator[](const Relation& name) {
    const auto [place, is_new] = places_.try_emplace(name, tables_.size());
    if (is_new) tables_.push_back({.name = name});
    return tables_[place->second];
  }

 private:
  std::vector<Table>& tables_;
  std::map<Relation, std::size_t> places_;
};

int fill_factor_in(const Row& row) {
  const double percent = row.count("fill_factor");
  if (percent > 100) row.refuse("fill_factor", "a percentage from 0 to 100");
  return percent == 0 ? 100 : static_cast<int>(percent);
}

void describe_rows(const Row& row, Table& table) {
  table.fill_factor = fill_factor_in(row);
  table.after.bytes = row.count("used_page_count") * kPageBytes;
  table.after.rows = row.count("row_count");
  table.activity.whole_scans = row.count("user_scans");
  table.activity.inserts = row.count("leaf_inserts");
  table.activity.updates = row.count("leaf_updates");
  table.activity.deletes = row.count("leaf_deletes");
}

Index index_in(const Row& row, const std::string& type) {
  const Relation table = table_in(row);
  const bool is_btree = type == "clustered" || type == "nonclustered";
  Index index{
      .name = {table.schema, row.name("index_name")},
      .table = table,
      .method = is_btree ? "btree" : type,
      .keys = keys_in(without_entities(row.text("key_columns"))),
      .included = columns_in(without_entities(row.text("included_columns"))),
      .predicate = row.text("filter_definition"),
      .unique = row.flag("is_unique"),
      // We could not make any other kind again.
      .required = row.flag("is_constraint") || type != "nonclustered",
      .valid = !row.flag("is_disabled"),
      .after = {.bytes = row.count("used_page_count") * kPageBytes},
      .scans = row.count("user_seeks") + row.count("user_scans") + row.count("user_lookups"),
      .clustered = type.starts_with("clustered"),
      .fill_factor = fill_factor_in(row),
      .pages_split = row.count("leaf_allocations"),
      .entries_inserted = row.count("leaf_inserts"),
      .entries_updated = row.count("leaf_updates")};
  index.columns = columns_tested(index.predicate);
  index.columns.insert(index.columns.end(), index.included.begin(), index.included.end());
  for (const Key& key : index.keys) index.columns.push_back(key.column);
  std::ranges::sort(index.columns);
  index.columns.erase(std::ranges::unique(index.columns).begin(), index.columns.end());
  if (is_btree) index.definition = definition_of(index, row.text("filegroup_name"));
  return index;
}

// An index's name is unique only within its table, so namesakes carry that in their schema.
void tell_namesakes_apart(std::vector<Index>& indexes) {
  std::map<Relation, int> uses;
  for (const Index& index : indexes) ++uses[{index.table.schema, index.name.name}];
  for (Index& index : indexes) {
    if (uses[{index.table.schema, index.name.name}] > 1) index.name.schema = index.table.label();
  }
}

void add_indexes(const Rows& rows, Catalog& catalog) {
  Tables tables(catalog);
  for (const Row& row : rows) {
    Table& table = tables[table_in(row)];
    const std::string type = lower_case(row.name("type_desc"));
    if (type == "heap" || type.starts_with("clustered")) describe_rows(row, table);
    table.activity.index_scans += row.count("user_seeks");
    if (row.whole("modification_counter")) {
      table.rows_changed_since_analyze =
          std::max(table.rows_changed_since_analyze.value_or(0), row.count("modification_counter"));
    }
    if (type != "heap") catalog.indexes.push_back(index_in(row, type));
  }
  tell_namesakes_apart(catalog.indexes);
}

Column column_in(const Row& row) {
  static const std::map<std::string, double> largest_keys{
      {"tinyint", 255}, {"smallint", 32'767}, {"integer", 2'147'483'647}, {"bigint", 0x1p63}};
  const std::string type = lower_case(row.text("type_name"));
  const double bytes = row.whole("max_length").value_or(0);
  Column column{.name = row.name("column_name"),
                .type = type == "int" ? "integer" : type,
                .nullable = row.flag("is_nullable"),
                .sortable = bytes >= 0 && type != "text" && type != "ntext" && type != "image",
                .closed = type == "bit"};
  if (column.sortable && type.find("var") == std::string_view::npos) column.average_bytes = bytes;
  const std::optional<double> last_key = row.whole("last_identity");
  if (last_key && largest_keys.contains(column.type)) {
    column.last_key = last_key;
    column.largest_key = largest_keys.at(column.type);
  }
  return column;
}

void add_foreign_keys(const Rows& rows, std::vector<ForeignKey>& keys) {
  for (const Row& row : rows) {
    const std::string name = row.name("key_name");
    if (keys.empty() || keys.back().name != name || keys.back().table != table_in(row)) {
      keys.push_back({.name = name,
                      .table = table_in(row),
                      .parent = {row.name("referenced_schema"), row.name("referenced_table")},
                      .on_delete = boost::algorithm::replace_all_copy(
                          lower_case(row.text("delete_action")), "_", " ")});
    }
    keys.back().columns.push_back(row.name("column_name"));
    keys.back().parent_columns.push_back(row.name("referenced_column"));
  }
}

Index& index_named(const Relation& table, const std::string& name, std::vector<Index>& indexes) {
  const auto found = std::ranges::find_if(
      indexes, [&](const Index& index) { return index.table == table && index.name.name == name; });
  if (found != indexes.end()) return *found;
  // We know nothing else of it, so no rule may take it for unused.
  return indexes.emplace_back(
      Index{.name = {table.schema, name}, .table = table, .required = true});
}

}  // namespace

Relation table_in(const Row& row) { return {row.name("schema_name"), row.name("table_name")}; }

std::vector<Key> keys_in(std::string_view list) {
  std::vector<Key> keys;
  for (std::size_t at = 0; (at = list.find_first_not_of(" ,;|")) != std::string_view::npos;) {
    list.remove_prefix(at);
    if (list.starts_with('[')) {
      list.remove_prefix(1);
      keys.push_back({.column = take_bracketed(list)});
      continue;
    }
    const std::string_view word = list.substr(0, list.find_first_of(" ,;|"));
    list.remove_prefix(word.size());
    const std::string order = lower_case(word);
    if (!keys.empty() && (order == "asc" || order == "desc")) {
      keys.back().descending = order == "desc";
    } else {
      keys.push_back({.column = std::string(word)});
    }
  }
  return keys;
}

std::vector<std::string> columns_in(std::string_view list) {
  std::vector<std::string> columns;
  for (Key& key : keys_in(list)) columns.push_back(std::move(key.column));
  return columns;
}

Catalog read_catalog(Results& results) {
  Catalog catalog{.search_path = {"dbo"}, .dialect = Dialect::sqlserver};
  const std::optional<Rows> indexes = results.read("indexes");
  if (indexes) add_indexes(*indexes, catalog);
  if (indexes && indexes->empty()) {
    results.distrust("indexes",
                     "No table was seen. Name the scheduler's database, and grant the login VIEW "
                     "ANY DEFINITION.");
  }
  Tables tables(catalog);
  for (const Row& row : results.read_or_none("columns")) {
    tables[table_in(row)].columns.push_back(column_in(row));
  }
  // Without the indexes, every key would seem to lack one.
  if (indexes) add_foreign_keys(results.read_or_none("foreign_keys"), catalog.foreign_keys);
  return catalog;
}

double add_pages(const Rows& pages, Catalog& catalog) {
  constexpr double kSampledFrom = 10'000;
  Tables tables(catalog);
  double pages_read = 0;
  for (const Row& row : pages) {
    Table& table = tables[table_in(row)];
    const double count = row.count("page_count");
    const std::optional<double> density = row.share("avg_page_space_used_in_percent");
    pages_read += count < kSampledFrom ? count : count / 100;
    if (const std::string name = row.text("index_name"); !name.empty()) {
      Index& index = index_named(table.name, name, catalog.indexes);
      index.after = {.bytes = std::max(index.after.bytes, count * kPageBytes),
                     .density = density,
                     .fragmentation = row.share("avg_fragmentation_in_percent")};
      if (!index.clustered) continue;
    }
    table.after.bytes = std::max(table.after.bytes, count * kPageBytes);
    if (density) table.after.free_share = 1 - *density;
  }
  tell_namesakes_apart(catalog.indexes);
  return pages_read;
}

void add_values(const Rows& values, Catalog& catalog) {
  Tables tables(catalog);
  for (const Row& row : values) {
    std::vector<Column>& columns = tables[table_in(row)].columns;
    const auto column = std::ranges::find(columns, row.text("column_name"), &Column::name);
    if (column == columns.end()) continue;
    column->distinct_values = row.number("distinct_values");
    column->null_share = row.number("null_share");
  }
}

}  // namespace headroom::sqlserver
