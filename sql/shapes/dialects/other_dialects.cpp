#include "sql/shapes/dialects/other_dialects.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "sql/shapes/dialects/translate.h"
#include "sql/shapes/shape.h"

namespace headroom::shapes {
namespace {

// The part of a catalog that a statement mentions, as PostgreSQL would have it: in one schema and
// in lower case.
class Excerpt {
 public:
  Excerpt(const Catalog& catalog, std::string_view sql) : catalog_(catalog) {
    add_mentioned(sql);
    for (Definition& view : excerpt_.views) {
      view.sql = translated(view.sql, catalog.dialect, names_).value_or("");
    }
  }

  const Catalog& catalog() const { return excerpt_; }
  const KnownNames& names() const { return names_; }
  const Table& original(const Relation& table) const { return *originals_.at(table.name); }

 private:
  void add_mentioned(std::string_view sql) {
    const std::vector<Token> tokens = scan(sql, catalog_.dialect);
    std::map<std::string, std::string> schemas;  // by name; empty where it was not qualified
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      if (!tokens[i].is_name()) continue;
      const bool is_qualified = token_at(tokens, i - 1).is(".");
      schemas.emplace(lower_case(tokens[i].value()),
                      is_qualified ? lower_case(token_at(tokens, i - 2).value()) : "");
    }
    // Of two tables with one name, the first added stays.
    for (const bool in_any_schema : {false, true}) {
      for (const Table& table : catalog_.tables) {
        const auto mention = schemas.find(lower_case(table.name.name));
        if (mention == schemas.end()) continue;
        if (in_any_schema || is_meant(table.name.schema, mention->second)) add(table);
      }
    }
    for (const Definition& view : catalog_.views) {
      const std::string name = lower_case(view.name.name);
      if (!schemas.contains(name) || !names_.tables.insert(name).second) continue;
      excerpt_.views.push_back({{"public", name}, view.sql});
      add_mentioned(view.sql);
    }
  }

  bool is_meant(const std::string& schema, const std::string& written) const {
    return written.empty() ? std::ranges::count(catalog_.search_path, schema) > 0
                           : lower_case(schema) == written;
  }

  void add(const Table& table) {
    const std::string name = lower_case(table.name.name);
    if (!names_.tables.insert(name).second) return;
    originals_[name] = &table;
    Table& copy = excerpt_.tables.emplace_back(Table{{"public", name}, table.columns});
    for (Column& column : copy.columns) {
      column.name = lower_case(column.name);
      names_.columns.insert(column.name);
    }
  }

  const Catalog& catalog_;
  Catalog excerpt_;
  KnownNames names_;
  std::map<std::string, const Table*> originals_;
};

void restore(std::string& name, const Table& table) {
  const auto column = std::ranges::find_if(
      table.columns, [&](const Column& one) { return lower_case(one.name) == name; });
  if (column != table.columns.end()) name = column->name;
}

template <class Item>
void restore(std::vector<Item>& items, const Table& table) {
  for (Item& item : items) {
    if constexpr (std::is_same_v<Item, std::string>) {
      restore(item, table);
    } else {
      restore(item.column, table);
    }
  }
}

// As PostgreSQL would write it, with its keys only where we do not have them.
std::string index_sql(const Index& index, Dialect dialect, const KnownNames& names) {
  std::string keys = "((1))";
  if (index.keys.empty()) {
    const std::vector<Token> all = scan(index.definition, dialect);
    const Tokens rest = Tokens(all).subspan(find_outermost(all, {"("}));
    keys = respelled(rest.first(find_outermost(rest, {"where", "with", "on"})), dialect, names);
  }
  const std::string where = respelled(scan(index.predicate, dialect), dialect, names);
  return "create index i on t " + keys + (where.empty() ? "" : " where " + where);
}

void add_name(std::vector<std::string>& names, const std::string& name) {
  if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(name);
}

}  // namespace

std::optional<Shape> shape_in_dialect(std::string_view sql, const Catalog& catalog) {
  const Excerpt excerpt(catalog, sql);
  const std::optional<std::string> text = translated(sql, catalog.dialect, excerpt.names());
  std::optional<Shape> shape = text ? shape_of(*text, excerpt.catalog()) : std::nullopt;
  if (!shape) return shape;
  for (Access& access : shape->accesses) {
    const Table& table = excerpt.original(access.table);
    access.table = table.name;
    restore(access.filters, table);
    restore(access.order, table);
    restore(access.grouped_by, table);
    restore(access.columns_read, table);
    restore(access.columns_written, table);
  }
  return shape;
}

void parse_definition_in_dialect(Index& index, const Catalog& catalog) {
  const Table* table = catalog.find_table(index.table);
  if (!table || (index.keys.empty() && index.definition.empty())) return;
  const std::vector<Token> tokens = scan(index.definition, catalog.dialect);
  const std::size_t where = find_outermost(tokens, {"where"});
  if (index.predicate.empty() && where < tokens.size()) {
    const Tokens rest = Tokens(tokens).subspan(where + 1);
    index.predicate = text_of(rest.first(find_outermost(rest, {"with", "on"})));
  }
  KnownNames names;
  for (const Column& column : table->columns) names.columns.insert(lower_case(column.name));
  Index parsed{.definition = index_sql(index, catalog.dialect, names)};
  parse_definition(parsed);
  restore(parsed.keys, *table);
  restore(parsed.included, *table);
  restore(parsed.filters, *table);
  restore(parsed.columns, *table);

  if (index.keys.empty()) {
    index.keys = parsed.keys;
    index.included = parsed.included;
    index.plain_keys = parsed.plain_keys;
  }
  if (index.filters.empty()) index.filters = parsed.filters;
  for (const Key& key : index.keys) add_name(index.columns, key.column);
  for (const std::string& name : index.included) add_name(index.columns, name);
  for (const std::string& name : parsed.columns) add_name(index.columns, name);
}

}  // namespace headroom::shapes
